"""Neural graph fingerprints (Duvenaud et al. 2015), also under the common protocol."""

from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.graph import DegreeGroups
from reprolib.methods import NeuralFPConv
from reprolib.papers.neural_fp.protocols import (
    NEURAL_FP_GRAPHS,
    collate_degree_groups,
    network_of_width,
)
from reprolib.protocols.common import ignores_weights
from reprolib.protocols.common_graphs import LAYERS, on_graphs
from reprolib.protocols.common_nodes import in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.training import Config, Hyperparameter, Problem

DEGREES = {
    "max_degree": Hyperparameter(
        5, "paper", "higher degrees share this one's weights", 0, 100, (0, 2, 5)
    )
}


def _layer(config: Config) -> NeuralFPConv:
    return NeuralFPConv(config.hidden, config.hidden, max_degree=config.max_degree)


def _operator(config: Config, problem: Problem) -> DegreeGroups:
    return DegreeGroups(problem.data.x, problem.data.edge_index, max_degree=config.max_degree)


def _network(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    return network_of_width(data, outputs, random, config.hidden, config.layers)


COMMON = [
    on_nodes("neural-fp", DEGREES, shared=in_backbone(_layer, _operator), caveats=ignores_weights),
    on_graphs("neural-fp", LAYERS, _network, collate_degree_groups),
]
METHOD = Method("neural-fp", "Neural FP", COMMON, [NEURAL_FP_GRAPHS], "sky", "v")
