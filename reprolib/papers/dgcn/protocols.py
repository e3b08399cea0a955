"""DGCN by the protocol of its authors' code."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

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
from reprolib.protocols.planetoid import SEMI_SUPERVISED, planetoid_split, three_epochs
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
from reprolib.training.learner import percent_correct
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
# The paper's Table 2, with the loss and the epochs of the authors' script for it.
NELL = {"hidden": 64, "learning_rate": 0.002, "loss": "cross-entropy", "epochs": 600}

HYPERPARAMETERS = {
    "hidden": Hyperparameter(32, "paper", "units in the hidden layer", 1),
    "dropout": Hyperparameter(0.1, "paper", "dropout rate on the hidden layer", 0, 0.99),
    "as_released": Hyperparameter(
        True, "authors' code", "unscaled dropout, and a ReLU on the logits"
    ),
    "partner": Hyperparameter(
        "ppmi", "paper", "the second branch's matrix", choices=("ppmi", "adjacency")
    ),
    "steps": Hyperparameter(1, "authors' code", "steps in a walk", 1, 20),
    "window": Hyperparameter(0, "authors' code", "most steps between a pair; 0 for any", 0),
    "walker": Hyperparameter(
        "code", "authors' code", "on A + I, or as in the paper on A", choices=("code", "paper")
    ),
    "walks": Hyperparameter(100, "authors' code", "walks from each node", 1),
    "shift": Hyperparameter(1.0, "paper", "PPMI is lowered by the logarithm of this", 1),
    "loss": Hyperparameter(
        "squared", "authors' code", "the loss on the labelled nodes", choices=tuple(LOSSES)
    ),
    "weight": Hyperparameter(15.0, "authors' code", "the largest λ, with both losses as means", 0),
    "ramp": Hyperparameter("gaussian", "authors' code", "the shape of λ(t)", choices=tuple(RAMPS)),
    "ramp_epochs": Hyperparameter(120, "authors' code", "epochs until λ stops changing", 1),
    "learning_rate": Hyperparameter(0.05, "paper", "for plain descent, per labelled node", 1e-8),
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
        walks = config.steps, config.walks, config.shift, generator(seed, "data"), config.window
        operators.append(ppmi_operator(a, *walks, as_released=config.walker == "code"))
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
    trainer = TrainerConfig(
        lambda model: torch.optim.SGD(model.parameters(), learning_rate), config.epochs, keep="best"
    )
    if len(problem.split.validation):
        return trainer
    return replace(trainer, keep="last", check_every=math.ceil(config.epochs / 12))


def _callbacks(config: Config, learner: Learner, problem: Problem) -> dict[str, Callback]:
    test = learner.examples(problem.split.test)
    # Validation leaves the clean logits of all nodes behind.
    clean = partial(accuracy_seen, "clean") if len(problem.split.validation) else percent_correct
    return {
        "clean": Watch(Measure(clean, test)),
        "noisy": Watch(Measure(partial(accuracy_seen, "noisy"), test)),
        "confidence": Watch(Measure(confidence, test), when="end"),
        "classes": Watch(Measure(classes_in_use, test), when="end"),
    }


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    """``accuracy`` is at the epoch chosen on validation. The authors print the two ``noisy``.

    Without a validation set it is at the last epoch, and ``curve`` has it at 12 on the way.
    ``classes`` counts those that the last weights predict for some node.
    """
    assert isinstance(fitted.learner, DualLearner)
    observed = fitted.observed
    extras: dict[str, Any] = {
        "entries": len(fitted.learner.operators[-1].values),
        "classes": int(observed["classes"][-1]),
    }
    if not len(problem.split.validation):
        extras["curve"] = [round(score, 2) for score in observed["clean"]]
        predictions = fitted.predict(problem.split.test)
        return Outcome({"accuracy": observed["clean"][-1]}, config.epochs, extras, predictions)
    scores = {
        "accuracy": observed["clean"][fitted.history.best_epoch - 1],
        "validation": -fitted.history.lowest_error,
        "last": observed["clean"][-1],
        "best_test": max(observed["clean"]),
        "noisy_last": observed["noisy"][-1],
        "noisy_best_test": max(observed["noisy"]),
        "confidence": observed["confidence"][-1],
    }
    return Outcome(scores, config.epochs, extras, fitted.predict(problem.split.test))


DGCN_NODES = SEMI_SUPERVISED.but(
    HYPERPARAMETERS,
    defaults_for=lambda name: planetoid_split(name) | (NELL if name == "nell" else {}),
    takes_sparse=True,
    transform=lambda config, data: None,
    build=_build,
    trainer=_trainer,
    callbacks=_callbacks,
    stacks=always,
    score=_score,
    step_check=lambda config: three_epochs(config.override(ramp_epochs=2, walks=5)),
)
