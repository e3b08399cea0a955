"""The metrics that a user can choose, from predictions and the truth.

They are written in PyTorch so that validation need not leave the device, and works on a stack.
Several targets give the mean of their scores. A missing label counts for nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from reprolib.training.objectives import Objective, area_under_curve


def _accuracy(values: Tensor, y: Tensor) -> Tensor:
    return 100 * (values.argmax(dim=1) == y).sum().double() / (y >= 0).sum()


def _auc(values: Tensor, y: Tensor) -> Tensor:
    truth = _indicators(y, values)
    return 100 * area_under_curve(values, truth, ~truth & (y >= 0)[:, None])


def _balanced_accuracy(values: Tensor, y: Tensor) -> Tensor:
    right, true, _ = _counts(values, y)
    return 100 * (right / true).nanmean()


def _macro_f1(values: Tensor, y: Tensor) -> Tensor:
    right, true, predicted = _counts(values, y)
    return 100 * (2 * right / (true + predicted)).nanmean()


def _rmse(values: Tensor, y: Tensor) -> Tensor:
    return (values[:, 0] - y).square().nanmean().sqrt()


def _mae(values: Tensor, y: Tensor) -> Tensor:
    return (values[:, 0] - y).abs().nanmean()


Criterion = Callable[[Tensor, Tensor], Tensor]

OF_CLASSES: dict[str, Criterion] = {
    "accuracy": _accuracy,
    "auc": _auc,
    "balanced_accuracy": _balanced_accuracy,
    "macro_f1": _macro_f1,
}
OF_MEASUREMENTS: dict[str, Criterion] = {"rmse": _rmse, "mae": _mae}
METRIC_TITLES = {
    "accuracy": "accuracy",
    "auc": "AUC",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro-F1",
    "rmse": "RMSE",
    "mae": "MAE",
}


def sign(metric: str) -> int:
    """1 if more is better, and -1 if less is."""
    return -1 if metric in OF_MEASUREMENTS else 1


def digits(metric: str) -> str:
    """A format. An error keeps its significant digits, whatever its unit."""
    return ".4g" if metric in OF_MEASUREMENTS else ".2f"


def by_target(metric: str, values: Tensor, y: Tensor) -> Tensor:
    """A score for each target. It is NaN where there is nothing to score."""
    criterion = (OF_CLASSES | OF_MEASUREMENTS)[metric]
    if y.dim() == 1:
        return criterion(values, y)[None]
    columns = zip(values.double().split(1, dim=1), y.unbind(dim=1), strict=True)
    if metric in OF_MEASUREMENTS:
        return torch.stack([criterion(*column) for column in columns])
    return torch.stack(
        [
            criterion(torch.cat([1 - yes, yes], dim=1), truth.nan_to_num(-1))
            for yes, truth in columns
        ]
    )


@dataclass(frozen=True)
class ChosenBy:
    """An objective whose epoch is chosen by another metric than its own."""

    objective: Objective
    metric: str

    @property
    def outputs(self) -> int:
        return self.objective.outputs

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return self.objective.loss(output, y)

    def predict(self, output: Tensor) -> Tensor:
        return self.objective.predict(output)

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        return self.objective.scores(output, y)

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        score = by_target(self.metric, self.predict(output), y).nanmean()
        if self.metric in OF_MEASUREMENTS:
            return score
        # Many epochs can have one score, and the loss decides among those.
        loss = self.loss(output, y).double()
        return 1e-9 * loss / (1 + loss) - score


def _indicators(classes: Tensor, values: Tensor) -> Tensor:
    return classes[:, None] == torch.arange(values.size(1), device=values.device)


def _counts(values: Tensor, y: Tensor) -> tuple[Tensor, ...]:
    """For each class, the examples that are rightly put in it, that are in it, and that are put."""
    truth = _indicators(y, values)
    predicted = _indicators(values.argmax(dim=1), values) & (y >= 0)[:, None]
    return tuple(each.sum(dim=0).double() for each in (truth & predicted, truth, predicted))
