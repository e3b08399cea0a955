"""The experiments of the chapter ``dcnn``, and DCNN's others."""

from reprolib.papers.dcnn import graph_plans, limits
from reprolib.papers.dcnn.nodes import DCNN_NODES, MODELS, NODE_BASELINE
from reprolib.protocols.planetoid import CORA
from reprolib.study.experiment import Experiment

DATASETS = (CORA, "pubmed")
SHARES = {CORA: [tenth / 10 for tenth in range(1, 11)], "pubmed": [0.1, 0.2, 0.4, 0.7, 1.0]}
SPLITS = {CORA: 30, "pubmed": 20}
CURVE_SPLITS = {CORA: 20, "pubmed": 5}

HOPS = Experiment(
    "dcnn_hops",
    "DCNN with 0 to 10 hops on Cora and Pubmed (Table 1, Figure 2a)",
    {DCNN_NODES(CORA, hops=hops): SPLITS[CORA] for hops in range(11)}
    | {DCNN_NODES("pubmed", hops=hops): 10 if hops <= 5 else 5 for hops in range(11)}
    | {DCNN_NODES("pubmed"): SPLITS["pubmed"]},
    [DCNN_NODES(CORA), DCNN_NODES("pubmed", hops=0)],
)
VALIDATION_STEP = Experiment(
    "dcnn_validation_step",
    "DCNN with the update on validation data that the authors' code makes",
    {DCNN_NODES(name, validation_step=True): SPLITS[name] for name in DATASETS}
    | {DCNN_NODES(CORA, "tenths-in-order", train_share=0.1, validation_step=True): 3},
)
LEARNING_CURVES = Experiment(
    "dcnn_learning",
    "DCNN against the amount of training data (Figures 2b and 2c)",
    {
        DCNN_NODES(name, "tenths", train_share=share): CURVE_SPLITS[name]
        for name in DATASETS
        for share in SHARES[name]
    }
    | {DCNN_NODES(CORA, "tenths-in-order", train_share=share): 3 for share in SHARES[CORA]},
    [DCNN_NODES(CORA, "tenths", train_share=0.1)],
)
BASELINES = Experiment(
    "dcnn_baselines",
    "Logistic regression and diffusion kernels on Cora and Pubmed (Table 1)",
    {NODE_BASELINE(name, model=model): SPLITS[name] for name in DATASETS for model in MODELS}
    | {NODE_BASELINE(CORA, model=kernel, series=True): 3 for kernel in MODELS[2:]},
    [NODE_BASELINE(CORA, model="l2"), NODE_BASELINE(CORA, model="kled")],
)
BASELINE_CURVES = Experiment(
    "dcnn_baselines_learning",
    "The same baselines against the amount of training data (Figures 2b and 2c)",
    {
        NODE_BASELINE(name, "tenths", train_share=share, model=model): CURVE_SPLITS[name]
        for name in DATASETS
        for model in MODELS
        for share in SHARES[name]
    },
    small=lambda config: config.override(dataset=CORA, train_share=1.0),
)

SIZES = [500, 1000, 2000, 4000, 8000, 16000]
MEMORY = Experiment(
    "dcnn_memory",
    "Memory for the dense tensor P* and for sparse products, on growing parts of Pubmed",
    {limits.MEMORY("pubmed", nodes=nodes, form="dense"): 1 for nodes in SIZES}
    | {limits.MEMORY("pubmed", nodes=nodes): 1 for nodes in [*SIZES, 19717]},
)
RANGE = Experiment(
    "dcnn_range",
    "DCNN on generated paths whose answer lies a given number of hops away",
    {
        limits.RANGE("coloured-paths", hops=hops, distance=distance): 10
        for hops in (2, 5, 10)
        for distance in range(1, 11)
    },
    [limits.RANGE("coloured-paths", distance=1)],
)


CHAPTERS = {
    "dcnn": [HOPS, BASELINES, VALIDATION_STEP, LEARNING_CURVES, BASELINE_CURVES, MEMORY, RANGE],
    "dcnn_graphs": graph_plans.EXPERIMENTS,
}
