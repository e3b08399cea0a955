"""Faster kernels for a stack, whose last layer has only a few columns, one for each class."""

from typing import Any

from torch import Tensor
from torch.nn.functional import cross_entropy, pad
from torch.overrides import TorchFunctionMode

# A CPU's vector instructions run along a row, and a shorter row leaves them mostly idle.
NARROW = 16


class WideKernels(TorchFunctionMode):
    """Pads a narrow product and transposes a cross-entropy, which is several times as fast.

    Only the rounding differs. A single run does without it, so that its recorded score holds.
    """

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is Tensor.matmul and _is_narrow_on_a_cpu(*args):
            rows, weight = args
            return (rows @ pad(weight, (0, NARROW - weight.size(1))))[:, : weight.size(1)]
        if function is cross_entropy and _is_plain(**kwargs):
            logits, labels = args
            return -logits.T.log_softmax(dim=0).gather(0, labels[None]).mean()
        return function(*args, **(kwargs or {}))


def _is_narrow_on_a_cpu(left: Tensor, right: Tensor) -> bool:
    return left.is_cpu and left.dim() == right.dim() == 2 and right.size(1) < NARROW


def _is_plain(weight: Tensor | None, reduction: str, label_smoothing: float, **_: Any) -> bool:
    return weight is None and reduction == "mean" and not label_smoothing
