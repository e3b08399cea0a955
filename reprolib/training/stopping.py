"""When to stop training."""

import math
from collections import deque

from torch import Tensor

from reprolib.errors import ReprolibError

# The factor by which a loss may exceed its first value, or 1 if that is more.
DIVERGED = 1000


def require_finite(scores: Tensor) -> None:
    if not scores.isfinite().all():
        raise ReprolibError("Training diverged: a score is not finite. Try a lower learning_rate.")


def require_bounded(loss: float, start: float) -> None:
    """Adam's steps have a bounded size, so a run can blow up and still stay finite."""
    if not loss < DIVERGED * start:
        raise ReprolibError(
            f"Training diverged: the loss has risen to {loss:.3g}. Try a lower learning_rate."
        )


class WindowedStopping:
    """Stop once the validation loss is no lower than its mean over the last ``window`` epochs."""

    def __init__(self, window: int, earliest: int = 0) -> None:
        """It never stops before the window is full, nor before the epoch ``earliest``."""
        self.recent = deque([math.inf] * window, maxlen=window)
        self.earliest, self.epoch = earliest, 0

    def should_stop(self, loss: float) -> bool:
        if not math.isfinite(loss):
            raise ReprolibError(f"Training diverged: the validation loss is {loss}.")
        stalled = loss >= sum(self.recent) / len(self.recent)
        self.recent.append(loss)
        self.epoch += 1
        return stalled and self.epoch >= self.earliest
