"""What is predicted, and how it is scored."""

from dataclasses import dataclass
from typing import Literal, Self

import torch
from torch import Tensor

from reprolib.datasets.partial_labels import labelled
from reprolib.datasets.user.columns import TASKS, Target
from reprolib.errors import ReprolibError, unknown
from reprolib.training.criteria import OF_CLASSES, OF_MEASUREMENTS, ChosenBy, by_target
from reprolib.training.objectives import Classes, MultiLabel, MultiRegression, Objective, Regression

Kind = Literal["classes", "assays", "measurements"]

DEFAULT_METRICS = {"classes": "accuracy", "assays": "auc", "measurements": "rmse"}
# Numbered classes get an output for every number up to the largest, unless this many go unused.
MOST_GAPS = 100


@dataclass(frozen=True)
class Goal:
    """``assays`` are several targets with two classes each.

    Attributes:
        labels: For one column of classes, the value in the user's ``y`` of each output.
    """

    kind: Kind
    metric: str
    targets: list[Target]
    labels: list[int]

    @classmethod
    def of(
        cls, y: Tensor, targets: list[Target], task: str | None, metric: str | None
    ) -> tuple[Self, Tensor]:
        """With ``y`` as training takes it. Without ``targets``, they are told from ``y``."""
        if task not in (None, *TASKS):
            raise unknown("task", task, TASKS)
        if targets and not task:
            task = "classification" if targets[0].classes else "regression"
        known = y[labelled(y.flatten()).view(y.shape)]
        yes_or_no = y.dim() == 2 and bool(((known == 0) | (known == 1)).all())
        names = ["y"] if y.dim() == 1 else [f"y{place + 1}" for place in range(y.size(1))]
        if task == "regression" or (not task and y.is_floating_point() and not yes_or_no):
            kind: Kind = "measurements"
            y = y if y.is_floating_point() else y.double().where(y >= 0, torch.nan)
            labels, found = list[int](), [Target(name, []) for name in names]
            targets = [target._replace(classes=[]) for target in targets]
        elif y.dim() == 2:
            if not yes_or_no:
                raise ReprolibError("Several targets with classes must each hold 0 and 1.")
            kind, labels, found = "assays", [], [Target(name, ["0", "1"]) for name in names]
        else:
            y, labels = _numbered(y, known)
            kind, found = "classes", [Target("y", list(map(str, labels)))]
        return cls(kind, _checked(metric, kind), targets or found, labels), y

    @property
    def task(self) -> str:
        return "regression" if self.kind == "measurements" else "classification"

    @property
    def metrics(self) -> list[str]:
        """The chosen one first."""
        return list(dict.fromkeys([self.metric, *_metrics_of(self.kind)]))

    def scales(self, y: Tensor) -> list[Regression]:
        """Those of the measurements in these training rows."""
        if self.kind != "measurements":
            return []
        columns = [column[~column.isnan()] for column in y.view(len(y), -1).T]
        for target, column in zip(self.targets, columns, strict=True):
            if not len(column):
                raise ReprolibError(f"No training example has a value for {target.name}.")
        return list(map(Regression.of, columns))

    def objective(self, scales: list[Regression]) -> Objective:
        if self.kind == "measurements":
            plain: Objective = MultiRegression(scales) if scales[1:] else scales[0]
        else:
            plain = (
                MultiLabel(len(self.targets))
                if self.kind == "assays"
                else Classes(len(self.labels))
            )
        return plain if self.metric == DEFAULT_METRICS[self.kind] else ChosenBy(plain, self.metric)

    def scores(self, values: Tensor, y: Tensor) -> dict[str, float]:
        """By every metric that these examples allow. An AUC needs two classes among them."""
        found = {name: by_target(name, values, y).nanmean() for name in self.metrics}
        if found[self.metric].isnan():
            raise ReprolibError(
                "An AUC needs two classes in the validation set and in the test set. "
                "Use another split, or another metric."
            )
        return {name: score.item() for name, score in found.items() if not score.isnan()}

    def constant(self, y: Tensor) -> Tensor:
        """The prediction that knows only these training targets: their shares, or their mean."""
        if self.kind == "classes":
            return y.bincount(minlength=len(self.labels)).double()[None] / len(y)
        return y.view(len(y), -1).double().nanmean(dim=0, keepdim=True)

    def decided(self, values: Tensor) -> Tensor:
        """Predictions in the form of the user's ``y``."""
        if self.kind == "classes":
            return torch.tensor(self.labels)[values.argmax(dim=1)]
        return (values > 0.5).long() if self.kind == "assays" else values.squeeze(1)


def _numbered(y: Tensor, known: Tensor) -> tuple[Tensor, list[int]]:
    if y.is_floating_point() and ((known != known.round()) | (known < 0)).any():
        raise ReprolibError("Classes must be whole numbers from 0. NaN marks a missing one.")
    y, used = y.nan_to_num(-1).long().clamp(min=-1), known.long().unique()
    if used[-1] < len(used) + MOST_GAPS:
        return y, list(range(int(used[-1]) + 1))
    return torch.searchsorted(used, y).where(y >= 0, -1), used.tolist()


def _metrics_of(kind: Kind) -> list[str]:
    return list(OF_MEASUREMENTS if kind == "measurements" else OF_CLASSES)


def _checked(metric: str | None, kind: Kind) -> str:
    name = str(metric or DEFAULT_METRICS[kind]).lower().replace("-", "_").replace(" ", "_")
    if name not in _metrics_of(kind):
        raise unknown(f"metric for {kind}", metric, _metrics_of(kind))
    return name
