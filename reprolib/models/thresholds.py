"""Where a class is rare, its probability seldom reaches a half, and needs a lower threshold.

There is one for each class, and the class is predicted whose probability is the largest multiple of
it. Of several yes-or-no targets, each has the threshold of its yes.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from reprolib.datasets.task import Task, rare_metric
from reprolib.metrics import METRICS

# Thresholds are a power of the mean probabilities. At 0 the likeliest wins. The first wins a tie.
POWERS = (1, 0.75, 1.25, 0.5, 0.25, 0)
# Any other metric is served best by the likeliest class.
MOVED_BY = {"auc": "balanced_accuracy", "balanced_accuracy": "balanced_accuracy"}
MOVED_BY |= {"macro_f1": "macro_f1"}


def needs_thresholds(task: Task, y: Tensor) -> bool:
    return task.metric in MOVED_BY and any(map(rare_metric, y.view(len(y), -1).T))


def choose_thresholds(runs: Sequence[tuple[Tensor, Tensor]], task: Task) -> Tensor:
    """For the mean of these runs, from each one's predictions for validation and the truth."""
    if task.kind == "classification":
        return _best(runs, task.metric)
    targets = (
        [
            (torch.stack([1 - yes[:, at], yes[:, at]], dim=1), y[:, at].nan_to_num(-1))
            for yes, y in runs
        ]
        for at in range(task.outputs)
    )
    return torch.stack([_best(each, task.metric)[1] for each in targets])


def relative_to(values: Tensor, thresholds: Tensor | None, task: Task) -> Tensor:
    """Probabilities so reweighted that the likeliest class is the one to predict."""
    if thresholds is None:
        return values
    ratios = values / thresholds
    if task.kind == "classification":
        return ratios / ratios.sum(dim=1, keepdim=True)
    return ratios / (ratios + (1 - values) / (1 - thresholds))


def _best(runs: Sequence[tuple[Tensor, Tensor]], metric: str) -> Tensor:
    def score(power: float) -> float:
        function = METRICS[MOVED_BY[metric]].function
        scores = [function(values / _tempered(values, y, power), y) for values, y in runs]
        return torch.stack(scores).nansum().item()

    power = max(POWERS, key=score)
    return torch.stack([_tempered(values, y, power) for values, y in runs]).mean(dim=0)


def _tempered(values: Tensor, y: Tensor, power: float) -> Tensor:
    shares = values.double().mean(dim=0).clamp(min=1e-6)
    # A class that validation lacks cannot speak for itself, and is not favoured.
    shares = shares.where(torch.isin(torch.arange(len(shares)), y), shares.max()) ** power
    return shares / shares.sum()
