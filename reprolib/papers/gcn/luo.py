"""Our GCN layer in the tuned networks of Luo, Shi and Wu (2024, arXiv:2406.08993)."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Literal

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.graph import SparseMatrix, renormalized_adjacency
from reprolib.graph.dropout import dropout
from reprolib.methods import GCNConv
from reprolib.protocol.nodes import CommonNodeRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.nodes import CORA
from reprolib.training import Examples, Fitted, Learner, Problem, Scaling, TrainerConfig
from reprolib.training.batches import with_rows
from reprolib.training.criteria import by_target
from reprolib.training.recipe import unscaled
from reprolib.training.trainer import adam


class LuoLayer(nn.Module):
    """A convolution with a bias. With ``residual``, a linear map of its input, and a norm."""

    def __init__(self, inputs: int, outputs: int, residual: bool) -> None:
        super().__init__()
        self.conv, self.bias = GCNConv(inputs, outputs), nn.Parameter(torch.zeros(outputs))
        self.skip = nn.Linear(inputs, outputs) if residual else None
        self.norm = nn.BatchNorm1d(outputs) if residual else nn.Identity()

    def forward(self, x: Tensor | SparseMatrix, a_hat: SparseMatrix) -> Tensor:
        z = self.conv(x, a_hat) + self.bias
        if self.skip:
            z = z + x @ self.skip.weight.T + self.skip.bias
        return self.norm(z).relu()


class LuoNetwork(nn.Module):
    """Such layers, each followed by dropout, and a linear classifier."""

    def __init__(self, widths: list[int], classes: int, residual: bool, rate: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(LuoLayer(*each, residual) for each in pairwise(widths))
        self.classify, self.rate = nn.Linear(widths[-1], classes), rate

    def forward(
        self, x: Tensor | SparseMatrix, a_hat: SparseMatrix, random: Generator, nodes: Tensor
    ) -> Tensor:
        for layer in self.layers:
            x = dropout(layer(x, a_hat), self.rate * self.training, random)
        return self.classify(x)[nodes]


@dataclass(frozen=True)
class LuoRecipe(CommonNodeRecipe):
    """As in their code, features are not scaled and the norm is tested with running averages."""

    epochs: int = setting(500, "authors' code", "steps, of which validation picks one", 1)
    layers: int = setting(4, "authors' code", "convolutions", 1, 100)
    hidden: int = setting(256, "authors' code", "units in a hidden layer", 1, 4096)
    dropout: float = setting(0.2, "authors' code", "rate after each layer", 0, 0.99)
    residual: bool = setting(True, "authors' code", "a learned skip, and batch normalisation")
    metric: Literal["accuracy", "auc"] = setting("accuracy", "paper", "what is scored")

    probe_changes: ClassVar[Mapping[str, Any]] = {
        "dataset": CORA,
        "split": "random",
        "epochs": 3,
        "hidden": 16,
    }

    def scaling(self, data: Data) -> Scaling:
        return unscaled

    def learner(self, problem: Problem, random: Generator) -> Learner:
        widths = [problem.num_features, *[self.hidden] * self.layers]
        model = LuoNetwork(widths, problem.outputs, self.residual, self.dropout)
        features, a = problem.prepared
        return Learner(model, problem, with_rows(features, renormalized_adjacency(a), random))

    def trainer(self, problem: Problem) -> TrainerConfig:
        return TrainerConfig(adam(self.learning_rate, self.weight_decay), self.epochs, keep="best")

    def error(self, learner: Learner, examples: Examples) -> Tensor:
        probabilities = learner.outputs(examples).softmax(dim=1)
        return -by_target(self.metric, probabilities, examples.targets).mean()

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        test = problem.split.test
        score = by_target(self.metric, fitted.predict(test).values, problem.data.y[test]).item()
        scores = {self.metric: score, "validation": -fitted.history.lowest_error}
        return Outcome(scores, self.epochs, {"best_epoch": fitted.history.best_epoch})
