"""Every method that ``reprolib train`` offers, and how it trains on each kind of task."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from reprolib.datasets.registry import SOURCES, canonical
from reprolib.errors import ReprolibError, unknown
from reprolib.experiments import (
    agcn,
    chebnet,
    dcnn,
    dcnn_edges,
    dcnn_graphs,
    dgcn,
    gcn,
    graph_sets,
    graphsage,
    images,
    lgcn,
    lgcn_ppi,
    monet,
    monet_superpixels,
    neural_fp,
    nodes,
    patchy_san,
    spectral_network,
)
from reprolib.experiments.common import protocol
from reprolib.experiments.common.graph_methods import GRAPH_METHODS
from reprolib.experiments.common.node_methods import NODE_METHODS
from reprolib.study.experiment import RunFunction
from reprolib.study.settings import Settings

GRAPH_SET_METRICS = {"molecules": "rmse", "assays": "auc", "graphs": "accuracy"}
TASKS = {
    "nodes": "the nodes of one graph",
    "labels": "nodes with many labels",
    "edges": "edges",
    "images": "images",
    **dict.fromkeys(GRAPH_SET_METRICS, "sets of graphs or molecules"),
}


class Recipe(NamedTuple):
    """How a method is trained for one kind of task."""

    settings: type[Settings]
    run: RunFunction
    metric: str = "accuracy"


def _on_graph_sets(settings: type[Settings]) -> dict[str, Recipe]:
    return {
        task: Recipe(settings, graph_sets.run, metric) for task, metric in GRAPH_SET_METRICS.items()
    }


# What each method's paper, or its authors' code, does on each kind of task.
METHODS = {
    "spectral-network": {
        "images": Recipe(spectral_network.SpectralRecipe, spectral_network.run),
        "nodes": Recipe(spectral_network.SpectralNodeRecipe, nodes.run),
    },
    "chebnet": {
        "images": Recipe(chebnet.ChebRecipe, images.run),
        "nodes": Recipe(chebnet.ChebNodeRecipe, nodes.run),
    },
    "gcn": {"nodes": Recipe(gcn.GcnRecipe, nodes.run)},
    "agcn": _on_graph_sets(agcn.AgcnRecipe),
    "neural-fp": _on_graph_sets(neural_fp.NeuralFpRecipe),
    "patchy-san": _on_graph_sets(patchy_san.PatchyRecipe),
    "dcnn": {
        "nodes": Recipe(dcnn.NodeRecipe, dcnn.run),
        "graphs": Recipe(dcnn_graphs.GraphRecipe, dcnn_graphs.run),
        "edges": Recipe(dcnn_edges.EdgeRecipe, dcnn_edges.run, "auc"),
    },
    "dgcn": {"nodes": Recipe(dgcn.DgcnRecipe, dgcn.run)},
    "lgcn": {
        "nodes": Recipe(lgcn.LgcnRecipe, lgcn.run),
        "labels": Recipe(lgcn_ppi.LgcnPpiRecipe, lgcn_ppi.run, "micro_f1"),
    },
    "monet": {
        "nodes": Recipe(monet.MonetRecipe, monet.run),
        "images": Recipe(monet_superpixels.SuperpixelRecipe, monet_superpixels.run),
    },
    "graphsage": {
        "nodes": Recipe(graphsage.SageRecipe, graphsage.run),
        "labels": Recipe(graphsage.SageRecipe, graphsage.run, "micro_f1"),
    },
}


# Where the paper has no recipe, and on users' own data, the common protocol stands in.
COMMON: dict[str, Mapping[str, type[protocol.CommonRecipe]]] = {
    "nodes": NODE_METHODS,
    **dict.fromkeys(GRAPH_SET_METRICS, GRAPH_METHODS),
}


def common_recipe(method: str, task: str) -> type[protocol.CommonRecipe]:
    _require(method, task, TASKS[task])
    return COMMON[task][method]


def find_recipe(method: str, dataset: str, changes: Mapping[str, Any]) -> tuple[Recipe, Settings]:
    """A method's recipe for a named data set, and its settings with the given changes."""
    name = canonical(dataset)
    task = SOURCES[name].task
    _require(method, task, name)
    recipe = METHODS[method].get(task) or Recipe(
        COMMON[task][method], protocol.run, GRAPH_SET_METRICS.get(task, "accuracy")
    )
    return recipe, recipe.settings.for_dataset(name).changed(changes)


def _require(method: str, task: str, data: str) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    able = [name for name in METHODS if task in METHODS[name] or name in COMMON.get(task, {})]
    if method not in able:
        raise ReprolibError(f"{method} does not train on {data}. These do: {', '.join(able)}.")
