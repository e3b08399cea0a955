"""The experiments of the chapter ``dcnn``, and DCNN's others."""

from reprolib.papers.dcnn import graph_plans, limits, node_baselines
from reprolib.papers.dcnn.common import DcnnOnGraphs, DcnnOnNodes
from reprolib.papers.dcnn.limits import Memory, Range
from reprolib.papers.dcnn.node_baselines import MODELS, NodeBaseline
from reprolib.papers.dcnn.nodes import DcnnNodeRecipe
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned
from reprolib.study.experiment import Experiment
from reprolib.tasks.nodes import CORA

DATASETS = (CORA, "pubmed")
SHARES = {CORA: [tenth / 10 for tenth in range(1, 11)], "pubmed": [0.1, 0.2, 0.4, 0.7, 1.0]}
SPLITS = {CORA: 30, "pubmed": 20}
CURVE_SPLITS = {CORA: 20, "pubmed": 5}

HOPS = planned(
    "dcnn_hops",
    "DCNN with 0 to 10 hops on Cora and Pubmed (Table 1, Figure 2a)",
    {DcnnNodeRecipe(CORA, hops=hops): SPLITS[CORA] for hops in range(11)}
    | {DcnnNodeRecipe("pubmed", hops=hops): 10 if hops <= 5 else 5 for hops in range(11)}
    | {DcnnNodeRecipe("pubmed"): SPLITS["pubmed"]},
    [DcnnNodeRecipe(CORA), DcnnNodeRecipe("pubmed", hops=0)],
)
VALIDATION_STEP = planned(
    "dcnn_validation_step",
    "DCNN with the update on validation data that the authors' code makes",
    {DcnnNodeRecipe(name, validation_step=True): SPLITS[name] for name in DATASETS}
    | {DcnnNodeRecipe(CORA, "tenths-in-order", 0.1, validation_step=True): 3},
)
LEARNING_CURVES = planned(
    "dcnn_learning",
    "DCNN against the amount of training data (Figures 2b and 2c)",
    {
        DcnnNodeRecipe(name, "tenths", share): CURVE_SPLITS[name]
        for name in DATASETS
        for share in SHARES[name]
    }
    | {DcnnNodeRecipe(CORA, "tenths-in-order", share): 3 for share in SHARES[CORA]},
    [DcnnNodeRecipe(CORA, "tenths", 0.1)],
)
BASELINES = Experiment(
    "dcnn_baselines",
    "Logistic regression and diffusion kernels on Cora and Pubmed (Table 1)",
    node_baselines.run,
    {NodeBaseline(name, model=model): SPLITS[name] for name in DATASETS for model in MODELS}
    | {NodeBaseline(CORA, model=kernel, series=True): 3 for kernel in MODELS[2:]},
    node_baselines.probe,
    {"dataset": CORA},
    [NodeBaseline(CORA, model="l2"), NodeBaseline(CORA, model="kled")],
)
BASELINE_CURVES = Experiment(
    "dcnn_baselines_learning",
    "The same baselines against the amount of training data (Figures 2b and 2c)",
    node_baselines.run,
    {
        NodeBaseline(name, "tenths", share, model): CURVE_SPLITS[name]
        for name in DATASETS
        for model in MODELS
        for share in SHARES[name]
    },
    node_baselines.probe,
    {"dataset": CORA, "train_share": 1.0},
)

SIZES = [500, 1000, 2000, 4000, 8000, 16000]
MEMORY = Experiment(
    "dcnn_memory",
    "Memory for the dense tensor P* and for sparse products, on growing parts of Pubmed",
    limits.measure_memory,
    {Memory("pubmed", nodes, "dense"): 1 for nodes in SIZES}
    | {Memory("pubmed", nodes, "sparse"): 1 for nodes in [*SIZES, 19717]},
    limits.probe_memory,
    {"dataset": CORA, "nodes": 500},
)
RANGE = planned(
    "dcnn_range",
    "DCNN on generated paths whose answer lies a given number of hops away",
    {
        Range("coloured-paths", hops=hops, distance=distance): 10
        for hops in (2, 5, 10)
        for distance in range(1, 11)
    },
    [Range("coloured-paths", distance=1)],
)

PAPERS_NETWORK = {"readout": "mean", "nonlinearity": "after"}

CHAPTERS = {
    "dcnn": [HOPS, BASELINES, VALIDATION_STEP, LEARNING_CURVES, BASELINE_CURVES, MEMORY, RANGE],
    "dcnn_graphs": graph_plans.EXPERIMENTS,
    "comparison": [
        comparison.on_nodes("dcnn", DcnnOnNodes),
        comparison.on_graphs("dcnn", DcnnOnGraphs, [{}, PAPERS_NETWORK]),
    ],
}
