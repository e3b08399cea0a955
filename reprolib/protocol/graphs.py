"""The common protocol for sets of graphs, with classes, measurements or assays."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.datasets.splits import Split
from reprolib.graph import SparseMatrix, adjacency
from reprolib.graph.batching import GraphSet
from reprolib.methods.backbones import GraphBackbone
from reprolib.protocol.common import WIDTHS, CommonRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.graphs import GraphRecipe
from reprolib.training import Collate, Fitted, Problem, TrainerConfig, trace
from reprolib.training.seeds import seeded_weights


@dataclass(frozen=True)
class CommonGraphRecipe(CommonRecipe, GraphRecipe):  # type: ignore[misc]  # It has more splits.
    """A method adds its network and its feed."""

    learning_rate: float = setting(0.003, "ours", "Adam's rate", 1e-8, tries=(0.001, 0.003, 0.01))
    weight_decay: float = setting(
        0.0, "ours", "L2 penalty on all parameters", 0, tries=(0.0, 5e-5, 5e-4, 5e-3)
    )
    epochs: int = setting(30, "ours", "epochs, of which validation picks one", 1)
    min_steps: int = setting(400, "ours", "a small set gets more epochs, to take this many", 0)

    reshuffles = False
    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": "mutag", "split": "random"}

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        raise NotImplementedError

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        with seeded_weights(random.initial_seed()):
            return self.network(data, outputs, random)

    def trainer(self, problem: Problem) -> TrainerConfig:
        epochs = max(self.epochs, self.epochs_for(self.min_steps, problem))
        return self.best_of(epochs, decay=0.1, weight_decay=self.weight_decay)

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        every, outcome = torch.arange(len(problem.data.y)), super().score(fitted, problem)
        return replace(
            outcome, predictions=fitted.predict(every), weights=self.weights(fitted.learner)
        )

    def probe(self) -> list[float]:
        data = self.load()
        data.x = data.x.double()
        split = Split(*(part[::4][:30] for part in self.draw_split(data, 0)))
        return trace(replace(self, batch_size=10), self.problem_on(data, split), epochs=1)


@dataclass(frozen=True)
class LayeredRecipe(CommonGraphRecipe):
    width: int = setting(32, "ours", "features of a node in a hidden layer", 2, 4096, tries=WIDTHS)
    layers: int = setting(3, "ours", "convolutions", 1, 100, tries=(2, 3, 4))


@dataclass(frozen=True)
class HostedRecipe(LayeredRecipe):
    """A layer whose paper classifies nodes, in one network that all such layers share."""

    residual: bool = setting(
        False, "ours", "add a linear map of a layer's input to its output", tries=(False, True)
    )

    def conv(self) -> nn.Module:
        raise NotImplementedError

    def operator(self, a: SparseMatrix) -> Any:
        raise NotImplementedError

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        convs = [self.conv() for _ in range(self.layers)]
        return GraphBackbone(convs, data.num_features, self.width, outputs, self.residual)

    def collate(self, data: Data, seed: int) -> Collate:
        graph_set = GraphSet(data)

        def collate(graphs: Tensor) -> tuple[Any, ...]:
            x, edge_index, _, batch = graph_set.take(graphs)
            operator = self.operator(adjacency(edge_index, len(x), dtype=x.dtype))
            return x, operator, batch, len(graphs)

        return collate
