"""Paired tests between methods that ran on the same splits."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from reprolib.benchmark.result import Result
from reprolib.metrics import METRICS
from reprolib.study.statistics import compare

# What counts as no difference: a point, or this share of the error without edges.
POINT, SHARE_OF_ERROR = 1, 0.05
Pair = tuple[Result, Result]


def paired_tests(pairs: Sequence[Pair], baseline: Result) -> list[dict[str, Any]]:
    """One family, with Holm's correction. The difference is the first's score minus the other's."""
    if not pairs:
        return []
    sign, least = METRICS[baseline.metric].sign, None
    leads = {n: sign * (pd.Series(a.scores) - b.scores) for n, (a, b) in enumerate(pairs)}
    if all(each.resampled() for pair in pairs for each in pair):
        least = {n: a.error_against(b.resampled_means) for n, (a, b) in enumerate(pairs)}
    tolerance = POINT if sign > 0 else SHARE_OF_ERROR * baseline.mean
    tests, rows = compare(leads, "higher", tolerance, baseline.test_share, least), []
    for (one, other), (lead, p, verdict) in zip(pairs, tests.to_numpy(), strict=True):
        low, high = (
            [None] * 2 if math.isnan(lead.low) else sorted([sign * lead.low, sign * lead.high])
        )
        rows.append(
            {"method": one.method.name, "other": other.method.name, "difference": sign * lead.mean}
            | {"ci_low": low, "ci_high": high, "p": p, "verdict": verdict}
        )
    return rows
