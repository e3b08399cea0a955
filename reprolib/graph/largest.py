"""The largest values of each feature among a node's neighbours."""

import torch
from torch import Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.sparse import SparseMatrix


class NeighbourLists:
    """A graph as :class:`~reprolib.methods.LGCNConv` uses it, prepared once.

    Nodes of similar degree share a padded table, so that memory goes with the edges however large
    the largest degree is.

    Args:
        matrix: Row ``i`` lists the neighbours of ``i``, and what their features are multiplied by.
        k: How many values to keep.
    """

    def __init__(self, matrix: SparseMatrix, k: int) -> None:
        if k < 1:
            raise ReprolibError(f"k must be at least 1, not {k}.")
        offsets = matrix.pattern.compressed[0].long()
        degrees, ranks = offsets.diff(), torch.arange(k, device=offsets.device)
        widths = 2 ** degrees.clamp(min=1).double().log2().ceil().long()
        widths = torch.where(degrees <= k, widths.clamp(max=k), widths)
        # Where each place of the result is found among: zeros, the nodes, the sorted tables.
        self._from_top = degrees.new_zeros(len(degrees), k + 1)
        self._from_top[:, 0] = 1 + torch.arange(len(degrees), device=offsets.device)
        self._from_bottom, filled = self._from_top.clone(), 1 + len(degrees)
        self.k, self._padding, tables = k, [], []
        for width in widths.unique().tolist():
            nodes, kept = (widths == width).nonzero().flatten(), min(width, k)
            slots = torch.arange(width, device=offsets.device)[:, None]
            self._padding.append(slots >= degrees[nodes])
            tables.append((offsets[nodes] + slots).masked_fill(self._padding[-1], -1).flatten())
            rows = filled + ranks[:kept] * len(nodes) + (widths == width).cumsum(0)[nodes, None] - 1
            self._from_top[nodes, 1 : 1 + kept] = self._from_bottom[nodes, -kept:] = rows
            filled += rows.numel()
        # Padding points at one more entry, of weight zero.
        entries = torch.cat(tables)
        self._columns = torch.cat([matrix.pattern.columns, degrees.new_zeros(1)])[entries]
        self._weights = torch.cat([matrix.values, matrix.values.new_zeros(1)])[entries, None]

    def grid(self, x: Tensor, nonnegative: bool = False) -> Tensor:
        """``(N, k + 1, F)``: each node's own row, above each feature's ``k`` largest values.

        With fewer than ``k`` neighbours, zeros take the place of the missing ones.
        """
        heard = (x.relu() if nonnegative else x).index_select(0, self._columns) * self._weights
        tables = heard.split([padding.numel() for padding in self._padding])
        rows = [x.new_zeros(1, x.size(1)), x, *map(self._largest, tables, self._padding)]
        values, places = torch.cat(rows), self._from_top.flatten()
        if nonnegative:
            return values.index_select(0, places).unflatten(0, (len(x), -1))
        # The zeros that were not sorted belong between the positive and the negative values.
        positive = values.relu()
        negative = (values - positive).index_select(0, self._from_bottom.flatten())
        return (positive.index_select(0, places) + negative).unflatten(0, (len(x), -1))

    def _largest(self, rows: Tensor, padding: Tensor) -> Tensor:
        table = rows.unflatten(0, padding.shape)
        if len(table) > self.k:
            table = table.masked_fill(padding[:, :, None], -torch.inf)
        return _falling(table, min(len(table), self.k)).flatten(0, 1)


def _falling(table: Tensor, count: int) -> Tensor:
    """The largest values along the first dimension."""
    if table.requires_grad or len(table) > 16:
        return table.topk(count, dim=0).values
    # With no gradient to route, insertion sort on whole slices is several times as fast.
    ranked: list[Tensor] = []
    for new in table:
        for rank, old in enumerate(ranked):
            ranked[rank], new = torch.maximum(old, new), torch.minimum(old, new)
        ranked = [*ranked, new][:count]
    return torch.stack(ranked)
