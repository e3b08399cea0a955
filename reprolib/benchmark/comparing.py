"""Tuning several methods on the same data, and testing their differences."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, product
from typing import Any

from reprolib.benchmark import tuned
from reprolib.benchmark.configuring import resuming
from reprolib.benchmark.differences import Pair, paired_tests
from reprolib.benchmark.result import Result
from reprolib.benchmark.search import best_trial, trial_overrides
from reprolib.datasets.dataset import Dataset
from reprolib.errors import ReprolibError, unknown
from reprolib.metrics import METRICS
from reprolib.protocols.method import Method
from reprolib.registry import (
    Choice,
    applicable,
    baselines_for,
    books_method,
    find_method,
    find_protocol,
    is_custom,
)
from reprolib.study.execution import Compute
from reprolib.study.experiment import RunSpec
from reprolib.training import Protocol

# For data that the book has no record of.
TRIALS, SEEDS = 4, 5


class Benchmark:
    """Each method is tuned on the first split's validation set, and then trained on all splits.

    The baselines without edges always take part. A method that refuses the data is left out.
    On a data set of the tuned comparison the book's methods take their runs from the record, but
    for those that are named and have one of the ``overrides``.

    Attributes:
        results: By falling validation score.
        trials: How many each method made.
        left_out: Why each of the others was.
        recorded: The names of the methods whose runs come from the record.
    """

    def __init__(
        self,
        dataset: Dataset,
        choices: Sequence[Choice],
        overrides: Mapping[str, Any],
        metric: str | None = None,
        trials: int | None = None,
        seeds: int | None = None,
    ) -> None:
        examples, design = (
            dataset.examples,
            tuned.DESIGNS.get(dataset.name) if dataset.is_named else None,
        )
        baselines = baselines_for(dataset)
        baseline, self.dataset, self.remarks = baselines["no_graph"][0], dataset, list[str]()
        self.edgeless = [each.name for each in baselines["no_graph"]]
        self.metric = dataset.task_scored_by(metric or (design and design.metric) or None).metric
        self.overrides = ({"split": design.split} if design else {}) | dict(overrides)
        # A fault in the data or the split would be every method's, so it is raised now.
        self.data_notes = self._result(baseline, self._fixed(baseline)).notes_on_data()
        asked = self.overrides.get("split"), self.metric
        if design and (asked != design[:2] or (seeds or 0) > tuned.SPLITS):
            self.remarks.append(
                f"The book's record has {design.metric} on {tuned.SPLITS} splits {design.split!r}, "
                "so every method trains anew."
            )
        record = list(tuned.best_configs(dataset.name)) if design and not self.remarks else []
        self.budget = trials or (tuned.TRIALS[examples] if record else TRIALS)
        self.seeds = seeds or (tuned.SPLITS if record else SEEDS)
        if record and self.budget != tuned.TRIALS[examples]:
            self.remarks.append(
                f"The recorded methods had {tuned.TRIALS[examples]} trials, not {self.budget}."
            )
        everything = applicable(examples, "smiles" in dataset.data)
        self.named = list(map(find_method, dict.fromkeys(choices or everything)))
        others = map(books_method, record if all(map(is_custom, choices)) else [])
        # The baselines come first, so that they win a tie. The record has only the network.
        first = [baseline] if record else chain(*baselines.values())
        self.methods = list({id(each): each for each in (*first, *self.named, *others)}.values())
        if len({each.name for each in self.methods}) < len(self.methods):
            raise ReprolibError("Two of the methods have the same name.")
        known = {
            name
            for each in (self.named if record else self.methods)
            for name in self._protocol(each).defaults
        }
        for name in overrides.keys() - known - {"directed"}:
            raise unknown("hyperparameter", name, sorted(known))
        changed = {
            each.name for each in self.named if each.custom or self._fixed(each).keys() - {"split"}
        }
        self.recorded = ({each.name for each in self.methods} - changed) & set(record)
        self.results: list[Result] = []
        self.trials: dict[str, int] = {}
        self.left_out: dict[str, str] = {}
        if all(each.custom for each in self.named):
            self._require_one_to_train()

    def run(self, compute: Compute, tell: Callable[[str], object] = str) -> None:
        """``tell`` gets a line as each method ends that had to train."""
        sign = METRICS[self.metric].sign
        # Journals are closed together, so that an interruption in the last method keeps the first.
        with ExitStack() as journals:
            for method in self.methods:
                start = time.perf_counter()
                try:
                    self.results.append(self._tuned(method, compute, journals))
                except ReprolibError as error:
                    if method is self.methods[0]:
                        raise
                    self.left_out[method.name] = str(error)
                    tell(f"{method.name} is left out. {error}")
                    continue
                self.results.sort(key=lambda each: -sign * each.validation)
                if method.name not in self.recorded:
                    tell(f"{method.name}: done in {time.perf_counter() - start:.0f} s")
        # Recorded rows are no answer if all that was asked about has failed.
        asked = {each.name for each in self.named}
        if self.left_out and not asked - {*self.left_out, *self.edgeless}:
            raise ReprolibError(" ".join(dict.fromkeys(self.left_out.values())))
        for result in self.results:
            result.baseline_results["no_graph"] = self.without_edges

    @property
    def without_edges(self) -> Result:
        return next(each for each in self.results if each.method.name in self.edgeless)

    @property
    def newcomers(self) -> list[Result]:
        """The methods that trained beside recorded ones."""
        return [each for each in self.results if self.recorded and not each.recorded]

    def differences(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The best with edges against the best without. Then newcomers and the best against all."""
        results, baseline = self.results, self.without_edges
        with_edges = [each for each in results if each.method.name not in self.edgeless]
        graph, others = [(each, baseline) for each in with_edges[:1]], list[Pair]()
        for pair in product([*self.newcomers, results[0]], results):
            if pair[0] is not pair[1] and set(pair) not in map(set, graph + others):
                others.append(pair)
        return paired_tests(graph, baseline), paired_tests(others, baseline)

    def _require_one_to_train(self) -> None:
        """So that no baseline trains for the sake of custom models that are all refused."""
        refusals = []
        for method in self.named:
            try:
                self._result(method, self._fixed(method))
                return
            except ReprolibError as error:
                refusals.append(str(error))
        raise ReprolibError(" ".join(refusals))

    def _protocol(self, method: Method) -> Protocol:
        found = method.protocol("common", self.dataset.examples)
        return found or find_protocol(
            method, "common", self.dataset.examples, self.dataset.task.kind
        )

    def _fixed(self, method: Method) -> dict[str, Any]:
        known = set(self._protocol(method).defaults)
        # A method that cannot keep direction must refuse, and not train without it.
        known |= {"directed"} if self.overrides.get("directed") else set()
        return {name: value for name, value in self.overrides.items() if name in known}

    def _result(self, method: Method, overrides: Mapping[str, Any]) -> Result:
        return Result(method, self.dataset, "common", overrides, self.metric)

    def _tuned(self, method: Method, compute: Compute, journals: ExitStack) -> Result:
        if method.name in self.recorded:
            store, configs = (
                tuned.store(self.dataset.name),
                tuned.trials(self.dataset.name)[method.name],
            )
        else:
            first, *others = trial_overrides(
                self._protocol(method), self.budget, self._fixed(method)
            )
            configs = [self._result(method, first).config]
            if self.dataset.is_directed and "directed" in configs[0].values.keys() - first.keys():
                others += [
                    each | {"directed": not configs[0].directed} for each in (first, *others)
                ]
            for overrides in others:
                with suppress(ReprolibError):  # It is too large, and the defaults are not.
                    configs.append(self._result(method, overrides).config)
            store = journals.enter_context(resuming(method, configs[0], compute))
        specs = [RunSpec(config, 0) for config in configs]
        runs = {run.spec: run for run in store.get(specs, compute, is_search=True)}
        best = best_trial([runs[spec] for spec in specs])
        if failure := best.outcome.extras.get("failure"):
            raise ReprolibError(failure)
        self.trials[method.name] = len(configs)
        result = self._result(method, best.spec.config.values)
        result.train(self.seeds, store, compute)
        return result
