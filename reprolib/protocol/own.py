"""Training on a user's own data by the common protocol, beside two baselines."""

from collections.abc import Mapping, Sequence
from copy import copy
from statistics import mean
from typing import Any

import numpy as np
import torch
from torch_geometric.data import Data

from reprolib.datasets.own.tidy import tidy
from reprolib.datasets.registry import count
from reprolib.datasets.splits import Split
from reprolib.errors import ReprolibError
from reprolib.graph import adjacency
from reprolib.graph.structure import degree_indicators, positions
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.controls import Mlp, NoEdges
from reprolib.protocol.method import find_common_recipe
from reprolib.protocol.training import Training
from reprolib.study.execution import Compute
from reprolib.study.experiment import Outcome, Stackable
from reprolib.study.statistics import Interval, binomial_interval, t_interval
from reprolib.tasks.scaling import ColumnScaling
from reprolib.training import Problem, generator
from reprolib.training.loop import run_on
from reprolib.training.metrics import accuracy
from reprolib.training.stacking import run_together_on


class CheckedData:
    """A user's data, checked and scaled once for any number of methods."""

    def __init__(self, data: Data, name: str = "data") -> None:
        self.name, self.notes = name, list[str]()
        self.data = data = tidy(data, self.notes)
        self.task = "graphs" if "batch" in data else "nodes"
        self.metric = "rmse" if data.y.is_floating_point() else "accuracy"
        self.has_features = data.x is not None
        features = data.x if self.has_features else self._default_features()
        self.scaling = ColumnScaling.of(features, torch.float32)
        data.x = self.scaling(features)
        if data.edge_attr is not None:
            data.edge_attr = ColumnScaling.of(data.edge_attr, torch.float32)(data.edge_attr)

    def recipe(self, kind: type[CommonRecipe], changes: Mapping[str, Any]) -> CommonRecipe:
        split = "given" if "train_mask" in self.data else "random"
        if changes.get("split") == "errica":
            raise ReprolibError("Errica's folds go with --dataset. For your files, use 10-fold.")
        recipe = kind(self.name).changed({"split": split, **changes})
        recipe.check_size(self.data)
        recipe.draw_split(self.data, 0)
        return recipe

    def problem(self, recipe: CommonRecipe, seed: int, device: str) -> Problem:
        split = recipe.draw_split(self.data, seed)
        return Problem(self.data, split, self.scaling, recipe.prepare(self.data), device)

    @property
    def run(self) -> Stackable:
        return Stackable(self._run_alone, self._run_together)

    def without_graph(self, split: str) -> Training:
        """A network that sees no edge, nor any feature that was made from the edges."""
        blind = copy(self)
        if not self.has_features:
            blind.data = copy(self.data).update({"x": torch.ones(self.data.num_nodes, 1)})
        recipe = self.recipe(Mlp if self.task == "nodes" else NoEdges, {"split": split})
        return Training("no graph", recipe, self.metric, {}, blind.run)

    def majority(self, split: Split) -> float:
        """The score of always predicting the training set's commonest class, or its mean."""
        train, test = self.data.y[split.train], self.data.y[split.test]
        if self.metric == "rmse":
            return (test - train.mean()).square().mean().sqrt().item()
        return accuracy(test, train.bincount().argmax())

    def _run_alone(self, recipe: CommonRecipe, seed: int, device: str) -> Outcome:
        return run_on(recipe, self.problem(recipe, seed, device), seed)

    def _run_together(
        self, recipe: CommonRecipe, seeds: Sequence[int], device: str
    ) -> list[Outcome]:
        unsplit = self.problem(recipe, seeds[0], "cpu")

        def problem_of(seed: int) -> Problem:
            return unsplit._replace(split=recipe.draw_split(self.data, seed))

        return run_together_on(recipe, problem_of, seeds, device)

    def _default_features(self) -> torch.Tensor:
        data = self.data
        if self.task == "graphs":
            self.notes.append("The nodes have no features, so each gets its degree.")
            return degree_indicators(data.edge_index, data.num_nodes)
        self.notes.append("The nodes have no features, so each gets a position and its degree.")
        a = adjacency(data.edge_index, data.num_nodes, data.edge_weight)
        return positions(a, generator(0, "data"))


class OwnTraining(Training):
    recipe: CommonRecipe

    def __init__(self, method: str, checked: CheckedData, changes: Mapping[str, Any]) -> None:
        recipe = checked.recipe(find_common_recipe(method, checked.task), changes)
        counts = {"name": checked.name} | count(checked.data)
        super().__init__(method, recipe, checked.metric, counts, checked.run)
        self.checked, self.no_graph = checked, checked.without_graph(recipe.split)

    @property
    def caveats(self) -> list[str]:
        return [f"{self.method} {each}" for each in self.recipe.caveats(self.checked.data)]

    @property
    def notes(self) -> list[str]:
        return self.checked.notes + self.caveats

    def run_with_baseline(self, seeds: int, compute: Compute) -> None:
        self.run(seeds, compute)
        self.no_graph.run(seeds, compute)

    def splits(self) -> list[Split]:
        return [self.recipe.draw_split(self.checked.data, run.task.seed) for run in self.runs]

    def baselines(self) -> dict[str, list[float]]:
        majority = [round(self.checked.majority(split), 4) for split in self.splits()]
        return {"majority": majority, "no_graph": self.no_graph.scores}

    def interval(self, scores: list[float]) -> Interval:
        """Over the runs. They can all agree by luck, so an accuracy's covers its test set's too."""
        runs = t_interval(scores)
        if self.metric == "rmse":
            return Interval(runs.mean, float(np.maximum(runs.low, 0)), runs.high)
        tested = binomial_interval(runs.mean, len(self.splits()[0].test))
        low, high = np.clip(
            [np.fmin(runs.low, tested.low), np.fmax(runs.high, tested.high)], 0, 100
        )
        return Interval(runs.mean, float(low), float(high))

    def report(self) -> dict[str, Any]:
        def summary(scores: list[float]) -> dict[str, Any]:
            ends = self.interval(scores)
            low, high = (None, None) if np.isnan(ends.low) else (ends.low, ends.high)
            return {"scores": scores, "mean": mean(scores), "ci_low": low, "ci_high": high}

        baselines = {name: summary(scores) for name, scores in self.baselines().items() if scores}
        return super().report() | summary(self.scores) | {"baselines": baselines}
