"""Readings of what MoNet's paper leaves open. They feed no verdict."""

from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from reprolib.papers.monet.recipes import MonetRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training import (
    Callback,
    Examples,
    Fitted,
    Learner,
    Measure,
    Problem,
    Scaling,
    TrainerConfig,
    Watch,
)
from reprolib.training.learner import percent_correct
from reprolib.training.recipe import unscaled


@dataclass(frozen=True)
class MonetFollowUp(MonetRecipe):
    """Scores each run under several rules for choosing its epoch."""

    raw_features: bool = setting(False, "ours", "do not scale a node's features to sum to one")
    turn: int = setting(0, "ours", "steps until kernels and filters change places; 0 for never", 0)

    @property
    def stacks(self) -> bool:
        return super().stacks and not self.turn

    def scaling(self, data: Data) -> Scaling:
        return unscaled if self.raw_features else super().scaling(data)

    def trainer(self, problem: Problem) -> TrainerConfig:
        plain = super().trainer(problem)
        if not self.turn:
            return plain
        return replace(plain, optimiser=lambda model: self._in_turns(plain.optimiser(model), model))

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        _, validation, test = problem.split
        return {
            "test": Watch(Measure(percent_correct, learner.examples(test))),
            "loss": Watch(Measure(_loss, learner.examples(validation))),
        }

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        outcome, test = super().score(fitted, problem), fitted.observed["test"]
        others = {"by_loss": test[np.argmin(fitted.observed["loss"])], "best_test": max(test)}
        return replace(outcome, scores=outcome.scores | others)

    def _in_turns(self, optimiser: torch.optim.Optimizer, model: nn.Module) -> Any:
        """Adam passes over a weight without a gradient. The filters have the first turn."""
        kernels = [weight for name, weight in model.named_parameters() if ".weigh." in name]
        filters = [weight for name, weight in model.named_parameters() if ".weigh." not in name]
        resting = cycle([kernels] * self.turn + [filters] * self.turn)

        def rest(*_: Any) -> None:
            for weight in next(resting):
                weight.grad = None

        optimiser.register_step_pre_hook(rest)
        return optimiser


def _loss(learner: Learner, examples: Examples) -> Tensor:
    return learner.objective.loss(learner.outputs(examples), examples.targets)
