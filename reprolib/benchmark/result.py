"""One method's runs on one data set, by either protocol, and all that follows from them."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from reprolib.benchmark import cautions, uncertainty
from reprolib.benchmark.configuring import configure
from reprolib.benchmark.uncertainty import Tested
from reprolib.datasets.dataset import Dataset
from reprolib.datasets.splits import Split
from reprolib.errors import ReprolibError
from reprolib.metrics import METRICS, rounded
from reprolib.models.file import write_model
from reprolib.models.model import Model
from reprolib.models.thresholds import choose_thresholds, needs_thresholds, relative_to
from reprolib.protocols.common import ignores_attributes
from reprolib.protocols.method import Method
from reprolib.study.claims import replicate_interval
from reprolib.study.execution import Compute
from reprolib.study.experiment import Run, RunSpec
from reprolib.study.statistics import Interval
from reprolib.study.store import RunStore


class Result:
    """What :func:`train` returns."""

    def __init__(
        self,
        method: Method,
        dataset: Dataset,
        protocol: str,
        overrides: Mapping[str, Any],
        metric: str | None = None,
    ) -> None:
        self.method, self.dataset, self.task = (
            method,
            dataset,
            dataset.task_scored_by(metric, protocol),
        )
        self.protocol = protocol
        """``paper`` or ``common``."""
        self.config = configure(method, dataset, protocol, overrides, self.task.metric)
        self.runs: list[Run] = []
        self.seconds, self.recorded, self.device = 0.0, False, "cpu"
        self.baseline_results: dict[str, Result] = {}
        self.remarks: list[str] = []
        if self.config.values.get("backbone") == "shared" and self.config.protocol.paper_backbone:
            residual = ", with residual connections" * bool(self.config.values.get("residual"))
            self.remarks.append(f"The layer of {method.name} is in the shared backbone{residual}.")

    def train(self, seeds: int, store: RunStore, compute: Compute) -> None:
        """Runs are kept as they finish, so that an interrupted training can still report."""
        start, self.recorded, self.device = (
            time.perf_counter(),
            store.is_record,
            compute.local_device,
        )
        self.runs = []
        for run in store.get([RunSpec(self.config, seed) for seed in range(seeds)], compute):
            self.runs = sorted([*self.runs, run], key=lambda each: each.spec.seed)
            self.seconds = time.perf_counter() - start

    @property
    def metric(self) -> str:
        """The one that leads the report. All but ``rmse`` and ``mae`` are in percent."""
        return self.task.metric

    @property
    def hyperparameters(self) -> dict[str, Any]:
        """Every key of ``--set``, with the value that the runs had."""
        return dict(self.config.values)

    @property
    def metrics(self) -> dict[str, list[float]]:
        """Each run's test score by every metric that all of them have."""
        scores = [run.outcome.scores for run in self.runs]
        shared = [name for name in self.task.metrics if all(name in each for each in scores)]
        if self.thresholds:
            return {name: _scores(self.tested(name), name) for name in shared}
        return {name: [each[name] for each in scores] for name in shared}

    @property
    def scores(self) -> list[float]:
        """Each run's score on its test set."""
        if self.metric not in self.metrics:
            raise ReprolibError(f"Not every test set has an {self.metric}. Use another metric.")
        return self.metrics[self.metric]

    @property
    def mean(self) -> float:
        """Their mean."""
        return mean(self.scores)

    @property
    def interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        ends = self._interval(self.scores, self.metric, self.resampled())
        return ends.low, ends.high

    @property
    def validation(self) -> float:
        if self.thresholds:
            return mean(_scores(self._predicted("validation", self.metric), self.metric))
        return mean(run.outcome.scores["validation"] for run in self.runs)

    @property
    def baselines(self) -> dict[str, list[float]]:
        """Scores on the same splits: ``majority``, and under the common protocol ``no_graph``,
        without features ``degree``, and for SMILES ``forest``."""
        trained = {name: each.scores for name, each in self.baseline_results.items()}
        return {"majority": _scores(self._guesses, self.metric)} | trained

    @cached_property
    def beats_guessing(self) -> bool:
        leads = METRICS[self.metric].sign * np.subtract(self.scores, self.baselines["majority"])
        return uncertainty.is_ahead(
            leads, self.metric, self.test_share, self.resampled(), self._guesses
        )

    @cached_property
    def thresholds(self) -> list[Tensor]:
        """Each run's, from its validation set, if some class is rare."""
        if self.protocol != "common" or not needs_thresholds(self.task, self.dataset.data.y):
            return []
        return [choose_thresholds([run], self.task) for run in self._validated()]

    @cached_property
    def model(self) -> Model:
        """What predicts for new data. Only nodes and graphs have one."""
        require_model(self.dataset)
        model = Model.of(self.method, self.protocol, self.dataset, self.task, self.runs)
        thresholds = choose_thresholds(self._validated(), self.task) if self.thresholds else None
        return replace(model, thresholds=thresholds)

    @cached_property
    def _values(self) -> Tensor:
        return self.model.values(self.dataset, self.device)

    @property
    def predictions(self) -> Tensor:
        """A class or a number for each entry of ``y``, from all runs together."""
        return self.model.decided(self._values)

    @property
    def probabilities(self) -> Tensor | None:
        """The runs' mean probability of each class, or ``None`` for regression."""
        return None if self.task.kind == "regression" else self._values

    def predictions_table(self) -> pd.DataFrame:
        """What ``--predictions`` writes."""
        return self.model.table(self._values, self.dataset)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file that :func:`load` and ``reprolib predict`` read."""
        write_model(self.model, Path(path))

    @property
    def notes(self) -> list[str]:
        """What had to be changed or left out in the data, and any warning about the scores."""
        return self.notes_on_data() + self.caveats() + self.notes_on_predictions() + self.remarks

    def notes_on_data(self) -> list[str]:
        data, split = self.dataset.data, self.config.draw_split(self.dataset.data, 0)
        notes = self.dataset.notes + cautions.of_inputs(self.config, data)
        return notes + cautions.of_split(self.config, split, data, self.task)

    def caveats(self) -> list[str]:
        found = self.config.protocol.caveats(self.config, self.dataset.data)
        found = found + ([] if self.method.custom else ignores_attributes(self.dataset.data))
        return [f"{self.method.name} {each}" for each in found]

    def notes_on_predictions(self) -> list[str]:
        if self.dataset.examples not in ("nodes", "graphs") or self.beats_guessing:
            return []
        return [f"Nothing was learned: these runs cannot tell {self.method.name} from guessing."]

    @cached_property
    def splits(self) -> list[Split]:
        return [self.config.draw_split(self.dataset.data, run.spec.seed) for run in self.runs]

    @property
    def test_share(self) -> float:
        return uncertainty.overlap(self.dataset.examples, self.config.split, self.splits[0])

    def tested(self, metric: str) -> list[Tested]:
        """Each run's predictions for its test set. The record keeps none."""
        return self._predicted("test", metric)

    def resampled(self, metric: str | None = None) -> list[Tested]:
        """:meth:`tested`, unless the runs already differ as other test examples would."""
        if self.dataset.is_named and self.protocol == "paper":
            return []
        is_shown = self.test_share or self.dataset.is_named
        if is_shown and not uncertainty.has_few_test_sets(self.splits):
            return []
        return self.tested(metric or self.metric)

    def summary(self, metric: str | None = None) -> dict[str, Any]:
        scores = self.metrics[metric] if metric else self.scores
        return self._summary(scores, metric or self.metric, self.resampled(metric))

    def baseline_summaries(self) -> dict[str, dict[str, Any]]:
        guesses = self._guesses if self.resampled() else []
        return {"majority": self._summary(self.baselines["majority"], self.metric, guesses)} | {
            name: each.summary() | {"method": each.method.name}
            for name, each in self.baseline_results.items()
        }

    def report(self) -> dict[str, Any]:
        """The object that ``reprolib train --json`` prints."""
        pixels = self.config.protocol.graph(self.config, 0)
        return {
            "method": self.method.name,
            "dataset": self.dataset.counts(pixels),
            "protocol": self.protocol,
            "split": self.config.split,
            "metric": self.metric,
            **self.summary(),
            "epochs": [run.outcome.epochs for run in self.runs],
            "seconds": round(self.seconds, 3),
            "task": self.task.name,
            "metrics": {name: self.summary(name) for name in self.metrics},
            "targets": self._by_target(),
            "baselines": self.baseline_summaries(),
            "hyperparameters": self.hyperparameters,
        }

    def _by_target(self) -> dict[str, float | None]:
        names = [target.name for target in self.task.targets]
        if len(names) == 1:
            return {names[0]: rounded(self.mean)}
        by_target = METRICS[self.metric].by_target
        scores = torch.stack([by_target(run.values, run.y) for run in self.tested(self.metric)])
        means = scores.nanmean(dim=0).tolist() if scores.size(1) > 1 else []
        return {
            name: None if math.isnan(x) else rounded(x)
            for name, x in zip(names, means, strict=False)
        }

    @cached_property
    def _guesses(self) -> list[Tested]:
        y, constant = self.dataset.data.y, self.task.constant
        return [
            Tested(test, constant(y[train]).expand(len(test), -1), y[test])
            for train, _, test in self.splits
        ]

    def _validated(self) -> list[tuple[Tensor, Tensor]]:
        return [(run.values, run.y) for run in self._predicted("validation", "auc")]

    def _predicted(self, part: str, metric: str) -> list[Tested]:
        """An AUC is of the probabilities themselves, and any other metric of the decisions."""
        thresholds, made = [] if metric == "auc" else self.thresholds, []
        for run, split, threshold in zip_longest(self.runs, self.splits, thresholds):
            if run.outcome.predictions:
                values = run.outcome.predictions.at(rows := getattr(split, part))
                values = relative_to(values, threshold, self.task)
                made.append(Tested(rows, values, self.dataset.data.y[rows]))
        return made

    def _summary(self, scores: list[float], metric: str, tested: list[Tested]) -> dict[str, Any]:
        ends = self._interval(scores, metric, tested)
        low, high = (None, None) if math.isnan(ends.low) else (ends.low, ends.high)
        return {"scores": scores, "mean": mean(scores), "ci_low": low, "ci_high": high}

    def _interval(self, scores: list[float], metric: str, tested: list[Tested]) -> Interval:
        if self.protocol == "common" or not self.dataset.is_named:
            return uncertainty.interval(scores, metric, self.test_share, tested)
        columns = {
            metric: scores,
            "split": self.config.split,
            "test_size": len(self.splits[0].test),
        }
        seeds = [run.spec.seed for run in self.runs[: len(scores)]]
        return replicate_interval(pd.DataFrame(columns, index=seeds), metric)


def best_on_validation(results: Iterable[Result]) -> Result:
    """The first wins a tie."""
    return max(results, key=lambda each: METRICS[each.metric].sign * each.validation)


def _scores(tested: list[Tested], metric: str) -> list[float]:
    return [rounded(METRICS[metric](run.values, run.y).item()) for run in tested]


def require_model(dataset: Dataset) -> None:
    if dataset.examples not in ("nodes", "graphs"):
        raise ReprolibError(
            f"Predictions and saved models are for nodes and graphs, not for {dataset.name}."
        )
