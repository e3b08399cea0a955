"""The experiments of the chapter ``lgcn``."""

from typing import Any

from reprolib.papers.lgcn.ppi import LGCN_PPI
from reprolib.papers.lgcn.protocols import LGCN_NODES, LGCN_WATCHING_TEST
from reprolib.protocols.planetoid import PLANETOID, SEEDS
from reprolib.study.experiment import Experiment
from reprolib.training import Config


def _plan(seeds: dict[str, int], **overrides: Any) -> dict[Config, int]:
    return {LGCN_NODES(name, **overrides): count for name, count in seeds.items()}


TEN = dict.fromkeys(PLANETOID, 10)
FEW = {"cora": 5, "citeseer": 3, "pubmed": 3}

TABLE = Experiment(
    "lgcn_table",
    "LGCN, and the same network with GCN layers, on the Planetoid split (Tables 2 and 4)",
    _plan(SEEDS) | _plan(SEEDS, layer="gcn"),
)
RANDOM_SPLITS = Experiment(
    "lgcn_random_splits",
    "The same two networks on shared random splits",
    _plan(TEN, split="planetoid-random") | _plan(TEN, split="planetoid-random", layer="gcn"),
)
SUBGRAPHS = Experiment(
    "lgcn_subgraphs",
    "Training on the whole graph, and on the sub-graphs of Algorithm 1 as written (Table 5)",
    _plan(FEW | {"cora": 25, "citeseer": 12}, subgraph="whole")
    | _plan(FEW, subgraph="algorithm-1"),
)
SELECTIONS = Experiment(
    "lgcn_selection",
    "Other values of k, and selection that keeps negative values, on Cora (Figure 5)",
    {LGCN_NODES("cora", k=k): 5 for k in (2, 4, 16, 32)} | _plan({"cora": 5}, nonnegative=False),
)
WATCHING_TEST = Experiment(
    "lgcn_watching_test",
    "LGCN's highest test accuracy over all epochs, which is no result but may explain one",
    {LGCN_WATCHING_TEST(name): 5 for name in PLANETOID},
)
NADAM = Experiment(
    "lgcn_nadam",
    "LGCN with TensorFlow's version of its optimiser, which the authors' code uses",
    _plan(TEN, optimiser="tensorflow"),
)
READINGS: dict[str, dict[str, Any]] = {
    "dropout 0.16, as printed": {"dropout": 0.16},
    "dropout 0.5": {"dropout": 0.5},
    "two layers, as on Cora": {"layers": 2},
}
UNRELEASED = Experiment(
    "lgcn_unreleased",
    "Other readings for the data sets without released code, and GCN layers on the whole graph",
    {
        LGCN_NODES(name, layer=layer, **reading): 5
        for name, layer in [("citeseer", "lgcl"), ("citeseer", "gcn"), ("pubmed", "gcn")]
        for reading in READINGS.values()
    }
    | _plan({"citeseer": 5, "pubmed": 5}, layer="gcn", subgraph="whole"),
)
PPI = Experiment(
    "lgcn_ppi",
    "LGCN, and the same network with GCN layers, on PPI with few steps (Table 3)",
    {LGCN_PPI("ppi"): 2, LGCN_PPI("ppi", layer="gcn"): 2},
)

CHAPTERS = {
    "lgcn": [TABLE, RANDOM_SPLITS, SUBGRAPHS, SELECTIONS, WATCHING_TEST, NADAM, UNRELEASED, PPI],
}
