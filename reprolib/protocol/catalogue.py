"""Every recorded experiment, gathered from the papers' plans."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from reprolib.errors import unknown
from reprolib.protocol import tuned
from reprolib.protocol.comparison import CONTROLS
from reprolib.protocol.method import paper_module, titles
from reprolib.study.claims import judge, read_claims
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.record import recorded_runs


@cache
def chapters() -> dict[str, list[Experiment]]:
    """Each chapter's experiments, in the book's order."""
    found: dict[str, list[Experiment]] = {}
    for name in titles():
        for chapter, own in paper_module(name, "plans").CHAPTERS.items():
            found.setdefault(chapter, []).extend(own)
    compared = found.pop("comparison")
    searches = [tuned.experiment(dataset) for dataset in tuned.BENCHMARKS]
    return found | {"comparison": compared + CONTROLS, "tuning": searches}


@cache
def experiments() -> dict[str, Experiment]:
    return {each.name: each for own in chapters().values() for each in own}


def find_experiments(names: Sequence[str]) -> list[Experiment]:
    """The experiments with these names. A chapter's name stands for all of its own."""
    found: dict[str, Experiment] = {}
    for name in names:
        if name not in chapters() and name not in experiments():
            raise unknown("experiment or chapter", name, [*chapters(), *experiments()])
        found |= {each.name: each for each in chapters().get(name) or [experiments()[name]]}
    return list(found.values())


def recorded_claims() -> pd.DataFrame:
    """Every claim, judged on the record."""
    claims = read_claims()
    names = claims.experiment.unique()
    return judge(claims, {name: to_frame(recorded_runs(experiments()[name])) for name in names})
