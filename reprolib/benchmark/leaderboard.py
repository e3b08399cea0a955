"""The benchmark's record as a table of cells, and the tests that were planned for it."""

import math
from collections.abc import Mapping
from functools import cache
from statistics import mean, median
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from reprolib.benchmark.designs import DESIGNS, recorded
from reprolib.benchmark.differences import POINT, SHARE_OF_ERROR
from reprolib.benchmark.uncertainty import TEST_SHARES
from reprolib.metrics import METRICS
from reprolib.protocols.baselines import WITHOUT_EDGES
from reprolib.registry import title_of
from reprolib.study.experiment import Run
from reprolib.study.statistics import (
    LEVEL,
    SIGNIFICANCE,
    Interval,
    holm,
    standard_error,
    t_interval,
)

RESAMPLES = 2000
COLUMNS = [
    *("id", "dataset", "method", "mean", "ci_low", "ci_high", "metric", "split", "runs", "trials"),
    *("untuned", "capped", "seconds", "note"),
]


def cell_id(name: str, method: str) -> str:
    return f"tuned-{name}-{method}"


@cache
def leaderboard() -> pd.DataFrame:
    """A row for each method on each data set. One that has no score has a ``note``."""
    rows = [
        _cell(name, method, runs) for name in DESIGNS for method, runs in recorded(name).items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def overlap(name: str) -> float:
    """That of the one rule for overlapping splits. The public split has one test set."""
    first = next(runs[0] for runs in recorded(name).values() if runs[0].outcome.scores)
    design = DESIGNS[name]
    return (
        0
        if design.split == "planetoid"
        else TEST_SHARES.get(design.split, first.outcome.extras["test_share"])
    )


def scores(name: str) -> pd.DataFrame:
    """A row for each split, and a column for each method that takes the data."""
    metric = DESIGNS[name].metric
    columns = {
        method: [run.outcome.scores[metric] for run in runs]
        for method, runs in recorded(name).items()
        if all(run.outcome.scores for run in runs)
    }
    return pd.DataFrame(columns, dtype=float)


def leads(name: str, method: str, other: str) -> pd.Series:
    """By split, how much better ``method`` is."""
    table = METRICS[DESIGNS[name].metric].sign * scores(name)
    return table[method] - table[other]


def gains(name: str) -> pd.DataFrame:
    """Like :func:`scores`, with how much better each is than its first trial."""
    tuned = scores(name)
    untuned = {
        each: [run.outcome.extras["untuned"] for run in recorded(name)[each]] for each in tuned
    }
    return METRICS[DESIGNS[name].metric].sign * (tuned - pd.DataFrame(untuned, dtype=float))


def tolerance(name: str) -> float:
    """The least difference that matters: a point, or a share of the error without edges."""
    if METRICS[DESIGNS[name].metric].sign > 0:
        return POINT
    return SHARE_OF_ERROR * scores(name)[edgeless(name)].mean()


def edgeless(name: str) -> str:
    """The network that sees no edge."""
    return WITHOUT_EDGES[DESIGNS[name].examples][0]


def _cell(name: str, method: str, runs: list[Run]) -> dict[str, Any]:
    design, extras = DESIGNS[name], [run.outcome.extras for run in runs]
    cell = {"id": cell_id(name, method), "dataset": name, "method": method}
    cell |= {"metric": design.metric, "split": design.split}
    if failure := next((each["failure"] for each in extras if "failure" in each), None):
        return cell | {"runs": 0, "trials": 0, "note": failure}
    score = t_interval([run.outcome.scores[design.metric] for run in runs], overlap(name))
    score = score.within(*METRICS[design.metric].range)
    return cell | {
        "mean": score.mean,
        "ci_low": score.low,
        "ci_high": score.high,
        "runs": len(runs),
        "trials": runs[0].spec.config.trials,
        "untuned": pd.Series([each["untuned"] for each in extras], dtype=float).mean(skipna=False),
        "capped": mean(each["capped"] for each in extras),
        "seconds": median(each["training_seconds"] for each in extras),
        "note": "",
    }


def ranks(name: str) -> dict[str, Interval]:
    """Each method's rank by its mean score, with the 95% interval of a bootstrap of the splits.

    The splits overlap, so each resample is moved away from the mean by the same correction as
    widens a t interval.
    """
    table, share = METRICS[DESIGNS[name].metric].sign * scores(name), overlap(name)
    count, centre = len(table), table.mean().to_numpy()
    drawn = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    widening = math.sqrt((1 + count * share / (1 - share)) * count / (count - 1))
    means = centre + widening * (table.to_numpy()[drawn].mean(axis=1) - centre)
    ends = np.quantile(stats.rankdata(-means, axis=1), [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
    return dict(zip(table, map(Interval, stats.rankdata(-centre), *ends), strict=True))


def groups() -> dict[str, list[str]]:
    """The data sets of each group."""
    found: dict[str, list[str]] = {}
    for name, design in DESIGNS.items():
        found.setdefault(design.group, []).append(name)
    return found


def contrasts(names: list[str], against: str) -> pd.DataFrame:
    """Each method's lead over ``gcn``, or over ``no edges``, as its mean over these data sets.

    ``p`` tests for a difference, and ``p_same`` for equivalence within the tolerance, by two
    one-sided tests. Each has Holm's correction over the methods that take all the data sets.
    """
    other = against if against == "gcn" else edgeless(names[0])
    (first, *rest), least = map(scores, names), tolerance(names[0])
    rows = {
        title_of(method, DESIGNS[names[0]].examples): _pooled(
            {name: leads(name, method, other) for name in names}, least
        )
        for method in first
        if method != other and all(method in own for own in rest)
    }
    tests = pd.DataFrame(rows.values(), list(rows), ["difference", "p", "p_same"])
    tests = tests.assign(p=holm(list(tests.p)), p_same=holm(list(tests.p_same)))
    return tests.assign(verdict=list(map(_verdict, tests.difference, tests.p, tests.p_same)))


def _pooled(leads: Mapping[str, pd.Series], tolerance: float) -> tuple[Interval, float, float]:
    """The data sets are independent, so their variances add, with Satterthwaite's freedom."""
    parts = [standard_error(own.to_numpy(), overlap(name)) ** 2 for name, own in leads.items()]
    lead, error = mean(own.mean() for own in leads.values()), math.sqrt(sum(parts)) / len(parts)
    if not error:
        return Interval(lead, lead, lead), float(lead == 0), float(abs(lead) >= tolerance)
    spread = sum(part**2 / (len(own) - 1) for part, own in zip(parts, leads.values(), strict=True))
    t = stats.t(sum(parts) ** 2 / spread)
    reach = t.ppf((1 + LEVEL) / 2) * error
    interval = Interval(lead, lead - reach, lead + reach)
    return interval, 2 * t.sf(abs(lead) / error), t.sf((tolerance - abs(lead)) / error)


def _verdict(lead: Interval, p: float, p_same: float) -> str:
    if p_same < SIGNIFICANCE:
        return "the same"
    return "undecided" if p >= SIGNIFICANCE else "better" if lead.mean > 0 else "worse"
