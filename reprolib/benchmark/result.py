"""One method's runs on one data set, by either protocol, and all that follows from them."""

import math
import time
from collections.abc import Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from statistics import mean
from typing import Any

import pandas as pd
import torch
from torch import Tensor

from reprolib.benchmark import cautions
from reprolib.benchmark.configuring import configure
from reprolib.benchmark.uncertainty import Resampling
from reprolib.datasets.dataset import Dataset
from reprolib.datasets.splits import Split
from reprolib.errors import ReprolibError
from reprolib.metrics import METRICS, rounded
from reprolib.models.file import write_model
from reprolib.models.model import Model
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
        self.method, self.dataset, self.task = method, dataset, dataset.task.scored_by(metric)
        self.protocol = protocol
        """``paper`` or ``common``."""
        self.config = configure(method, dataset, protocol, overrides, self.task.metric)
        self.runs: list[Run] = []
        self.seconds, self.recorded, self.device = 0.0, False, "cpu"
        self.baseline_results: dict[str, Result] = {}
        self.remarks: list[str] = []
        if self.config.values.get("backbone") == "shared" and self.config.protocol.paper_backbone:
            self.remarks.append(f"The layer of {method.name} is in the shared backbone.")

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
        ends = self._interval(self.scores, self.metric)
        return ends.low, ends.high

    @property
    def validation(self) -> float:
        return mean(run.outcome.scores["validation"] for run in self.runs)

    @property
    def baselines(self) -> dict[str, list[float]]:
        """Scores on the same splits: ``majority``, and under the common protocol ``no_graph``
        and for SMILES ``forest``."""
        y, majority = self.dataset.data.y, []
        for train, _, test in self.splits:
            constant = self.task.constant(y[train]).expand(len(test), -1)
            majority.append(rounded(self.task.score(constant, y[test])))
        trained = {name: each.scores for name, each in self.baseline_results.items() if each.runs}
        return {"majority": majority} | trained

    @cached_property
    def model(self) -> Model:
        """What predicts for new data. Only nodes and graphs have one."""
        require_model(self.dataset)
        return Model.of(self.method, self.protocol, self.dataset, self.task, self.runs)

    @cached_property
    def _values(self) -> Tensor:
        return self.model.values(self.dataset, self.device)

    @property
    def predictions(self) -> Tensor:
        """A class or a number for each entry of ``y``, from all runs together."""
        return self.task.decided(self._values)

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
        return [f"{self.method.name} {each}" for each in found]

    def notes_on_predictions(self) -> list[str]:
        if not (tested := self.tested()):
            return []
        values, y = map(torch.cat, zip(*tested, strict=True))
        return cautions.of_predictions(values, y, self.task)

    @cached_property
    def splits(self) -> list[Split]:
        return [self.config.draw_split(self.dataset.data, run.spec.seed) for run in self.runs]

    @cached_property
    def resampling(self) -> Resampling:
        return Resampling.of(self.dataset.examples, self.config.split, self.splits)

    def tested(self) -> list[tuple[Tensor, Tensor]]:
        """Each run's predictions for its test set, and the truth. The record keeps none."""
        made = zip((run.outcome.predictions for run in self.runs), self.splits, strict=True)
        return [(each.at(test), self.dataset.data.y[test]) for each, (*_, test) in made if each]

    def summary(self, scores: list[float], metric: str | None = None) -> dict[str, Any]:
        ends = self._interval(scores, metric or self.metric)
        low, high = (None, None) if math.isnan(ends.low) else (ends.low, ends.high)
        return {"scores": scores, "mean": mean(scores), "ci_low": low, "ci_high": high}

    def report(self) -> dict[str, Any]:
        """The object that ``reprolib train --json`` prints."""
        pixels = self.config.protocol.graph(self.config, 0)
        return {
            "method": self.method.name,
            "dataset": self.dataset.counts(pixels),
            "protocol": self.protocol,
            "split": self.config.split,
            "metric": self.metric,
            **self.summary(self.scores),
            "epochs": [run.outcome.epochs for run in self.runs],
            "seconds": round(self.seconds, 3),
            "task": self.task.name,
            "metrics": {name: self.summary(each, name) for name, each in self.metrics.items()},
            "targets": self._by_target(),
            "baselines": {name: self.summary(each) for name, each in self.baselines.items()},
            "hyperparameters": self.hyperparameters,
        }

    def _by_target(self) -> dict[str, float | None]:
        names = [target.name for target in self.task.targets]
        if len(names) == 1:
            return {names[0]: rounded(self.mean)}
        scores = torch.stack([METRICS[self.metric].by_target(*each) for each in self.tested()])
        means = scores.nanmean(dim=0).tolist() if scores.size(1) > 1 else []
        return {
            name: None if math.isnan(x) else rounded(x)
            for name, x in zip(names, means, strict=False)
        }

    def _interval(self, scores: list[float], metric: str) -> Interval:
        if self.protocol == "common":
            is_binomial = metric == "accuracy" and self.task.kind == "classification"
            return self.resampling.interval(scores, metric, is_binomial)
        columns = {
            metric: scores,
            "split": self.config.split,
            "test_size": len(self.splits[0].test),
        }
        seeds = [run.spec.seed for run in self.runs[: len(scores)]]
        return replicate_interval(pd.DataFrame(columns, index=seeds), metric)


def require_model(dataset: Dataset) -> None:
    if dataset.examples not in ("nodes", "graphs"):
        raise ReprolibError(
            f"Predictions and saved models are for nodes and graphs, not for {dataset.name}."
        )
