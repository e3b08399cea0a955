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

    def within(self, floor: float, ceiling: float) -> "Interval":
        """Cut to the values that the score can take."""
        return Interval(self.mean, *np.clip([self.low, self.high], floor, ceiling).tolist())


def t_interval(scores: ArrayLike, test_share: float = 0, least_error: float = 0) -> Interval:
    """The t interval of the mean. A single score has none, and its ends are NaN.

    ``test_share`` is the share of a data set's examples that each run tests on, when the runs'
    test sets are drawn from it. It gives the correction of Nadeau and Bengio (2003).
    The standard error is taken to be no less than ``least_error``.
    """
    values = np.asarray(scores, dtype=float)
    mean = float(values.mean())
    if len(values) < 2:
        return Interval(mean, math.nan, math.nan)
    error = max(standard_error(values, test_share), least_error)
    reach = float(stats.t.ppf((1 + LEVEL) / 2, len(values) - 1)) * error
    return Interval(mean, mean - reach, mean + reach)


def binomial_interval(percent: float, test_size: int) -> Interval:
    """The exact (Clopper-Pearson) interval of one run's accuracy."""
    correct = round(percent * test_size / 100)
    low, high = stats.binomtest(correct, test_size).proportion_ci(LEVEL)
    return Interval(percent, 100 * low, 100 * high)


def p_value(differences: ArrayLike, test_share: float = 0, least_error: float = 0) -> float:
    """The two-sided t test that paired differences have mean zero."""
    values = np.asarray(differences, dtype=float)
    error = max(standard_error(values, test_share), least_error) if len(values) > 1 else math.inf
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
    test_share: float | Mapping[Any, float] = 0,
    least_errors: Mapping[Any, float] | None = None,
) -> pd.DataFrame:
    """Judge a table of claims in words, each given as its paired differences.

    ``higher`` is supported by a significant positive difference, after Holm's correction, and
    not supported by a significant negative one or by an interval inside the tolerance. ``same``
    needs the interval inside the tolerance, and fails when it lies wholly beyond it.
    ``test_share`` may be given row by row, for a table that mixes data sets or splits.
    """
    if any(paired.isna().any() for paired in differences.values()):
        raise ValueError("Paired scores must come from the same seeds.")
    by_row = isinstance(test_share, Mapping)
    shares: Any = test_share if by_row else dict.fromkeys(differences, test_share)
    cases = [
        (paired, shares[row], least_errors[row] if least_errors else 0)
        for row, paired in differences.items()
    ]
    intervals, adjusted = [t_interval(*case) for case in cases], holm([p_value(*c) for c in cases])
    rows = [
        (*test, _judge(claim, *test, tolerance)) for test in zip(intervals, adjusted, strict=True)
    ]
    return pd.DataFrame(rows, index=list(differences), columns=["difference", "p", "verdict"])


def compare_effects(
    effects: Mapping[str, Mapping[str, pd.Series]], test_share: float
) -> pd.DataFrame:
    """:func:`compare` for a grid of differences, as one family. The index is (column, row)."""
    cells = {(column, row): gaps for column, rows in effects.items() for row, gaps in rows.items()}
    return compare(cells, test_share=test_share)


def _judge(claim: str, difference: Interval, p: float, tolerance: float) -> str:
    negligible = -tolerance <= difference.low and difference.high <= tolerance
    if claim == "same":
        supported, refuted = negligible, difference.low > tolerance or difference.high < -tolerance
    else:
        supported = p < SIGNIFICANCE and difference.mean > 0
        refuted = p < SIGNIFICANCE or negligible
    return "supported" if supported else "not supported" if refuted else "inconclusive"


def standard_error(values: np.ndarray, test_share: float) -> float:
    return math.sqrt(values.var(ddof=1) * (1 / len(values) + test_share / (1 - test_share)))


def expected_best(merits: ArrayLike, scores: ArrayLike, count: int) -> float:
    """The mean score of the candidate with the highest merit, over all subsets of ``count``.

    The one of rank r wins the subsets whose other members all rank below it. Those that tie are
    equally likely to be chosen.
    """
    _, level, tied = np.unique(merits, return_inverse=True, return_counts=True)
    ranked = np.repeat(np.bincount(level, np.asarray(scores)) / tied, tied)
    wins = [math.comb(below, count - 1) for below in range(len(ranked))]
    return float(np.average(ranked, weights=wins))


def jackknife(whole: float, each_left_out: ArrayLike) -> Interval:
    """The t interval of a statistic, from its values with one replicate left out at a time."""
    values = np.asarray(each_left_out, dtype=float)
    return t_interval(whole + (len(values) - 1) * (values.mean() - values))
