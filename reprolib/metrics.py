"""Every metric once: its function, direction, title and range.

A function takes a row of values for each example (class scores, or one predicted number) and the
truth. It is written in PyTorch so that validation need not leave the device, and works on a stack.
A missing label counts for nothing.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from reprolib.errors import unknown


def accuracy(values: Tensor, y: Tensor) -> Tensor:
    return 100 * (values.argmax(dim=1) == y).sum().double() / (y >= 0).sum()


def auc(values: Tensor, y: Tensor) -> Tensor:
    """The mean over each class against the rest."""
    truth = _indicators(y, values)
    return 100 * area_under_curve(values, truth, ~truth & (y >= 0)[:, None])


def balanced_accuracy(values: Tensor, y: Tensor) -> Tensor:
    right, true, _ = _counts(values, y)
    return 100 * (right / true).nanmean()


def macro_f1(values: Tensor, y: Tensor) -> Tensor:
    right, true, predicted = _counts(values, y)
    return 100 * (2 * right / (true + predicted)).nanmean()


def micro_f1(probabilities: Tensor, y: Tensor) -> Tensor:
    """F1 with all labels pooled. Unlike accuracy, it gives nothing for a true negative."""
    present, guessed = y == 1, (probabilities > 0.5) & ~y.isnan()
    return 200 * (present & guessed).sum().double() / (present.sum() + guessed.sum()).clamp(min=1)


def mse(values: Tensor, y: Tensor) -> Tensor:
    return (values[:, 0] - y).square().nanmean()


def rmse(values: Tensor, y: Tensor) -> Tensor:
    return mse(values, y).sqrt()


def mae(values: Tensor, y: Tensor) -> Tensor:
    return (values[:, 0] - y).abs().nanmean()


def correlation(values: Tensor, y: Tensor) -> Tensor:
    return torch.stack([values[:, 0], y])[:, ~y.isnan()].corrcoef()[0, 1]


def area_under_curve(scores: Tensor, yes: Tensor, no: Tensor) -> Tensor:
    """The mean area under the ROC curve, over the columns that have both answers."""
    # Mann and Whitney's statistic: how often a yes scores above a no, with half for a tie.
    margins = scores.T.contiguous()
    noes = margins.masked_fill(~no.T, torch.inf).sort().values
    below, not_above = (torch.searchsorted(noes, margins, right=side) for side in (False, True))
    wins = ((below + not_above) * yes.T).sum(dim=1).double() / 2
    return (wins / (yes.sum(dim=0) * no.sum(dim=0))).nanmean()


class Metric(NamedTuple):
    """``tasks`` are those that report it. ``sign`` is 1 if higher is better, and -1 if lower is."""

    title: str
    function: Callable[[Tensor, Tensor], Tensor]
    tasks: tuple[str, ...]
    sign: int = 1
    range: tuple[float, float] = (0, 100)

    @property
    def unit(self) -> str:
        return "%" if self.range == (0, 100) else ""

    @property
    def label(self) -> str:
        return f"{self.title} (%)" if self.unit else self.title

    @property
    def format(self) -> str:
        """An error keeps its significant digits, whatever its unit."""
        return ".2f" if self.unit else ".4g"

    def by_target(self, values: Tensor, y: Tensor) -> Tensor:
        """A score for each target, or one if it pools them. NaN means nothing to score."""
        if y.dim() == 1 or self.function is micro_f1:
            return self.function(values, y)[None]
        if "multi-label" in self.tasks:
            yes = values.double().T
            classes = torch.stack([1 - yes, yes], dim=2)
            return torch.vmap(self.function)(classes, y.T.nan_to_num(-1).contiguous())
        columns = zip(values.double().split(1, dim=1), y.unbind(dim=1), strict=True)
        return torch.stack([self.function(*column) for column in columns])

    def __call__(self, values: Tensor, y: Tensor) -> Tensor:
        """The mean over the targets."""
        return self.by_target(values, y).nanmean()


_CLASSES, _ERROR = ("classification", "multi-label"), (0, math.inf)
METRICS = {
    "accuracy": Metric("accuracy", accuracy, _CLASSES),
    "auc": Metric("AUC", auc, _CLASSES),
    "balanced_accuracy": Metric("balanced accuracy", balanced_accuracy, _CLASSES),
    "macro_f1": Metric("macro-F1", macro_f1, _CLASSES),
    "micro_f1": Metric("micro-F1", micro_f1, ("multi-label",)),
    "rmse": Metric("RMSE", rmse, ("regression",), -1, _ERROR),
    # Of targets that are in units of the training set's standard deviation.
    "standardised_rmse": Metric("standardised RMSE", rmse, (), -1, _ERROR),
    "mae": Metric("MAE", mae, ("regression",), -1, _ERROR),
    "mse": Metric("mean squared error", mse, (), -1, _ERROR),
    "correlation": Metric("correlation", correlation, (), 1, (-1, 1)),
}
DEFAULT_METRICS = {"classification": "accuracy", "multi-label": "auc", "regression": "rmse"}


def metrics_for(task: str) -> list[str]:
    return [name for name, metric in METRICS.items() if task in metric.tasks]


def find_metric(spelling: str, task: str) -> str:
    """The registry's name for one such as ``Macro-F1``."""
    name = str(spelling).lower().replace("-", "_").replace(" ", "_")
    if name not in metrics_for(task):
        raise unknown(f"metric for {task}", spelling, metrics_for(task))
    return name


def rounded(score: float) -> float:
    """Four decimals, or five significant digits if that is more."""
    return round(score, 4) if abs(score) >= 1 else float(f"{score:.5g}")


def _indicators(classes: Tensor, values: Tensor) -> Tensor:
    return classes[:, None] == torch.arange(values.size(1), device=values.device)


def _counts(values: Tensor, y: Tensor) -> tuple[Tensor, ...]:
    """For each class, its true positives, its examples and its predictions."""
    truth = _indicators(y, values)
    predicted = _indicators(values.argmax(dim=1), values) & (y >= 0)[:, None]
    return tuple(each.sum(dim=0).double() for each in (truth & predicted, truth, predicted))
