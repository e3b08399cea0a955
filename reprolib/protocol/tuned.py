"""The tuned comparison: what ``reprolib compare`` does, recorded for the book's data sets."""

import time
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

import torch

from reprolib.datasets.registry import SOURCES
from reprolib.datasets.user.request import as_own
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.entrants import applicable, find_entrant, title_of
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.training import OwnTraining
from reprolib.protocol.tuning import best_trial, candidates, run_trial
from reprolib.study.experiment import Experiment, Outcome, Run, Task
from reprolib.study.record import recorded_batches, recorded_runs, runs_of
from reprolib.study.settings import Settings, parse_assignments, setting
from reprolib.tasks.graphs import FREESOLV
from reprolib.tasks.nodes import CORA
from reprolib.training.seeds import seeded_globally

SPLITS = 10
TRIALS = {"nodes": 24, "graphs": 8}
PROBED_TRIALS = 8
PROBED_ON = {"nodes": CORA, "graphs": "mutag", "molecules": FREESOLV}


class Benchmark(NamedTuple):
    """``every_split`` has the methods that make all their trials on all the splits."""

    split: str
    metric: str = "accuracy"
    every_split: tuple[str, ...] = ()


# Record a new one's experiment twice: for the trials, and then for the best of them.
BENCHMARKS = {
    "cora": Benchmark("planetoid-random", every_split=("gcn",)),
    "citeseer": Benchmark("planetoid-random"),
    "pubmed": Benchmark("planetoid-random"),
    "chameleon-filtered": Benchmark("given", every_split=("gcn",)),
    "squirrel-filtered": Benchmark("given"),
    "actor": Benchmark("given"),
    "minesweeper": Benchmark("given", "auc"),
    "mutag": Benchmark("10-fold", every_split=("gcn",)),
    "proteins": Benchmark("errica"),
    "nci1": Benchmark("errica"),
    "esol": Benchmark("10-fold", "rmse"),
}


@dataclass(frozen=True)
class Entry(Settings):
    """A method with some settings, written as for ``--set``."""

    split: str = setting("random", "ours", "how the labelled examples are split")
    metric: str = setting("accuracy", "ours", "what is scored, and chooses the epoch")
    method: str = setting("gcn", "ours", "its name in reprolib train")
    changes: str = setting("", "ours", "to its defaults, as KEY=VALUE with spaces between")

    @property
    def sources(self) -> tuple[str, ...]:
        return self.recipe().sources

    def recipe(self) -> CommonRecipe:
        start = find_entrant(self.method, examples_of(self.dataset)).recipe
        return replace(start, dataset=self.dataset).changed(self.values())

    def values(self) -> dict[str, Any]:
        return parse_assignments(self.changes.split()) | {"split": self.split}

    def training(self, checked: CheckedData) -> OwnTraining:
        return OwnTraining(find_entrant(self.method, checked.examples), checked, self.values())


def examples_of(dataset: str) -> str:
    return "nodes" if SOURCES[dataset].task == "nodes" else "graphs"


def method_titles(dataset: str) -> dict[str, str]:
    """Of each method that applies, by its name."""
    return {name: title_of(name, examples_of(dataset)) for name in trials(dataset)}


def overlap(dataset: str) -> float:
    """Folds of a set of graphs overlap. Splits of one graph's nodes speak of that graph alone."""
    return 0 if examples_of(dataset) == "nodes" else 1 / SPLITS


@cache
def trials(dataset: str) -> dict[str, list[Entry]]:
    """Those of each method that applies."""
    (split, metric, _), examples = BENCHMARKS[dataset], examples_of(dataset)
    measured = SOURCES[dataset].task == "molecules"
    return {
        name: [Entry(dataset, split, metric, name, each) for each in _changes(name, examples)]
        for name in applicable(examples, molecules=measured)
        if not (measured and find_entrant(name, examples).recipe.needs_classes)
    }


