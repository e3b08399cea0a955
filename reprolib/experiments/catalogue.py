"""Every recorded experiment, and every method that ``reprolib train`` offers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from reprolib.datasets.registry import SOURCES, canonical
from reprolib.errors import ReprolibError, unknown
from reprolib.experiments import (
    agcn,
    chebnet,
    dcnn,
    dcnn_baselines,
    dcnn_edges,
    dcnn_graph_plans,
    dcnn_graphs,
    dcnn_limits,
    dgcn,
    gcn,
    graph_sets,
    graphsage,
    graphsage_plans,
    images,
    lgcn,
    lgcn_ppi,
    monet,
    monet_superpixels,
    neural_fp,
    neural_fp_baselines,
    neural_fp_readings,
    nodes,
    patchy_san,
    patchy_san_baselines,
    spectral_network,
)
from reprolib.study.claims import judge, read_claims
from reprolib.study.experiment import Experiment, RunFunction, to_frame
from reprolib.study.record import recorded_runs
from reprolib.study.settings import Settings

CHAPTERS = {
    "spectral_network": [spectral_network.TABLE, spectral_network.NOISE, spectral_network.LONGER],
    "chebnet": [
        chebnet.SHALLOW,
        chebnet.HEADLINE,
        chebnet.SHORTENED,
        chebnet.GENTLER,
        chebnet.DEGREES,
    ],
    "gcn": [gcn.TABLE, gcn.RANDOM_SPLITS, gcn.UNBALANCED, gcn.DEPTH, gcn.DCNN_DEPTH],
    "agcn": [agcn.TABLE, agcn.NEURAL_FP, agcn.CHARGES, agcn.ABLATION],
    "neural_fp": [
        neural_fp.TABLE,
        neural_fp_baselines.TABLE,
        neural_fp.ALGORITHM_2,
        neural_fp_readings.RANDOM_WEIGHTS,
        neural_fp_readings.FRAGMENTS,
    ],
    "patchy_san": [patchy_san.TABLE, patchy_san_baselines.TABLE, patchy_san.VARIATIONS],
    "dcnn": [
        dcnn.HOPS,
        dcnn_baselines.TABLE,
        dcnn.VALIDATION_STEP,
        dcnn.LEARNING_CURVES,
        dcnn_baselines.LEARNING_CURVES,
        dcnn_limits.MEMORY,
        dcnn_limits.RANGE,
    ],
    "dcnn_graphs": [
        dcnn_graph_plans.TABLE,
        dcnn_graph_plans.BASELINES,
        dcnn_graph_plans.FACTORIAL,
        dcnn_graph_plans.STRUCTURE,
        dcnn_graph_plans.STOPPING,
        dcnn_graph_plans.REPAIRED,
        dcnn_graph_plans.GIN,
        dcnn_edges.EDGES,
    ],
    "dgcn": [dgcn.TABLE, dgcn.CONTROLLED, dgcn.VARIATIONS, dgcn.LAST_RELU],
    "lgcn": [
        lgcn.TABLE,
        lgcn.RANDOM_SPLITS,
        lgcn.SUBGRAPHS,
        lgcn.SELECTIONS,
        lgcn.WATCHING_TEST,
        lgcn_ppi.PPI,
    ],
    "monet": [
        monet.TABLE,
        monet.UNNORMALIZED,
        monet.GENTLER,
        monet_superpixels.SUPERPIXEL_TABLE,
    ],
    "graphsage": [
        graphsage_plans.SUPERVISED,
        graphsage_plans.UNSUPERVISED,
        graphsage_plans.BASELINES,
        graphsage_plans.VARIATIONS,
    ],
}
EXPERIMENTS = {each.name: each for experiments in CHAPTERS.values() for each in experiments}


class Recipe(NamedTuple):
    """How a method is trained for one kind of task."""

    settings: type[Settings]
    run: RunFunction
    metric: str = "accuracy"


def _on_graph_sets(settings: type[Settings]) -> dict[str, Recipe]:
    metrics = {"molecules": "rmse", "assays": "auc", "graphs": "accuracy"}
    return {task: Recipe(settings, graph_sets.run, metric) for task, metric in metrics.items()}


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


def find_experiments(names: Sequence[str]) -> list[Experiment]:
    """The experiments with these names. A chapter's name stands for all of its own."""
    found: dict[str, Experiment] = {}
    for name in names:
        if name not in CHAPTERS and name not in EXPERIMENTS:
            raise unknown("experiment or chapter", name, [*CHAPTERS, *EXPERIMENTS])
        found |= {each.name: each for each in CHAPTERS.get(name) or [EXPERIMENTS[name]]}
    return list(found.values())


def find_recipe(method: str, dataset: str, changes: Mapping[str, Any]) -> tuple[Recipe, Settings]:
    """A method's recipe for a data set, and its paper's settings with the given changes."""
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if "dataset" in changes:
        raise ReprolibError("The data set is not a setting. Choose it with --dataset.")
    name, recipes = canonical(dataset), METHODS[method]
    if SOURCES[name].task not in recipes:
        suitable = ", ".join(other for other, source in SOURCES.items() if source.task in recipes)
        raise ReprolibError(f"{method} does not train on {name}. It takes: {suitable}.")
    recipe = recipes[SOURCES[name].task]
    return recipe, recipe.settings.for_dataset(name).changed(changes)


def recorded_claims() -> pd.DataFrame:
    """Every claim, judged on the record."""
    claims = read_claims()
    names = claims.experiment.unique()
    return judge(claims, {name: to_frame(recorded_runs(EXPERIMENTS[name])) for name in names})
