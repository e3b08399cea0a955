"""DCNN for whole graphs (Atwood and Towsley 2016, equation 5), with its readout laid open."""

from typing import Literal, get_args

import torch
from torch import Generator, Tensor, nn
from torch_geometric.utils import scatter, softmax

from reprolib.errors import ReprolibError, unknown
from reprolib.graph import SparseMatrix
from reprolib.graph.features import dense
from reprolib.methods.dcnn import DiffusionConv, reset_dense, with_constant

Readout = Literal["mean", "sum", "padded", "mean+size", "max", "attention"]
Nonlinearity = Literal["after", "before", "network"]

NETWORK_WIDTH = 64


class GraphDCNN(nn.Module):
    r"""Class scores for graphs. The defaults give :math:`Z = \tanh(W^c \odot \one^\top P^* X / N)`.

    Takes ``x`` of shape ``(N, F)`` and the graph of each node, ``batch``, and returns ``(G, C)``.

    Args:
        in_channels: :math:`F`, the number of features.
        out_channels: :math:`C`, the number of classes.
        hops: :math:`H`, the longest walk.
        readout: How a graph's nodes are combined. ``padded`` is the sum over ``max_nodes``, which
            is what the authors' code computes. ``mean+size`` appends :math:`N` over ``max_nodes``.
        nonlinearity: Whether :math:`\tanh(W^c \odot \cdot)` comes ``after`` the readout or
            ``before`` it. ``network`` is ``before``, and then a dense ReLU layer on each node.
        max_nodes: The size of the data set's largest graph, for ``padded`` and ``mean+size``.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hops: int = 2,
        readout: Readout = "mean",
        nonlinearity: Nonlinearity = "after",
        max_nodes: int = 0,
    ) -> None:
        super().__init__()
        if readout not in get_args(Readout):
            raise unknown("readout", readout, get_args(Readout))
        if nonlinearity not in get_args(Nonlinearity):
            raise unknown("nonlinearity", nonlinearity, get_args(Nonlinearity))
        if readout in ("padded", "mean+size") and max_nodes < 1:
            raise ReprolibError(f"The readout {readout!r} needs max_nodes.")
        self.readout, self.nonlinearity, self.max_nodes = readout, nonlinearity, max_nodes
        self.conv = DiffusionConv(in_channels + 1, hops)
        activations = self.conv.weight.numel()
        width = NETWORK_WIDTH if nonlinearity == "network" else activations
        self.network = nn.Linear(activations, width) if nonlinearity == "network" else None
        self.gate = nn.Linear(width, 1) if readout == "attention" else None
        self.dense = nn.Linear(width + (readout == "mean+size"), out_channels)
        self.reset_parameters()

    def reset_parameters(self, generator: Generator | None = None) -> None:
        self.conv.reset_parameters(generator)
        for layer in filter(None, (self.network, self.gate, self.dense)):
            reset_dense(layer, generator)

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor | SparseMatrix,
        batch: Tensor | None = None,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        x = dense(x)
        if batch is None:
            batch = x.new_zeros(len(x), dtype=torch.long)
        nodes = self.describe_nodes(self.diffuse(x, edge_index, edge_weight))
        sizes = batch.bincount()
        return self.classify(self.read_out(nodes, batch, sizes), sizes)

    def diffuse(
        self, x: Tensor, edge_index: Tensor | SparseMatrix, edge_weight: Tensor | None = None
    ) -> Tensor:
        """:math:`P^* X`, with the constant feature."""
        return self.conv.diffuse(with_constant(x), edge_index, edge_weight)

    def describe_nodes(self, diffused: Tensor) -> Tensor:
        """One row per node: what happens ahead of the readout."""
        if self.nonlinearity == "after":
            return diffused.flatten(1)
        z = self.conv.activate(diffused).flatten(1)
        return z if self.network is None else self.network(z).relu()

    def read_out(self, nodes: Tensor, batch: Tensor, sizes: Tensor) -> Tensor:
        """One row per graph."""
        if self.readout == "max":
            return scatter(nodes, batch, dim_size=len(sizes), reduce="max")
        if self.gate is not None:
            nodes = softmax(self.gate(nodes), batch, num_nodes=len(sizes)) * nodes
        total = nodes.new_zeros(len(sizes), nodes.size(1)).index_add(0, batch, nodes)
        if self.readout in ("mean", "mean+size"):
            return total / sizes[:, None]
        return total / self.max_nodes if self.readout == "padded" else total

    def classify(self, graphs: Tensor, sizes: Tensor) -> Tensor:
        """Class scores: what happens behind the readout."""
        return torch.tanh(self.margins(graphs, sizes))

    def margins(self, graphs: Tensor, sizes: Tensor) -> Tensor:
        """The class scores before their tanh."""
        if self.nonlinearity == "after":
            graphs = self.conv.activate(graphs.unflatten(1, self.conv.weight.shape)).flatten(1)
        return self.dense(self.with_size(graphs, sizes))

    def with_size(self, graphs: Tensor, sizes: Tensor) -> Tensor:
        """Append the node count, if the readout asks for it."""
        if self.readout != "mean+size":
            return graphs
        return torch.cat([graphs, sizes[:, None].to(graphs) / self.max_nodes], dim=1)
