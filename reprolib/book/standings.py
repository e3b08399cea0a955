"""The comparison's record, as the chapter reads it."""

import pandas as pd

from reprolib.papers.dcnn.plans import PAPERS_NETWORK
from reprolib.protocol.catalogue import experiments
from reprolib.protocol.comparison import experiment_name
from reprolib.protocol.entrants import applicable, title_of
from reprolib.study.experiment import to_frame
from reprolib.study.record import recorded_runs


def named_runs(task: str) -> pd.DataFrame:
    """All runs on ``nodes`` or on ``graphs``, each with its ``method`` as the book names it."""
    frames = [
        to_frame(recorded_runs(experiment)).assign(method=title_of(name))
        for name in applicable(task, molecules=False)
        if (experiment := experiments().get(experiment_name(task, name)))
    ]
    runs = pd.concat(frames, ignore_index=True)
    if "readout" in runs:
        repaired = runs.readout.notna() & (runs.readout != PAPERS_NETWORK["readout"])
        runs.loc[repaired, "method"] = "repaired DCNN"
    return runs


def chosen(runs: pd.DataFrame) -> pd.DataFrame:
    """On each split, a method's run that is best on validation. A tie goes to the first setting."""
    return runs.loc[runs.groupby(["dataset", "seed", "method"], sort=False).validation.idxmax()]


def side_by_side(runs: pd.DataFrame) -> pd.DataFrame:
    """Test accuracy, with a row for each data set and split and a column for each method."""
    scores = chosen(runs).pivot(index=["dataset", "seed"], columns="method", values="accuracy")
    return scores[runs.method.unique()]


def mean_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """By data set, among the methods that ran on all. The best on a split has rank 1."""
    return scores.dropna(axis=1).rank(axis=1, ascending=False).groupby("dataset").mean()
