"""The benchmark: every method's search in every split of the book's data sets."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from reprolib.benchmark.search import search_from
from reprolib.datasets.registry import SOURCES
from reprolib.protocols.common import FOR_A_TABLE, with_backbone
from reprolib.protocols.cross_validation import FREESOLV
from reprolib.registry import applicable, books_method, find_protocol
from reprolib.study.experiment import Experiment, Run, RunSpec
from reprolib.study.store import RunStore
from reprolib.training import Config

TRIALS = {"nodes": 24, "graphs": 8}


class Design(NamedTuple):
    """A data set with its split. The contrasts that we test are within a ``group``.

    Attributes:
        runs: Where ten splits cost too much there are five, for all methods alike.
        defaults: Those that the common protocol takes for this data, where they are special.
    """

    dataset: str
    split: str
    group: str
    runs: int = 10
    metric: str = "accuracy"
    defaults: Mapping[str, Any] = {}

    @property
    def examples(self) -> str:
        return SOURCES[self.dataset].examples

    @property
    def title(self) -> str:
        return SOURCES[self.dataset].title + ", public split" * (self.split == "planetoid")


DESIGNS = {
    "cora": Design("cora", "planetoid-random", "citations", 5),
    "citeseer": Design("citeseer", "planetoid-random", "citations"),
    "pubmed": Design("pubmed", "planetoid-random", "citations", 5),
    "cora-public": Design("cora", "planetoid", "citations, public split", 5),
    "citeseer-public": Design("citeseer", "planetoid", "citations, public split", 5),
    "pubmed-public": Design("pubmed", "planetoid", "citations, public split", 5),
    "chameleon-filtered": Design("chameleon-filtered", "given", "heterophilous"),
    "squirrel-filtered": Design("squirrel-filtered", "given", "heterophilous", 5),
    "actor": Design("actor", "given", "heterophilous", 5),
    "minesweeper": Design("minesweeper", "given", "heterophilous", 5, "auc", FOR_A_TABLE),
    "mutag": Design("mutag", "10-fold", "graphs"),
    "proteins": Design("proteins", "errica", "graphs", 5),
    "nci1": Design("nci1", "errica", "graphs", 5),
    "esol": Design("esol", "10-fold", "regression", 5, "rmse"),
}
SPOT_CHECKS = (("cora", "label-propagation"), ("mutag", "wl-kernel"))


def find(dataset: str, split: str | None) -> str:
    """The design with this split, or else the data set's first. It is empty if there is none."""
    own = [name for name, design in DESIGNS.items() if design.dataset == dataset]
    return max(own, key=lambda name: DESIGNS[name].split == split, default="")


def first_trial(name: str, method: str, **overrides: Any) -> Config:
    """A method with its defaults for this design's data, as ``reprolib train`` makes it."""
    design = DESIGNS[name]
    protocol = find_protocol(
        books_method(method), "common", design.examples, SOURCES[design.dataset].task
    )
    suited = {key: each for key, each in design.defaults.items() if key in protocol.defaults}
    values = with_backbone(protocol, suited | overrides)
    return protocol(design.dataset, design.split, metric=design.metric, **values)


@cache
def searches(name: str) -> dict[str, Config]:
    """That of each method that applies, as ``reprolib compare`` makes it."""
    source = SOURCES[DESIGNS[name].dataset]
    return {
        method: search_from(first_trial(name, method), TRIALS[source.examples])
        for method, protocol in applicable(source.examples, source.kind == "molecules").items()
        if source.task in protocol.tasks
    }


def _small(config: Config) -> Config:
    on_molecules = {"dataset": FREESOLV} if config.metric == "rmse" else {}
    return config.override(config.protocol.step_overrides, **on_molecules)


@cache
def experiment(name: str) -> Experiment:
    design = DESIGNS[name]
    return Experiment(
        f"benchmark_{name.replace('-', '_')}",
        f"Every method on {design.title}, with {TRIALS[design.examples]} trials in each split",
        dict.fromkeys(searches(name).values(), design.runs),
        # Rounding can send a network's search another way, so these are methods without gradients.
        [each for method, each in searches(name).items() if (name, method) in SPOT_CHECKS],
        is_search=True,
        small=_small,
    )


@cache
def store(name: str) -> RunStore:
    return RunStore.recorded(experiment(name))


@cache
def recorded(name: str) -> dict[str, list[Run]]:
    """Each method's runs. Those of one that refuses the data have no scores, and say why."""
    return {
        method: list(store(name).get([RunSpec(config, seed) for seed in range(DESIGNS[name].runs)]))
        for method, config in searches(name).items()
    }
