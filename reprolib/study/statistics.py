"""Intervals and tests. Scores go in; nothing here knows a model or a plot."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

LEVEL = 0.95
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Interval:
    """A mean with its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".1f"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]".replace("-", "−")


def t_interval(scores: ArrayLike, overlap: float = 0) -> Interval:
    """The t interval of the mean. A single score has none, and its ends are NaN.

    ``overlap`` is the test set's size over the training set's when the scores come from
    cross-validation folds. It gives the correction of Nadeau and Bengio (2003).
    """
    values = np.asarray(scores, dtype=float)
    mean = float(values.mean())
    if len(values) < 2:
        return Interval(mean, math.nan, math.nan)
    reach = float(stats.t.ppf((1 + LEVEL) / 2, len(values) - 1)) * _error(values, overlap)
    return Interval(mean, mean - reach, mean + reach)


def binomial_interval(percent: float, test_size: int) -> Interval:
    """The exact (Clopper-Pearson) interval of one run's accuracy."""
    correct = round(percent * test_size / 100)
    low, high = stats.binomtest(correct, test_size).proportion_ci(LEVEL)
    return Interval(percent, 100 * low, 100 * high)


def p_value(differences: ArrayLike, overlap: float = 0) -> float:
    """The two-sided t test that paired differences have mean zero."""
    values = np.asarray(differences, dtype=float)
    error = _error(values, overlap) if len(values) > 1 else math.inf
    if error == 0:
        return float(values.mean() == 0)
    return float(2 * stats.t.sf(abs(values.mean()) / error, max(len(values) - 1, 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment, which bounds the chance of any false finding in the family."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted.tolist()


def compare(
    differences: Mapping[Any, pd.Series],
    claim: Literal["higher", "same"] = "higher",
    tolerance: float = 1,
    overlap: float | Mapping[Any, float] = 0,
) -> pd.DataFrame:
    """Judge a table of claims in words, each given as its paired differences.

    ``higher`` is supported by a significant positive difference, after Holm's correction, and
    not supported by a significant negative one or by an interval inside the tolerance. ``same``
    needs the interval inside the tolerance, and fails when it lies wholly beyond it.
    ``overlap`` may be given row by row, for a table that mixes folds with random splits.
    """
    if any(paired.isna().any() for paired in differences.values()):
        raise ValueError("Paired scores must come from the same seeds.")
    overlaps = overlap if isinstance(overlap, Mapping) else dict.fromkeys(differences, overlap)
    intervals = [t_interval(paired, overlaps[row]) for row, paired in differences.items()]
    adjusted = holm([p_value(paired, overlaps[row]) for row, paired in differences.items()])
    rows = [
        (*test, _judge(claim, *test, tolerance)) for test in zip(intervals, adjusted, strict=True)
    ]
    return pd.DataFrame(rows, index=list(differences), columns=["difference", "p", "verdict"])


def summarise(runs: pd.DataFrame, by: str | list[str], score: str = "accuracy") -> pd.DataFrame:
    """One row per group, with the ``mean``, ``low`` and ``high`` of a score."""
    groups = runs.groupby(by, sort=False)[score]
    return (
        groups.apply(lambda scores: pd.Series(vars(t_interval(scores))))
        .unstack(sort=False)
        .reset_index()
    )


def _judge(claim: str, difference: Interval, p: float, tolerance: float) -> str:
    negligible = -tolerance <= difference.low and difference.high <= tolerance
    if claim == "same":
        supported, refuted = negligible, difference.low > tolerance or difference.high < -tolerance
    else:
        supported = p < SIGNIFICANCE and difference.mean > 0
        refuted = p < SIGNIFICANCE or negligible
    return "supported" if supported else "not supported" if refuted else "inconclusive"


def _error(values: np.ndarray, overlap: float) -> float:
    return math.sqrt(values.var(ddof=1) * (1 / len(values) + overlap))
