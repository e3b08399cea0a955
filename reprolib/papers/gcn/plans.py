"""The experiments of the chapter ``gcn``."""

from reprolib.methods.gcn import RULES
from reprolib.papers.dcnn.nodes import DCNN_NODES
from reprolib.papers.gcn.luo import LUO_NODES
from reprolib.papers.gcn.protocols import GCN_NODES, GCN_WATCHED
from reprolib.protocols.planetoid import CORA, PLANETOID
from reprolib.study.experiment import Experiment

TABLE = Experiment(
    "gcn_propagation",
    "GCN and the other propagation rules on the Planetoid split (Tables 2 and 3)",
    {GCN_NODES(name, propagation=rule): 100 for name in PLANETOID for rule in RULES}
    # A few runs of these stop at once, so their means need many.
    | {GCN_NODES("citeseer", propagation=rule): 1000 for rule in ("first-order", "mlp")},
    [GCN_NODES("cora")],
)
RANDOM_SPLITS = Experiment(
    "gcn_random_splits",
    "The same rules on shared random splits of the same sizes (Table 2)",
    {
        GCN_NODES(name, "planetoid-random", propagation=rule): 20
        for name in PLANETOID
        for rule in RULES
    }
    | {GCN_NODES("pubmed", "planetoid-random"): 100},
)
UNBALANCED = Experiment(
    "gcn_unbalanced_splits",
    "GCN on random splits whose training nodes are drawn with no regard to class (Table 2)",
    {GCN_NODES(name, "planetoid-unbalanced"): 20 for name in PLANETOID},
)
NELL = Experiment(
    "gcn_nell",
    "GCN on NELL for 200 epochs, with its 105 labels and with 500 (Table 2)",
    {GCN_WATCHED("nell"): 10, GCN_WATCHED("nell", "nell-500"): 5},
)
DEPTH_DATASETS = (CORA, "citeseer")
DEPTH_SPLITS = 5
DEPTH = Experiment(
    "gcn_depth",
    "GCN with 1 to 10 layers, with and without residual connections (Figure 5)",
    {
        GCN_NODES(
            name, "tenths", layers=layers, residual=residual, epochs=400, window=0
        ): DEPTH_SPLITS
        for name in DEPTH_DATASETS
        for layers in range(1, 11)
        for residual in ((False, True) if layers > 2 else (False,))
    },
    [GCN_NODES(CORA, "tenths", epochs=400, window=0)],
)
DCNN_DEPTH = Experiment(
    "gcn_depth_dcnn",
    "DCNN with 1 to 10 hops on the splits of gcn_depth",
    {
        DCNN_NODES(name, "tenths", hops=hops): DEPTH_SPLITS
        for name in DEPTH_DATASETS
        for hops in (1, 2, 3, 5, 7, 10)
    },
)
LUO = Experiment(
    "comparison_luo",
    "GCN on three heterophilous graphs, with the hyperparameters and splits of Luo et al.",
    {
        LUO_NODES(
            "chameleon-filtered",
            "given",
            learning_rate=0.005,
            weight_decay=1e-3,
            epochs=200,
            layers=5,
            hidden=512,
            residual=False,
        ): 10,
        LUO_NODES("squirrel-filtered", "given", dropout=0.7): 10,
        LUO_NODES(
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
    "gcn": [TABLE, RANDOM_SPLITS, UNBALANCED, NELL, DEPTH, DCNN_DEPTH],
    "comparison": [LUO],
}
