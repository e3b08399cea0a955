"""The neighbourhoods of one layer, as tables: whole, or sampled to a fixed size."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Generator, Tensor

from reprolib.graph.sampling import Sampler


class Block(NamedTuple):
    """For each row of a layer's output, the rows of its input that it is made from.

    ``own`` has the node's own row. ``tables`` have the neighbours' rows, with one table for each
    size of neighbourhood, and ``place`` says where among the tables' rows each node is.
    """

    own: Tensor
    tables: list[Tensor]
    place: Tensor

    @classmethod
    def whole(cls, sampler: Sampler) -> Self:
        """Every neighbour of every node."""
        degrees = sampler.degrees
        tables = [sampler.all_of(degree) for degree in degrees.unique().tolist()]
        own = torch.arange(len(degrees), device=degrees.device)
        return cls(own, tables, degrees.argsort(stable=True).argsort())


def sample_blocks(
    sampler: Sampler, targets: Tensor, sizes: Sequence[int], generator: Generator | None = None
) -> tuple[Tensor, list[Block]]:
    """The distinct nodes whose features the ``targets`` need, and a block for each layer.

    Args:
        sampler: The graph.
        targets: The nodes to compute, in the order of the last block's output.
        sizes: The neighbours drawn in each layer, from the first. The targets draw the last.
        generator: The source of the draws, on the graph's device.
    """
    nodes, blocks = targets, []
    for size in reversed(sizes):
        drawn = torch.cat([nodes[:, None], sampler.neighbours(nodes, size, generator)], dim=1)
        nodes, rows = drawn.unique(return_inverse=True)
        in_order = torch.arange(len(rows), device=rows.device)
        blocks.append(Block(rows[:, 0], [rows[:, 1:].contiguous()], in_order))
    return nodes, blocks[::-1]
