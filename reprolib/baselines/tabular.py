"""What a careful user would fit to a table: a linear model, and gradient boosting.

scikit-learn fits one model to each output, a class against the rest. The validation set chooses its
penalty or its number of trees. What it learned is kept as tensors, so that it can be saved.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from warnings import catch_warnings

import numpy as np
import scipy.sparse
import torch
from scipy.special import logit
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from torch import Tensor

from reprolib.baselines.forest import Trees, by_forests, named_parts
from reprolib.datasets.splits import Split
from reprolib.seeds import generator

INVERSE_PENALTIES = (0.01, 0.1, 1.0, 10.0, 100.0)
MOST_TREES, PATIENCE, SHRINKAGE = 150, 10, 0.2
# Beyond this many columns a branch looks at only the square root of their number.
WIDE = 50
# Bounds the training rows, and the validation rows, times the outputs.
MOST_CELLS = 100_000
Weights = dict[str, Tensor]


class Column(NamedTuple):
    """One output's rows. A target that is no class has been standardised."""

    x: Any
    y: np.ndarray
    x_validation: Any
    y_validation: np.ndarray
    is_class: bool

    def loss(self, scores: np.ndarray) -> float:
        """On the validation set, of logits or of predicted numbers."""
        y = self.y_validation
        return (np.logaddexp(0, scores) - y * scores if self.is_class else (scores - y) ** 2).sum()

    @property
    def prior(self) -> float:
        return logit(self.y.mean().clip(1e-6, 1 - 1e-6)) if self.is_class else 0.0


class Estimator(NamedTuple):
    """``fit`` takes the columns, and ``scores`` gives their logits or standardised numbers."""

    fit: Callable[[Iterator[Column], int], Weights]
    scores: Callable[[Weights, Tensor], Tensor]

    def trained(
        self, x: Tensor, targets: Tensor, split: Split, is_class: bool, seed: int
    ) -> Weights:
        """``targets`` has a column for each output, with NaN where there is no label."""
        random, most = generator(seed, "training"), MOST_CELLS // targets.size(1)
        train, validation = (
            rows[torch.randperm(len(rows), generator=random)[:most]] for rows in split[:2]
        )
        mean, unit = targets[train].nanmean(dim=0), torch.ones(targets.size(1)).double()
        if not is_class:
            unit = (targets[train] - mean).square().nanmean(dim=0).sqrt()
            targets = (targets - mean) / unit.where(unit > 0, 1)
        table = x.numpy()
        table = (
            scipy.sparse.csr_matrix(table) if 5 * np.count_nonzero(table) < table.size else table
        )

        def column(y: Tensor) -> Column:
            fitted, checked = (rows[~y[rows].isnan()].numpy() for rows in (train, validation))
            values = y.numpy()
            return Column(table[fitted], values[fitted], table[checked], values[checked], is_class)

        weights = self.fit(map(column, targets.T), seed)
        return weights if is_class else weights | {"mean": mean, "unit": unit}

    def predict(self, weights: Weights, x: Tensor) -> Tensor:
        """Each output's probability, or its number."""
        scores = self.scores(weights, x)
        return scores * weights["unit"] + weights["mean"] if "unit" in weights else scores.sigmoid()


def _fit_linear(columns: Iterator[Column], seed: int) -> Weights:
    with catch_warnings(action="ignore", category=ConvergenceWarning):
        lines = np.column_stack(list(map(_best_line, columns)))
    return {"coefficients": torch.from_numpy(lines).double()}


def _best_line(column: Column) -> np.ndarray:
    """Its intercept comes last."""
    lines = [np.append(np.zeros(column.x.shape[1]), column.prior)]
    logistic = LogisticRegression(warm_start=True)
    for c in INVERSE_PENALTIES if np.ptp(column.y) else ():
        model = logistic.set_params(C=c) if column.is_class else Ridge(1 / c)
        model.fit(column.x, column.y)
        lines.append(np.append(model.coef_, model.intercept_))
    return min(lines, key=lambda line: column.loss(column.x_validation @ line[:-1] + line[-1]))


def _linear_scores(weights: Weights, x: Tensor) -> Tensor:
    return x.double() @ weights["coefficients"][:-1] + weights["coefficients"][-1]


def _fit_boosting(columns: Iterator[Column], seed: int) -> Weights:
    return named_parts([_boosted(column, seed) for column in columns])


def _boosted(column: Column, seed: int) -> Trees:
    scores = np.full(len(column.y_validation), column.prior)
    trees, losses = [], [column.loss(scores)]

    def has_stalled(step: int, model: Any, _: object) -> bool:
        trees.append(model.estimators_[step, 0])
        if len(scores):
            scores[:] += SHRINKAGE * trees[-1].predict(column.x_validation)
        losses.append(column.loss(scores))
        return step >= int(np.argmin(losses)) + PATIENCE

    if np.ptp(column.y):
        (GradientBoostingClassifier if column.is_class else GradientBoostingRegressor)(
            n_estimators=MOST_TREES,
            learning_rate=SHRINKAGE,
            max_depth=4,
            min_samples_leaf=3,
            subsample=0.8,
            max_features="sqrt" if column.x.shape[1] > WIDE else None,
            random_state=seed,
        ).fit(column.x, column.y, monitor=has_stalled)
    kept = [each.tree_ for each in trees[: np.argmin(losses)]]
    return Trees.summed(kept, SHRINKAGE, column.prior)


LINEAR = Estimator(_fit_linear, _linear_scores)
BOOSTING = Estimator(_fit_boosting, by_forests)
