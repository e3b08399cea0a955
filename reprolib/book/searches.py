"""The tuned comparison's record, as its chapter reads it."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from reprolib.protocol import tuned
from reprolib.study.experiment import Run, to_frame
from reprolib.study.record import recorded_runs
from reprolib.training.criteria import sign

HETEROPHILOUS = ["chameleon-filtered", "squirrel-filtered", "actor", "minesweeper"]


def all_runs(dataset: str) -> pd.DataFrame:
    """Every run that has scores. ``trial`` is its place in the search, and 0 the defaults."""
    return _frame(dataset, recorded_runs(tuned.experiment(dataset))).dropna(subset="score")


def best_runs(dataset: str) -> pd.DataFrame:
    """Each method's chosen trial, on all the splits."""
    return _frame(dataset, (run for runs in tuned.tuned_runs(dataset).values() for run in runs))


def side_by_side(datasets: Iterable[str]) -> pd.DataFrame:
    """Test scores, with a row for each data set and split and a column for each method."""
    runs = pd.concat(map(best_runs, datasets))
    scores = runs.pivot(index=["dataset", "seed"], columns="method", values="score")
    return scores[runs.method.unique()]


def median_seconds(dataset: str) -> pd.Series:
    """By method, the processor time of a run of its chosen trial."""
    return best_runs(dataset).groupby("method").cpu_seconds.median()


def chosen_settings(dataset: str) -> pd.DataFrame:
    """A row for each method's best trial, with a column for each setting that any has."""
    best, titles = tuned.best_entries(dataset), tuned.method_titles(dataset)
    return pd.DataFrame({titles[name]: best[name].recipe().values() for name in best}).T


def expected_scores(trials: pd.DataFrame) -> pd.Series:
    """By budget: the mean test score of the validation winner, over all subsets of that size.

    The trial of rank r wins the subsets whose other members all rank below it. Trials that tie
    on validation are equally likely to be chosen.
    """
    ranked = trials.sort_values("merit", ascending=False)
    scores, count = ranked.groupby("merit").score.transform("mean"), len(ranked)
    expected = {
        budget: np.average(scores, weights=[math.comb(n, budget - 1) for n in range(count)][::-1])
        for budget in range(1, count + 1)
    }
    return pd.Series(expected)


def space_table(dataset: str) -> pd.DataFrame:
    """What the searches on a data set try. A setting of most methods is listed once, for all."""
    owners: dict[tuple[str, tuple[Any, ...]], list[str]] = {}
    searches, titles = tuned.trials(dataset), tuned.method_titles(dataset)
    for method, (defaults, *_) in searches.items():
        for name, tries in defaults.recipe().space().items():
            if len(tries) > 1:
                owners.setdefault((name, tuple(tries)), []).append(titles[method])
    rows = [
        (name, _values(tries), "shared" if len(methods) > len(searches) / 3 else ", ".join(methods))
        for (name, tries), methods in owners.items()
    ]
    rows.sort(key=lambda row: row[2] != "shared")
    return pd.DataFrame(rows, columns=["Setting", "Values", "For"])


def _values(tries: tuple[Any, ...]) -> str:
    words = [("no", "yes")[each] if isinstance(each, bool) else f"{each:g}" for each in tries]
    return ", ".join(words) if len(words) <= 5 else f"{len(words)} from {words[0]} to {words[-1]}"


def _frame(dataset: str, runs: Iterable[Run]) -> pd.DataFrame:
    """``merit`` is the validation score, with the sign that makes higher better."""
    frame, metric = to_frame(runs), tuned.BENCHMARKS[dataset].metric
    places = {
        (method, entry.changes): place
        for method, entries in tuned.trials(dataset).items()
        for place, entry in enumerate(entries)
    }
    return frame.assign(
        trial=[places[key] for key in zip(frame.method, frame.changes, strict=True)],
        method=frame.method.map(tuned.method_titles(dataset)),
        score=frame[metric],
        merit=sign(metric) * frame.validation,
    )
