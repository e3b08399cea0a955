"""How a network is trained, as data."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import torch
from torch import nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import ExponentialLR, LRScheduler

from reprolib.training.rules import Stop

# Adam's steps have a bounded size, so a run can blow up and still stay finite.
BLOWN_UP = 1000


@dataclass(frozen=True)
class TrainerConfig:
    """The optimiser, and the rules for when to stop and which weights to keep.

    Attributes:
        optimiser: Makes one for the model.
        epochs: The most epochs.
        scheduler: Makes the learning rate scheduler, which steps after each epoch.
        check_every: The epochs between looks at the validation set. The last always gets one.
        stop: A rule for stopping early.
        keep: The last weights, or those of the first check with the lowest validation error.
        clip: The largest size of an entry of a gradient.
        loss_limit: A run has diverged when its loss is this many times its first, or than 1.
        validation_step: Train on the validation examples too, and take that loss for their
            error. The DCNN authors' code does.
        fresh_statistics: Before each check, take batch normalisation's statistics afresh from
            the epoch's last minibatches.
        most_steps: Cuts each epoch short, for a step check.
    """

    optimiser: Callable[[Any], Optimizer]
    epochs: int
    scheduler: Callable[[Optimizer], LRScheduler] | None = None
    check_every: int = 1
    stop: Stop | None = None
    keep: Literal["last", "best"] = "last"
    clip: float | None = None
    loss_limit: float = math.inf
    validation_step: bool = False
    fresh_statistics: bool = False
    most_steps: int | None = None

    @property
    def chooses(self) -> bool:
        """Whether the validation set has a say in which weights are kept."""
        return self.keep == "best" or self.stop is not None


def adam(learning_rate: float, weight_decay: float = 0) -> Callable[[nn.Module], Optimizer]:
    return lambda model: torch.optim.Adam(
        model.parameters(), learning_rate, weight_decay=weight_decay, fused=True
    )


def falling_to(share: float, epochs: int) -> Callable[[Optimizer], LRScheduler]:
    """A learning rate that falls by one factor each epoch, and ends at this share of its first."""
    return partial(ExponentialLR, gamma=share ** (1 / epochs))
