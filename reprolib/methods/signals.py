"""The network with which both spectral papers classify signals that share one graph."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import max_pool2d

from reprolib.graph.dropout import dropout


class SignalNetwork(nn.Module):
    """Convolutions, each with a bias a map, ReLU and pooling, and then a dense head.

    Takes signals ``(B, N)`` and one prepared operator for each convolution. ``pool`` consecutive
    nodes are pooled, so they must be in the order of a coarsening hierarchy.
    """

    def __init__(
        self, convs: Sequence[nn.Module], maps: Sequence[int], pool: int, head: "DenseHead"
    ) -> None:
        super().__init__()
        self.convs, self.pool, self.head = nn.ModuleList(convs), pool, head
        self.biases = nn.ParameterList(torch.zeros(count) for count in maps)

    def forward(
        self, signals: Tensor, operators: Sequence[Any], generator: Generator | None = None
    ) -> Tensor:
        x = signals.T[:, :, None]
        for conv, bias, operator in zip(self.convs, self.biases, operators, strict=True):
            # The maximum commutes with the bias and the ReLU, and leaves them less to do.
            x = (pool_nodes(conv(x, operator), self.pool) + bias).relu()
        return self.head(x.transpose(0, 1).flatten(1), generator)


class DenseHead(nn.Module):
    """Dense layers of these ``widths``, with ReLU and dropout between them."""

    def __init__(self, widths: Sequence[int], dropout: float = 0) -> None:
        super().__init__()
        self.layers, self.dropout = nn.ModuleList(map(nn.Linear, widths, widths[1:])), dropout

    def forward(self, x: Tensor, generator: Generator | None = None) -> Tensor:
        *hidden, last = self.layers
        for layer in hidden:
            x = dropout(layer(x).relu(), self.dropout * self.training, generator)
        return last(x)


def pool_nodes(x: Tensor, size: int) -> Tensor:
    """The maximum over each run of ``size`` nodes, along the first dimension."""
    if size == 1:
        return x
    # An image one pixel wide with its channels last has the fastest kernel.
    image = x.reshape(1, len(x), 1, -1).permute(0, 3, 1, 2)
    return max_pool2d(image, (size, 1)).permute(0, 2, 3, 1).reshape(-1, *x.shape[1:])
