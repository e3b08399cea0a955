"""Published results, and the rule that gives each its verdict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reprolib import paths
from reprolib.datasets.splits import FOLDS
from reprolib.errors import ReprolibError
from reprolib.hyperparameters import parse_assignments
from reprolib.metrics import METRICS
from reprolib.study.statistics import Interval, binomial_interval, t_interval

VERDICTS = ["reproduced", "consistent", "better", "worse", "inconclusive", "not comparable"]
FEWEST_REPLICATES = 3


def read_papers() -> pd.DataFrame:
    """Each paper's name, year and key in the bibliography, in the book's order."""
    return pd.read_csv(paths.DATA / "papers.csv", index_col="paper")


def read_explanations() -> dict[str, str]:
    """By claim, what we know of why its verdict is ``better`` or ``worse``."""
    misses = pd.read_csv(paths.DATA / "misses.csv").to_numpy()
    return {claim: explanation for claims, explanation in misses for claim in claims.split()}


def read_claims() -> pd.DataFrame:
    claims = pd.read_csv(paths.DATA / "claims.csv", keep_default_na=False)
    # How its scores are printed. Correlations and root errors are small.
    spec = claims.unit.isin(["percent", "squared units"]).map({True: ".2f", False: ".3f"})
    return claims.assign(headline=claims.id.isin(read_headlines().index), spec=spec)


def read_headlines() -> pd.DataFrame:
    """By claim, each paper's main result: a ``reason``, and the ``verdict`` that it explains."""
    return pd.read_csv(paths.DATA / "headlines.csv", index_col="claim")


def read_quoted() -> pd.DataFrame:
    """Published results that the book draws or quotes without giving a verdict."""
    return pd.read_csv(paths.DATA / "quoted.csv")


def read_authors_runs(paper: str) -> pd.DataFrame:
    """Runs of the authors' code. They are not in the record, and count for no verdict."""
    runs = pd.read_csv(paths.DATA / "authors_runs.csv")
    return runs[runs.paper == paper].dropna(axis=1, how="all")


def verdict(ours: Interval, published: float, tolerance: float, direction: str = "higher") -> str:
    """Set our interval against the band of ``tolerance`` round the published result."""
    floor, ceiling = published - tolerance, published + tolerance
    if floor <= ours.low and ours.high <= ceiling:
        return "reproduced"
    if floor <= ours.mean <= ceiling:
        return "consistent"
    if ours.low > ceiling or ours.high < floor:
        return "better" if (ours.mean > published) == (direction == "higher") else "worse"
    return "inconclusive"


def judge(claims: pd.DataFrame, results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The claims, each with our result and its verdict. ``results`` has each experiment's runs."""
    rows = claims.to_dict("records")
    return pd.DataFrame([row | _judge(row, results[row["experiment"]]) for row in rows])


def select(runs: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The runs that have these hyperparameters, indexed by seed so that scores pair up."""
    matches = np.ones(len(runs), dtype=bool)
    for name, value in values.items():
        matches &= (runs[name] == value).to_numpy()
    chosen = runs[matches]
    if chosen.empty or chosen.seed.duplicated().any():
        raise ReprolibError(f"{values} must pick out one variant, with one run per seed.")
    return chosen.set_index("seed")


def claimed_runs(claim: Mapping[Any, Any], results: pd.DataFrame) -> pd.DataFrame:
    return select(results, dataset=claim["dataset"], **parse_assignments(claim["settings"].split()))


def replicates(runs: pd.DataFrame, score: str) -> pd.Series:
    """The scores of independent repeats. Folds are none, so a cross-validation gives its mean."""
    folds = FOLDS.get(runs.split.iloc[0], 1) if "split" in runs else 1
    rounds = runs[score].groupby(runs.index // folds)
    return rounds.mean()[rounds.size() == folds]


def replicate_interval(runs: pd.DataFrame, metric: str) -> Interval:
    """That of one config's runs by a paper's protocol, which are indexed by seed."""
    if len(repeats := replicates(runs, metric)) >= FEWEST_REPLICATES:
        ours = t_interval(repeats)
    elif len(runs) == 1 and metric in ("accuracy", "micro_f1") and "test_size" in runs:
        ours = binomial_interval(runs[metric].item(), runs.test_size.item())
    else:
        ours = t_interval(runs[metric])
    return ours.within(*METRICS[metric].range)


def _judge(claim: Mapping[Any, Any], results: pd.DataFrame) -> dict[str, Any]:
    runs, metric = claimed_runs(claim, results), claim["metric"]
    repeats, ours = replicates(runs, metric), replicate_interval(runs, metric)
    outcome = verdict(ours, claim["published"], claim["tolerance"], claim["direction"])
    outcome = "not comparable" if claim["not_comparable"] else outcome
    beyond = abs(ours.mean - claim["published"]) - claim["tolerance"]
    return {
        # The id again, for tables that are indexed by it.
        "claim": claim.get("id"),
        "mean": ours.mean,
        "difference": ours.mean - claim["published"],
        "ci_low": ours.low,
        "ci_high": ours.high,
        "runs": len(runs),
        "replicates": len(repeats),
        "verdict": outcome,
        "provisional": len(repeats) < FEWEST_REPLICATES and outcome != "not comparable",
        # Settling it would take an interval a third as wide, and so nine times the runs.
        "at_edge": outcome == "inconclusive"
        and beyond < min(claim["tolerance"] / 4, (ours.high - ours.low) / 6),
    }
