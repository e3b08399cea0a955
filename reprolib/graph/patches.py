"""Neighbourhoods in which each neighbour has pseudo-coordinates."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.operators import identity_like, require_nodes
from reprolib.graph.sparse import Pattern, SparseMatrix


class Patches(NamedTuple):
    """A graph as :class:`~reprolib.methods.PatchConv` uses it, prepared once.

    ``pattern`` pairs each node with its neighbours, and ``coordinates`` has a row for each pair.
    """

    pattern: Pattern
    coordinates: Tensor

    @classmethod
    def from_edges(cls, edge_index: Tensor, coordinates: Tensor, num_nodes: int) -> Self:
        """Each column of ``edge_index`` puts its sender into its receiver's patch."""
        require_nodes(edge_index, num_nodes)
        senders, receivers = edge_index
        if coordinates.dim() != 2 or len(coordinates) != len(senders):
            raise ReprolibError(f"{len(senders)} edges need {len(senders)} rows of coordinates.")
        order = (receivers * num_nodes + senders).argsort(stable=True)
        pattern = Pattern(receivers[order], senders[order], (num_nodes, num_nodes))
        return cls(pattern, coordinates[order])


def degree_patches(a: SparseMatrix) -> Patches:
    r"""Each node with its neighbours, at :math:`(d_i^{-1/2}, d_j^{-1/2})`. Self-loops count."""
    closed = a + identity_like(a)
    return between(closed.pattern, closed.row_sums().rsqrt())


def between(pattern: Pattern, values: Tensor) -> Patches:
    """The coordinates of a pair are its two nodes' values."""
    return Patches(pattern, torch.stack([values[pattern.rows], values[pattern.columns]], dim=1))


def polar_patches(pattern: Pattern, places: Tensor) -> Patches:
    """The distance and the angle of each neighbour in the plane. A node's own angle is zero."""
    east, north = (places[pattern.columns] - places[pattern.rows]).T
    return Patches(pattern, torch.stack([east.hypot(north), north.atan2(east)], dim=1))
