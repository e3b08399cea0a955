"""The tuned comparison: the runs of ``reprolib compare``, planned for the book's data sets."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from reprolib.benchmark import uncertainty
from reprolib.benchmark.search import best_trial, trial_overrides
from reprolib.datasets.registry import SOURCES
from reprolib.protocols.cross_validation import FREESOLV
from reprolib.protocols.planetoid import CORA
from reprolib.registry import applicable, title_of
from reprolib.study.experiment import Experiment, Run, RunSpec
from reprolib.study.store import RunStore
from reprolib.training import Config

SPLITS = 10
TRIALS = {"nodes": 24, "graphs": 8}
CHECKED_TRIALS = 8
CHECKED_ON = {"nodes": CORA, "graphs": "mutag", "molecules": FREESOLV}


class Design(NamedTuple):
    """``every_split`` has the methods that make all their trials on all the splits."""

    split: str
    metric: str = "accuracy"
    every_split: tuple[str, ...] = ()


# Record a new one's experiment twice: for the trials, and then for the best of them.
DESIGNS = {
    "cora": Design("planetoid-random", every_split=("gcn",)),
    "citeseer": Design("planetoid-random"),
    "pubmed": Design("planetoid-random"),
    "chameleon-filtered": Design("given", every_split=("gcn",)),
    "squirrel-filtered": Design("given"),
    "actor": Design("given"),
    "minesweeper": Design("given", "auc"),
    "mutag": Design("10-fold", every_split=("gcn",)),
    "proteins": Design("errica"),
    "nci1": Design("errica"),
    "esol": Design("10-fold", "rmse"),
}


def method_titles(dataset: str) -> dict[str, str]:
    """Of each method that applies, by its name."""
    return {name: title_of(name, SOURCES[dataset].examples) for name in trials(dataset)}


def overlap(dataset: str) -> float:
    return uncertainty.overlap(SOURCES[dataset].examples, DESIGNS[dataset].split)


@cache
def trials(dataset: str) -> dict[str, list[Config]]:
    """Those of each method that applies."""
    (split, metric, _), source = DESIGNS[dataset], SOURCES[dataset]
    return {
        name: [
            protocol(dataset, split, metric=metric, **overrides)
            for overrides in trial_overrides(protocol, TRIALS[source.examples])
        ]
        for name, protocol in applicable(source.examples, source.kind == "molecules").items()
        if source.task in protocol.tasks
    }


@cache
def experiment(dataset: str) -> Experiment:
    """Every trial on the first split. Once those are recorded, each method's best on all splits."""
    search, winners = store(dataset).experiment, best_configs(dataset).values()
    return replace(search, plan={**search.plan, **dict.fromkeys(winners, SPLITS)})


@cache
def store(dataset: str) -> RunStore:
    source, every_split = SOURCES[dataset], DESIGNS[dataset].every_split
    search = Experiment(
        f"tuned_{dataset.replace('-', '_')}",
        f"Every method on {dataset}, tuned with {TRIALS[source.examples]} trials",
        {
            config: SPLITS if name in every_split else 1
            for name, configs in trials(dataset).items()
            for config in configs
        },
        is_search=True,
        small=lambda config: config.protocol(CHECKED_ON[source.kind], metric=config.metric),
        step_check=_step_check,
    )
    return RunStore.recorded(search)


@cache
def best_configs(dataset: str) -> dict[str, Config]:
    """Of each method whose trials are all recorded, and did not all fail."""
    runs, best = store(dataset).runs, {}
    for name, configs in trials(dataset).items():
        made = [runs[spec] for config in configs if (spec := RunSpec(config, 0)) in runs]
        if len(made) == len(configs) and (winner := best_trial(made)).outcome.scores:
            best[name] = winner.spec.config
    return best


def tuned_runs(dataset: str) -> dict[str, list[Run]]:
    """Each method's best trial on all the splits. One that refuses the data has none."""
    return {
        name: list(store(dataset).get([RunSpec(config, seed) for seed in range(SPLITS)]))
        for name, config in best_configs(dataset).items()
    }


def chosen(config: Config, suited: Mapping[str, object] = {}) -> dict[str, object]:
    """What a search changed, as ``--set`` takes it, if the defaults are ``suited`` to the data."""
    usual = {**config.protocol.defaults, **suited, "split": config.split, "metric": config.metric}
    return {name: each for name, each in config.values.items() if each != usual[name]}


def cells() -> dict[str, tuple[str, str]]:
    """The data set and the method of each id that ``reprolib cite`` takes."""
    return {f"tuned-{name}-{each}": (name, each) for name in DESIGNS for each in best_configs(name)}


@cache
def _step_check(defaults: Config) -> list[float]:
    """The first trials have the paper's network, and the shared backbone with each of its parts."""
    protocol, values = defaults.protocol, list[float]()
    for overrides in trial_overrides(protocol, CHECKED_TRIALS):
        small = {**overrides, **protocol.step_overrides, "dataset": defaults.dataset}
        values += protocol.step_check(defaults.override(small))
    return values
