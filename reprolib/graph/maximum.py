"""The maximum of each feature over sets of rows."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

# Sorting the rows pays when each is drawn about this often.
OFTEN = 50
# The ranks of this many draws stay in a CPU's cache.
CACHED = 400


def maxima(z: Tensor, tables: Sequence[Tensor]) -> list[Tensor]:
    """For each table of indices ``(n, size)``, what ``z[table].amax(dim=1)`` gives."""
    few_rows = len(z) < min(2**15, sum(table.numel() for table in tables) / OFTEN)
    if not (z.is_cpu and few_rows):
        return [embedding_bag(table, z, mode="max") for table in tables]
    # A CPU compares 16-bit ranks many at a time, and the highest says which row won.
    order = _rising_order(z)
    rising = z.gather(0, order)
    places = torch.arange(len(z), dtype=torch.int16)[:, None].expand_as(order)
    ranks = torch.empty(z.shape, dtype=torch.int16).scatter_(0, order, places)
    return [rising.gather(0, _highest(ranks, table).long()) for table in tables]


def _rising_order(z: Tensor) -> Tensor:
    """``z.argsort(dim=0)``, by NumPy, which sorts several numbers at a time."""
    return torch.from_numpy(z.detach().double().numpy().argsort(axis=0))


def _highest(ranks: Tensor, table: Tensor) -> Tensor:
    parts = table.split(max(1, CACHED // table.size(1)))
    drawn = (ranks.index_select(0, part.flatten()).unflatten(0, part.shape) for part in parts)
    return torch.cat([each.amax(dim=1) for each in drawn])
