"""The comparison's record, as the chapter reads it."""

from collections.abc import Mapping

import pandas as pd

from reprolib.experiments.comparison import PAPERS_DCNN
from reprolib.study.claims import read_papers
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.record import recorded_runs

BASELINES = {
    "mlp": "MLP",
    "label-propagation": "label propagation",
    "no-edges": "no edges",
    "gin": "GIN",
}


def named_runs(experiments: Mapping[str, Experiment]) -> pd.DataFrame:
    """All runs, each with its ``method`` as the book names it."""
    names = read_papers().name.to_dict() | BASELINES
    frames = [
        to_frame(recorded_runs(experiment)).assign(method=names[method])
        for method, experiment in experiments.items()
    ]
    runs = pd.concat(frames, ignore_index=True)
    if "readout" in runs:
        repaired = runs.readout.notna() & (runs.readout != PAPERS_DCNN["readout"])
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
