"""What the loop knows of a run: its errors, the weights to keep, and whether it is over."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from reprolib.errors import ReprolibError
from reprolib.training.rules import Errors
from reprolib.training.schedule import Schedule


class History(NamedTuple):
    """How a run went. The last two are 0 and infinity if it kept its last weights."""

    epochs: int
    best_epoch: int
    lowest_error: float


class Progress:
    def __init__(self, model: nn.Module, schedule: Schedule) -> None:
        self.schedule, self.epoch = schedule, 0
        self._weights = [each.detach() for each in (*model.parameters(), *model.buffers())]
        device = self._weights[0].device
        self.errors = Errors(device)
        self.running = torch.ones((), dtype=torch.bool, device=device)
        self._last_epoch = torch.zeros((), dtype=torch.long, device=device)
        self._kept = [each.clone() for each in self._weights] if schedule.keep == "best" else []
        self._limit: Tensor | None = None

    def check(self, epoch: int, losses: list[Tensor], error: Tensor | None) -> None:
        """Take in the losses since the last check, and the validation error now."""
        self.epoch = epoch
        if losses:
            self._require_bounded(losses)
        if error is None:
            return
        self.errors.curve.append(error.double())
        if self.schedule.keep == "best" and self.errors.rank(epoch, self.running):
            self._kept = [each.clone() for each in self._weights]
        if self.schedule.stop and (stops := self.schedule.stop(self.errors, epoch)) is not None:
            self.running = ~stops

    def is_over(self) -> bool:
        return not self.running

    def finish(self) -> History:
        """Give the model the weights that are kept."""
        for weight, kept in zip(self._weights, self._kept, strict=False):
            weight.copy_(kept)
        return History(self.epoch, int(self.errors.best_epoch), float(self.errors.lowest))

    def _require_bounded(self, losses: list[Tensor]) -> None:
        if self._limit is None:
            self._limit = self.schedule.loss_limit * losses[0].clamp(min=1)
        loss = losses[0] if len(losses) == 1 else torch.stack(losses).mean(dim=0)
        if not loss < self._limit:
            raise ReprolibError(
                f"Training diverged: the loss has risen to {loss:.3g}. Try a lower learning_rate."
            )
