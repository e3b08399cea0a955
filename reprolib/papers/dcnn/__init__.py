"""DCNN (Atwood and Towsley 2016), and its networks under the common protocol.

Those lack the last tanh, which suits only the hinge loss. On graphs the defaults are the repaired
network, and the paper's has ``mean`` and ``after``. On directed nodes they diffuse twice, along
the edges and against them, where the paper's protocol only follows them.
"""

from dataclasses import replace

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.graph import SparseMatrix, adjacency, random_walk
from reprolib.graph.batching import Groups
from reprolib.graph.dropout import dropout
from reprolib.methods import DCNN, DiffusionConv, GraphDCNN
from reprolib.papers.dcnn.edges import DCNN_EDGES
from reprolib.papers.dcnn.graphs import DCNN_GRAPHS, graph_network, largest_graph
from reprolib.papers.dcnn.hinge import CHUNK, check_diffusion
from reprolib.papers.dcnn.nodes import DCNN_NODES
from reprolib.protocols.common import DROPOUTS
from reprolib.protocols.common_graphs import on_graphs
from reprolib.protocols.common_nodes import ONE_LAYER, PLAIN, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.training import Collate, Config, Hyperparameter, Learner, Problem
from reprolib.training.batches import full_batch, with_rows
from reprolib.training.protocol import DIRECTED

HOPS = {"hops": Hyperparameter(2, "paper", "longest walk, H", 0, 50, (1, 2, 3, 4))}
ON_NODES = {
    "dropout": Hyperparameter(0.0, "ours", "dropout rate before the classifier", 0, 0.99, DROPOUTS),
    **ONE_LAYER,
    **HOPS,
    **DIRECTED,
}
ON_GRAPHS = HOPS | {
    name: replace(DCNN_GRAPHS.hyperparameters[name], default=default, origin="ours")
    for name, default in {"readout": "sum", "nonlinearity": "network", "max_nodes": 0}.items()
}


class _DiffusionLayer(nn.Module):
    """DCNN with as many outputs as inputs."""

    def __init__(self, width: int, hops: int, walks: int) -> None:
        super().__init__()
        self.conv = DiffusionConv(walks * width, hops)
        self.dense = nn.Linear((hops + 1) * walks * width, width)
        # At the authors' 0.01, a stack of these would pass on almost nothing.
        nn.init.ones_(self.conv.weight)

    def forward(self, x: Tensor, walks: list[SparseMatrix]) -> Tensor:
        return self.dense(self.conv.activate(_diffuse(self.conv, x, walks)).flatten(1))


def _operator(config: Config, problem: Problem) -> list[SparseMatrix]:
    a = problem.prepared.operator
    return [random_walk(a), random_walk(a.T)] if config.directed else [random_walk(a)]


def _diffuse(layer: DCNN | DiffusionConv, x: Tensor, walks: list[SparseMatrix]) -> Tensor:
    parts = [layer.diffuse(x, p) for p in walks]
    return torch.cat(parts, dim=2) if parts[1:] else parts[0]


def _on_nodes(config: Config, problem: Problem, random: Generator) -> Learner:
    """It has no hidden layer, so ``hidden`` is idle."""
    walks = _operator(config, problem)
    # Each walk has its constant feature, and the network counts one.
    model = DCNN(len(walks) * (problem.num_features + 1) - 1, problem.outputs, config.hops)
    diffused = _diffuse(model, problem.data.x, walks)

    def logits(diffused: Tensor, random: Generator, nodes: Tensor) -> Tensor:
        z = model.conv.activate(diffused.index_select(0, nodes)).flatten(1)
        return model.dense(dropout(z, config.dropout * model.training, random))

    collate = with_rows(diffused, random)
    batches = full_batch(collate, problem, CHUNK)
    return Learner(model, problem, collate, logits, batches=batches, chunk=CHUNK)


def _check_nodes(config: Config, data: Data) -> None:
    if config.backbone == "paper":
        check_diffusion(config, data, 1 + config.directed)


class _Diffused(nn.Module):
    """DCNN from diffused features."""

    def __init__(self, dcnn: GraphDCNN) -> None:
        super().__init__()
        self.dcnn = dcnn

    def forward(self, diffused: Tensor, batch: Tensor, sizes: Tensor) -> Tensor:
        graphs = self.dcnn.read_out(self.dcnn.describe_nodes(diffused), batch, sizes)
        return self.dcnn.margins(graphs, sizes)


def _on_graphs(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    dcnn = graph_network(config, data, outputs)
    # At the authors' 0.01, tanh would stay linear for most of a short training.
    nn.init.ones_(dcnn.conv.weight)
    return _Diffused(dcnn)


def _collate_diffused(config: Config, data: Data, seed: int) -> Collate:
    p = random_walk(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))
    diffused = GraphDCNN(data.num_features, 1, config.hops).diffuse(data.x, p)
    groups = Groups(data.batch, len(data.y))

    def collate(graphs: Tensor) -> tuple[Tensor, ...]:
        nodes, batch = groups.members(graphs)
        return diffused.index_select(0, nodes), batch, groups.sizes[graphs]

    return collate


COMMON = [
    on_nodes(
        "dcnn",
        ON_NODES,
        paper=_on_nodes,
        shared=in_backbone(
            lambda config: _DiffusionLayer(config.hidden, config.hops, 1 + config.directed),
            _operator,
        ),
        paper_backbone=PLAIN | {"layers": 1},
        check_data=_check_nodes,
    ),
    on_graphs(
        "dcnn",
        ON_GRAPHS,
        _on_graphs,
        _collate_diffused,
        check_data=check_diffusion,
        resolve=largest_graph,
    ),
]
METHOD = Method("dcnn", "DCNN", COMMON, [DCNN_NODES, DCNN_GRAPHS, DCNN_EDGES], "blue", "o")
