"""Scores, in percent."""

from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import log_softmax
from sklearn.metrics import f1_score, roc_auc_score
from torch import Tensor

from reprolib.datasets.splits import Split


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    return 100 * float(np.mean(np.asarray(truth) == np.asarray(predicted)))


def percent_right(outputs: Tensor, labels: Tensor) -> Tensor:
    """The accuracy of class scores, left on their device."""
    return 100 * (outputs.argmax(dim=1) == labels).sum().double() / len(labels)


def macro_f1(truth: ArrayLike, predicted: ArrayLike) -> float:
    return 100 * float(f1_score(truth, predicted, average="macro", zero_division=0))


def micro_f1(truth: ArrayLike, predicted: ArrayLike) -> float:
    """F1 with all labels pooled. Unlike accuracy, it gives nothing for a true negative."""
    present, guessed = np.asarray(truth, dtype=bool), np.asarray(predicted, dtype=bool)
    return 200 * float((present & guessed).sum() / max(present.sum() + guessed.sum(), 1))


def class_scores(labels: Tensor, predicted: Tensor | np.ndarray, split: Split) -> dict[str, float]:
    """What a classifier's run reports, from its predictions for all examples."""
    truth, guess = labels, torch.as_tensor(predicted)
    _, validation, test = split
    return {
        "accuracy": accuracy(truth[test], guess[test]),
        "macro_f1": macro_f1(truth[test], guess[test]),
        "validation": accuracy(truth[validation], guess[validation]),
    }


def auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """The area under the ROC curve, averaged over each class against the rest."""
    # Equal rows can leave a matrix product a last bit apart, and must still count as a tie.
    margins = log_softmax(scores.astype(float), axis=1).astype(np.float32)
    return 100 * float(
        np.mean([roc_auc_score(truth == c, margins[:, c]) for c in np.unique(truth)])
    )


def ranking_scores(labels: np.ndarray, scores: np.ndarray, split: Split) -> dict[str, float]:
    """AUC and macro-F1, for unbalanced classes. With two, validation sets the threshold."""
    train, validation, test = (part.numpy() for part in split)
    predicted = scores.argmax(axis=1)
    if scores.shape[1] == 2:
        margin = scores[:, 1] - scores[:, 0]
        thresholds = np.quantile(margin[validation], np.linspace(0, 1, 51))
        best = max(thresholds, key=lambda t: macro_f1(labels[validation], margin[validation] >= t))
        predicted = margin >= best
    return {
        "auc": auc(labels[test], scores[test]),
        "macro_f1": macro_f1(labels[test], predicted[test]),
        "training_auc": auc(labels[train], scores[train]),
        "validation": auc(labels[validation], scores[validation]),
    }


def norms(matrices: Iterable[np.ndarray]) -> list[float]:
    """What ``reprolib verify`` compares for a model that takes no gradient steps."""
    return [float(np.linalg.norm(matrix)) for matrix in matrices]
