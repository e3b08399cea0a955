"""Plain networks that carry any layer, so that methods differ in nothing else."""

from collections.abc import Sequence
from typing import Any

from torch import Generator, Tensor, nn

from reprolib.graph import SparseMatrix
from reprolib.graph.batching import totals
from reprolib.graph.dropout import checked_rate, dropout


class _Backbone(nn.Module):
    """Convolutions that keep their width. A residual adds a learned linear map of the input."""

    def __init__(
        self, convs: Sequence[nn.Module], features: int, width: int, residual: bool, norm: bool
    ) -> None:
        super().__init__()
        self.embed, self.convs = nn.Linear(features, width), nn.ModuleList(convs)
        self.skips = nn.ModuleList(nn.Linear(width, width) for _ in convs if residual)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in convs if norm)

    def convolve(self, h: Tensor, operator: Any) -> Tensor:
        for layer, conv in enumerate(self.convs):
            z = conv(h, operator)
            if self.skips:
                z = z + self.skips[layer](h)
            if self.norms:
                z = self.norms[layer](z)
            h = z.relu()
        return h


class NodeBackbone(_Backbone):
    """A dense layer, the convolutions and a linear classifier, with dropout at both ends."""

    def __init__(
        self,
        convs: Sequence[nn.Module],
        features: int,
        width: int,
        classes: int,
        rate: float,
        residual: bool = False,
        norm: bool = False,
    ) -> None:
        super().__init__(convs, features, width, residual, norm)
        self.classify, self.rate = nn.Linear(width, classes), checked_rate(rate)

    def forward(
        self, x: Tensor | SparseMatrix, operator: Any, generator: Generator | None = None
    ) -> Tensor:
        return self.branches(x, [operator], generator)[0]

    def branches(
        self, x: Tensor | SparseMatrix, operators: Sequence[Any], generator: Generator | None = None
    ) -> list[Tensor]:
        """The logits under each operator, with the same weights."""
        rate = self.rate * self.training
        h = (dropout(x, rate, generator) @ self.embed.weight.T + self.embed.bias).relu()
        return [self.classify(dropout(self.convolve(h, op), rate, generator)) for op in operators]


class GraphBackbone(_Backbone):
    """A dense layer, the convolutions with batch normalisation, a sum over nodes, and a head."""

    def __init__(
        self,
        convs: Sequence[nn.Module],
        features: int,
        width: int,
        outputs: int,
        residual: bool = False,
    ) -> None:
        super().__init__(convs, features, width, residual, norm=True)
        output = nn.Linear(width, outputs)
        # A sum over the nodes is large, so random output weights would start far off.
        nn.init.zeros_(output.weight)
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), output)

    def forward(self, x: Tensor, operator: Any, batch: Tensor, num_graphs: int) -> Tensor:
        return self.head(totals(self.convolve(self.embed(x), operator), batch, num_graphs))


class Alone(nn.Linear):
    """Takes a convolution's place, and ignores the edges."""

    def forward(self, x: Tensor, operator: None = None) -> Tensor:
        return super().forward(x)
