"""Minibatch training that keeps the weights of the epoch that is best on validation."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from reprolib.training.stopping import require_bounded
from reprolib.training.trace import Trace


def fit_best(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses: Callable[[], Iterable[Tensor]],
    error: Callable[[], Any],
    *,
    epochs: int,
    decay: float = 1,
    patience: int = 0,
    trace: Trace | None = None,
) -> tuple[int, int]:
    """Train ``model`` and leave it in evaluation mode. Returns the best epoch and the last.

    Args:
        model: The network.
        optimiser: Its optimiser.
        losses: Yields one epoch's losses, computing each when it is asked for.
        error: Something to minimise, computed on validation data after each epoch.
        epochs: The most epochs.
        decay: The factor by which the rate falls over all of them.
        patience: Stop this many epochs after the best. With 0, never stop early.
        trace: Gets the loss and the gradient norm of each step.
    """
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, decay ** (1 / epochs))
    lowest, best_epoch, best = None, 0, {}
    start = 0.0
    for epoch in range(1, epochs + 1):
        model.train()
        seen = []
        for loss in losses():
            seen.append(loss.detach())
            optimiser.zero_grad()
            loss.backward()
            if trace is not None:
                trace.add(loss, model)
            optimiser.step()
        start = start or max(seen[0].item(), 1)
        require_bounded(torch.stack(seen).mean().item(), start)
        schedule.step()
        model.eval()
        with torch.no_grad():
            current = error()
        if lowest is None or current < lowest:
            lowest, best_epoch = current, epoch
            best = {name: value.clone() for name, value in model.state_dict().items()}
        elif epoch - best_epoch == patience:
            break
    model.load_state_dict(best)
    return best_epoch, epoch
