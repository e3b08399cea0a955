"""LGCN on the protein networks, where it is tested on graphs that it has not seen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.datasets.splits import GraphwiseSplit, shuffled
from reprolib.graph import renormalized_adjacency
from reprolib.graph.subgraphs import among, grow
from reprolib.methods import LGCN
from reprolib.methods.lgcn import Layer
from reprolib.papers.lgcn.cuts import Cut, CutLearner
from reprolib.papers.lgcn.nadam import nadam
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.labels import Labels, small_labelled_graph
from reprolib.tasks.nodes import CORA, adjacency_of
from reprolib.tasks.views import NodeGraph
from reprolib.training import (
    Examples,
    Fitted,
    Learner,
    Problem,
    Recipe,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.metrics import accuracy, micro_f1


class SummedLabels(Labels):
    """Summed over the labels, so that the penalty weighs as it does beside a cross-entropy."""

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return y.size(1) * super().loss(output, y)


@dataclass(frozen=True)
class LgcnPpiRecipe(Recipe):
    split: GraphwiseSplit = setting("by-graph", "paper", "which graphs train")
    hidden: int = setting(128, "paper", "channels of the first layer", 1)
    layers: int = setting(2, "paper", "LGCLs", 0, 20)
    growth: int = setting(32, "ours", "channels that an LGCL adds", 1)
    k: int = setting(64, "paper", "values selected for each feature", 1, 128)
    layer: Layer = setting("lgcl", "paper", "LGCLs, or GCN layers in their place")
    dropout: float = setting(0.0, "ours", "rate before each layer and filter", 0, 0.99)
    starts: int = setting(500, "paper", "nodes of one graph from which a sub-graph grows", 1)
    limit: int = setting(2000, "ours", "most nodes in a sub-graph", 1)
    learning_rate: float = setting(0.01, "ours", "the rate of Adam with Nesterov momentum", 1e-8)
    weight_decay: float = setting(5e-4, "paper", "L2 penalty on all parameters", 0)
    steps: int = setting(100, "ours", "sub-graphs to train on; the last weights are tested", 1)

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": CORA}

    def prepare(self, data: Data) -> NodeGraph:
        return NodeGraph(data.x, renormalized_adjacency(adjacency_of(data)))

    def build(self, problem: Problem, seed: int) -> Learner:
        data, known, a_hat = problem.data, problem.split.train, problem.prepared.operator
        model = LGCN(
            problem.num_features,
            data.y.size(1),
            self.hidden,
            self.layers,
            self.growth,
            self.k,
            self.dropout,
            self.layer,
        )
        model.reset_parameters(generator(seed, "weights"))
        random = generator(seed, "training")
        trains = index_to_mask(known, data.num_nodes)

        def cut(nodes: Tensor, rows: Tensor) -> Cut:
            return Cut(data.x[nodes], model.operators(among(a_hat, nodes)), rows, random)

        def one_subgraph() -> list[Examples]:
            order = shuffled(known, random)
            starts = order[data.graph[order] == data.graph[order[0]]][: self.starts]
            nodes = grow(a_hat, starts, self.limit, generator=random)
            rows = trains[nodes].nonzero().flatten()
            return [Examples([cut(nodes, rows)], data.y[nodes[rows]])]

        def whole_tissues(nodes: Tensor) -> Cut:
            members = torch.isin(data.graph, data.graph[nodes]).nonzero().flatten()
            return cut(members, torch.searchsorted(members, nodes))

        return CutLearner(model, problem, whole_tissues, one_subgraph, SummedLabels(data.y))

    def trainer(self, problem: Problem) -> TrainerConfig:
        return TrainerConfig(partial(nadam, self.learning_rate, self.weight_decay), self.steps)

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        """``label_accuracy`` is the share of all labels, present or absent, that are right."""
        data, (_, validation, test), *_ = problem
        truth, guess = data.y[test], present(fitted.learner, data, test)
        scores = {
            "micro_f1": micro_f1(truth, guess),
            "validation": micro_f1(data.y[validation], present(fitted.learner, data, validation)),
            "label_accuracy": accuracy(truth, guess),
            "absent": 100 * (1 - truth.mean().item()),
        }
        return Outcome(scores, self.steps, {"test_size": len(test)})

    def probe(self) -> list[float]:
        problem = self.problem_on(*small_labelled_graph(self.dataset))
        return trace(replace(self, starts=10, limit=40), problem, epochs=3)


def present(learner: Learner, data: Data, nodes: Tensor) -> Tensor:
    """The labels predicted for these nodes. The network normalises, so each tissue goes alone."""
    logits = torch.zeros_like(data.y[nodes])
    for tissue in data.graph[nodes].unique():
        inside = data.graph[nodes] == tissue
        logits[inside] = learner.predict(nodes[inside])
    return logits > 0
