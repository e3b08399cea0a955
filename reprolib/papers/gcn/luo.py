"""Our GCN layer in the tuned networks of Luo, Shi and Wu (2024, arXiv:2406.08993)."""

from itertools import pairwise

import torch
from torch import Generator, Tensor, nn

from reprolib.graph import SparseMatrix, renormalized_adjacency
from reprolib.graph.dropout import dropout
from reprolib.methods import GCNConv
from reprolib.metrics import METRICS
from reprolib.protocols.common_nodes import ON_NODES, seeded
from reprolib.training import (
    Config,
    Examples,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Problem,
    Protocol,
    TrainerConfig,
)
from reprolib.training.batches import with_rows
from reprolib.training.protocol import split_by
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


def _network(config: Config, problem: Problem, random: Generator) -> Learner:
    widths = [problem.num_features, *[config.hidden] * config.layers]
    model = LuoNetwork(widths, problem.outputs, config.residual, config.dropout)
    features, a = problem.prepared
    return Learner(model, problem, with_rows(features, renormalized_adjacency(a), random))


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    optimiser = adam(config.learning_rate, config.weight_decay)
    return TrainerConfig(optimiser, config.epochs, keep="best")


def _validation(config: Config, learner: Learner, problem: Problem) -> Measure:
    def error(learner: Learner, examples: Examples) -> Tensor:
        return -METRICS[config.metric](learner.outputs(examples).softmax(dim=1), examples.targets)

    return Measure(error, learner.examples(problem.split.validation))


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    test = problem.split.test
    score = problem.task.score(fitted.predict(test).values, problem.data.y[test])
    scores = {config.metric: score, "validation": -fitted.history.lowest_error}
    return Outcome(scores, config.epochs, {"best_epoch": fitted.history.best_epoch})


# As in their code, features are not scaled and the norm is tested with running averages.
LUO_NODES = Protocol(
    hyperparameters={
        "split": split_by("random", "ours"),
        "learning_rate": Hyperparameter(0.01, "authors' code", "for Adam", 1e-8),
        "weight_decay": Hyperparameter(5e-4, "authors' code", "L2 penalty on all parameters", 0),
        "epochs": Hyperparameter(500, "authors' code", "steps, of which validation picks one", 1),
        "layers": Hyperparameter(4, "authors' code", "convolutions", 1, 100),
        "hidden": Hyperparameter(256, "authors' code", "units in a hidden layer", 1, 4096),
        "dropout": Hyperparameter(0.2, "authors' code", "dropout rate after each layer", 0, 0.99),
        "residual": Hyperparameter(
            True, "authors' code", "a learned skip, and batch normalisation"
        ),
        "metric": Hyperparameter(
            "accuracy", "paper", "what is scored", choices=("accuracy", "auc")
        ),
    },
    prepare=ON_NODES.prepare,
    build=seeded(_network),
    trainer=_trainer,
    validation=_validation,
    score=_score,
    step_check=ON_NODES.step_check,
    step_overrides={**ON_NODES.step_overrides, "hidden": 16},
)
