"""LGCN (Gao, Wang and Ji 2018), and its networks under the common protocol."""

from functools import partial

from torch import Generator

from reprolib.graph import NeighbourLists, renormalized_adjacency
from reprolib.methods import LGCN, LGCNConv
from reprolib.papers.lgcn.cuts import CutLearner, Cuts
from reprolib.papers.lgcn.ppi import LGCN_PPI
from reprolib.papers.lgcn.protocols import LGCN_NODES, keep_whole_graphs_statistics
from reprolib.protocols.common import DEPTHS
from reprolib.protocols.common_graphs import in_graph_backbone
from reprolib.protocols.common_nodes import in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.protocols.views import NodeGraph
from reprolib.training import Config, Hyperparameter, Learner, Problem
from reprolib.training.batches import full_batch

ON_NODES = {
    "layers": Hyperparameter(1, "paper", "LGCLs", 0, 20, DEPTHS),
    "k": Hyperparameter(8, "paper", "values selected for each feature", 1, 128, (4, 8)),
}
ON_GRAPHS = {"k": Hyperparameter(4, "ours", "values selected for each feature", 1, 128, (2, 4))}


def _layer(config: Config) -> LGCNConv:
    return LGCNConv(config.hidden, config.hidden, config.k, nonnegative=True)


def _operator(config: Config, problem: Problem) -> NeighbourLists:
    return NeighbourLists(problem.prepared.operator, config.k)


def _network(config: Config, problem: Problem, random: Generator) -> Learner:
    shape = problem.num_features, problem.outputs, config.hidden, config.layers
    model = LGCN(*shape, k=config.k, dropout=config.dropout)
    features, a = problem.prepared
    cuts = Cuts(model, NodeGraph(features, renormalized_adjacency(a)), random)
    batches = full_batch(partial(cuts.grown, rounds=2), problem)
    return CutLearner(model, problem, cuts.whole, batches)


_SHARED = in_backbone(_layer, _operator)
COMMON = [
    on_nodes("lgcn", ON_NODES, paper=_network, shared=_SHARED, settle=keep_whole_graphs_statistics),
    in_graph_backbone("lgcn", _layer, lambda config, a: NeighbourLists(a, config.k), ON_GRAPHS),
]
METHOD = Method("lgcn", "LGCN", COMMON, [LGCN_NODES, LGCN_PPI], "red", "^")
