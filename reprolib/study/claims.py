"""Published figures, and the rule that gives each its verdict."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from reprolib import paths
from reprolib.errors import ReprolibError
from reprolib.study.settings import parse_assignments
from reprolib.study.statistics import Interval, binomial_interval, t_interval

VERDICTS = ["reproduced", "consistent", "better", "worse", "inconclusive", "not comparable"]


def read_papers() -> pd.DataFrame:
    """Each paper's name, year and key in the bibliography, in the book's order."""
    return pd.read_csv(paths.DATA / "papers.csv", index_col="paper")


def read_explanations() -> dict[str, str]:
    """By claim, what we know of why its verdict is ``better`` or ``worse``."""
    misses = pd.read_csv(paths.DATA / "misses.csv").to_numpy()
    return {claim: explanation for claims, explanation in misses for claim in claims.split()}


def read_claims() -> pd.DataFrame:
    claims = pd.read_csv(paths.DATA / "claims.csv", keep_default_na=False)
    return claims.assign(headline=claims.id.isin(read_headlines().index))


def read_headlines() -> pd.DataFrame:
    """By claim, each paper's main figure: a ``reason``, and the ``verdict`` that it explains."""
    return pd.read_csv(paths.DATA / "headlines.csv", index_col="claim")


def read_quoted() -> pd.DataFrame:
    """Published figures that the book draws or quotes without giving a verdict."""
    return pd.read_csv(paths.DATA / "quoted.csv")


def verdict(ours: Interval, published: float, tolerance: float, direction: str = "higher") -> str:
    """Set our interval against the band of ``tolerance`` round the published figure."""
    floor, ceiling = published - tolerance, published + tolerance
    if floor <= ours.low and ours.high <= ceiling:
        return "reproduced"
    if floor <= ours.mean <= ceiling:
        return "consistent"
    if ours.low > ceiling or ours.high < floor:
        return "better" if (ours.mean > published) == (direction == "higher") else "worse"
    return "inconclusive"


def judge(claims: pd.DataFrame, results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The claims, each with our figure and its verdict. ``results`` has each experiment's runs."""
    rows = claims.to_dict("records")
    return pd.DataFrame([row | _judge(row, results[row["experiment"]]) for row in rows])


def select(runs: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """The runs that have these settings, indexed by seed so that scores pair up."""
    chosen = runs[(runs[list(settings)] == pd.Series(settings, dtype=object)).all(axis=1)]
    if chosen.empty or chosen.seed.duplicated().any():
        raise ReprolibError(f"{settings} must pick out one variant, with one run per seed.")
    return chosen.set_index("seed")


def claimed_runs(claim: Mapping[Any, Any], results: pd.DataFrame) -> pd.DataFrame:
    return select(results, dataset=claim["dataset"], **parse_assignments(claim["settings"].split()))


def _judge(claim: Mapping[Any, Any], results: pd.DataFrame) -> dict[str, Any]:
    runs = claimed_runs(claim, results)
    scores = runs[claim["metric"]]
    if len(runs) == 1 and claim["metric"] in ("accuracy", "micro_f1"):
        ours = binomial_interval(scores.item(), runs.test_size.item())
    else:
        ours = t_interval(scores)
    outcome = verdict(ours, claim["published"], claim["tolerance"], claim["direction"])
    return {
        "mean": ours.mean,
        "difference": ours.mean - claim["published"],
        "ci_low": ours.low,
        "ci_high": ours.high,
        "runs": len(runs),
        "verdict": "not comparable" if claim["not_comparable"] else outcome,
    }
