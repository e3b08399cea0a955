"""Each method as a predictor for whole graphs under the common protocol."""

from dataclasses import dataclass
from typing import Any

from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.baselines.gin import GIN
from reprolib.experiments.agcn import AgcnRecipe, RivalRecipe
from reprolib.experiments.common import limits
from reprolib.experiments.common.graphs import GraphRecipe
from reprolib.experiments.graph_sets import Feed
from reprolib.experiments.neural_fp import feed_degree_groups
from reprolib.experiments.patchy_san import PatchyRecipe
from reprolib.graph import (
    Block,
    NeighbourLists,
    Sampler,
    SparseMatrix,
    adjacency,
    degree_patches,
    random_walk,
    renormalized_adjacency,
    scaled_laplacian,
)
from reprolib.graph.batching import GraphSet, Groups
from reprolib.methods import ChebConv, GCNConv, GraphDCNN, LGCNConv, PatchConv, SAGEConv
from reprolib.methods.dcnn_graphs import Nonlinearity, Readout
from reprolib.methods.hosts import GraphHost
from reprolib.methods.monet import degree_kernels
from reprolib.study.settings import setting


@dataclass(frozen=True)
class Layered(GraphRecipe):
    width: int = setting(32, "ours", "features of a node in a hidden layer", 2, 4096)
    layers: int = setting(3, "ours", "convolutions", 1, 100)


@dataclass(frozen=True)
class Hosted(Layered):
    """A layer whose paper classifies nodes, in one network that all such layers share."""

    def conv(self) -> nn.Module:
        raise NotImplementedError

    def operator(self, a: SparseMatrix) -> Any:
        raise NotImplementedError

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        convs = [self.conv() for _ in range(self.layers)]
        return GraphHost(convs, data.num_features, self.width, outputs)

    def feed(self, data: Data, seed: int) -> Feed:
        graph_set = GraphSet(data)

        def feed(graphs: Tensor) -> tuple[Any, ...]:
            x, edge_index, _, batch = graph_set.take(graphs)
            return x, self.operator(adjacency(edge_index, len(x), dtype=x.dtype)), batch

        return feed


class _Alone(nn.Linear):
    def forward(self, x: Tensor, operator: None = None) -> Tensor:
        return super().forward(x)


@dataclass(frozen=True)
class NoEdges(Hosted):
    def conv(self) -> nn.Module:
        return _Alone(self.width, self.width)

    def operator(self, a: SparseMatrix) -> None:
        return None


@dataclass(frozen=True)
class Cheb(Hosted):
    degree: int = setting(2, "ours", "K", 1, 200)

    def conv(self) -> nn.Module:
        return ChebConv(self.width, self.width, self.degree)

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return scaled_laplacian(a, 2)


@dataclass(frozen=True)
class Gcn(Hosted):
    def conv(self) -> nn.Module:
        return GCNConv(self.width, self.width)

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return renormalized_adjacency(a)


@dataclass(frozen=True)
class Lgcn(Hosted):
    k: int = setting(4, "ours", "values selected for each feature", 1, 128)

    def conv(self) -> nn.Module:
        return LGCNConv(self.width, self.width, self.k, nonnegative=True)

    def operator(self, a: SparseMatrix) -> NeighbourLists:
        return NeighbourLists(a, self.k)


@dataclass(frozen=True)
class Monet(Hosted):
    kernels: int = setting(2, "ours", "J", 1, 100)

    def conv(self) -> nn.Module:
        return PatchConv(self.width, self.width, degree_kernels(self.kernels), self.kernels, True)

    def operator(self, a: SparseMatrix) -> Any:
        return degree_patches(a)


@dataclass(frozen=True)
class Sage(Hosted):
    def conv(self) -> nn.Module:
        return SAGEConv(self.width, self.width)

    def operator(self, a: SparseMatrix) -> Block:
        return Block.whole(Sampler(a))


@dataclass(frozen=True)
class Agcn(Layered):
    def check_size(self, data: Data) -> None:
        limits.check_agcn_graphs(data, self.batch_size)

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        own = AgcnRecipe(self.dataset, width=self.width, layers=self.layers)
        return own.model(data, outputs, random)

    def feed(self, data: Data, seed: int) -> Feed:
        return AgcnRecipe(self.dataset).feed(data, seed)


@dataclass(frozen=True)
class NeuralFp(Layered):
    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return RivalRecipe.network(data, outputs, random, self.width, self.layers)

    def feed(self, data: Data, seed: int) -> Feed:
        return feed_degree_groups(data)


@dataclass(frozen=True)
class Patchy(GraphRecipe):
    size: int = setting(10, "paper", "k, the nodes in a field", 1, 100)

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return PatchyRecipe(self.dataset, size=self.size).model(data, outputs, random)

    def feed(self, data: Data, seed: int) -> Feed:
        nodes_only = data.clone()
        nodes_only.edge_attr = None
        return PatchyRecipe(self.dataset, size=self.size).feed(nodes_only, seed)


class _Diffused(nn.Module):
    """DCNN from diffused features, and without the last tanh, which suits only the hinge loss."""

    def __init__(self, dcnn: GraphDCNN) -> None:
        super().__init__()
        self.dcnn = dcnn

    def forward(self, diffused: Tensor, batch: Tensor, sizes: Tensor) -> Tensor:
        graphs = self.dcnn.read_out(self.dcnn.describe_nodes(diffused), batch, sizes)
        return self.dcnn.margins(graphs, sizes)


@dataclass(frozen=True)
class Dcnn(GraphRecipe):
    """The defaults are the repaired network. The paper's has ``mean`` and ``after``."""

    hops: int = setting(2, "paper", "longest walk, H", 0, 50)
    readout: Readout = setting("sum", "ours", "how nodes are combined")
    nonlinearity: Nonlinearity = setting("network", "ours", "where f stands, against the readout")

    def check_size(self, data: Data) -> None:
        limits.check_diffusion(data, self.hops)

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        variant = self.hops, self.readout, self.nonlinearity, int(data.batch.bincount().max())
        dcnn = GraphDCNN(data.num_features, outputs, *variant)
        # At the authors' 0.01, tanh would stay linear for most of a short schedule.
        nn.init.ones_(dcnn.conv.weight)
        return _Diffused(dcnn)

    def feed(self, data: Data, seed: int) -> Feed:
        p = random_walk(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))
        diffused = GraphDCNN(data.num_features, 1, self.hops).diffuse(data.x, p)
        groups = Groups(data.batch, len(data.y))

        def feed(graphs: Tensor) -> tuple[Tensor, ...]:
            nodes, batch = groups.members(graphs)
            return diffused.index_select(0, nodes), batch, groups.sizes[graphs]

        return feed


@dataclass(frozen=True)
class Gin(Layered):
    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return GIN(data.num_features, outputs, self.width, self.layers)

    def feed(self, data: Data, seed: int) -> Feed:
        graph_set = GraphSet(data)

        def feed(graphs: Tensor) -> tuple[Tensor, ...]:
            x, edge_index, _, batch = graph_set.take(graphs)
            return x, edge_index, batch

        return feed


GRAPH_METHODS: dict[str, type[GraphRecipe]] = {
    "chebnet": Cheb,
    "gcn": Gcn,
    "agcn": Agcn,
    "neural-fp": NeuralFp,
    "patchy-san": Patchy,
    "dcnn": Dcnn,
    "lgcn": Lgcn,
    "monet": Monet,
    "graphsage": Sage,
}
