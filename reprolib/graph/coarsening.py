"""Graclus coarsening, laid out so that pooling a graph is pooling a line."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor

from reprolib.graph.sparse import SparseMatrix

FAKE = -1


class Hierarchy(NamedTuple):
    """Ever coarser graphs, in which node ``k`` has the children ``2k`` and ``2k + 1``.

    Attributes:
        graphs: Adjacency matrices from the finest on, with no self-loops. Fake nodes are isolated.
        slots: For each node of the finest graph, the original node or ``FAKE``.
    """

    graphs: list[SparseMatrix]
    slots: Tensor


def match(a: SparseMatrix, order: Tensor) -> Tensor:
    r"""Pairs of shape ``(clusters, 2)``. A node that stays single is paired with ``FAKE``.

    Each node in turn takes the free neighbour with the largest :math:`A_{ij} (1/d_i + 1/d_j)`.
    """
    rows, columns, degrees = a.pattern.rows, a.pattern.columns, a.row_sums()
    gains = _comparable(a.values * (1 / degrees[rows] + 1 / degrees[columns])).numpy()
    starts, neighbours = (index.numpy() for index in a.pattern.compressed)
    free, pairs = np.ones(len(order), dtype=bool), []
    for node in order.tolist():
        if free[node]:
            free[node] = False
            open_ = [e for e in range(starts[node], starts[node + 1]) if free[neighbours[e]]]
            partner = int(neighbours[max(open_, key=gains.item)]) if open_ else FAKE
            free[node if partner == FAKE else partner] = False
            pairs.append((node, partner))
    return torch.tensor(pairs)


def match_all(a: Tensor, real: Tensor, generator: Generator) -> tuple[Tensor, Tensor]:
    """``match`` on many small graphs at once, which all visit their nodes in one random order.

    Takes dense matrices ``(B, n, n)`` and which of their nodes are real. Returns padded pairs
    ``(B, clusters, 2)`` and which of them are real. A node that stays single is its own partner.
    """
    graphs, free = torch.arange(len(a)), real.clone()
    inverse, pairs, taken = 1 / a.sum(dim=2).clamp(min=1e-9), [], []
    for node in torch.randperm(a.size(1), generator=generator).tolist():
        taken.append(free[:, node].clone())
        free[:, node] = False
        gain, partner = _comparable(a[:, node] * (inverse[:, node, None] + inverse) * free).max(1)
        partner = partner.where(taken[-1] & (gain > 0), node)
        free[graphs, partner] = False
        pairs.append(torch.stack([torch.full_like(partner, node), partner], dim=1))
    found = torch.stack(taken, dim=1)
    first = found.argsort(dim=1, descending=True, stable=True)[:, : int(found.sum(dim=1).max())]
    return torch.stack(pairs, dim=1)[graphs[:, None], first], found.gather(1, first)


def coarsen(a: SparseMatrix, levels: int, generator: Generator) -> Hierarchy:
    """Halve a graph ``levels`` times. It must be on the CPU.

    As in the ChebNet authors' code, the first matching visits the nodes at random and the later
    ones by rising degree. An edge inside a pair becomes a self-loop, which counts in that degree.
    """
    graphs, children = [a], []
    order = torch.randperm(a.shape[0], generator=generator)
    for _ in range(levels):
        children.append(match(graphs[-1], order))
        graphs.append(_contract(graphs[-1], children[-1]))
        order = _comparable(graphs[-1].row_sums()).argsort(stable=True)
    slots = [torch.arange(graphs[-1].shape[0])]
    for pairs in reversed(children):
        # Both children of a fake node are fake.
        slots.insert(0, torch.where(slots[0][:, None] == FAKE, FAKE, pairs[slots[0]]).flatten())
    return Hierarchy(list(map(_lay_out, graphs, slots)), slots[0])


def _contract(a: SparseMatrix, pairs: Tensor) -> SparseMatrix:
    parent = _place(pairs.flatten(), a.shape[0]) // 2
    entries = parent[a.pattern.rows], parent[a.pattern.columns], a.values
    return SparseMatrix.from_entries(*entries, (len(pairs), len(pairs)))


def _lay_out(a: SparseMatrix, slots: Tensor) -> SparseMatrix:
    place, links = _place(slots, a.shape[0]), a.pattern.rows != a.pattern.columns
    entries = place[a.pattern.rows[links]], place[a.pattern.columns[links]], a.values[links]
    return SparseMatrix.from_entries(*entries, (len(slots), len(slots)))


def _place(slots: Tensor, nodes: int) -> Tensor:
    """Each node's position among the slots."""
    return slots.argsort(stable=True)[-nodes:]


def _comparable(values: Tensor) -> Tensor:
    """Rounded, so that ties stay ties whatever the order of summation."""
    return values.round(decimals=9)
