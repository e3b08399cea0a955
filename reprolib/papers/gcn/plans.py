"""The experiments of the chapter ``gcn``."""

from reprolib.methods.gcn import RULES
from reprolib.papers.dcnn.nodes import DcnnNodeRecipe
from reprolib.papers.gcn.luo import LuoRecipe
from reprolib.papers.gcn.recipes import GcnOnGraphs, GcnOnNodes, GcnRecipe
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned
from reprolib.tasks.nodes import CORA, PLANETOID

TABLE = planned(
    "gcn_propagation",
    "GCN and the other propagation rules on the Planetoid split (Tables 2 and 3)",
    {GcnRecipe(name, propagation=rule): 100 for name in PLANETOID for rule in RULES}
    # A few runs of these stop at once, so their means need many.
    | {GcnRecipe("citeseer", propagation=rule): 1000 for rule in ("first-order", "mlp")},
    [GcnRecipe("cora")],
)
RANDOM_SPLITS = planned(
    "gcn_random_splits",
    "The same rules on shared random splits of the same sizes (Table 2)",
    {
        GcnRecipe(name, "planetoid-random", propagation=rule): 20
        for name in PLANETOID
        for rule in RULES
    }
    | {GcnRecipe("pubmed", "planetoid-random"): 100},
)
UNBALANCED = planned(
    "gcn_unbalanced_splits",
    "GCN on random splits whose training nodes are drawn with no regard to class (Table 2)",
    {GcnRecipe(name, "planetoid-unbalanced"): 20 for name in PLANETOID},
)
DEPTH_DATASETS = (CORA, "citeseer")
DEPTH_SPLITS = 5
DEPTH = planned(
    "gcn_depth",
    "GCN with 1 to 10 layers, with and without residual connections (Figure 5)",
    {
        GcnRecipe(
            name, "tenths", layers=layers, residual=residual, max_epochs=400, window=0
        ): DEPTH_SPLITS
        for name in DEPTH_DATASETS
        for layers in range(1, 11)
        for residual in ((False, True) if layers > 2 else (False,))
    },
    [GcnRecipe(CORA, "tenths", max_epochs=400, window=0)],
)
DCNN_DEPTH = planned(
    "gcn_depth_dcnn",
    "DCNN with 1 to 10 hops on the splits of gcn_depth",
    {
        DcnnNodeRecipe(name, "tenths", hops=hops): DEPTH_SPLITS
        for name in DEPTH_DATASETS
        for hops in (1, 2, 3, 5, 7, 10)
    },
)
LUO = planned(
    "comparison_luo",
    "GCN on three heterophilous graphs, with the settings and splits of Luo et al.",
    {
        LuoRecipe(
            "chameleon-filtered",
            "given",
            learning_rate=0.005,
            weight_decay=1e-3,
            epochs=200,
            layers=5,
            hidden=512,
            residual=False,
        ): 10,
        LuoRecipe("squirrel-filtered", "given", dropout=0.7): 10,
        LuoRecipe(
            "minesweeper",
            "given",
            weight_decay=0.0,
            epochs=2000,
            layers=12,
            hidden=64,
            metric="auc",
        ): 3,
    },
)

CHAPTERS = {
    "gcn": [TABLE, RANDOM_SPLITS, UNBALANCED, DEPTH, DCNN_DEPTH],
    "comparison": [
        comparison.on_nodes("gcn", GcnOnNodes, spot_check=True),
        comparison.on_graphs("gcn", GcnOnGraphs),
        LUO,
    ],
}
