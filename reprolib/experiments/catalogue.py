"""Every recorded experiment, by chapter."""

from collections.abc import Sequence

import pandas as pd

from reprolib.errors import unknown
from reprolib.experiments import (
    agcn,
    chebnet,
    comparison,
    dcnn,
    dcnn_baselines,
    dcnn_edges,
    dcnn_graph_plans,
    dcnn_limits,
    dgcn,
    gcn,
    graphsage_plans,
    lgcn,
    lgcn_ppi,
    monet,
    monet_superpixels,
    neural_fp,
    neural_fp_baselines,
    neural_fp_readings,
    patchy_san,
    patchy_san_baselines,
    spectral_network,
)
from reprolib.study.claims import judge, read_claims
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.record import recorded_runs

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
    "comparison": [
        *comparison.NODES.values(),
        comparison.CUT_OFF,
        comparison.ONE_MATRIX,
        *comparison.GRAPHS.values(),
    ],
}
EXPERIMENTS = {each.name: each for experiments in CHAPTERS.values() for each in experiments}


def find_experiments(names: Sequence[str]) -> list[Experiment]:
    """The experiments with these names. A chapter's name stands for all of its own."""
    found: dict[str, Experiment] = {}
    for name in names:
        if name not in CHAPTERS and name not in EXPERIMENTS:
            raise unknown("experiment or chapter", name, [*CHAPTERS, *EXPERIMENTS])
        found |= {each.name: each for each in CHAPTERS.get(name) or [EXPERIMENTS[name]]}
    return list(found.values())


def recorded_claims() -> pd.DataFrame:
    """Every claim, judged on the record."""
    claims = read_claims()
    names = claims.experiment.unique()
    return judge(claims, {name: to_frame(recorded_runs(EXPERIMENTS[name])) for name in names})
