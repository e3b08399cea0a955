"""Where a class is rare, its probability seldom reaches a half, and needs a lower threshold.

There is one for each class, and the class is predicted whose probability is the largest multiple of
it. Of several yes-or-no targets, each has the threshold of its yes.
"""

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


def choose_thresholds(values: Tensor, y: Tensor, task: Task) -> Tensor:
    """From one run's predictions for its validation set."""
    if task.kind == "classification":
        return _best(values.double(), y, task.metric)
    columns = zip(values.double().T, y.T, strict=True)
    pairs = ((torch.stack([1 - yes, yes], dim=1), truth.nan_to_num(-1)) for yes, truth in columns)
    return torch.stack([_best(*pair, task.metric)[1] for pair in pairs])


def relative_to(values: Tensor, thresholds: Tensor | None, task: Task) -> Tensor:
    """Probabilities so reweighted that the likeliest class is the one to predict."""
    if thresholds is None:
        return values
    ratios = values / thresholds
    if task.kind == "classification":
        return ratios / ratios.sum(dim=1, keepdim=True)
    return ratios / (ratios + (1 - values) / (1 - thresholds))


def _best(values: Tensor, y: Tensor, metric: str) -> Tensor:
    shares, score = values.mean(dim=0).clamp(min=1e-6), METRICS[MOVED_BY[metric]].function
    # A class that validation lacks cannot speak for itself, and is not favoured.
    shares = shares.where(torch.isin(torch.arange(len(shares)), y), shares.max())
    candidates = [shares**power / (shares**power).sum() for power in POWERS]
    return max(candidates, key=lambda each: score(values / each, y).nan_to_num().item())
