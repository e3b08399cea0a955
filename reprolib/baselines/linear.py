"""Linear classifiers. Where there is a choice of penalty, validation makes it."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from torch import Tensor
from torch.nn.functional import one_hot

from reprolib.datasets.splits import Split
from reprolib.training.metrics import accuracy


def best_on_validation(
    candidates: Iterable[np.ndarray], labels: Tensor, split: Split
) -> np.ndarray:
    """Among matrices of class scores, the first that is most accurate on validation."""
    truth, validation = labels[split.validation], split.validation.numpy()
    return max(candidates, key=lambda scores: accuracy(truth, scores[validation].argmax(axis=1)))


def fit_and_score(model: Any, features: Any, labels: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Fit a scikit-learn classifier. Returns one score per example and class."""
    with warnings.catch_warnings():
        # The grids run to nearly no penalty, where separable data have no finite optimum.
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(features[train], labels[train])
    margins = model.decision_function(features)
    scores = np.full((len(labels), model.classes_.max() + 1), -np.inf)
    scores[:, model.classes_] = np.c_[-margins, margins] if margins.ndim == 1 else margins
    return scores


def liblinear_logistic(penalty: Literal["l1", "l2"], c: float, seed: int) -> OneVsRestClassifier:
    """One class against the rest, which was scikit-learn's default when DCNN was published."""
    l1_ratio = 1 if penalty == "l1" else 0
    model = LogisticRegression(C=c, l1_ratio=l1_ratio, solver="liblinear", random_state=seed)
    return OneVsRestClassifier(model)


def converged_logistic(features: np.ndarray, labels: Tensor, split: Split) -> Iterator[np.ndarray]:
    """Scores of logistic regression on standardised features, solved by Newton's method.

    Yields one matrix for each penalty from strong to weak.
    """
    train = split.train.numpy()
    centred = features - features[train].mean(axis=0, dtype=float)
    spread = centred[train].std(axis=0)
    # A feature that is constant but for rounding must not be blown up into a signal.
    varies = spread > 1e-5 * np.abs(features[train]).max(axis=0)
    standardised = centred / np.where(varies, spread, np.inf)
    for c in (1e-3, 1e-2, 1e-1, 1, 10, 100):
        model = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-6)
        yield fit_and_score(model, standardised, labels.numpy(), train)


def sgd_logits(features: Tensor, labels: Tensor, seed: int) -> Callable[[Tensor], Tensor]:
    """A logistic regression for each label, by five passes of SGD: scikit-learn's way in 2017."""
    x, present = features.numpy(), labels if labels.dim() == 2 else one_hot(labels)
    # Each label draws its own order. With one for all, the last few rows would tilt all alike.
    orders = np.random.RandomState(seed)
    models = [
        SGDClassifier("log_loss", max_iter=5, tol=None, random_state=orders).fit(x, column)
        for column in present.numpy().T
    ]
    weights = torch.from_numpy(np.concatenate([model.coef_ for model in models])).to(features)
    biases = torch.from_numpy(np.concatenate([model.intercept_ for model in models])).to(features)
    return lambda rows: rows @ weights.T + biases
