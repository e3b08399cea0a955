"""The network with which the MoNet paper classifies images that each have their own graph."""

from collections.abc import Sequence
from typing import Any

from torch import Generator, Tensor, nn

from reprolib.graph.batching import totals
from reprolib.graph.superpixels import Union
from reprolib.methods.signals import DenseHead, pool_nodes


class SuperpixelNetwork(nn.Module):
    """Convolution, batch normalisation and ReLU at each level, then the nodes' mean and a head."""

    def __init__(self, convs: Sequence[nn.Module], maps: Sequence[int], head: DenseHead) -> None:
        super().__init__()
        self.convs, self.head = nn.ModuleList(convs), head
        self.norms = nn.ModuleList(map(nn.BatchNorm1d, maps))

    def forward(
        self,
        x: Tensor,
        levels: Sequence[Union],
        operators: Sequence[Any],
        generator: Generator | None = None,
    ) -> Tensor:
        for conv, norm, level, operator in zip(
            self.convs, self.norms, levels, operators, strict=True
        ):
            if conv is not self.convs[0]:
                x = pool_nodes(x.index_select(0, level.children.flatten()), 4)
            x = norm(conv(x, operator)).relu()
        batch, sizes = levels[-1].batch, levels[-1].sizes
        return self.head(totals(x, batch, len(sizes)) / sizes[:, None], generator)
