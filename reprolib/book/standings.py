"""The untuned comparison's record, and the ranks and tests that both comparisons show."""

from collections.abc import Collection

import pandas as pd
from IPython.display import HTML

from reprolib.benchmark.catalogue import experiments
from reprolib.benchmark.untuned import PAPERS_DCNN, experiment_name
from reprolib.datasets.registry import SOURCES
from reprolib.figures.tables import scores_table
from reprolib.registry import applicable, title_of
from reprolib.study.experiment import to_frame
from reprolib.study.statistics import compare_effects
from reprolib.study.store import recorded_runs

TITLES = {name: source.title for name, source in SOURCES.items()}


def named_runs(examples: str) -> pd.DataFrame:
    """All runs on ``nodes`` or on ``graphs``, each with its ``method`` as the book names it."""
    frames = [
        to_frame(recorded_runs(experiment)).assign(method=title_of(name, examples))
        for name in applicable(examples)
        if (experiment := experiments().get(experiment_name(examples, name)))
    ]
    runs = pd.concat(frames, ignore_index=True)
    if "readout" in runs:
        runs.loc[runs.readout == PAPERS_DCNN["readout"], "method"] = "DCNN"
    return runs


def chosen(runs: pd.DataFrame) -> pd.DataFrame:
    """On each split, a method's run that is best on validation. A tie goes to the first trial."""
    return runs.loc[runs.groupby(["dataset", "seed", "method"], sort=False).validation.idxmax()]


def side_by_side(runs: pd.DataFrame) -> pd.DataFrame:
    """Test accuracy, with a row for each data set and split and a column for each method."""
    scores = chosen(runs).pivot(index=["dataset", "seed"], columns="method", values="accuracy")
    return scores[runs.method.unique()]


def mean_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """By data set, among the methods that ran on all. The best on a split has rank 1."""
    return scores.dropna(axis=1).rank(axis=1, ascending=False).groupby("dataset").mean()


def standings_table(
    scores: pd.DataFrame, datasets: Collection[str], caption: str, test_share: float = 0
) -> HTML:
    ranks = mean_ranks(scores)
    rows = {
        method: {
            TITLES[name]: runs.loc[name] if runs.loc[name].notna().all() else "too large"
            for name in datasets
        }
        | {"Rank": ranks[method].mean() if method in ranks else ""}
        for method, runs in scores.items()
    }
    return scores_table(rows, caption, "Method", test_share)


def against(
    scores: pd.DataFrame, baseline: str, datasets: Collection[str], test_share: float = 0
) -> pd.DataFrame:
    """Every method minus the baseline, on every data set, tested as one family."""
    return tested(scores.drop(columns=baseline).sub(scores[baseline], axis=0), datasets, test_share)


def tested(gaps: pd.DataFrame, datasets: Collection[str], test_share: float = 0) -> pd.DataFrame:
    """Paired differences as one family, indexed by the data set's title and the method."""
    effects = {TITLES[name]: dict(gaps.loc[name].dropna(axis=1).items()) for name in datasets}
    tests = compare_effects(effects, test_share)
    return tests.set_axis(pd.MultiIndex.from_tuples(tests.index))
