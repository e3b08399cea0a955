"""Dense matrices for a batch of graphs of different sizes, with little padding."""

from collections.abc import Sequence

import torch
from torch import Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.batching import Groups
from reprolib.graph.operators import (
    adjacency,
    identity_like,
    normalized_adjacency,
    require_symmetric,
)
from reprolib.graph.sparse import SparseMatrix

# Splitting the graphs below this size would cost more calls than it saves arithmetic.
SMALLEST = 16


class Buckets:
    """Graphs whose sizes round up to the same power of two share a bucket, padded to its largest.

    Attributes:
        masks: For each bucket, which of its ``(graphs, size)`` places hold a node.
        count: The number of graphs.
    """

    def __init__(self, batch: Tensor) -> None:
        graphs = Groups(batch, 0)
        by_graph, rung = batch.argsort(stable=True), graphs.sizes.clamp(min=SMALLEST).log2().ceil()
        self.masks, sources = [], []
        for members in (rung == each for each in rung.unique()):
            sizes, starts = graphs.sizes[members, None], graphs.starts[members, None]
            slots = torch.arange(int(sizes.max()), device=batch.device)
            self.masks.append(slots < sizes)
            sources.append(by_graph[(starts + slots) * self.masks[-1]].flatten())
        real = torch.cat([mask.flatten() for mask in self.masks]).nonzero().flatten()
        self.count = len(graphs.sizes)
        self.batch, self._source = batch, torch.cat(sources)
        self._place = real[self._source[real].argsort()]
        self._slot = by_graph.argsort() - graphs.starts[batch]

    def pad(self, x: Tensor) -> list[Tensor]:
        """``(N, F)`` as ``(graphs, size, F)`` for each bucket. The padding is arbitrary."""
        return self._split(x.index_select(0, self._source))

    def unpad(self, padded: Sequence[Tensor]) -> Tensor:
        return torch.cat([rows.flatten(0, 1) for rows in padded]).index_select(0, self._place)

    def blocks(self, matrix: SparseMatrix) -> list[Tensor]:
        """Each graph's own block, as ``(graphs, size, size)`` for each bucket, padded with 0."""
        rows, columns = matrix.pattern.rows, matrix.pattern.columns
        if (self.batch[rows] != self.batch[columns]).any():
            raise ReprolibError("An edge joins two different graphs of the batch.")
        wide = matrix.values.new_zeros(len(self._source), self.masks[-1].size(1))
        wide = wide.index_put((self._place[rows], self._slot[columns]), matrix.values)
        return [block[:, :, : block.size(1)].contiguous() for block in self._split(wide)]

    def _split(self, rows: Tensor) -> list[Tensor]:
        parts = rows.split([mask.numel() for mask in self.masks])
        return [part.unflatten(0, mask.shape) for part, mask in zip(parts, self.masks, strict=True)]


class PaddedGraphs(Buckets):
    """A batch of undirected graphs as :class:`~reprolib.methods.AGCNConv` uses it, prepared once.

    Args:
        x: The nodes' features, for their number and type.
        edge_index: Senders and receivers.
        batch: Each node's graph. The default is one graph.
        edge_weight: The edges' weights. The default is all ones.
    """

    def __init__(
        self,
        x: Tensor,
        edge_index: Tensor,
        batch: Tensor | None = None,
        edge_weight: Tensor | None = None,
    ) -> None:
        super().__init__(edge_index.new_zeros(len(x)) if batch is None else batch)
        a = adjacency(edge_index, len(x), edge_weight, x.dtype)
        require_symmetric(a)
        self.links = self.blocks(normalized_adjacency(a))
        self.closed = (a + identity_like(a)).pattern
