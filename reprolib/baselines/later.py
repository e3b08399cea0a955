"""Three later methods, from torch-geometric's layers. They enter as a custom model does."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from torch import Tensor, nn
from torch.nn.functional import elu
from torch_geometric import nn as pyg

from reprolib.graph import SparseMatrix
from reprolib.graph.dropout import dropout
from reprolib.graph.features import dense, quicker_form
from reprolib.methods.backbones import NodeBackbone

Space = Mapping[str, Sequence[Any]]


class SGC(nn.Module):
    """Logistic regression on features that were averaged ``hops`` times (Wu et al. 2019)."""

    space: ClassVar[Space] = {"hops": (1, 2, 3, 5)}

    def __init__(self, in_channels: int, out_channels: int, hops: int = 2) -> None:
        super().__init__()
        self.conv = pyg.SGConv(in_channels, out_channels, hops, cached=True)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.conv(x, edge_index)


class _OnOneGraph(nn.Module):
    """Like a cached layer, it keeps the features of its first call, in their quicker form."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.features: Tensor | SparseMatrix | None = None

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        if self.features is None:
            self.features = quicker_form(x)
        return self.network(self.features, edge_index)


class APPNP(_OnOneGraph):
    """An MLP whose class scores are spread by personalised PageRank (Gasteiger et al. 2019)."""

    space: ClassVar[Space] = {"teleport": (0.1, 0.2, 0.5, 0.9)}

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hidden: int = 32,
        dropout: float = 0.5,
        teleport: float = 0.1,
    ) -> None:
        super().__init__(NodeBackbone([], in_channels, hidden, out_channels, dropout))
        self.spread = pyg.APPNP(10, teleport, cached=True)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.spread(super().forward(x, edge_index), edge_index)


class _AttentionChain(nn.Module):
    """The GAT paper's network, with dropout on each layer's input and on its attention."""

    def __init__(self, widths: Sequence[int], heads: int, rate: float) -> None:
        super().__init__()
        *hidden, last = pairwise(widths)
        convs = [pyg.GATConv(i, o // heads, heads, dropout=rate) for i, o in hidden]
        self.convs, self.rate = nn.ModuleList([*convs, pyg.GATConv(*last, dropout=rate)]), rate

    def forward(self, x: Tensor | SparseMatrix, edge_index: Tensor) -> Tensor:
        for conv in self.convs:
            z = conv(dense(dropout(x, self.rate * self.training, None)), edge_index)
            x = elu(z)
        return z


class GAT(_OnOneGraph):
    """Attention over the neighbours (Veličković et al. 2018). The heads share the width."""

    space: ClassVar[Space] = {"residual": (False, True), "norm": (False, True), "heads": (1, 4)}

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hidden: int = 32,
        dropout: float = 0.5,
        layers: int = 2,
        residual: bool = False,
        norm: bool = False,
        heads: int = 4,
        backbone: str = "paper",
    ) -> None:
        if heads < 1 or hidden % heads:
            raise ValueError(f"hidden, {hidden}, must be a multiple of heads, {heads}.")
        network: nn.Module
        if backbone == "shared":
            convs = [pyg.GATConv(hidden, hidden // heads, heads) for _ in range(layers)]
            network = NodeBackbone(
                convs, in_channels, hidden, out_channels, dropout, residual, norm
            )
        else:
            widths = [in_channels, *[hidden] * (layers - 1), out_channels]
            network = _AttentionChain(widths, heads, dropout)
        super().__init__(network)
