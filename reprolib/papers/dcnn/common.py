"""DCNN under the common protocol, without the last tanh, which suits only the hinge loss."""

from dataclasses import dataclass, replace
from typing import Self

from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.errors import ReprolibError
from reprolib.graph import SparseMatrix, adjacency, random_walk
from reprolib.graph.batching import Groups
from reprolib.graph.dropout import dropout
from reprolib.methods import DCNN, DiffusionConv, GraphDCNN
from reprolib.methods.dcnn_graphs import Nonlinearity, Readout
from reprolib.papers.dcnn.hinge import CHUNK
from reprolib.protocol.common import DEPTHS, DROPOUTS, INSTEAD
from reprolib.protocol.graphs import CommonGraphRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.settings import setting
from reprolib.training import Collate, Learner, Problem
from reprolib.training.batches import full_batch, with_rows

MOST_VALUES = 150_000_000


def check_diffusion(data: Data, hops: int) -> None:
    if (values := data.x.numel() * (hops + 1)) > MOST_VALUES:
        raise ReprolibError(
            f"dcnn would keep {values:,} values, one for each node, feature and hop, and is "
            f"limited to {MOST_VALUES:,}. {INSTEAD}"
        )


class _DiffusionLayer(nn.Module):
    """DCNN with as many outputs as inputs."""

    def __init__(self, width: int, hops: int) -> None:
        super().__init__()
        self.conv, self.dense = DiffusionConv(width, hops), nn.Linear((hops + 1) * width, width)
        # At the authors' 0.01, a stack of these would pass on almost nothing.
        nn.init.ones_(self.conv.weight)

    def forward(self, x: Tensor, p: SparseMatrix) -> Tensor:
        return self.dense(self.conv(x, p).flatten(1))


@dataclass(frozen=True)
class DcnnOnNodes(HiddenRecipe):
    dropout: float = setting(0.0, "ours", "rate, before the classifier", 0, 0.99, DROPOUTS)
    layers: int = setting(1, "ours", "convolutions", 1, 100, tries=DEPTHS)
    hops: int = setting(2, "paper", "longest walk, H", 0, 50, tries=(1, 2, 3, 4))

    own_network_takes = ("hidden", "dropout")  # It has no hidden layer, so any width will do.

    def check_size(self, data: Data) -> None:
        if self.in_own_network:
            check_diffusion(data, self.hops)

    def conv(self) -> nn.Module:
        return _DiffusionLayer(self.hidden, self.hops)

    def operator(self, problem: Problem, random: Generator) -> SparseMatrix:
        return random_walk(problem.prepared.operator)

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        model = DCNN(problem.num_features, problem.outputs, self.hops)
        diffused = model.diffuse(problem.data.x, self.operator(problem, random))

        def logits(diffused: Tensor, random: Generator, nodes: Tensor) -> Tensor:
            z = model.conv.activate(diffused.index_select(0, nodes)).flatten(1)
            return model.dense(dropout(z, self.dropout * model.training, random))

        collate = with_rows(diffused, random)
        batches = full_batch(collate, problem, CHUNK)
        return Learner(model, problem, collate, logits, batches=batches, chunk=CHUNK)


class _Diffused(nn.Module):
    """DCNN from diffused features."""

    def __init__(self, dcnn: GraphDCNN) -> None:
        super().__init__()
        self.dcnn = dcnn

    def forward(self, diffused: Tensor, batch: Tensor, sizes: Tensor) -> Tensor:
        graphs = self.dcnn.read_out(self.dcnn.describe_nodes(diffused), batch, sizes)
        return self.dcnn.margins(graphs, sizes)


@dataclass(frozen=True)
class DcnnOnGraphs(CommonGraphRecipe):
    """The defaults are the repaired network. The paper's has ``mean`` and ``after``."""

    hops: int = setting(2, "paper", "longest walk, H", 0, 50, tries=(1, 2, 3, 4))
    readout: Readout = setting("sum", "ours", "how nodes are combined")
    nonlinearity: Nonlinearity = setting("network", "ours", "where f stands, against the readout")
    max_nodes: int = setting(0, "ours", "what a padded sum is divided by; 0 for the most nodes", 0)

    def fixed_to(self, data: Data) -> Self:
        return replace(self, max_nodes=self.max_nodes or int(data.batch.bincount().max()))

    def check_size(self, data: Data) -> None:
        check_diffusion(data, self.hops)

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        max_nodes = self.fixed_to(data).max_nodes
        dcnn = GraphDCNN(
            data.num_features, outputs, self.hops, self.readout, self.nonlinearity, max_nodes
        )
        # At the authors' 0.01, tanh would stay linear for most of a short schedule.
        nn.init.ones_(dcnn.conv.weight)
        return _Diffused(dcnn)

    def collate(self, data: Data, seed: int) -> Collate:
        p = random_walk(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))
        diffused = GraphDCNN(data.num_features, 1, self.hops).diffuse(data.x, p)
        groups = Groups(data.batch, len(data.y))

        def collate(graphs: Tensor) -> tuple[Tensor, ...]:
            nodes, batch = groups.members(graphs)
            return diffused.index_select(0, nodes), batch, groups.sizes[graphs]

        return collate