@cache
def experiment(dataset: str) -> Experiment:
    """Every trial on the first split. Once those are recorded, each method's best on all splits."""
    search, winners = _search(dataset), best_entries(dataset).values()
    return replace(search, plan={**search.plan, **dict.fromkeys(winners, SPLITS)})


@cache
def best_entries(dataset: str) -> dict[str, Entry]:
    """Of each method whose trials are all recorded, the best on the first split's validation."""
    runs, best = runs_of(recorded_batches(_search(dataset))), {}
    for name, entries in trials(dataset).items():
        made = [runs[Task(entry, 0)] for entry in entries if Task(entry, 0) in runs]
        if len(made) == len(entries):
            place = best_trial(made, BENCHMARKS[dataset].metric)
            if made[place].outcome.scores:
                best[name] = entries[place]
    return best


@cache
def tuned_runs(dataset: str) -> dict[str, list[Run]]:
    """Each method's best trial on all the splits. One that refuses the data has none."""
    runs = {each.task: each for each in recorded_runs(experiment(dataset))}
    return {
        name: [runs[Task(entry, seed)] for seed in range(SPLITS)]
        for name, entry in best_entries(dataset).items()
    }


def cell_id(dataset: str, method: str) -> str:
    return f"tuned-{dataset}-{method}"


def cells() -> dict[str, tuple[str, str]]:
    """The data set and the method of each id that ``reprolib cite`` takes."""
    return {cell_id(name, each): (name, each) for name in BENCHMARKS for each in tuned_runs(name)}


def run(entry: Entry, seed: int, device: str) -> Outcome:
    return run_trial(_timed, entry, seed, device)


def _timed(entry: Entry, seed: int, device: str) -> Outcome:
    """``cpu_seconds`` is processor time, which other work on the machine does not lengthen."""
    training = entry.training(_checked(entry.dataset, entry.metric, torch.get_default_dtype()))
    start = time.process_time()
    outcome = training.function(training.recipe, seed, device)
    timed = outcome.extras | {"cpu_seconds": round(time.process_time() - start, 3)}
    scores = {name: outcome.scores[name] for name in (entry.metric, "validation")}
    return Outcome(scores, outcome.epochs, timed)


def probe(entry: Entry) -> list[float]:
    """The first trials have the method's own network, and the shared one with each of its parts."""
    return _probe(entry.dataset, entry.method)


@cache
def _probe(dataset: str, method: str) -> list[float]:
    values: list[float] = []
    for changes in _changes(method, examples_of(dataset))[:PROBED_TRIALS]:
        recipe = Entry(dataset, method=method, changes=changes).recipe()
        with seeded_globally(0, "cpu"):
            values += replace(recipe, **{**recipe.probe_changes, "dataset": dataset}).probe()
    return values


@cache
def _changes(method: str, examples: str) -> list[str]:
    recipe = find_entrant(method, examples).recipe
    defaults = recipe.values()
    return [
        " ".join(f"{name}={value}" for name, value in tried.items() if value != defaults[name])
        for tried in candidates(recipe, TRIALS[examples])
    ]


def _search(dataset: str) -> Experiment:
    every_split, task = BENCHMARKS[dataset].every_split, SOURCES[dataset].task
    return Experiment(
        f"tuned_{dataset.replace('-', '_')}",
        f"Every method on {dataset}, tuned with {TRIALS[examples_of(dataset)]} trials",
        run,
        {
            entry: SPLITS if name in every_split else 1
            for name, entries in trials(dataset).items()
            for entry in entries
        },
        probe,
        {"dataset": PROBED_ON[task], "split": "random", "changes": ""},
    )


@lru_cache(maxsize=1)
def _checked(dataset: str, metric: str, precision: torch.dtype) -> CheckedData:
    checked = CheckedData(as_own(dataset), metric=metric)
    checked.data.x = checked.data.x.to(precision)
    return checked
