"""DGCN by the protocol of its authors' code."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from reprolib.graph import ppmi_operator, renormalized_adjacency
from reprolib.methods import DGCN
from reprolib.papers.dgcn.learner import (
    DualLearner,
    SquaredError,
    accuracy_seen,
    classes_in_use,
    confidence,
)
from reprolib.protocols.planetoid import SEMI_SUPERVISED, three_epochs
from reprolib.training import (
    Callback,
    Config,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Problem,
    TrainerConfig,
    Watch,
    generator,
)
from reprolib.training.objectives import Classes
from reprolib.training.protocol import always

LOSSES = {"squared": SquaredError, "cross-entropy": Classes}
# The share of the full weight, from the share of the ramp that has passed.
RAMPS: dict[str, Callable[[float], float]] = {
    "gaussian": lambda t: math.exp(-5 * (1 - t) ** 2),
    "linear": lambda t: t,
    "step": lambda t: float(t == 1),
    "constant": lambda t: 1,
    "falling": lambda t: 1 - t,
}


HYPERPARAMETERS = {
    "hidden": Hyperparameter(32, "authors' code", "units in the hidden layer", 1),
    "dropout": Hyperparameter(0.1, "authors' code", "dropout rate on the hidden layer", 0, 0.99),
    "as_released": Hyperparameter(
        True, "authors' code", "unscaled dropout, and a ReLU on the logits"
    ),
    "partner": Hyperparameter(
        "ppmi", "paper", "the second branch's matrix", choices=("ppmi", "adjacency")
    ),
    "steps": Hyperparameter(1, "authors' code", "steps in a walk", 1, 20),
    "walks": Hyperparameter(100, "authors' code", "walks from each node", 1),
    "shift": Hyperparameter(1.0, "authors' code", "PPMI is lowered by the logarithm of this", 1),
    "loss": Hyperparameter(
        "squared", "authors' code", "the loss on the labelled nodes", choices=tuple(LOSSES)
    ),
    "weight": Hyperparameter(15.0, "authors' code", "the largest λ, with both losses as means", 0),
    "ramp": Hyperparameter("gaussian", "authors' code", "the shape of λ(t)", choices=tuple(RAMPS)),
    "ramp_epochs": Hyperparameter(120, "authors' code", "epochs until λ stops changing", 1),
    "learning_rate": Hyperparameter(
        0.05, "authors' code", "for plain descent, per labelled node", 1e-8
    ),
    "epochs": Hyperparameter(300, "authors' code", "epochs", 1),
    "fixed_start": Hyperparameter(False, "ours", "give every seed the authors' initialisation"),
}


def weight_at(config: Config, epoch: int) -> float:
    """λ after this many epochs."""
    return config.weight * RAMPS[config.ramp](min(epoch / config.ramp_epochs, 1))


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    a = problem.prepared.operator
    operators = [renormalized_adjacency(a)]
    if config.weight and config.partner == "ppmi":
        walks = generator(seed, "data")
        operators.append(ppmi_operator(a, config.steps, config.walks, config.shift, walks))
    elif config.weight:
        operators.append(operators[0])
    sizes = problem.num_features, problem.outputs, config.hidden
    model = DGCN(*sizes, config.dropout, config.as_released)
    model.reset_parameters(generator(seed, "weights"))
    if config.fixed_start:
        authors_start(model)
    objective, random = LOSSES[config.loss](problem.outputs), generator(seed, "training")
    return DualLearner(model, problem, operators, partial(weight_at, config), random, objective)


@torch.no_grad()
def authors_start(model: DGCN) -> None:
    """The initialisation of every run of the authors' code, which fixes NumPy's seed."""
    random = np.random.RandomState(1234)
    for weight in (model.first.weight, model.second.weight):
        bound = math.sqrt(6 / sum(weight.shape))
        weight.copy_(torch.from_numpy(random.uniform(-bound, bound, tuple(weight.shape))))
        # After each layer it draws a seed for each branch's dropout.
        random.randint(999999, size=2)


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    # The authors sum their losses, which comes to this for means.
    learning_rate = config.learning_rate * len(problem.split.train)
    return TrainerConfig(
        lambda model: torch.optim.SGD(model.parameters(), learning_rate), config.epochs, keep="best"
    )


def _callbacks(config: Config, learner: Learner, problem: Problem) -> dict[str, Callback]:
    test = learner.examples(problem.split.test)
    return {
        "clean": Watch(Measure(partial(accuracy_seen, "clean"), test)),
        "noisy": Watch(Measure(partial(accuracy_seen, "noisy"), test)),
        "confidence": Watch(Measure(confidence, test), when="end"),
        "classes": Watch(Measure(classes_in_use, test), when="end"),
    }


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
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
    return Outcome(scores, config.epochs, extras, fitted.predict(problem.split.test))


DGCN_NODES = SEMI_SUPERVISED.but(
    HYPERPARAMETERS,
    transform=lambda config, data: None,
    build=_build,
    trainer=_trainer,
    callbacks=_callbacks,
    stacks=always,
    score=_score,
    step_check=lambda config: three_epochs(config.override(ramp_epochs=2, walks=5)),
)
