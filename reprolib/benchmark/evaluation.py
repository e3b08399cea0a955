"""The scores of some runs, with their intervals."""

import math
from functools import cached_property
from itertools import zip_longest
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from reprolib.benchmark import uncertainty
from reprolib.benchmark.uncertainty import Tested
from reprolib.datasets.dataset import Dataset
from reprolib.datasets.splits import Split, labelled
from reprolib.datasets.task import Task
from reprolib.errors import ReprolibError
from reprolib.metrics import METRICS, rounded
from reprolib.models.thresholds import choose_thresholds, needs_thresholds, relative_to
from reprolib.study.claims import replicate_interval
from reprolib.study.experiment import Run
from reprolib.study.statistics import Interval
from reprolib.training import Config


class Evaluation:
    def __init__(self, dataset: Dataset, task: Task, protocol: str, config: Config) -> None:
        self.dataset, self.task, self.config = dataset, task, config
        self.protocol = protocol
        """``paper`` or ``common``."""
        self.runs: list[Run] = []

    @property
    def metric(self) -> str:
        """The one that leads the report. All but ``rmse`` and ``mae`` are in percent."""
        return self.task.metric

    @cached_property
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
    def majority(self) -> list[float]:
        """What guessing scores on the same splits."""
        return _scores(self._guesses, self.metric)

    @cached_property
    def beats_guessing(self) -> bool:
        leads = METRICS[self.metric].sign * np.subtract(self.scores, self.majority)
        least = 0.0
        if self.resampled():
            least = self.error_against(uncertainty.resampled_means(self._guesses, self.metric))
        return uncertainty.is_ahead(leads, self.test_share, least)

    @cached_property
    def resampled_means(self) -> np.ndarray:
        return uncertainty.resampled_means(self.resampled(), self.metric)

    def error_against(self, resampled_means: np.ndarray) -> float:
        """That of its lead over another, from the sampling of the test examples alone."""
        return float(np.nanstd(self.resampled_means - resampled_means))

    @cached_property
    def thresholds(self) -> list[Tensor]:
        """Each run's, from its validation set, if some class is rare."""
        if self.protocol != "common" or not needs_thresholds(self.task, self.dataset.data.y):
            return []
        return [choose_thresholds([run], self.task) for run in self._validated()]

    @cached_property
    def splits(self) -> list[Split]:
        return [self.config.draw_split(self.dataset.data, run.spec.seed) for run in self.runs]

    @property
    def test_share(self) -> float:
        examples = int(labelled(self.dataset.data.y).sum())
        return uncertainty.overlap(self.config.split, self.splits, examples)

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
        y, guesses = self.dataset.data.y, []
        for train, validation, test in self.splits:
            # A training set with as many labels of each class says nothing of the commonest.
            known = torch.cat([train, validation]) if self.task.labels else train
            guess = self.task.constant(y[known])
            guesses.append(Tested(test, guess.expand(len(test), -1), y[test]))
        return guesses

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


def _scores(tested: list[Tested], metric: str) -> list[float]:
    return [rounded(METRICS[metric](run.values, run.y).item()) for run in tested]
