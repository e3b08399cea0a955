"""What a network is trained on, selected by and scored by."""

from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, mse_loss

from reprolib.errors import ReprolibError
from reprolib.training.metrics import accuracy


class Objective(Protocol):
    outputs: int

    def loss(self, output: Tensor, y: Tensor) -> Tensor: ...

    def predict(self, output: Tensor) -> Tensor:
        """Probabilities, or the measurement in its own units."""

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        """The headline score comes first."""

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        """What validation minimises."""


class Regression:
    """The network predicts the target standardised by the training set."""

    outputs = 1

    def __init__(self, y: Tensor) -> None:
        self.mean, self.deviation = y.mean().item(), y.std().item() or 1

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return mse_loss(output[:, 0], (y.to(output) - self.mean) / self.deviation)

    def predict(self, output: Tensor) -> Tensor:
        return output.double() * self.deviation + self.mean

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        standardised = self.loss(output, y).sqrt().item()
        rmse = standardised * self.deviation
        return {"rmse": rmse, "mse": rmse**2, "standardised_rmse": standardised}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        return self.loss(output, y)


class Assays:
    """Several yes-or-no tasks. NaN marks a label that was not measured."""

    def __init__(self, y: Tensor) -> None:
        self.outputs = y.size(1)

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        known = (~y.isnan()).to(output)
        labels = y.nan_to_num().to(output)
        total = binary_cross_entropy_with_logits(output, labels, known, reduction="sum")
        return total / known.sum().clamp(min=1)

    def predict(self, output: Tensor) -> Tensor:
        return output.sigmoid()

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        if (area := self._mean_area(output, y)).isnan():
            raise ReprolibError("No task has both answers in this part of the split.")
        return {"auc": 100 * area.item()}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        return -self._mean_area(output, y)

    def _mean_area(self, output: Tensor, y: Tensor) -> Tensor:
        """The mean area under the ROC curve, over the tasks that have both answers."""
        # Mann and Whitney's statistic: how often a yes scores above a no, with half for a tie.
        margins, yes, no = output.T.contiguous(), y.T == 1, y.T == 0
        noes = margins.masked_fill(~no, torch.inf).sort().values
        below, not_above = (torch.searchsorted(noes, margins, right=side) for side in (False, True))
        wins = ((below + not_above) * yes).sum(dim=1).double() / 2
        return (wins / (yes.sum(dim=1) * no.sum(dim=1))).nanmean()


class Classes:
    def __init__(self, y: Tensor) -> None:
        self.outputs = int(y.max()) + 1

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


def objective_for(y: Tensor, train: Tensor) -> Objective:
    """The objective that suits these targets. Only the training ones set a measurement's scale."""
    if not y.is_floating_point():
        return Classes(y)
    return Regression(y[train]) if y.dim() == 1 else Assays(y)
