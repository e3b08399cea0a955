"""GCN (Kipf and Welling 2017), and its networks under the common protocol."""

from torch import Generator

from reprolib.graph import SparseMatrix, renormalized_adjacency
from reprolib.methods import GCN, GCNConv
from reprolib.papers.gcn.protocols import GCN_NODES
from reprolib.protocols.common_graphs import in_graph_backbone
from reprolib.protocols.common_nodes import can_stack, convolving, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.training import Config, Learner, Problem


def _layer(config: Config) -> GCNConv:
    return GCNConv(config.hidden, config.hidden)


def _operator(config: Config, problem: Problem) -> SparseMatrix:
    return renormalized_adjacency(problem.prepared.operator)


def _network(config: Config, problem: Problem, random: Generator) -> Learner:
    model = GCN(problem.num_features, problem.outputs, config.hidden, config.layers, config.dropout)
    return convolving(model, _operator(config, problem), problem, random)


COMMON = [
    on_nodes("gcn", paper=_network, shared=in_backbone(_layer, _operator), stacks=can_stack),
    in_graph_backbone("gcn", _layer, lambda config, a: renormalized_adjacency(a)),
]
METHOD = Method("gcn", "GCN", COMMON, [GCN_NODES], "green", "o")
