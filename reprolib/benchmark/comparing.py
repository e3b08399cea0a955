"""Tuning several methods on the same data, and testing their differences."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, product
from typing import Any

from reprolib.benchmark import designs
from reprolib.benchmark.configuring import resuming
from reprolib.benchmark.differences import Pair, paired_tests
from reprolib.benchmark.result import Result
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
from reprolib.training import Protocol

# For data that the book has no record of.
TRIALS, SEEDS = 4, 5


class Benchmark:
    """Each method is tuned anew in each split, on its validation set, and then tested once.

    The baselines without edges always take part. A method that refuses the data is left out.
    On a data set of the leaderboard the book's methods take their runs from the record, but for
    those that are named and have one of the ``overrides``.

    Attributes:
        results: By falling validation score.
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
        examples, baselines = dataset.examples, baselines_for(dataset)
        self.key = designs.find(dataset.name, overrides.get("split")) if dataset.is_named else ""
        design = designs.DESIGNS.get(self.key)
        baseline, self.dataset, self.remarks = baselines["no_graph"][0], dataset, list[str]()
        self.edgeless = [each.name for each in baselines["no_graph"]]
        self.metric = dataset.task_scored_by(metric or (design and design.metric) or None).metric
        self.overrides = ({"split": design.split} if design else {}) | dict(overrides)
        # A fault in the data or the split would be every method's, so it is raised now.
        self.data_notes = self._result(baseline).notes_on_data()
        record = self._on_record(design, seeds) if design else []
        self.budget = trials or (designs.TRIALS[examples] if record else TRIALS)
        self.seeds = seeds or (design.runs if design and record else SEEDS)
        if record and self.budget != designs.TRIALS[examples]:
            self.remarks.append(
                f"The recorded methods had {designs.TRIALS[examples]} trials, not {self.budget}."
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
        self.left_out: dict[str, str] = {}
        if all(each.custom for each in self.named):
            self._require_one_to_train()

    def run(self, compute: Compute, journals: ExitStack, tell: Callable[[str], object]) -> None:
        """``tell`` gets a line as each method ends that had to train.

        The ``journals`` are closed together, so that an interruption keeps every finished run.
        """
        sign = METRICS[self.metric].sign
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

    def _on_record(self, design: Any, seeds: int | None) -> list[str]:
        asked = self.overrides.get("split"), self.metric
        if asked == (design.split, design.metric) and (seeds or 0) <= design.runs:
            return list(designs.recorded(self.key))
        self.remarks.append(
            f"The book's record has {design.metric} on {design.runs} splits {design.split!r}, "
            "so every method trains anew."
        )
        return []

    def _require_one_to_train(self) -> None:
        """So that no baseline trains for the sake of custom models that are all refused."""
        refusals = []
        for method in self.named:
            try:
                self._result(method)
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

    def _result(self, method: Method, trials: int | None = None) -> Result:
        return Result(method, self.dataset, "common", self._fixed(method), self.metric, trials)

    def _tuned(self, method: Method, compute: Compute, journals: ExitStack) -> Result:
        if method.name in self.recorded:
            split, trials = (
                {"split": self.overrides["split"]},
                designs.TRIALS[self.dataset.examples],
            )
            result = Result(method, self.dataset, "common", split, self.metric, trials)
            store = designs.store(self.key)
        else:
            result = self._result(method, self.budget)
            store = journals.enter_context(resuming(method, result.config, compute))
        result.train(self.seeds, store, compute)
        return result
