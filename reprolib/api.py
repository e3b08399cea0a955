"""Training, comparing and predicting from Python, in one call each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any
from warnings import warn

from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import RawData, some
from reprolib.datasets.user.request import as_own
from reprolib.datasets.user.smiles import molecules_of
from reprolib.errors import ReprolibError
from reprolib.protocol.entrants import Choice, find_entrant
from reprolib.protocol.own import verdict
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.contest import Contest
from reprolib.protocol.own.model import Ensemble
from reprolib.protocol.own.model_file import read_model, write_model
from reprolib.protocol.own.rivals import checked_for_contest
from reprolib.protocol.own.training import OwnTraining
from reprolib.study.devices import resolve_device
from reprolib.study.execution import Compute
from reprolib.study.settings import check_value


class Model:
    """All the runs of a training, which predict together. :func:`load` gives one."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble

    @property
    def classes(self) -> list[str]:
        """The name of each class, or of the first target's. A measurement has none."""
        return self._ensemble.goal.targets[0].classes

    def predict(self, data: Data | Sequence[str], device: str = "auto") -> Tensor:
        """A class or a measurement for each node or graph, or a row of them for several targets.

        ``data`` has the features of the training data in the same order, and needs no ``y``. In
        a graph that has grown, the old nodes come first. A model of a SMILES file takes a list
        of such strings too.
        """
        return self._ensemble.goal.decided(self._values(data, device))

    def probabilities(self, data: Data | Sequence[str], device: str = "auto") -> Tensor:
        """Those of each class or, for several targets, of each one's second class."""
        if not self.classes:
            raise ReprolibError("This model predicts a measurement, which has no probabilities.")
        return self._values(data, device)

    def _values(self, data: Data | Sequence[str], device: str) -> Tensor:
        if isinstance(data, list | tuple) and all(isinstance(text, str) for text in data):
            texts, (data, kept) = data, molecules_of(data)
            if bad := sorted(set(texts) - {texts[row] for row in kept}):
                raise ReprolibError(f"RDKit cannot read {some(bad)} as one molecule.")
        own = RawData("data", data)
        values = self._ensemble.predict(own, resolve_device(device))
        for note in own.notes:
            warn(note, stacklevel=3)
        return values


@dataclass(frozen=True)
class Result:
    """What :func:`train` returns."""

    metric: str
    """The one that chose the epochs. All but ``rmse`` and ``mae`` are in percent."""
    scores: list[float]
    """Each run's score on its test set."""
    mean: float
    """Their mean."""
    interval: tuple[float, float]
    """Its 95% interval."""
    baselines: dict[str, list[float]]
    """The scores of ``majority``, ``no_graph`` and for SMILES ``forest``, on the same splits."""
    predictions: Tensor
    """A class or a measurement for each entry of ``y``, from all runs together."""
    probabilities: Tensor | None
    """The runs' mean probability of each class, or ``None`` for a measurement."""
    notes: list[str]
    """What had to be changed or left out in the data, and any warning about the scores."""
    metrics: dict[str, list[float]] = field(default_factory=dict)
    """Each run's test score by every metric."""
    model: Model | None = field(default=None, repr=False, compare=False)
    """What predicts for new data."""

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file that :func:`load` and ``reprolib predict`` read."""
        if self.model is None:
            raise ReprolibError("This result has no model.")
        write_model(self.model._ensemble, Path(path))


@dataclass(frozen=True)
class Comparison:
    """What :func:`compare` returns."""

    metric: str
    """As in :class:`Result`."""
    rows: list[dict[str, Any]]
    """One for each method, the best on validation first, as in ``reprolib compare --json``."""
    differences: list[dict[str, Any]]
    """The paired tests, likewise."""
    verdict: str
    """Which method to use, and whether the graph helps."""
    latex: str = field(repr=False)
    """A booktabs table."""
    best: Result | None = field(repr=False)
    """That of the first row that is not from the book's record, if there is one."""


