"""AGCN (Li, Wang, Zhu and Huang 2018), and its networks under the common protocol."""

import torch
from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.errors import ReprolibError
from reprolib.graph import PaddedGraphs
from reprolib.methods import AGCNConv
from reprolib.papers.agcn.protocols import AGCN_GRAPHS, check_pairs, collate_padded, network
from reprolib.protocols.common import INSTEAD
from reprolib.protocols.common_graphs import LAYERS, on_graphs
from reprolib.protocols.common_nodes import ONE_LAYER, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.training import Config, Problem

# Every step compares all pairs of nodes, so time binds before memory does.
MOST_NODES = 2_000


def _check_nodes(config: Config, data: Data) -> None:
    if data.num_nodes > MOST_NODES:
        raise ReprolibError(
            f"This graph has {data.num_nodes:,} nodes, and agcn is limited to {MOST_NODES:,}: "
            f"it compares every pair of them at every step. {INSTEAD}"
        )


def _operator(config: Config, problem: Problem) -> PaddedGraphs:
    a = problem.prepared.operator
    edge_index = torch.stack([a.pattern.columns, a.pattern.rows])
    return PaddedGraphs(problem.data.x, edge_index, edge_weight=a.values)


def _network(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    papers = AGCN_GRAPHS(config.dataset, hidden=config.hidden, layers=config.layers)
    return network(papers, data, outputs, random)


_SHARED = in_backbone(lambda config: AGCNConv(config.hidden, config.hidden), _operator)
COMMON = [
    on_nodes("agcn", ONE_LAYER, shared=_SHARED, check_data=_check_nodes),
    on_graphs("agcn", LAYERS, _network, collate_padded, check_data=check_pairs),
]
METHOD = Method("agcn", "AGCN", COMMON, [AGCN_GRAPHS], "red", "D")
