"""Linear classifiers. Where there is a choice of regularisation, validation makes it."""

import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
import scipy.sparse
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from torch import Tensor
from torch.nn.functional import one_hot

from reprolib.datasets.splits import Split
from reprolib.errors import ReprolibError
from reprolib.metrics import accuracy

# The rising names of some features, and a row of them for each graph.
Counts = tuple[np.ndarray, scipy.sparse.csr_array]


def best_on_validation(
    candidates: Iterable[np.ndarray], labels: Tensor, split: Split
) -> np.ndarray:
    """Among matrices of class scores, the first that is most accurate on validation."""
    return max(candidates, key=lambda scores: validation_accuracy(scores, labels, split))


def validation_accuracy(scores: np.ndarray, labels: Tensor, split: Split) -> float:
    return accuracy(torch.from_numpy(scores)[split.validation], labels[split.validation]).item()


def fit_and_score(model: Any, features: Any, labels: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Fit a scikit-learn classifier. Returns one score per example and class."""
    with warnings.catch_warnings():
        # The grids run to nearly no regularisation, where separable data have no finite optimum.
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
    return (scores for scores, _ in converged_fits(features, labels, split))


def converged_fits(
    features: np.ndarray, labels: Tensor, split: Split
) -> Iterator[tuple[np.ndarray, dict[str, Tensor]]]:
    """Logistic regression on standardised features, solved by Newton's method.

    From strong regularisation to weak: the scores, and the ``slopes`` and ``biases`` that give
    the same probabilities from the features as they are.
    """
    train = split.train.numpy()
    mean = features[train].mean(axis=0, dtype=float)
    centred = features - mean
    spread = centred[train].std(axis=0)
    # A feature that is constant but for rounding must not be blown up into a signal.
    varies = spread > 1e-5 * np.abs(features[train]).max(axis=0)
    standardised = centred / (unit := np.where(varies, spread, np.inf))
    for c in (1e-3, 1e-2, 1e-1, 1, 10, 100):
        model = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-6)
        scores = fit_and_score(model, standardised, labels.numpy(), train)
        slopes, biases = _linear_map(model, int(labels.max()) + 1)
        slopes /= unit[:, None]
        yield scores, _tensors(slopes=slopes, biases=biases - mean @ slopes)


def fit_to_counts(
    counts: Counts, y: Tensor, train: Tensor, classes: int, c: float
) -> dict[str, Tensor]:
    """Logistic regression, solved to convergence. A feature that training did not see is idle."""
    if len(y[train].unique()) < 2:
        raise ReprolibError("The training set has only one class.")
    names, rows = counts[0], counts[1][train.numpy()]
    seen = np.unique(rows.indices)
    model = LogisticRegression(C=c, solver="newton-cg", tol=1e-9, max_iter=1000)
    slopes, biases = _linear_map(model.fit(rows[:, seen], y[train].numpy()), classes)
    return _tensors(names=names[seen], slopes=slopes, biases=biases)


def by_counts(weights: dict[str, Tensor], counts: Counts) -> Tensor:
    """The probabilities that :func:`fit_to_counts` gives, on any set of graphs."""
    names, rows = counts
    _, here, known = np.intersect1d(names, weights["names"].numpy(), return_indices=True)
    logits = torch.from_numpy(rows[:, here] @ weights["slopes"].numpy()[known]) + weights["biases"]
    return logits.softmax(dim=1).to(torch.get_default_dtype())


def _linear_map(model: LogisticRegression, classes: int) -> tuple[np.ndarray, np.ndarray]:
    # With two classes scikit-learn scores only the second, and the first stays at zero.
    scored = model.classes_[-len(model.coef_) :]
    slopes, biases = np.zeros((model.coef_.shape[1], classes)), np.full(classes, -np.inf)
    biases[model.classes_] = 0
    slopes[:, scored], biases[scored] = model.coef_.T, model.intercept_
    return slopes, biases


def _tensors(**arrays: np.ndarray) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def sgd_logistic(features: Tensor, labels: Tensor, seed: int) -> tuple[Tensor, Tensor]:
    """A logistic regression for each label, by five passes of SGD: scikit-learn's way in 2017.

    Returns the weight and the bias of a linear layer.
    """
    x, present = features.numpy(), labels if labels.dim() == 2 else one_hot(labels)
    # Each label draws its own order. With one for all, the last few rows would tilt all alike.
    orders = np.random.RandomState(seed)
    models = [
        SGDClassifier("log_loss", max_iter=5, tol=None, random_state=orders).fit(x, column)
        for column in present.numpy().T
    ]
    weights = torch.from_numpy(np.concatenate([model.coef_ for model in models])).to(features)
    biases = torch.from_numpy(np.concatenate([model.intercept_ for model in models])).to(features)
    return weights, biases
