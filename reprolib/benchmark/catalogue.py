"""Every recorded experiment, gathered from the papers' plans."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from reprolib.benchmark import designs, pruning
from reprolib.benchmark.dropped import dropped
from reprolib.benchmark.studies import aggregation, selection, surroundings
from reprolib.errors import unknown
from reprolib.registry import paper_module, paper_names
from reprolib.study.claims import judge, read_claims
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.store import recorded_runs


@cache
def chapters() -> dict[str, list[Experiment]]:
    """Each chapter's experiments, in the book's order."""
    found: dict[str, list[Experiment]] = {}
    for name in paper_names():
        for chapter, own in paper_module(name, "plans").CHAPTERS.items():
            found.setdefault(chapter, []).extend(own)
    compared = found.pop("comparison")
    benchmark = [designs.experiment(name) for name in designs.DESIGNS]
    studies = [each.experiment() for each in (surroundings, aggregation, selection)]
    return found | {
        "comparison": compared,
        "leaderboard": [*benchmark, *pruning.experiments()],
        "tuning": [*studies, selection.on_graphs()],
    }


@cache
def experiments() -> dict[str, Experiment]:
    return {each.name: each for own in chapters().values() for each in own}


def find_experiments(names: Sequence[str]) -> list[Experiment]:
    """The experiments with these names. A chapter's name stands for all of its own."""
    found: dict[str, Experiment] = {}
    planned = experiments()
    for name in names:
        if name not in chapters() and name not in planned:
            raise unknown("experiment or chapter", name, [*chapters(), *planned])
        found |= {each.name: each for each in chapters().get(name) or [planned[name]]}
    return list(found.values())


def experiment_of(path: Path) -> Experiment:
    """That of a result file, by its name."""
    known = dropped() | experiments()
    if path.stem not in known:
        raise unknown("experiment", path.stem, experiments())
    return known[path.stem]


def recorded_claims() -> pd.DataFrame:
    """Every claim, judged on the record."""
    return _judged().copy()


@cache
def _judged() -> pd.DataFrame:
    claims = read_claims()
    names = claims.experiment.unique()
    return judge(claims, {name: to_frame(recorded_runs(experiments()[name])) for name in names})
