"""DGCN by the recipe of its authors' code, and under the common protocol."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.graph import ppmi_operator, renormalized_adjacency
from reprolib.methods import DGCN, GCNConv
from reprolib.papers.dgcn.learner import (
    DualLearner,
    SquaredError,
    accuracy_seen,
    classes_in_use,
    confidence,
)
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.nodes import NodeRecipe
from reprolib.training import (
    Callback,
    Fitted,
    Learner,
    Measure,
    Problem,
    Scaling,
    TrainerConfig,
    Watch,
    generator,
)
from reprolib.training.objectives import Classes
from reprolib.training.recipe import unscaled

Partner = Literal["ppmi", "adjacency"]
Loss = Literal["squared", "cross-entropy"]
Ramp = Literal["gaussian", "linear", "step", "constant", "falling"]

# The share of the full weight, from the share of the ramp that has passed.
RAMPS: dict[Ramp, Callable[[float], float]] = {
    "gaussian": lambda t: math.exp(-5 * (1 - t) ** 2),
    "linear": lambda t: t,
    "step": lambda t: float(t == 1),
    "constant": lambda t: 1,
    "falling": lambda t: 1 - t,
}


@dataclass(frozen=True)
class DgcnRecipe(NodeRecipe):
    hidden: int = setting(32, "authors' code", "units in the hidden layer", 1)
    dropout: float = setting(0.1, "authors' code", "rate on the hidden layer", 0, 0.99)
    as_released: bool = setting(True, "authors' code", "unscaled dropout, and a ReLU on the logits")
    partner: Partner = setting("ppmi", "paper", "the second branch's matrix")
    steps: int = setting(1, "authors' code", "steps in a walk", 1, 20)
    walks: int = setting(100, "authors' code", "walks from each node", 1)
    shift: float = setting(1.0, "authors' code", "PPMI is lowered by the logarithm of this", 1)
    loss: Loss = setting("squared", "authors' code", "the loss on the labelled nodes")
    weight: float = setting(15.0, "authors' code", "the largest λ, with both losses as means", 0)
    ramp: Ramp = setting("gaussian", "authors' code", "the shape of λ(t)")
    ramp_epochs: int = setting(120, "authors' code", "epochs until λ stops changing", 1)
    learning_rate: float = setting(0.05, "authors' code", "plain descent, per labelled node", 1e-8)
    epochs: int = setting(300, "authors' code", "epochs", 1)
    fixed_start: bool = setting(False, "ours", "give every seed the authors' first weights")

    stackable = True

    def weight_at(self, epoch: int) -> float:
        """λ after this many epochs."""
        return self.weight * RAMPS[self.ramp](min(epoch / self.ramp_epochs, 1))

    def scaling(self, data: Data) -> Scaling:
        return unscaled

    def build(self, problem: Problem, seed: int) -> Learner:
        a = problem.prepared.operator
        operators = [renormalized_adjacency(a)]
        if self.weight and self.partner == "ppmi":
            walks = generator(seed, "data")
            operators.append(ppmi_operator(a, self.steps, self.walks, self.shift, walks))
        elif self.weight:
            operators.append(operators[0])
        model = DGCN(
            problem.num_features, problem.outputs, self.hidden, self.dropout, self.as_released
        )
        model.reset_parameters(generator(seed, "weights"))
        if self.fixed_start:
            authors_start(model)
        objective = SquaredError if self.loss == "squared" else Classes
        random = generator(seed, "training")
        return DualLearner(
            model, problem, operators, self.weight_at, random, objective(problem.outputs)
        )

    def trainer(self, problem: Problem) -> TrainerConfig:
        # The authors sum their losses, which comes to this for means.
        rate = self.learning_rate * len(problem.split.train)
        return TrainerConfig(
            lambda model: torch.optim.SGD(model.parameters(), rate), self.epochs, keep="best"
        )

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        test = learner.examples(problem.split.test)
        return {
            "clean": Watch(Measure(partial(accuracy_seen, "clean"), test)),
            "noisy": Watch(Measure(partial(accuracy_seen, "noisy"), test)),
            "confidence": Watch(Measure(confidence, test), when="end"),
            "classes": Watch(Measure(classes_in_use, test), when="end"),
        }

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        """``accuracy`` is at the epoch chosen on validation. The authors print the two ``noisy``.

        ``classes`` counts those that the last weights predict for some node.
        """
        assert isinstance(fitted.learner, DualLearner)
        observed = fitted.observed
        scores = {
            "accuracy": observed["clean"][fitted.history.best_epoch - 1],
            "validation": -fitted.history.lowest_error,
            "last": observed["clean"][-1],
            "best_test": max(observed["clean"]),
            "noisy_last": observed["noisy"][-1],
            "noisy_best_test": max(observed["noisy"]),
            "confidence": observed["confidence"][-1],
        }
        extras = {
            "entries": len(fitted.learner.operators[-1].values),
            "classes": int(observed["classes"][-1]),
        }
        return Outcome(scores, self.epochs, extras, fitted.predict(problem.split.test))

    def probe(self) -> list[float]:
        return NodeRecipe.probe(replace(self, ramp_epochs=2, walks=5))


@torch.no_grad()
def authors_start(model: DGCN) -> None:
    """The first weights of every run of the authors' code, which fixes NumPy's seed."""
    random = np.random.RandomState(1234)
    for weight in (model.first.weight, model.second.weight):
        bound = math.sqrt(6 / sum(weight.shape))
        weight.copy_(torch.from_numpy(random.uniform(-bound, bound, tuple(weight.shape))))
        # After each layer it draws a seed for each branch's dropout.
        random.randint(999999, size=2)


@dataclass(frozen=True)
class DgcnOnNodes(HiddenRecipe):
    weight: float = setting(
        1.0, "ours", "the largest λ, which rises as in the authors' code", 0, tries=(0.3, 1.0, 3.0)
    )

    needs_classes = True
    stackable = True
    own_network_takes = ("hidden", "dropout")

    def conv(self) -> nn.Module:
        return GCNConv(self.hidden, self.hidden)

    def learner(self, problem: Problem, random: Generator) -> Learner:
        sizes = problem.num_features, problem.outputs, self.hidden
        model = DGCN(*sizes, self.dropout) if self.in_own_network else self.host(problem)
        a = problem.prepared.operator
        operators = [renormalized_adjacency(a), ppmi_operator(a, generator=random)]
        ramp = DgcnRecipe(self.dataset, weight=self.weight)
        return DualLearner(model, problem, operators, ramp.weight_at, random)
