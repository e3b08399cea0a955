"""What the comparison and the leaderboard say of their searches."""

from collections.abc import Iterable, Sequence
from statistics import mean
from typing import Any

import pandas as pd

from reprolib.benchmark import designs
from reprolib.benchmark.leaderboard import scores
from reprolib.book.page import listed
from reprolib.datasets.registry import SOURCES
from reprolib.hyperparameters import Range
from reprolib.registry import title_of


def group_title(names: Sequence[str]) -> str:
    own = [designs.DESIGNS[name] for name in names]
    titles = listed(SOURCES[each.dataset].title for each in own)
    return titles + ", public splits" * (own[0].split == "planetoid")


def winners(name: str) -> pd.DataFrame:
    """What the searches chose, with a row for each method and split."""
    chosen = {
        (method, run.spec.seed): run.outcome.extras["chosen"]
        for method in scores(name)
        for run in designs.recorded(name)[method]
    }
    return pd.DataFrame(chosen).T


def search_seconds() -> pd.DataFrame:
    """The mean processor time of one split's search, by data set and method."""
    seconds = {
        name: {
            method: mean(run.cpu_seconds or 0 for run in designs.recorded(name)[method])
            for method in scores(name)
        }
        for name in designs.DESIGNS
    }
    return pd.DataFrame(seconds).T


def spaces_table(names: Iterable[str]) -> pd.DataFrame:
    """The search spaces on these data sets. What most methods share is listed once, for all."""
    protocols = (each.protocol for name in names for each in designs.searches(name).values())
    by_method = {title_of(each.method, each.examples): each.space for each in protocols}
    owners: dict[tuple[str, str], list[str]] = {}
    for method, space in by_method.items():
        for name, values in space.items():
            if isinstance(values, Range) or len(values) > 1:
                owners.setdefault((name, _values(values)), []).append(method)
    rows = [
        (*key, "shared" if len(methods) > len(by_method) / 3 else ", ".join(methods))
        for key, methods in owners.items()
    ]
    rows.sort(key=lambda row: row[2] != "shared")
    return pd.DataFrame(rows, columns=["Hyperparameter", "Values", "For"])


def _values(values: Any) -> str:
    if isinstance(values, Range):
        return str(values)
    words = [
        ("no", "yes")[each]
        if isinstance(each, bool)
        else f"{each:g}"
        if isinstance(each, float)
        else str(each)
        for each in values
    ]
    return ", ".join(words) if len(words) <= 5 else f"{len(words)} from {words[0]} to {words[-1]}"
