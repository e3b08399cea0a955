"""The experiments of the chapter ``dcnn_graphs``."""

from itertools import product
from typing import Any, get_args

import pandas as pd

from reprolib.papers.dcnn import graph_baselines, structure
from reprolib.papers.dcnn.edges import DcnnEdgeRecipe
from reprolib.papers.dcnn.graph_baselines import GinRecipe, GraphBaseline
from reprolib.papers.dcnn.graphs import DcnnGraphRecipe, GraphProtocol, run_with_errors
from reprolib.protocol.planning import planned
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


TABLE = planned(
    "dcnn_graphs_table",
    "DCNN on whole graphs, with the authors' readout and the paper's (Table 2, Figure 3a)",
    {
        DcnnGraphRecipe(**WITH_PTC[task], hops=hops): 5
        if task.startswith("NCI")
        else SWEEP_SPLITS[task]
        for task in HOP_TASKS
        for hops in range(11)
    }
    | {
        DcnnGraphRecipe(**data, hops=hops, readout=readout): SPLITS
        for data in WITH_PTC.values()
        for hops in (2, 5)
        for readout in ("padded", "mean")
    }
    | {
        DcnnGraphRecipe(**data, **EQUATION_5, hops=0): SWEEP_SPLITS[task]
        for task, data in TASKS.items()
    }
    | {
        DcnnGraphRecipe(name, hops=hops): MANY_SPLITS
        for name, hops in [("mutag", 5), ("ptc", 2), ("nci109", 2), ("nci109", 5)]
    },
    [DcnnGraphRecipe("mutag")],
)
BASELINES = Experiment(
    "dcnn_graphs_baselines",
    "The majority class, size, label counts, logistic regression and the WL kernel (Table 2)",
    graph_baselines.run,
    {
        GraphBaseline(**data, model=model): SPLITS
        for data in WITH_PTC.values()
        for model in get_args(graph_baselines.GraphModel)
    }
    | {
        GraphBaseline(**TASKS[task], split="errica", model=model): FOLDS
        for task in FOLD_TASKS
        for model in ("size", "counts")
    }
    | {
        GraphBaseline(name, model=model): MANY_SPLITS
        for name in ("mutag", "enzymes")
        for model in ("l1", "l2")
    },
    graph_baselines.probe,
    GraphProtocol.probe_changes,
    [GraphBaseline("mutag", model="size"), GraphBaseline("nci1", model="counts")],
)
FACTORIAL = planned(
    "dcnn_graphs_factorial",
    "Readout, place of the nonlinearity and optimiser, crossed on shared splits",
    {
        DcnnGraphRecipe(**data, **cell): SWEEP_SPLITS[task]
        for task, data in TASKS.items()
        for cell in CELLS + OTHER_READOUTS
    },
    [DcnnGraphRecipe("mutag", readout="sum", nonlinearity="network", optimiser="converged")],
)
STOPPING = planned(
    "dcnn_graphs_stopping",
    "The authors' recipe with their update on validation data, and without early stopping",
    {
        DcnnGraphRecipe(**TASKS[task], **change): 10
        for task in ("MUTAG", "NCI1", "NCI109", "ENZYMES")
        for change in ({"validation_step": True}, {"window": DcnnGraphRecipe.max_epochs})
    },
)
REPAIRED = planned(
    "dcnn_graphs_repair",
    "The repaired DCNN with and without edges, on thirds and on Errica's folds, with its errors",
    {
        DcnnGraphRecipe(**TASKS[task], **REPAIR, hops=hops).changed({"split": split}): seeds
        for split, tasks, seeds in [("thirds", TASKS, SPLITS), ("errica", FOLD_TASKS, FOLDS)]
        for task in tasks
        for hops in (0, 2)
    }
    | {DcnnGraphRecipe(**TASKS[task], split="errica"): FOLDS for task in FOLD_TASKS}
    | {DcnnGraphRecipe(**TASKS[task]): SWEEP_SPLITS[task] for task in ERROR_TASKS},
    [DcnnGraphRecipe("proteins", **REPAIR)],
    run_with_errors,
)
GIN = planned(
    "dcnn_graphs_gin",
    "GIN on the folds of Errica et al.",
    {
        GinRecipe(**TASKS[task], split="errica", max_epochs=50 if task == "NCI1" else 100): FOLDS
        for task in FOLD_TASKS
    },
    revision=2,
)
STRUCTURE = Experiment(
    "dcnn_graphs_structure",
    "How alike the hops are, and which graphs a representation cannot tell apart",
    structure.measure,
    {GraphProtocol(**data): 1 for data in TASKS.values()},
    structure.probe,
    GraphProtocol.probe_changes,
)

BONDS = "mutag-bonds"
SIGNED = ("bitcoin-alpha", "bitcoin-otc")
EDGES = planned(
    "dcnn_edges",
    "DCNN on the signs of Bitcoin ratings and the types of MUTAG's bonds",
    {
        recipe: 10
        for name in (*SIGNED, BONDS)
        for recipe in [
            DcnnEdgeRecipe(name, hide_targets=False),
            *(
                DcnnEdgeRecipe(name, model=model, directed=directed)
                for model in ("dcnn", "converged", "counts")
                for directed in ((False, True) if name in SIGNED else (False,))
            ),
        ]
    },
    [DcnnEdgeRecipe(BONDS, model="converged")],
)

EXPERIMENTS = [TABLE, BASELINES, FACTORIAL, STRUCTURE, STOPPING, REPAIRED, GIN, EDGES]
