"""How many runs a stack may hold."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from reprolib.training.learner import Learner, Measure
from reprolib.training.stack import only_batch, with_masks
from reprolib.training.structures import leaves

# Half of the 4 GB that any run stays under. The rest is for the data and the libraries.
CPU_BYTES = 2_000_000_000
GPU_SHARE = 0.25

# A weight has its gradient, Adam's two averages, the copy that is kept, and the member's own.
WEIGHT_COPIES = 6
# The member's own, the stacked one, the diagonal pattern, its transpose, and what sorts that.
ARGUMENT_COPIES = 6


def runs_that_fit(learner: Learner, measures: Sequence[Measure], device: str) -> int:
    budget = CPU_BYTES
    if device == "cuda":
        budget = int(GPU_SHARE * torch.cuda.get_device_properties().total_memory)
    return max(budget // bytes_a_run(learner, measures), 1)


@torch.no_grad()
def bytes_a_run(learner: Learner, measures: Sequence[Measure]) -> int:
    """A generous estimate: as if nothing were shared, and no intermediate result ever freed."""
    batch = only_batch(learner)
    rehearsed = with_masks(batch, lambda like, rate: torch.ones_like(like))
    with _Tally() as step:
        learner.train().loss(rehearsed, 1)
    with _Tally() as check:
        for measure in measures:
            learner.eval().measure(measure)
    arguments = _bytes(leaves([batch, *(measure.examples for measure in measures)]))
    weights = _bytes(learner.parameters())
    # The backward pass makes about as much again as the step.
    return WEIGHT_COPIES * weights + ARGUMENT_COPIES * arguments + 2 * step.bytes + check.bytes


def _bytes(values: Any) -> int:
    return sum(value.nbytes for value in values if isinstance(value, Tensor))


class _Tally(TorchFunctionMode):
    """Adds up the sizes of all results."""

    bytes = 0

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        self.bytes += _bytes([result])
        return result
