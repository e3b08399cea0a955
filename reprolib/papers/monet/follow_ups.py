"""Readings of what MoNet's paper leaves open. They count for no verdict."""

from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from reprolib.papers.monet.protocols import MONET_NODES
from reprolib.training import (
    Callback,
    Config,
    Examples,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Problem,
    TrainerConfig,
    Watch,
)
from reprolib.training.learner import percent_correct


def _transform(config: Config, data: Data) -> None:
    if not config.raw_features:
        MONET_NODES.transform(config, data)


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    plain = MONET_NODES.trainer(config, problem)

    def in_turns(model: nn.Module) -> torch.optim.Optimizer:
        """Adam passes over a weight without a gradient. The filters have the first turn."""
        kernels = [weight for name, weight in model.named_parameters() if ".weigh." in name]
        filters = [weight for name, weight in model.named_parameters() if ".weigh." not in name]
        resting = cycle([kernels] * config.turn + [filters] * config.turn)

        def rest(*_: Any) -> None:
            for weight in next(resting):
                weight.grad = None

        optimiser = plain.optimiser(model)
        optimiser.register_step_pre_hook(rest)
        return optimiser

    return replace(plain, optimiser=in_turns) if config.turn else plain


def _loss(learner: Learner, examples: Examples) -> Tensor:
    return learner.objective.loss(learner.outputs(examples), examples.targets)


def _callbacks(config: Config, learner: Learner, problem: Problem) -> dict[str, Callback]:
    _, validation, test = problem.split
    return {
        "test": Watch(Measure(percent_correct, learner.examples(test))),
        "loss": Watch(Measure(_loss, learner.examples(validation))),
    }


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    """Under several rules for choosing the epoch."""
    outcome, test = MONET_NODES.score(config, fitted, problem), fitted.observed["test"]
    others = {"by_loss": test[np.argmin(fitted.observed["loss"])], "best_test": max(test)}
    return replace(outcome, scores=outcome.scores | others)


MONET_FOLLOW_UP = MONET_NODES.but(
    {
        "raw_features": Hyperparameter(
            False, "ours", "do not scale a node's features to sum to one"
        ),
        "turn": Hyperparameter(
            0, "ours", "steps until kernels and filters change places; 0 for never", 0
        ),
    },
    transform=_transform,
    trainer=_trainer,
    callbacks=_callbacks,
    stacks=lambda config: MONET_NODES.stacks(config) and not config.turn,
    score=_score,
)
