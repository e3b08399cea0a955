"""The experiments of the chapter ``lgcn``."""

from reprolib.papers.lgcn.ppi import LgcnPpiRecipe
from reprolib.papers.lgcn.recipes import LgcnOnGraphs, LgcnOnNodes, LgcnRecipe, run_watching_test
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned
from reprolib.tasks.nodes import PLANETOID, SEEDS


def _plan(seeds: dict[str, int], **changes: object) -> dict[LgcnRecipe, int]:
    return {LgcnRecipe.for_dataset(name).changed(changes): count for name, count in seeds.items()}


TEN = dict.fromkeys(PLANETOID, 10)
FEW = {"cora": 5, "citeseer": 3, "pubmed": 3}

TABLE = planned(
    "lgcn_table",
    "LGCN, and the same network with GCN layers, on the Planetoid split (Tables 2 and 4)",
    _plan(SEEDS) | _plan(SEEDS, layer="gcn"),
)
RANDOM_SPLITS = planned(
    "lgcn_random_splits",
    "The same two networks on shared random splits",
    _plan(TEN, split="planetoid-random") | _plan(TEN, split="planetoid-random", layer="gcn"),
)
SUBGRAPHS = planned(
    "lgcn_subgraphs",
    "Training on the whole graph, and on the sub-graphs of Algorithm 1 as written (Table 5)",
    _plan(FEW | {"cora": 25, "citeseer": 12}, subgraph="whole")
    | _plan(FEW, subgraph="algorithm-1"),
)
SELECTIONS = planned(
    "lgcn_selection",
    "Other values of k, and selection that keeps negative values, on Cora (Figure 5)",
    {LgcnRecipe("cora", k=k): 5 for k in (2, 4, 16, 32)} | _plan({"cora": 5}, nonnegative=False),
)
WATCHING_TEST = planned(
    "lgcn_watching_test",
    "LGCN's highest test accuracy over all epochs, which is no result but may explain one",
    _plan(dict.fromkeys(PLANETOID, 5)),
    run=run_watching_test,
)
NADAM = planned(
    "lgcn_nadam",
    "LGCN with TensorFlow's version of its optimiser, which the authors' code uses",
    _plan(TEN, optimiser="tensorflow"),
)
PPI = planned(
    "lgcn_ppi",
    "LGCN, and the same network with GCN layers, on PPI with a short schedule (Table 3)",
    {LgcnPpiRecipe("ppi"): 2, LgcnPpiRecipe("ppi", layer="gcn"): 2},
)

CHAPTERS = {
    "lgcn": [TABLE, RANDOM_SPLITS, SUBGRAPHS, SELECTIONS, WATCHING_TEST, NADAM, PPI],
    "comparison": [
        comparison.on_nodes("lgcn", LgcnOnNodes),
        comparison.on_graphs("lgcn", LgcnOnGraphs),
    ],
}
