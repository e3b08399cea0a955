"""Training one method on a user's own data by the common protocol, beside its baselines."""

from collections.abc import Mapping
from statistics import mean
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from reprolib.datasets.splits import Split
from reprolib.errors import ReprolibError
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.entrants import Entrant, find_entrant
from reprolib.protocol.own import cautions
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.journal import resuming
from reprolib.protocol.training import Training
from reprolib.study.execution import Compute, rounded
from reprolib.study.statistics import Interval, binomial_interval, t_interval
from reprolib.training import generator
from reprolib.training.criteria import by_target

CONTROLS = {"nodes": "mlp", "graphs": "no-edges"}
RESAMPLES = 100


class OwnTraining(Training):
    """The control without edges sees no feature that was made from them either."""

    recipe: CommonRecipe
    recorded = False

    def __init__(self, entrant: Entrant, checked: CheckedData, changes: Mapping[str, Any]) -> None:
        self.entrant = entrant
        self.checked = checked.blind() if entrant.name in CONTROLS.values() else checked
        if entrant.recipe.needs_classes and checked.goal.kind != "classes":
            raise ReprolibError(f"{entrant.name} is only for one column of classes.")
        recipe = checked.recipe(entrant.recipe, changes)
        super().__init__(
            entrant.name, recipe, checked.goal.metric, checked.counts, self.checked.run
        )
        self.rivals: dict[str, OwnTraining] = {}

    @property
    def caveats(self) -> list[str]:
        return [f"{self.method} {each}" for each in self.recipe.caveats(self.checked.data)]

    def notes_on_split(self) -> list[str]:
        data = self.checked.data
        split = self.recipe.draw_split(data, 0)
        return cautions.of_split(self.recipe.split, split, data, self.checked.goal)

    def notes_on_predictions(self) -> list[str]:
        values, y = map(torch.cat, zip(*self._on("test"), strict=True))
        return cautions.of_predictions(values, y, self.checked.goal)

    def run_with_baselines(self, seeds: int, compute: Compute) -> None:
        with resuming(self.recipe, self.checked) as executor:
            self.run(seeds, compute, executor)
            self._run_baselines(seeds, compute)

    def _run_baselines(self, seeds: int, compute: Compute) -> None:
        names = {"no_graph": CONTROLS[self.checked.examples]}
        names |= {"forest": "forest"} if "smiles" in self.checked.data else {}
        for key, name in names.items():
            entrant = find_entrant(name, self.checked.examples)
            self.rivals[key] = OwnTraining(entrant, self.checked, {"split": self.recipe.split})
            if self.rivals[key].recipe == self.recipe:
                self.rivals[key].runs = self.runs
            else:
                self.rivals[key].run(seeds, compute)

    def splits(self) -> list[Split]:
        return [self.recipe.draw_split(self.checked.data, run.task.seed) for run in self.runs]

    def majority(self) -> list[float]:
        return [rounded(self.checked.majority(split)[self.metric]) for split in self.splits()]

    def baselines(self) -> dict[str, list[float]]:
        rivals = {name: rival.scores for name, rival in self.rivals.items() if rival.runs}
        return {"majority": self.majority()} | rivals

    def metrics(self) -> dict[str, list[float]]:
        """Each run's test score by every metric that all of them have."""
        scores = [run.outcome.scores for run in self.runs]
        shared = [name for name in self.checked.goal.metrics if all(name in s for s in scores)]
        return {name: [each[name] for each in scores] for name in shared}

    @property
    def validation(self) -> float:
        return mean(run.outcome.scores["validation"] for run in self.runs)

    def by_target(self, metric: str, part: str) -> list[float]:
        """Each target's mean score in this part of the splits, or NaN if it has none."""
        scores = torch.stack([by_target(metric, *pair) for pair in self._on(part)])
        return list(map(rounded, scores.nanmean(dim=0).tolist()))

    def resampled_means(self) -> pd.Series:
        """The mean test score under a Poisson bootstrap of the examples, alike for all methods."""
        random, ones = generator(0, "data"), torch.ones(len(self.checked.data.y))
        tested = list(zip(self._on("test"), self.splits(), strict=True))
        means = []
        for _ in range(RESAMPLES):
            copies, scores = torch.poisson(ones, random).long(), []
            for (values, y), split in tested:
                rows = torch.repeat_interleave(copies[split.test])
                scores.append(by_target(self.metric, values[rows], y[rows]).nanmean())
            means.append(torch.stack(scores).nanmean().item())
        return pd.Series(means)

    def interval(self, scores: list[float], metric: str | None = None) -> Interval:
        """Over the runs. They can all agree by luck, so an accuracy's covers its test set's too."""
        runs, goal = t_interval(scores), self.checked.goal
        if (metric or self.metric) == "accuracy" and goal.kind == "classes":
            size = len(self.recipe.draw_split(self.checked.data, 0).test)
            tested = binomial_interval(runs.mean, size)
            low, high = np.fmin(runs.low, tested.low), np.fmax(runs.high, tested.high)
            runs = Interval(runs.mean, float(low), float(high))
        return runs.within(0, np.inf if goal.kind == "measurements" else 100)

    def summary(self, scores: list[float], metric: str | None = None) -> dict[str, Any]:
        ends = self.interval(scores, metric)
        low, high = (None, None) if np.isnan(ends.low) else (ends.low, ends.high)
        return {"scores": scores, "mean": mean(scores), "ci_low": low, "ci_high": high}

    def report(self) -> dict[str, Any]:
        goal, means = self.checked.goal, self.by_target(self.metric, "test")
        return (
            super().report()
            | self.summary(self.scores)
            | {
                "task": goal.task,
                "metrics": {
                    name: self.summary(each, name) for name, each in self.metrics().items()
                },
                "targets": {
                    target.name: None if np.isnan(score) else score
                    for target, score in zip(goal.targets, means, strict=True)
                },
                "baselines": {name: self.summary(each) for name, each in self.baselines().items()},
            }
        )

    def _on(self, part: str) -> list[tuple[Tensor, Tensor]]:
        """Each run's predictions and the truth."""
        made = [run.outcome.predictions.values for run in self.runs if run.outcome.predictions]
        rows = [getattr(split, part) for split in self.splits()]
        return [(v[own], self.checked.data.y[own]) for v, own in zip(made, rows, strict=True)]
