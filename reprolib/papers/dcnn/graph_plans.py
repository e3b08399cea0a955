"""The experiments of the chapter ``dcnn_graphs``."""

from itertools import product
from typing import Any

import pandas as pd

from reprolib.papers.dcnn import structure
from reprolib.papers.dcnn.edges import DCNN_EDGES
from reprolib.papers.dcnn.graph_baselines import GIN_GRAPHS, GRAPH_BASELINE, GRAPH_MODELS
from reprolib.papers.dcnn.graphs import DCNN_GRAPHS, DCNN_WITH_ERRORS
from reprolib.study.experiment import Experiment

# Each task's data, under the name that the chapter gives it.
TASKS: dict[str, dict[str, Any]] = {
    "MUTAG": {"dataset": "mutag", "features": "labels"},
    "PTC_MR": {"dataset": "ptc-mr", "features": "labels"},
    "NCI1": {"dataset": "nci1", "features": "labels"},
    "NCI109": {"dataset": "nci109", "features": "labels"},
    "ENZYMES": {"dataset": "enzymes", "features": "labels"},
    "PROTEINS": {"dataset": "proteins", "features": "labels"},
    "IMDB constant": {"dataset": "imdb-binary", "features": "labels"},
    "IMDB degree": {"dataset": "imdb-binary", "features": "degree"},
}
# The paper's own PTC, with hydrogens. It is for Table 2, and takes no part in choosing the repair.
WITH_PTC = TASKS | {"PTC": {"dataset": "ptc", "features": "labels"}}
HOP_TASKS = ["MUTAG", "PTC", "PTC_MR", "NCI1", "NCI109", "ENZYMES"]
ERROR_TASKS = ["MUTAG", "NCI1", "ENZYMES", "PROTEINS"]
FOLD_TASKS = ["NCI1", "ENZYMES", "PROTEINS", "IMDB constant", "IMDB degree"]

SPLITS = 30
FOLDS = 10
# For the published results that 30 splits left undecided.
MANY_SPLITS = 300
# A large test set pins a score down in fewer splits, and its runs cost the most.
SWEEP_SPLITS = dict.fromkeys(WITH_PTC, 20) | {"MUTAG": 30, "NCI1": 10, "NCI109": 10}

FACTORS = {
    "readout": ("mean", "mean+size", "padded", "sum"),
    "nonlinearity": ("after", "before", "network"),
    "optimiser": ("adagrad", "converged"),
}
CELLS: list[dict[str, Any]] = [
    dict(zip(FACTORS, levels, strict=True)) for levels in product(*FACTORS.values())
]
OTHER_READOUTS: list[dict[str, Any]] = [
    {"readout": readout, "nonlinearity": nonlinearity, "optimiser": optimiser}
    for readout, optimiser in [("max", "adagrad"), ("max", "converged"), ("attention", "adagrad")]
    for nonlinearity in ("after", "network")
]
EQUATION_5 = CELLS[0]
AUTHORS = EQUATION_5 | {"readout": "padded"}
# What rank_repairs chooses on the record. A test holds it to that.
REPAIR: dict[str, Any] = AUTHORS | {"nonlinearity": "network", "optimiser": "converged"}


def rank_repairs(factorial: pd.DataFrame) -> pd.DataFrame:
    """The candidates, the chosen one first. It reads validation scores only.

    Of the variants whose validation accuracy, averaged over the tasks, is within a point of the
    best, the one with the fewest changes to the paper's model wins. Validation breaks ties.
    """
    by_task = factorial.groupby([*FACTORS, "dataset", "features"]).validation.mean()
    cells = by_task.groupby(list(FACTORS)).mean().reset_index()
    cells["changes"] = (cells[list(FACTORS)] != pd.Series(EQUATION_5)).sum(axis=1)
    near_best = cells.validation >= cells.validation.max() - 1
    cells["cost"] = cells.changes.where(near_best, len(FACTORS) + 1)
    ranked = cells.sort_values(["cost", "validation"], ascending=[True, False], kind="stable")
    return ranked.drop(columns="cost").reset_index(drop=True)


