"""When to stop. The rules work on tensors, so that a GPU need not be waited for."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor


class Errors:
    """The validation errors so far, of one run or of each in a stack.

    Attributes:
        curve: One for each check.
        lowest: The lowest of them.
        best_epoch: The first epoch that reached it.
        record_epoch: The latest.
    """

    def __init__(self, running: Tensor) -> None:
        self.curve: list[Tensor] = []
        self.lowest = torch.full_like(running, math.inf, dtype=torch.float64)
        self.best_epoch = self.record_epoch = torch.zeros_like(running, dtype=torch.long)

    def rank(self, epoch: int, running: Tensor) -> Tensor:
        """Set the latest error against the lowest. Returns whether it is the new best."""
        error = self.curve[-1].where(running, math.nan)
        best, at_record = error < self.lowest, error <= self.lowest
        self.lowest = error.where(best, self.lowest)
        self.best_epoch = self.best_epoch.masked_fill(best, epoch)
        self.record_epoch = self.record_epoch.masked_fill(at_record, epoch)
        return best


# From the errors and the epoch, whether to stop. None means that it is too early to ask.
Stop = Callable[[Errors, int], Tensor | None]


@dataclass(frozen=True)
class Window:
    """Stop once the error is no lower than its mean over the ``size`` checks before."""

    size: int
    earliest: int = 0

    def __call__(self, errors: Errors, epoch: int) -> Tensor | None:
        if len(errors.curve) <= self.size or epoch < self.earliest:
            return None
        *before, latest = errors.curve[-self.size - 1 :]
        return latest >= torch.stack(before).sum(dim=0) / self.size


@dataclass(frozen=True)
class Patience:
    """Stop this many ``epochs`` after the best one. It needs a trainer that keeps the best."""

    epochs: int
    tie_restarts: bool = False

    def __call__(self, errors: Errors, epoch: int) -> Tensor:
        since = errors.record_epoch if self.tie_restarts else errors.best_epoch
        return since <= epoch - self.epochs
