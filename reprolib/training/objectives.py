"""What a network is trained on, selected by and scored by."""

from dataclasses import dataclass
from typing import Protocol, Self

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from reprolib.errors import ReprolibError
from reprolib.training.metrics import accuracy


class Objective(Protocol):
    @property
    def outputs(self) -> int: ...

    def loss(self, output: Tensor, y: Tensor) -> Tensor: ...

    def predict(self, output: Tensor) -> Tensor:
        """Probabilities, or the measurement in its own units."""

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        """The headline score comes first."""

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        """What validation minimises."""


@dataclass(frozen=True)
class Regression:
    """The network predicts the target standardised by the training set."""

    mean: float
    deviation: float

    outputs = 1

    @classmethod
    def of(cls, y: Tensor) -> Self:
        return cls(y.mean().item(), (y.std().item() if len(y) > 1 else 0) or 1)

    def standardised(self, y: Tensor) -> Tensor:
        return (y - self.mean) / self.deviation

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return mse_loss(output[:, 0], self.standardised(y).to(output))

    def predict(self, output: Tensor) -> Tensor:
        return output.double() * self.deviation + self.mean

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        standardised = self.loss(output, y).sqrt().item()
        rmse = standardised * self.deviation
        return {"rmse": rmse, "mse": rmse**2, "standardised_rmse": standardised}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        return self.loss(output, y)


class MultiRegression:
    """Several at once, each on its own scale. NaN marks one that was not taken."""

    def __init__(self, columns: list[Regression]) -> None:
        self.columns, self.outputs = columns, len(columns)

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        scaled = [column.standardised(y[:, place]) for place, column in enumerate(self.columns)]
        known, targets = ~y.isnan(), torch.stack(scaled, dim=1).nan_to_num().to(output)
        return ((output - targets).square() * known).sum() / known.sum().clamp(min=1)

    def predict(self, output: Tensor) -> Tensor:
        values = [column.predict(output[:, place]) for place, column in enumerate(self.columns)]
        return torch.stack(values, dim=1)

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        return {"standardised_rmse": self.loss(output, y).sqrt().item()}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        return self.loss(output, y)


class MultiLabel:
    """Several yes-or-no tasks. NaN marks a label that was not measured."""

    def __init__(self, outputs: int) -> None:
        self.outputs = outputs

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        known = (~y.isnan()).to(output)
        labels = y.nan_to_num().to(output)
        total = binary_cross_entropy_with_logits(output, labels, known, reduction="sum")
        return total / known.sum().clamp(min=1)

    def predict(self, output: Tensor) -> Tensor:
        return output.sigmoid()

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        if (area := area_under_curve(output, y == 1, y == 0)).isnan():
            raise ReprolibError("No task has both answers in this part of the split.")
        return {"auc": 100 * area.item()}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        return -area_under_curve(output, y == 1, y == 0)


class Classes:
    def __init__(self, outputs: int) -> None:
        self.outputs = outputs

    @classmethod
    def of(cls, y: Tensor) -> Self:
        return cls(int(y.max()) + 1)

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return cross_entropy(output, y)

    def predict(self, output: Tensor) -> Tensor:
        return output.softmax(dim=1)

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        return {"accuracy": accuracy(y, output.argmax(dim=1))}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        """The mistakes. Many epochs make equally many, and the loss decides among those."""
        loss = self.loss(output, y).double()
        return (output.argmax(dim=1) != y).sum() + loss / (1 + loss)


def area_under_curve(scores: Tensor, yes: Tensor, no: Tensor) -> Tensor:
    """The mean area under the ROC curve, over the columns that have both answers."""
    # Mann and Whitney's statistic: how often a yes scores above a no, with half for a tie.
    margins = scores.T.contiguous()
    noes = margins.masked_fill(~no.T, torch.inf).sort().values
    below, not_above = (torch.searchsorted(noes, margins, right=side) for side in (False, True))
    wins = ((below + not_above) * yes.T).sum(dim=1).double() / 2
    return (wins / (yes.sum(dim=0) * no.sum(dim=0))).nanmean()


def objective_for(y: Tensor, train: Tensor) -> Objective:
    """The objective that suits these targets. Only the training ones set a measurement's scale."""
    if not y.is_floating_point():
        return Classes.of(y)
    return Regression.of(y[train]) if y.dim() == 1 else MultiLabel(y.size(1))
