"""A search on the first split, whose winner is trained on all splits.

It stands in on the data sets that the benchmark still lacks. Its training is shorter, and its
search space smaller.
"""

import math
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from scipy.stats import qmc
from torch_geometric.data import Data

from reprolib.benchmark import designs, uncertainty
from reprolib.benchmark.leaderboard import cell_id
from reprolib.metrics import METRICS
from reprolib.protocols.common import with_backbone
from reprolib.protocols.common_nodes import ON_NODES
from reprolib.protocols.planetoid import CORA
from reprolib.protocols.views import NodeGraph
from reprolib.registry import applicable
from reprolib.study.experiment import Experiment, Run, RunSpec
from reprolib.study.store import RunStore
from reprolib.training import Config, Protocol

DATASETS = ("minesweeper",)
SPLITS = 10
CHECKED_TRIALS = 8
CHECKED_ON = {"nodes": CORA, "graphs": "mutag"}
# Where its space is not the protocol's.
_SHARED: dict[str, tuple[Any, ...]] = {
    "weight_decay": (0.0, 5e-5, 5e-4, 5e-3),
    "alpha": tuple(round(1 - 0.8**step, 3) for step in range(1, 25)),
    "c": (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0),
    **dict.fromkeys(["backbone", "scaling", "frequencies"], ()),
}
SPACES = {
    "nodes": _SHARED
    | {"learning_rate": (0.003, 0.01, 0.03), "dropout": (0.0, 0.2, 0.5, 0.7), "patience": (50,)},
    "graphs": _SHARED | {"learning_rate": (0.001, 0.003, 0.01)},
}


def overlap(dataset: str) -> float:
    """Only folds of a set of graphs are corrected here."""
    return uncertainty.TEST_SHARES.get(designs.DESIGNS[dataset].split, 0)


def briefly(protocol: Protocol, dataset: str, split: str = "", **overrides: Any) -> Config:
    """With 200 steps on nodes, at least 400 on graphs, and no early stopping."""
    steps = {"epochs": 200} if protocol.examples == "nodes" else {"min_steps": 400}
    brief = steps | {"patience": 0, "one_zero": False}
    own = {name: value for name, value in brief.items() if name in protocol.defaults}
    return protocol(dataset, split, **own | overrides)


@cache
def trials(dataset: str) -> dict[str, list[Config]]:
    """Those of each method that applies."""
    design = designs.DESIGNS[dataset]
    return {
        name: [
            briefly(protocol, dataset, design.split, metric=design.metric, **overrides)
            for overrides in _trial_overrides(protocol, designs.TRIALS[design.examples])
        ]
        for name, protocol in _protocols(design.examples).items()
    }


@cache
def _protocols(examples: str) -> dict[str, Protocol]:
    found = applicable(examples)
    if examples == "nodes":
        found["graphsage"] = found["graphsage"].but(prepare=_for_graphsage)
    return found


def _for_graphsage(config: Config, data: Data) -> NodeGraph:
    """Here its paper's network draws dropout for every feature, zero or not."""
    graph = ON_NODES.prepare(config, data)
    return graph._replace(features=data.x) if config.backbone == "paper" else graph


def _space(protocol: Protocol) -> dict[str, tuple[Any, ...]]:
    spaces = {
        name: SPACES[protocol.examples].get(name, each.listed[: -1 if name == "layers" else None])
        for name, each in protocol.hyperparameters.items()
    }
    return {name: tuple(values) for name, values in spaces.items() if values}


def _trial_overrides(protocol: Protocol, trials: int) -> list[dict[str, Any]]:
    """The defaults, and then distinct points of a seeded Sobol sequence."""
    space, defaults = _space(protocol), briefly(protocol, "").values
    found = {tuple(defaults[name] for name in space): dict[str, Any]()}
    for point in qmc.Sobol(len(space), seed=0).random(2**12):
        if len(found) == trials:
            break
        drawn = [each[int(at * len(each))] for each, at in zip(space.values(), point, strict=True)]
        found.setdefault(tuple(drawn), dict(zip(space, drawn, strict=True)))
    return [with_backbone(protocol, drawn) for drawn in found.values()]


def _best(runs: list[Run]) -> Run:
    """The first with the best validation score. One that failed has no scores, and only loses."""
    sign = METRICS[runs[0].spec.config.metric].sign
    return max(runs, key=lambda run: sign * run.outcome.scores.get("validation", -sign * math.inf))


@cache
def experiment(dataset: str) -> Experiment:
    """Every trial on the first split. Once those are recorded, each method's best on all splits."""
    search, winners = store(dataset).experiment, best_configs(dataset).values()
    return replace(search, plan={**search.plan, **dict.fromkeys(winners, SPLITS)})


@cache
def store(dataset: str) -> RunStore:
    examples = designs.DESIGNS[dataset].examples
    search = Experiment(
        f"tuned_{dataset}",
        f"Every method on {dataset}, tuned with {designs.TRIALS[examples]} trials",
        {config: 1 for configs in trials(dataset).values() for config in configs},
        is_search=True,
        small=lambda config: briefly(config.protocol, CHECKED_ON[examples], metric=config.metric),
        step_check=_step_check,
    )
    return RunStore.recorded(search)


@cache
def best_configs(dataset: str) -> dict[str, Config]:
    """Of each method whose trials are all recorded, and did not all fail."""
    runs, best = store(dataset).runs, {}
    for name, configs in trials(dataset).items():
        made = [runs[spec] for config in configs if (spec := RunSpec(config, 0)) in runs]
        if len(made) == len(configs) and (winner := _best(made)).outcome.scores:
            best[name] = winner.spec.config
    return best


def tuned_runs(dataset: str) -> dict[str, list[Run]]:
    """Each method's best trial on all the splits. One that refuses the data has none."""
    return {
        name: list(store(dataset).get([RunSpec(config, seed) for seed in range(SPLITS)]))
        for name, config in best_configs(dataset).items()
    }


def scores(dataset: str) -> pd.DataFrame:
    """Test scores, with a row for each split and a column for each method."""
    metric = designs.DESIGNS[dataset].metric
    return pd.DataFrame(tuned_runs(dataset)).map(lambda run: run.outcome.scores[metric])


def chosen(config: Config) -> dict[str, object]:
    """What the search changed."""
    usual = briefly(config.protocol, "", config.split, metric=config.metric).values
    return {name: each for name, each in config.values.items() if each != usual[name]}


def cells() -> dict[str, tuple[str, str]]:
    """The data set and the method of each id that ``reprolib cite`` takes."""
    return {cell_id(name, each): (name, each) for name in DATASETS for each in best_configs(name)}


@cache
def _step_check(defaults: Config) -> list[float]:
    """The first trials have the paper's network, and the shared backbone with each of its parts."""
    protocol, values = defaults.protocol, list[float]()
    for overrides in _trial_overrides(protocol, CHECKED_TRIALS):
        small = {**overrides, **protocol.step_overrides, "dataset": defaults.dataset}
        values += protocol.step_check(defaults.override(small))
    return values
