"""The common protocol for the nodes of one graph: Adam, and the weights best on validation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import cross_entropy
from torch_geometric.data import Data

from reprolib.datasets.splits import Split
from reprolib.experiments.common.protocol import CommonRecipe, scaled
from reprolib.experiments.nodes import small_problem
from reprolib.graph import SparseMatrix, adjacency
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training.checkpoints import fit_best
from reprolib.training.metrics import class_scores
from reprolib.training.objectives import Classes
from reprolib.training.seeds import generator, seeded_weights
from reprolib.training.stopping import require_finite
from reprolib.training.trace import Trace

CHECK_EVERY = 5
# Features with a smaller share of nonzero entries are quicker as a sparse matrix.
SPARSE = 0.15


class Problem(NamedTuple):
    """All that a method is given. It holds no validation or test label."""

    x: Tensor
    features: Tensor | SparseMatrix
    edge_index: Tensor
    a: SparseMatrix
    train: Tensor
    labels: Tensor
    classes: int
    random: Generator

    @property
    def shape(self) -> tuple[int, int]:
        return self.x.size(1), self.classes

    def loss(self, logits: Tensor) -> Tensor:
        """The cross-entropy of the training nodes' logits."""
        return cross_entropy(logits, self.labels)


class Contender(NamedTuple):
    """A network, the loss of its next step, and its logits for any nodes."""

    model: nn.Module
    loss: Callable[[], Tensor]
    logits: Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class NodeRecipe(CommonRecipe):
    learning_rate: float = setting(0.01, "ours", "Adam's rate", 1e-8)
    weight_decay: float = setting(5e-4, "ours", "L2 penalty on all parameters", 0)
    epochs: int = setting(200, "ours", "steps; validation picks one of every fifth", 1)

    def contender(self, problem: Problem) -> Contender:
        raise NotImplementedError

    def fit(self, data: Data, split: Split, seed: int, trace: Trace | None = None) -> Outcome:
        with seeded_weights(seed):
            model, loss, logits = self.contender(problem_of(data, split.train, seed))
        optimiser = torch.optim.Adam(
            model.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        objective, steps = Classes(data.y), iter(range(self.epochs))

        def error() -> tuple[float, ...]:
            require_finite(output := logits(split.validation))
            return objective.error(output, data.y[split.validation])

        best, _ = fit_best(
            model,
            optimiser,
            lambda: (loss() for _ in zip(range(CHECK_EVERY), steps, strict=False)),
            error,
            epochs=math.ceil(self.epochs / CHECK_EVERY),
            trace=trace,
        )
        with torch.no_grad():
            output = logits(torch.arange(len(data.y), device=data.y.device))
        weights = sum(weight.numel() for weight in model.parameters())
        extras = {"best_epoch": min(best * CHECK_EVERY, self.epochs), "parameters": weights}
        return Outcome(score(output, data, split), self.epochs, extras, Predictions.of(output))


def problem_of(data: Data, train: Tensor, seed: int) -> Problem:
    x, classes = data.x, int(data.y.max()) + 1
    features = SparseMatrix.from_dense(x) if x.count_nonzero() < SPARSE * x.numel() else x
    a = adjacency(data.edge_index, len(x), data.edge_weight, x.dtype)
    random = generator(seed, "training", x.device)
    return Problem(x, features, data.edge_index, a, train, data.y[train], classes, random)


def score(output: Tensor, data: Data, split: Split) -> dict[str, float]:
    require_finite(output)
    return class_scores(data.y, output.argmax(dim=1).cpu(), split)


def probe(recipe: CommonRecipe) -> Trace:
    """``recipe`` must already be as short as three steps."""
    data, trace = small_problem(recipe.dataset)[0].subgraph(torch.arange(400)), Trace()
    data.x = scaled(data.x).double()
    recipe.fit(data, recipe.draw_split(data, 0), 0, trace)
    return trace
