"""Plain networks that carry a layer to a task for which its paper gives no network."""

from collections.abc import Sequence
from typing import Any

from torch import Generator, Tensor, nn

from reprolib.graph import SparseMatrix
from reprolib.graph.batching import totals
from reprolib.graph.dropout import checked_rate, dropout


class NodeHost(nn.Module):
    """A dense layer, convolutions that keep its width, and a linear classifier."""

    def __init__(
        self, convs: Sequence[nn.Module], features: int, width: int, classes: int, rate: float
    ) -> None:
        super().__init__()
        self.embed, self.convs = nn.Linear(features, width), nn.ModuleList(convs)
        self.classify, self.rate = nn.Linear(width, classes), checked_rate(rate)

    def forward(
        self, x: Tensor | SparseMatrix, operator: Any, generator: Generator | None = None
    ) -> Tensor:
        rate = self.rate * self.training
        h = (dropout(x, rate, generator) @ self.embed.weight.T + self.embed.bias).relu()
        for conv in self.convs:
            h = conv(h, operator).relu()
        return self.classify(dropout(h, rate, generator))


class GraphHost(nn.Module):
    """A dense layer, convolutions with batch normalisation, the sum over the nodes, and a head."""

    def __init__(self, convs: Sequence[nn.Module], features: int, width: int, outputs: int) -> None:
        super().__init__()
        self.embed, self.convs = nn.Linear(features, width), nn.ModuleList(convs)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in convs)
        output = nn.Linear(width, outputs)
        # A sum over the nodes is large, so random output weights would start far off.
        nn.init.zeros_(output.weight)
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), output)

    def forward(self, x: Tensor, operator: Any, batch: Tensor, num_graphs: int) -> Tensor:
        h = self.embed(x)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            h = norm(conv(h, operator)).relu()
        return self.head(totals(h, batch, num_graphs))
