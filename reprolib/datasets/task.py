"""What is predicted, and how it is scored."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from reprolib.datasets.splits import labelled
from reprolib.datasets.user.columns import TASKS, Target
from reprolib.errors import ReprolibError, unknown
from reprolib.metrics import DEFAULT_METRICS, METRICS, find_metric, metrics_for

# Numbered classes get an output for every number up to the largest, unless this many go unused.
MOST_GAPS = 100
# Classes are lopsided if one has this share of the labels, or one has less than this of its due.
DOMINANT, RARE = 0.8, 0.25


@dataclass(frozen=True)
class Task:
    """``kind`` is ``classification``, ``regression``, or ``multi-label`` for several yes-or-no.

    Attributes:
        labels: For classification, the value in the user's ``y`` of each output.
    """

    kind: str
    metric: str
    targets: list[Target]
    labels: list[int]

    @classmethod
    def of(
        cls, y: Tensor, targets: list[Target] | None = None, asked: str | None = None
    ) -> tuple[Self, Tensor]:
        """With ``y`` as training takes it. Without ``targets``, they are told from ``y``."""
        if asked not in (None, *TASKS):
            raise unknown("task", asked, TASKS)
        if targets and not asked:
            asked = "classification" if targets[0].classes else "regression"
        known = y[labelled(y.flatten()).view(y.shape)]
        yes_or_no = y.dim() == 2 and bool(((known == 0) | (known == 1)).all())
        names = ["y"] if y.dim() == 1 else [f"y{place + 1}" for place in range(y.size(1))]
        labels = list[int]()
        if asked == "regression" or (not asked and y.is_floating_point() and not yes_or_no):
            y = y if y.is_floating_point() else y.double().where(y >= 0, torch.nan)
            kind, found = "regression", [Target(name, []) for name in names]
            targets = [target._replace(classes=[]) for target in targets or []]
        elif y.dim() == 2:
            if not yes_or_no:
                raise ReprolibError("Several targets with classes must each hold 0 and 1.")
            kind, found = "multi-label", [Target(name, ["0", "1"]) for name in names]
        else:
            y, labels = _numbered(y, known)
            kind, found = "classification", [Target("y", list(map(str, labels)))]
        return cls(kind, DEFAULT_METRICS[kind], targets or found, labels), y

    def scored_by(self, metric: str | None) -> Self:
        return replace(self, metric=find_metric(metric, self.kind)) if metric else self

    @property
    def name(self) -> str:
        """As ``--task`` takes it."""
        return "regression" if self.kind == "regression" else "classification"

    @property
    def outputs(self) -> int:
        return len(self.labels or self.targets)

    @property
    def metrics(self) -> list[str]:
        """The chosen one first."""
        return list(dict.fromkeys([self.metric, *metrics_for(self.kind)]))

    def scores(self, values: Tensor, y: Tensor) -> dict[str, float]:
        """By every metric that these examples allow. An AUC needs two classes among them."""
        found = {name: METRICS[name](values, y) for name in self.metrics}
        return {name: score.item() for name, score in found.items() if not score.isnan()}

    def score(self, values: Tensor, y: Tensor) -> float:
        if (score := METRICS[self.metric](values, y)).isnan():
            raise ReprolibError(
                "An AUC needs two classes in the validation set and in the test set. "
                "Use another split, or another metric, as with --metric accuracy."
            )
        return score.item()

    def constant(self, y: Tensor) -> Tensor:
        """The prediction that knows only these targets: their shares, or their mean."""
        if self.labels:
            return y.bincount(minlength=len(self.labels)).double()[None] / len(y)
        return y.view(len(y), -1).double().nanmean(dim=0, keepdim=True)

    def decided(self, values: Tensor) -> Tensor:
        """Predictions in the form of the user's ``y``."""
        if self.labels:
            return torch.tensor(self.labels)[values.argmax(dim=1)]
        return (values > 0.5).long() if self.kind == "multi-label" else values.squeeze(1)


def rare_metric(y: Tensor) -> str | None:
    """If some of these classes are too rare to move the accuracy, a metric that they do move."""
    counts = y[y >= 0].unique(return_counts=True)[1]
    if len(counts) > 1 and counts.max() >= DOMINANT * counts.sum():
        return "auc"
    return "balanced_accuracy" if (counts < RARE * counts.double().mean()).any() else None


def _numbered(y: Tensor, known: Tensor) -> tuple[Tensor, list[int]]:
    if y.is_floating_point() and ((known != known.round()) | (known < 0)).any():
        raise ReprolibError("Classes must be whole numbers from 0. NaN marks a missing one.")
    y, used = y.nan_to_num(-1).long().clamp(min=-1), known.long().unique()
    if used[-1] < len(used) + MOST_GAPS:
        return y, list(range(int(used[-1]) + 1))
    return torch.searchsorted(used, y).where(y >= 0, -1), used.tolist()
