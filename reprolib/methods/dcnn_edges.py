"""DCNN for edges (Atwood and Towsley 2016, equation 6): the node model, with edges as nodes."""

import torch
from torch import Generator, Tensor, nn

from reprolib.graph import random_walk
from reprolib.graph.features import dense
from reprolib.graph.incidence import augmented_adjacency
from reprolib.methods.dcnn import DCNN


class EdgeDCNN(nn.Module):
    """Class scores ``(M, C)`` for the columns of ``edge_index``. List an undirected edge once.

    Nothing in ``edge_attr`` may give away the label of an edge whose score is trained or tested.

    Args:
        node_channels: The number of features of a node.
        edge_channels: The number of features of an edge.
        out_channels: :math:`C`, the number of classes.
        hops: :math:`H`, the longest walk. Other edges' features arrive at hop 2.
        directed: Diffuse twice, with edges joined only to their sources and then only to their
            targets, and keep both results. The paper's operator cannot tell the two ends apart.
    """

    def __init__(
        self,
        node_channels: int,
        edge_channels: int,
        out_channels: int,
        hops: int = 2,
        directed: bool = False,
    ) -> None:
        super().__init__()
        self.directed = directed
        channels = node_channels + edge_channels
        # Each diffusion brings a constant feature, and DCNN counts on one.
        self.network = DCNN(2 * channels + 1 if directed else channels, out_channels, hops)

    def reset_parameters(self, generator: Generator | None = None) -> None:
        self.network.reset_parameters(generator)

    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        return self.network.classify(self.diffuse(x, edge_index, edge_attr))

    def diffuse(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:
        """The edges' rows of :math:`P'^* X'`."""
        x = dense(x)
        features = torch.block_diag(x, edge_attr)
        diffused = []
        for ends in edge_index.split(1) if self.directed else [edge_index]:
            p = random_walk(augmented_adjacency(edge_index, ends, len(x), x.dtype))
            diffused.append(self.network.diffuse(features, p)[len(x) :])
        return torch.cat(diffused, dim=2)