TABLE = Experiment(
    "dcnn_graphs_table",
    "DCNN on whole graphs, with the authors' readout and the paper's (Table 2, Figure 3a)",
    {
        DCNN_GRAPHS(**WITH_PTC[task], hops=hops): 5
        if task.startswith("NCI")
        else SWEEP_SPLITS[task]
        for task in HOP_TASKS
        for hops in range(11)
    }
    | {
        DCNN_GRAPHS(**data, hops=hops, readout=readout): SPLITS
        for data in WITH_PTC.values()
        for hops in (2, 5)
        for readout in ("padded", "mean")
    }
    | {
        DCNN_GRAPHS(**data, **EQUATION_5, hops=0): SWEEP_SPLITS[task]
        for task, data in TASKS.items()
    }
    | {
        DCNN_GRAPHS(name, hops=hops): MANY_SPLITS
        for name, hops in [("mutag", 5), ("ptc", 2), ("nci109", 2), ("nci109", 5)]
    },
    [DCNN_GRAPHS("mutag")],
)
BASELINES = Experiment(
    "dcnn_graphs_baselines",
    "The majority class, size, label counts, logistic regression and the WL kernel (Table 2)",
    {
        GRAPH_BASELINE(**data, model=model): SPLITS
        for data in WITH_PTC.values()
        for model in GRAPH_MODELS
    }
    | {
        GRAPH_BASELINE(**TASKS[task], split="errica", model=model): FOLDS
        for task in FOLD_TASKS
        for model in ("size", "counts")
    }
    | {
        GRAPH_BASELINE(name, model=model): MANY_SPLITS
        for name in ("mutag", "enzymes")
        for model in ("l1", "l2")
    },
    [GRAPH_BASELINE("mutag", model="size"), GRAPH_BASELINE("nci1", model="counts")],
)
FACTORIAL = Experiment(
    "dcnn_graphs_factorial",
    "Readout, place of the nonlinearity and optimiser, crossed on shared splits",
    {
        DCNN_GRAPHS(**data, **cell): SWEEP_SPLITS[task]
        for task, data in TASKS.items()
        for cell in CELLS + OTHER_READOUTS
    },
    [DCNN_GRAPHS("mutag", readout="sum", nonlinearity="network", optimiser="converged")],
)
STOPPING = Experiment(
    "dcnn_graphs_stopping",
    "The authors' protocol with their update on validation data, and without early stopping",
    {
        DCNN_GRAPHS(**TASKS[task], **change): 10
        for task in ("MUTAG", "NCI1", "NCI109", "ENZYMES")
        for change in ({"validation_step": True}, {"window": DCNN_GRAPHS.defaults["epochs"]})
    },
)
BUDGETS = Experiment(
    "dcnn_graphs_epochs",
    "The authors' protocol on NCI1 and NCI109, for fixed numbers of epochs",
    {
        DCNN_GRAPHS(name, epochs=epochs, window=epochs): 10
        for name in ("nci1", "nci109")
        for epochs in (10, 25, 50, 100)
    },
)
REPAIRED = Experiment(
    "dcnn_graphs_repair",
    "The repaired DCNN with and without edges, on thirds and on Errica's folds, with its errors",
    {
        DCNN_WITH_ERRORS(**TASKS[task], **REPAIR, hops=hops, split=split): seeds
        for split, tasks, seeds in [("thirds", TASKS, SPLITS), ("errica", FOLD_TASKS, FOLDS)]
        for task in tasks
        for hops in (0, 2)
    }
    | {DCNN_WITH_ERRORS(**TASKS[task], split="errica"): FOLDS for task in FOLD_TASKS}
    | {DCNN_WITH_ERRORS(**TASKS[task]): SWEEP_SPLITS[task] for task in ERROR_TASKS},
    [DCNN_WITH_ERRORS("proteins", **REPAIR)],
)
GIN = Experiment(
    "dcnn_graphs_gin",
    "GIN on the folds of Errica et al.",
    {
        GIN_GRAPHS(**TASKS[task], split="errica", epochs=50 if task == "NCI1" else 100): FOLDS
        for task in FOLD_TASKS
    },
    revision=2,
)
STRUCTURE = Experiment(
    "dcnn_graphs_structure",
    "How alike the hops are, and which graphs a representation cannot tell apart",
    {structure.STRUCTURE(**data): 1 for data in TASKS.values()},
)

BONDS = "mutag-bonds"
SIGNED = ("bitcoin-alpha", "bitcoin-otc")
EDGES = Experiment(
    "dcnn_edges",
    "DCNN on the signs of Bitcoin ratings and the types of MUTAG's bonds",
    {
        config: 10
        for name in (*SIGNED, BONDS)
        for config in [
            DCNN_EDGES(name, hide_targets=False),
            *(
                DCNN_EDGES(name, model=model, directed=directed)
                for model in ("dcnn", "converged", "counts")
                for directed in ((False, True) if name in SIGNED else (False,))
            ),
        ]
    },
    [DCNN_EDGES(BONDS, model="converged")],
)

EXPERIMENTS = [TABLE, BASELINES, FACTORIAL, STRUCTURE, STOPPING, BUDGETS, REPAIRED, GIN, EDGES]
