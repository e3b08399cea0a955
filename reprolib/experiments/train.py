"""Training a method on request, apart from any record."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from statistics import mean
from typing import Any, Self

import torch

from reprolib.datasets.registry import describe
from reprolib.experiments.images import ImageRecipe
from reprolib.experiments.monet_superpixels import SuperpixelRecipe
from reprolib.experiments.recipes import Recipe, find_recipe
from reprolib.study.execution import Compute, execute
from reprolib.study.experiment import Predictions, Run, Task
from reprolib.study.settings import Settings


@dataclass
class Training:
    """Runs are kept as they finish, so an interrupted training can still report."""

    method: str
    recipe: Recipe
    settings: Settings
    counts: dict[str, str | int]
    runs: list[Run] = field(default_factory=list, init=False)
    seconds: float = field(default=0, init=False)

    @classmethod
    def on_dataset(cls, method: str, dataset: str, changes: Mapping[str, Any]) -> Self:
        recipe, settings = find_recipe(method, dataset, changes)
        pixels = settings.graph(0) if isinstance(settings, ImageRecipe | SuperpixelRecipe) else None
        return cls(method, recipe, settings, describe(dataset, pixels))

    def run(self, seeds: int, compute: Compute) -> None:
        start, tasks = time.perf_counter(), [Task(self.settings, seed) for seed in range(seeds)]
        for run in execute(self.recipe.run, tasks, compute, self.method):
            self.runs = sorted([*self.runs, run], key=lambda each: each.task.seed)
            self.seconds = time.perf_counter() - start

    @property
    def scores(self) -> list[float]:
        return [run.outcome.scores[self.recipe.metric] for run in self.runs]

    def predictions(self) -> Predictions:
        """For each example that some runs predicted, their mean."""
        made = [run.outcome.predictions for run in self.runs if run.outcome.predictions]
        every, values = map(torch.cat, zip(*made, strict=True))
        rows, place, counts = every.unique(return_inverse=True, return_counts=True)
        totals = values.new_zeros(len(rows), values.size(1)).index_add_(0, place, values)
        return Predictions(rows, totals / counts[:, None])

    def report(self) -> dict[str, Any]:
        """The object that ``reprolib train --json`` prints."""
        return {
            "method": self.method,
            "dataset": self.counts,
            "split": asdict(self.settings)["split"],
            "metric": self.recipe.metric,
            "scores": self.scores,
            "mean": mean(self.scores),
            "epochs": [run.outcome.epochs for run in self.runs],
            "seconds": round(self.seconds, 3),
        }
