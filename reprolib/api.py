"""The only driver. The commands, the chapters and a user's program all call these."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch_geometric.data import Data

from reprolib.benchmark import leaderboard as cells
from reprolib.benchmark.catalogue import experiment_of, find_experiments, recorded_claims
from reprolib.benchmark.comparing import SEEDS, Benchmark
from reprolib.benchmark.configuring import default_protocol, resuming
from reprolib.benchmark.result import Result, best_on_validation
from reprolib.benchmark.sweeping import Sweep, Variants
from reprolib.datasets.dataset import Dataset, named_dataset
from reprolib.datasets.registry import canonical
from reprolib.datasets.user.columns import RawData
from reprolib.datasets.user.request import request_for
from reprolib.errors import Interrupted, ReprolibError, in_notebook
from reprolib.hyperparameters import check_value, parse_text
from reprolib.models.file import read_model
from reprolib.models.model import Model
from reprolib.protocols.method import Method
from reprolib.registry import Choice, baselines_for, books_method, find_method
from reprolib.report.comparison import Comparison, Comparisons
from reprolib.study import record
from reprolib.study.execution import Compute, told
from reprolib.study.experiment import Experiment, Run, to_frame, trials_frame
from reprolib.study.store import RunStore, recorded_runs

CLAIM_COLUMNS = [
    *("id", "paper", "method", "dataset", "metric", "published", "evidence", "tolerance"),
    *("mean", "ci_low", "ci_high", "runs", "verdict", "difference", "direction", "headline"),
    *("replicates", "provisional"),
]


def train(
    method: Choice,
    data: Data | str | Dataset,
    *,
    protocol: str | None = None,
    seeds: int = SEEDS,
    device: str = "auto",
    jobs: int = 1,
    stack: int | None = None,
    scheduler: str = "",
    metric: str | None = None,
    task: str | None = None,
    keep: Sequence[int] = (),
    baselines: bool = True,
    verbose: bool = False,
    hyperparameters: Mapping[str, Any] | str | None = None,
    **overrides: float | str,
) -> Result:
    """Train and test a method, as ``reprolib train`` does. ``data`` is not changed.

    Args:
        method: A name such as ``"gcn"``, or a class or function that makes a custom model.
        data: The name of a data set, one graph with a target for each node, or a ``Batch`` with
            one for each graph. Integers in ``y`` are classes, and -1 marks a missing one. Floats
            are regression targets, with NaN. Several columns are several targets. It needs
            ``edge_index`` and ``y``, and may have ``x``, ``edge_weight``, ``train_mask``,
            ``val_mask`` and ``test_mask``, and in a ``Batch`` ``edge_attr`` and ``smiles``.
        protocol: ``paper`` or ``common``. The default is ``paper`` for a named data set whose
            task the method's paper has a protocol for.
        seeds: The number of runs.
        device: ``auto``, ``cpu`` or ``cuda``.
        jobs: Runs at a time.
        stack: The most seeds to train as one model. The default is 1 on a CPU, and 100 on a GPU.
        scheduler: The address of a Dask cluster to send the runs to.
        metric: What leads the report, and under the common protocol chooses the epoch:
            ``accuracy``, ``auc``, ``balanced_accuracy``, ``macro_f1``, ``rmse`` or ``mae``.
            The default is one that rare classes move, if there are any.
        task: ``classification`` or ``regression``, if the type of ``y`` would mislead.
        keep: Columns of ``x``, from 0, to use though they look like an identifier or give the
            label away. Others of that kind are left out, and named in the notes.
        baselines: Whether the common protocol also trains the baselines that see no edges.
        verbose: Print the notes and the progress on standard error.
        hyperparameters: Like ``overrides``, for names that are also arguments here. It may be
            text, such as ``"learning_rate=0.1 hidden=64"``.
        overrides: Hyperparameters, such as ``hidden=64`` or ``split="random"``.
            ``directed=True`` keeps the edges' direction, for DCNN on nodes and custom models.
    """
    compute, seeds = _compute(device, jobs, stack, scheduler, verbose), _count("seeds", seeds)
    values, found, dataset = (
        _plain(hyperparameters, overrides),
        find_method(method),
        _dataset(data, task, keep),
    )
    metric, kind = values.pop("metric", metric), protocol or default_protocol(found, dataset)
    result = Result(found, dataset, kind, values, metric)
    _tell(verbose, result.notes_on_data() + result.caveats() + result.remarks)
    try:
        with resuming(found, result.config, compute) as store:
            result.train(seeds, store, compute)
            if kind == "common" and baselines:
                _tell(verbose, ["Training the baselines."])
                _train_baselines(result, replace(compute, show_progress=False))
    except KeyboardInterrupt:
        _tell(verbose, [f"Interrupted, with {len(result.runs)} of {seeds} runs finished."])
        raise Interrupted(result if result.runs else None) from None
    if stack and stack > 1 and not result.config.stacks:
        result.remarks.append(f"{found.name} cannot be stacked, so its runs went one by one.")
    _tell(verbose, result.notes_on_predictions())
    return result


def compare(
    methods: Choice | Sequence[Choice] | None,
    data: Data | str | Dataset | Sequence[Data | str | Dataset],
    *,
    trials: int | None = None,
    seeds: int | None = None,
    device: str = "auto",
    jobs: int = 1,
    stack: int | None = None,
    scheduler: str = "",
    metric: str | None = None,
    task: str | None = None,
    keep: Sequence[int] = (),
    verbose: bool = False,
    hyperparameters: Mapping[str, Any] | str | None = None,
    **overrides: float | str,
) -> Any:
    """Tune and test methods by the common protocol, as ``reprolib compare`` does.

    Each split has its own search. It returns a :class:`Comparison` or, for a list of data sets,
    :class:`Comparisons`.

    Args:
        methods: One or several, as for :func:`train`, or ``None`` for all that apply. The
            baselines without edges always take part.
        data: As for :func:`train`, and so are the arguments that are not listed here.
        trials: How many each method makes in each split: 4, or on the book's data sets its budget.
        seeds: The number of splits: 5, or there the book's.
        overrides: Hyperparameters to hold fixed, in each method that has them.
    """
    compute, values = (
        _compute(device, jobs, stack, scheduler, verbose),
        _plain(hyperparameters, overrides),
    )
    choices = [methods] if isinstance(methods, str) or callable(methods) else methods or []
    budget = _optional("trials", trials), _optional("seeds", seeds)
    metric = values.pop("metric", metric)
    is_list = isinstance(data, list | tuple)
    datasets = _several(data, task, keep) if is_list else [_dataset(data, task, keep)]
    # A mistake in the last data set is found before the first one trains.
    benchmarks = [Benchmark(each, choices, values, metric, *budget) for each in datasets]

    def found() -> Any:
        made = Comparisons(Comparison(each) for each in benchmarks if each.results)
        return made if is_list or not made else made[0]

    try:
        with ExitStack() as journals:
            for benchmark in benchmarks:
                _tell(verbose, benchmark.data_notes + benchmark.remarks)
                benchmark.run(compute, journals, lambda line: _tell(verbose, [line]))
                _tell(verbose, [note for each in benchmark.results for note in each.caveats()])
    except KeyboardInterrupt:
        finished = sum(len(each.results) for each in benchmarks)
        _tell(verbose, [f"Interrupted, with {finished} methods finished."])
        raise Interrupted(found() or None) from None
    return found()


def sweep(
    method: Choice,
    data: Data | str | Dataset,
    variants: Variants,
    *,
    protocol: str | None = None,
    trials: int | None = None,
    seeds: int = SEEDS,
    device: str = "auto",
    jobs: int = 1,
    stack: int | None = None,
    scheduler: str = "",
    verbose: bool = False,
    hyperparameters: Mapping[str, Any] | str | None = None,
    **overrides: float | str,
) -> Sweep:
    """Train variants of a method on the same splits. Each makes the runs that :func:`train` would.

    Args:
        method: As for :func:`train`, and so are the arguments that are not listed here.
        variants: A grid, such as ``{"hops": range(4)}``, or a list with the hyperparameters of
            each variant. One in a list may have a ``name``, and its own ``method`` or ``protocol``.
        trials: Tunes each variant in each split, as :func:`compare` does, with this many trials.
            What the variant sets stays fixed.
        overrides: Hyperparameters for each variant that has them, and does not set them itself.
            Those of ``hyperparameters`` come before them.
    """
    compute, seeds = _compute(device, jobs, stack, scheduler, verbose), _count("seeds", seeds)
    dataset, values = _dataset(data, None, ()), _plain(overrides, hyperparameters)
    found = Sweep(method, dataset, variants, protocol, values, _optional("trials", trials))
    _tell(verbose, found.first.notes_on_data())
    with ExitStack() as journals:
        results = found.results.values()
        for each in (
            told(results, len(results), "sweep", "variants") if compute.show_progress else results
        ):
            each.train(
                seeds, journals.enter_context(resuming(each.method, each.config, compute)), compute
            )
    return found


def read(source: str | PathLike[str], target: str | Sequence[str] = ()) -> Dataset:
    """Data for :func:`train`, :func:`compare` and :func:`sweep`. Its ``notes`` say how it was read.

    Args:
        source: A data set's name, a folder with ``nodes.csv`` and ``edges.csv``, a folder in the
            TU format, a GraphML or GML file, or a table of SMILES strings.
        target: The column or the columns to predict. A table of SMILES strings needs it.
    """
    request = request_for(str(source), [target] if isinstance(target, str) else target)
    dataset = request.as_dataset()
    return replace(dataset, name=request.nodes.resolve().parent.name) if request.nodes else dataset


def load(path: str | PathLike[str], method: Choice | None = None) -> Model:
    """A saved model. No file runs code, so a custom ``method`` has to be given again."""
    return read_model(Path(path), method)


def runs(experiment: str | PathLike[str]) -> pd.DataFrame:
    """An experiment's recorded runs: a row for each, with its hyperparameters and its scores.

    It also takes a result file of any release, as a path that ends in ``EXPERIMENT.jsonl``.
    """
    if (path := Path(experiment)).suffix != ".jsonl":
        return to_frame(_recorded(str(experiment)))
    if not path.is_file():
        raise ReprolibError(f"There is no file {path}.")
    batches = record.read(path, experiment_of(path))
    return to_frame(run for batch in batches for run in batch.runs.values())


def trials(experiment: str) -> pd.DataFrame:
    """The trials behind an experiment of the benchmark, each with its validation score."""
    return trials_frame(_recorded(experiment))


def leaderboard() -> pd.DataFrame:
    """The benchmark: a row for each method on each data set, with its id for ``reprolib cite``."""
    return cells.leaderboard().copy()


def claims() -> pd.DataFrame:
    """Each published result beside ours, with the columns of ``reprolib claims --json``."""
    return recorded_claims()[CLAIM_COLUMNS]


def _recorded(experiment: str) -> list[Run]:
    return [run for each in find_experiments([experiment]) for run in recorded_runs(each)]


def _train_baselines(result: Result, compute: Compute) -> None:
    def trained(method: Method) -> Result:
        other = Result(method, dataset, "common", {"split": result.config.split}, result.metric)
        if other.config == result.config:
            other.runs = result.runs
        else:
            store = RunStore(Experiment(method.name, "", {other.config: 1}))
            other.train(len(result.runs), store, compute)
        return other

    dataset = result.dataset
    forest = {"forest": [books_method("forest")]} if "smiles" in dataset.data else {}
    for name, candidates in (baselines_for(dataset) | forest).items():
        result.baseline_results[name] = best_on_validation(map(trained, candidates))


def _dataset(data: Data | str | Dataset, task: str | None, keep: Sequence[int]) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if isinstance(data, str):
        return named_dataset(canonical(data), task)
    dataset = Dataset.of(RawData("data", data), task, keep=np.ravel(keep).tolist())
    # A result predicts when it is asked to, and by then the user may have changed these tensors.
    return replace(dataset, data=dataset.data.clone())


def _several(given: Any, task: str | None, keep: Sequence[int]) -> list[Dataset]:
    """One without a name is called by its place in the list."""
    datasets = [
        each if each.is_named else replace(each, name=f"{each.name} {place}")
        for place, each in enumerate((_dataset(each, task, keep) for each in given), start=1)
    ]
    if not datasets or len({each.name for each in datasets}) < len(datasets):
        raise ReprolibError("Give at least one data set, and each only once.")
    return datasets


def _tell(verbose: bool, notes: list[str]) -> None:
    for note in notes if verbose else []:
        print(note, file=sys.stderr)


def _compute(
    device: str, jobs: int, stack: int | None, scheduler: str, verbose: bool = False
) -> Compute:
    # A notebook has no other sign of life.
    shows = verbose or in_notebook()
    return Compute(device, _count("jobs", jobs), shows, scheduler, _optional("stack", stack))


def _optional(name: str, count: int | None) -> int | None:
    return None if count is None else _count(name, count)


def _count(name: str, value: int) -> int:
    check_value(name, value := _plain({name: value})[name], int, 1)
    return value


def _plain(*given: Mapping[str, Any] | str | None) -> dict[str, Any]:
    """All in one, with NumPy's and PyTorch's scalars as Python's."""
    mappings = (parse_text(each) if isinstance(each, str) else each for each in given)
    return {
        name: value.item() if getattr(value, "ndim", None) == 0 else value
        for values in mappings
        for name, value in (values or {}).items()
    }
