"""What the methods are compared with under the common protocol."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.baselines.gin import GIN
from reprolib.baselines.label_propagation import propagate_labels
from reprolib.graph import SparseMatrix
from reprolib.graph.batching import GraphSet
from reprolib.graph.sparse import rows_of
from reprolib.methods.backbones import Alone
from reprolib.protocol.common import CommonRecipe, Predictor
from reprolib.protocol.graphs import HostedRecipe, LayeredRecipe
from reprolib.protocol.nodes import HiddenRecipe, small_problem
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.tasks.nodes import CORA, adjacency_of
from reprolib.training import Collate, Learner, Problem
from reprolib.training.learner import require_finite
from reprolib.training.metrics import class_scores, norms

# From 0.2 to 0.995, closer together towards 1.
ALPHAS = tuple(round(1 - 0.8**step, 3) for step in range(1, 25))


@dataclass(frozen=True)
class Mlp(HiddenRecipe):
    layers: int = setting(0, "ours", "further hidden layers", 0, 100, tries=(0, 1, 2, 4))

    stackable = True

    def conv(self) -> nn.Module:
        return Alone(self.hidden, self.hidden)

    def learner(self, problem: Problem, random: Generator) -> Learner:
        features = problem.prepared.features
        return Learner(
            self.host(problem), problem, lambda nodes: (rows_of(features, nodes), None, random)
        )


@dataclass(frozen=True)
class LabelPropagation(CommonRecipe):
    alpha: float = setting(
        0.9, "ours", "share of a node's scores that its neighbours give", 0, 1, ALPHAS
    )

    reads_weights = needs_classes = knows_nodes = True
    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": CORA, "split": "random"}

    def solve(self, problem: Problem, seed: int) -> Outcome:
        labels = _training_labels(problem)
        values = self._probabilities(problem, labels)
        scores = class_scores(problem.data.y, values.argmax(dim=1), problem.split)
        every = Predictions(torch.arange(len(values)), values)
        return Outcome(scores, predictions=every, weights={"labels": labels})

    def predictor(self, problem: Problem) -> Predictor:
        rows = problem.data.training_row
        return lambda weights, _: self._probabilities(
            problem, weights["labels"][rows].where(rows >= 0, -1)
        )

    def probe(self) -> list[float]:
        problem = small_problem(self)
        return norms([self._propagated(problem, _training_labels(problem)).numpy()])

    def _probabilities(self, problem: Problem, labels: Tensor) -> Tensor:
        logits = self._propagated(problem, labels).clamp(min=1e-30).log()
        require_finite(logits)
        return logits.softmax(dim=1)

    def _propagated(self, problem: Problem, labels: Tensor) -> Tensor:
        return propagate_labels(adjacency_of(problem.data), labels, problem.outputs, self.alpha)


def _training_labels(problem: Problem) -> Tensor:
    y, train = problem.data.y, problem.split.train
    return torch.full_like(y, -1).index_copy(0, train, y[train])


@dataclass(frozen=True)
class NoEdges(HostedRecipe):
    def conv(self) -> nn.Module:
        return Alone(self.width, self.width)

    def operator(self, a: SparseMatrix) -> None:
        return None


@dataclass(frozen=True)
class Gin(LayeredRecipe):
    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return GIN(data.num_features, outputs, self.width, self.layers)

    def collate(self, data: Data, seed: int) -> Collate:
        return collate_edge_lists(data)


def collate_edge_lists(data: Data) -> Collate:
    """For a model that is called as in torch-geometric."""
    graph_set = GraphSet(data)

    def collate(graphs: Tensor) -> tuple[Tensor, Tensor, Tensor, int]:
        x, edge_index, _, batch = graph_set.take(graphs)
        return x, edge_index, batch, len(graphs)

    return collate
