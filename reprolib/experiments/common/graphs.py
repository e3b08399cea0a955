"""The common protocol for sets of graphs, with classes, measurements or assays."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split
from reprolib.experiments import graph_sets
from reprolib.experiments.common.protocol import CommonRecipe, scaled
from reprolib.experiments.graph_sets import GraphSetRecipe, Schedule
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training.seeds import seeded_weights
from reprolib.training.trace import Trace


@dataclass(frozen=True)
class GraphRecipe(CommonRecipe, GraphSetRecipe):  # type: ignore[misc]  # It has more splits.
    epochs: int = setting(30, "ours", "epochs, of which validation picks one", 1)
    min_steps: int = setting(400, "ours", "a small set gets more epochs, to take this many", 0)

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        raise NotImplementedError

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        with seeded_weights(random.initial_seed()):
            return self.network(data, outputs, random)

    def schedule(self, batches: int) -> Schedule:
        epochs = max(self.epochs, math.ceil(self.min_steps / batches))
        return Schedule(epochs, decay=0.1, reshuffle=False)

    def fit(self, data: Data, split: Split, seed: int, trace: Trace | None = None) -> Outcome:
        fitted = graph_sets.fit(self, data, split, seed, trace)
        every = torch.arange(len(data.y), device=data.y.device)
        predictions = graph_sets.predictions(fitted, every)
        return replace(graph_sets.outcome(fitted, data, split), predictions=predictions)


def probe(recipe: GraphRecipe) -> Trace:
    data, trace = load(recipe.dataset), Trace()
    data.x = scaled(data.x).double()
    split = Split(*(part[::4][:30] for part in recipe.draw_split(data, 0)))
    recipe.changed({"epochs": 1, "min_steps": 0, "batch_size": 10}).fit(data, split, 0, trace)
    return trace
