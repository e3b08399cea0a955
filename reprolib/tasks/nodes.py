"""Classifying the nodes of one graph, and the GCN paper's recipe for any chain of convolutions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import NodeSplit, Split, make_split
from reprolib.graph import FourierBasis, SparseMatrix, adjacency
from reprolib.methods.chain import ConvChain
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.tasks.scaling import unit_rows
from reprolib.tasks.views import NodeGraph, Views, conv_learner
from reprolib.training import (
    Examples,
    Fitted,
    Learner,
    Measure,
    Problem,
    Recipe,
    Scaling,
    TrainerConfig,
    Window,
    generator,
    trace,
)
from reprolib.training.learner import negative_accuracy, require_finite
from reprolib.training.metrics import accuracy, class_scores

CORA = "cora-linqs"
PLANETOID = ("cora", "citeseer", "pubmed")
# Runs behind a headline figure, where a run costs more than GCN's.
SEEDS = {"cora": 20, "citeseer": 20, "pubmed": 10}


@dataclass(frozen=True)
class NodeRecipe(Recipe):
    """For a paper that uses the Planetoid split."""

    split: NodeSplit = setting("planetoid", "paper", "how nodes are split")

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": CORA}

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        return cls(name, "planetoid" if name in PLANETOID else "planetoid-random")

    def scaling(self, data: Data) -> Scaling:
        return unit_rows

    def operator(self, a: SparseMatrix) -> SparseMatrix | FourierBasis:
        """From the adjacency matrix."""
        return a

    def prepare(self, data: Data) -> NodeGraph:
        return NodeGraph(SparseMatrix.from_dense(data.x), self.operator(adjacency_of(data)))

    def error(self, learner: Learner, examples: Examples) -> Tensor:
        return negative_accuracy(learner, examples)

    def probe(self) -> list[float]:
        return trace(self, self.problem_on(*small_graph(self.dataset)), epochs=3)


@dataclass(frozen=True)
class FullBatchRecipe(NodeRecipe):
    """The origins are those of the GCN paper. A method adds its model and its operator."""

    hidden: int = setting(16, "paper", "units in a hidden layer", 1)
    dropout: float = setting(0.5, "paper", "rate on the first and last layer's input", 0, 0.99)
    learning_rate: float = setting(0.01, "paper", "Adam's rate", 1e-8)
    weight_decay: float = setting(5e-4, "paper", "L2 penalty on the first layer", 0)
    max_epochs: int = setting(200, "paper", "most epochs", 1)
    window: int = setting(10, "paper", "epochs that early stopping averages; 0 for none", 0)

    stackable = True

    def model(self, features: int, classes: int) -> ConvChain:
        raise NotImplementedError

    def build(self, problem: Problem, seed: int) -> Learner:
        model = self.model(problem.num_features, problem.outputs)
        model.reset_parameters(generator(seed, "weights"))
        random = generator(seed, "training")
        views = Views(model, problem.prepared, random)
        return conv_learner(model, problem, views.field)

    def trainer(self, problem: Problem) -> TrainerConfig:
        optimiser = partial(first_layer_adam, self.learning_rate, self.weight_decay)
        # The GCN authors' code waits one epoch longer than the window needs.
        stop = Window(self.window, earliest=self.window + 2) if self.window else None
        return TrainerConfig(optimiser, self.max_epochs, stop=stop)

    def error(self, learner: Learner, examples: Examples) -> Tensor:
        """The loss with its penalty, as in the authors' code."""
        penalty = self.weight_decay / 2 * next(learner.model.parameters()).square().sum()
        return learner.objective.loss(learner.outputs(examples), examples.targets) + penalty

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        with torch.no_grad():
            logits = fitted.model.on_all_nodes(*fitted.learner.send(problem.prepared)).cpu()
        require_finite(logits)
        labels, predicted = problem.data.y, logits.argmax(dim=1)
        train, _, test = split = problem.split
        scores = class_scores(labels, predicted, split) | {
            "training": accuracy(labels[train], predicted[train]),
            "similarity": similarity(logits),
        }
        return Outcome(scores, fitted.history.epochs, {}, Predictions.of(logits[test], test))

    def probe(self) -> list[float]:
        problem = self.problem_on(*small_graph(self.dataset))
        learner = self.build(problem, 0)
        steps = trace(self, problem, learner, epochs=3)
        after = Measure(self.error, learner.examples(problem.split.validation))
        return [*steps, learner.measure(after).item()]


def adjacency_of(data: Data) -> SparseMatrix:
    return adjacency(data.edge_index, data.num_nodes, data.edge_weight, data.x.dtype)


def first_layer_adam(rate: float, weight_decay: float, model: nn.Module) -> torch.optim.Adam:
    """The penalty applies to the model's first parameter alone."""
    first, *others = model.parameters()
    groups: list[dict[str, Any]] = [
        {"params": [first], "weight_decay": weight_decay},
        {"params": others},
    ]
    return torch.optim.Adam(groups, rate, fused=True)


def similarity(rows: Tensor) -> float:
    """The mean cosine between two nodes' rows, in percent. At 100 all nodes point the same way."""
    return 100 * normalize(rows).mean(dim=0).square().sum().item()


def small_graph(dataset: str) -> tuple[Data, Split]:
    """What a probe trains on: part of a graph, in double precision."""
    data = load(dataset).subgraph(torch.arange(1500))
    data.x = data.x.double()
    return data, make_split("planetoid-random", data, generator(0, "split"))