def train(
    method: Choice,
    data: Data | str,
    *,
    seeds: int = 5,
    device: str = "auto",
    jobs: int = 1,
    stack: int | None = None,
    metric: str | None = None,
    task: str | None = None,
    **settings: float | str,
) -> Result:
    """Train and test a method as ``reprolib train`` does on your files. ``data`` is not changed.

    Args:
        method: A name such as ``"gcn"``, or a class or function that makes your own network.
        data: One graph with a target for each node, a ``Batch`` with one for each graph, or the
            name of a data set. Integers in ``y`` are classes, and -1 marks a missing one. Floats
            are measurements, with NaN. Several columns are several targets. It needs
            ``edge_index`` and ``y``, and may have ``x``, ``edge_weight``, ``train_mask``,
            ``val_mask`` and ``test_mask``, and in a ``Batch`` ``edge_attr`` and ``smiles``.
        seeds: The number of runs.
        device: ``auto``, ``cpu`` or ``cuda``.
        jobs: Runs at a time.
        stack: The most seeds to train as one model. The default is 1 on a CPU, and 100 on a GPU.
        metric: What chooses the epoch: ``accuracy``, ``auc``, ``balanced_accuracy``,
            ``macro_f1``, ``rmse`` or ``mae``.
        task: ``classification`` or ``regression``, if the type of ``y`` would mislead.
        settings: Changes to the method's settings, such as ``hidden=64`` or ``split="random"``.
    """
    compute, runs = _compute(device, jobs, stack), _count("seeds", seeds)
    checked = CheckedData(_own(data), task, metric)
    training = OwnTraining(find_entrant(method, checked.examples), checked, _plain(settings))
    training.run_with_baselines(runs, compute)
    result = _result(training)
    if stack and stack > 1 and not training.stacks:
        result.notes.append(f"{training.method} cannot be stacked, so its runs went one by one.")
    return result


def compare(
    methods: Choice | Sequence[Choice] | None,
    data: Data | str,
    *,
    trials: int | None = None,
    seeds: int | None = None,
    device: str = "auto",
    jobs: int = 1,
    stack: int | None = None,
    metric: str | None = None,
    task: str | None = None,
    **settings: float | str,
) -> Comparison:
    """Tune and test methods as ``reprolib compare`` does, beside a network without edges.

    Args:
        methods: One or several, as for :func:`train`, or ``None`` for all that apply.
        data: As for :func:`train`, and so are the arguments that are not listed here.
        trials: The settings that each method tries: 4, or on the book's data sets its budget.
        seeds: The number of runs: 5, or there 10.
        settings: Values to hold fixed, in each method that has them.
    """
    compute, checked = _compute(device, jobs, stack), checked_for_contest(_own(data), task, metric)
    named = [methods] if isinstance(methods, str) or callable(methods) else methods or []
    budget = _optional("trials", trials), _optional("seeds", seeds)
    contest = Contest(checked, named, _plain(settings), *budget)
    contest.run(compute)
    found = verdict.report(contest)
    best = _result(contest.best_trained) if contest.best_trained else None
    if best:
        best.notes.extend(contest.notes_on_record)
        best.notes.extend(f"{name} is left out. {why}" for name, why in contest.refusals.items())
    parts = {key: found[key] for key in ("metric", "rows", "differences", "verdict")}
    return Comparison(**parts, latex=verdict.latex(found), best=best)


def load(path: str | PathLike[str], method: Choice | None = None) -> Model:
    """A saved model. No file runs code, so your own ``method`` has to be given again."""
    return Model(read_model(Path(path), method))


def _own(data: Data | str) -> RawData:
    return as_own(data) if isinstance(data, str) else RawData("data", data)


def _compute(device: str, jobs: int, stack: int | None) -> Compute:
    return Compute(device, _count("jobs", jobs), stack=_optional("stack", stack))


def _optional(name: str, count: int | None) -> int | None:
    return None if count is None else _count(name, count)


def _count(name: str, value: int) -> int:
    check_value(name, value := _plain({name: value})[name], int, 1)
    return value


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    """NumPy's and PyTorch's scalars, as Python's."""
    return {
        name: value.item() if getattr(value, "ndim", None) == 0 else value
        for name, value in values.items()
    }


def _result(training: OwnTraining) -> Result:
    interval, values = training.interval(training.scores), training.predictions().values
    goal, notes = training.checked.goal, training.checked.notes + training.notes_on_split()
    return Result(
        training.metric,
        training.scores,
        interval.mean,
        (interval.low, interval.high),
        training.baselines(),
        goal.decided(values),
        None if goal.kind == "measurements" else values,
        notes + training.caveats + training.notes_on_predictions(),
        training.metrics(),
        Model(Ensemble.of(training)),
    )
