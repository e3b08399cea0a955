"""The chapter ``comparison``: every method under the common protocol, on the same splits."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from reprolib.experiments.common import graphs, nodes
from reprolib.experiments.common.graph_methods import GRAPH_METHODS, Gin, NoEdges
from reprolib.experiments.common.node_methods import NODE_METHODS, LabelPropagation, Mlp
from reprolib.experiments.common.protocol import CommonRecipe, run
from reprolib.experiments.dcnn import CORA
from reprolib.experiments.nodes import PLANETOID
from reprolib.study.experiment import Experiment

RUNS = 10
NODE_SPLITS = {
    **dict.fromkeys(PLANETOID, "planetoid-random"),
    "chameleon-filtered": "given",
    "actor": "given",
}
GRAPH_SPLITS = {"mutag": "10-fold", "proteins": "errica", "nci1": "errica"}

# The graphs that a dense method takes. It refuses the others.
WITHIN_LIMITS = {
    "spectral-network": [name for name in NODE_SPLITS if name != "pubmed"],
    "agcn": ["chameleon-filtered"],
}
PENALTIES = [{"weight_decay": 5e-4}, {"weight_decay": 1e-2}]
PAPERS_DCNN = {"readout": "mean", "nonlinearity": "after"}


def _plan(
    recipe: type[CommonRecipe], splits: dict[str, str], choices: Iterable[dict[str, Any]]
) -> dict[CommonRecipe, int]:
    return {
        recipe(name).changed({"split": split} | choice): RUNS
        for choice in choices
        for name, split in splits.items()
    }


def _on_nodes(method: str, recipe: type[CommonRecipe]) -> Experiment:
    trains = recipe is not LabelPropagation
    splits = {name: NODE_SPLITS[name] for name in WITHIN_LIMITS.get(method, NODE_SPLITS)}
    return Experiment(
        f"comparison_nodes_{method.replace('-', '_')}",
        f"{method} on nodes under the common protocol, with two settings",
        run,
        _plan(recipe, splits, PENALTIES if trains else [{"alpha": 0.9}, {"alpha": 0.5}]),
        nodes.probe,
        {"dataset": CORA, "split": "random"} | ({"epochs": 3} if trains else {}),
        [recipe("cora", "planetoid-random")] if method in ("gcn", "label-propagation") else [],
    )


def _on_graphs(method: str, recipe: type[CommonRecipe]) -> Experiment:
    return Experiment(
        f"comparison_graphs_{method.replace('-', '_')}",
        f"{method} on whole graphs under the common protocol",
        run,
        _plan(recipe, GRAPH_SPLITS, [{}, PAPERS_DCNN] if method == "dcnn" else [{}]),
        graphs.probe,
        {"dataset": "mutag", "split": "random"},
    )


def _follow_up(
    name: str, summary: str, method: str, datasets: Iterable[str], **changes: int
) -> Experiment:
    """Planned after the comparison's scores were seen, to explain one. It enters no ranking."""
    splits = {dataset: NODE_SPLITS[dataset] for dataset in datasets}
    plan = _plan(NODE_METHODS[method], splits, [penalty | changes for penalty in PENALTIES])
    return replace(NODES[method], name=name, summary=summary, plan=plan)


NODES = {
    method: _on_nodes(method, recipe)
    for method, recipe in (
        NODE_METHODS | {"mlp": Mlp, "label-propagation": LabelPropagation}
    ).items()
}
GRAPHS = {
    method: _on_graphs(method, recipe)
    for method, recipe in (GRAPH_METHODS | {"no-edges": NoEdges, "gin": Gin}).items()
}
CUT_OFF = _follow_up(
    "comparison_cut_off",
    "The Spectral Network on Citeseer, with more frequencies than that has components",
    "spectral-network",
    ["citeseer"],
    frequencies=1000,
)
ONE_MATRIX = _follow_up(
    "comparison_one_matrix",
    "Neural FP on the citation networks, with one matrix for all degrees",
    "neural-fp",
    PLANETOID,
    max_degree=0,
)
