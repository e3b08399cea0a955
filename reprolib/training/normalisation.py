"""Batch normalisation's statistics, for the weights as they are now.

Its running averages mix those of the last steps. While the weights move quickly they fit none of
them, and a network that is validated and tested with them seems far worse than it is.
"""

from collections.abc import Iterable

import torch
from torch.nn import BatchNorm1d

from reprolib.training.batches import Examples
from reprolib.training.learner import Learner

MINIBATCHES = 20


@torch.no_grad()
def refresh_statistics(learner: Learner, batches: Iterable[Examples]) -> None:
    """Replace the running averages by the means over these training batches, without dropout."""
    norms = [module for module in learner.eval().modules() if isinstance(module, BatchNorm1d)]
    if not norms:
        return
    momenta = [norm.momentum for norm in norms]
    for count, batch in enumerate(batches, start=1):
        for norm in norms:
            norm.train().momentum = 1 / count
        learner.outputs(learner.send(batch))
    for norm, momentum in zip(norms, momenta, strict=True):
        norm.eval().momentum = momentum
