"""Listed edges as an undirected graph, which keeps their direction for a method that asks."""

from copy import copy
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import coalesce

REPEATS = ("sum", "max")
# Where validated data keeps each part as it was directed, if that is another graph.
AS_DIRECTED = {f"edge_{part}": f"directed_{part}" for part in ("index", "weight", "attr")}


class EdgeRules(NamedTuple):
    """What a user has said of the edges, and a saved model keeps. ``None`` says nothing.

    Attributes:
        repeats: ``sum`` or ``max`` of a repeated edge's weights. It is ``count`` once training
            has found that repeats are the only weights.
        bipartite: Whether the two ends are different kinds of node, each with ids of its own.
        keep_unlisted: Whether an id that only the edges name is surely a node of its own.
    """

    repeats: str | None = None
    bipartite: bool | None = None
    keep_unlisted: bool | None = None

    def over(self, saved: Self) -> Self:
        return saved._replace(**{k: v for k, v in self._asdict().items() if v is not None})


def join(
    data: Data, edge_index: Tensor, weights: Tensor | None, repeats: str, notes: list[str]
) -> bool:
    """Merge repeated edges, and join two nodes both ways by the heavier of their two directions.

    Returns whether that was so already. The edges then keep their order, which rounding follows.
    """
    nodes, count = data.num_nodes, edge_index.size(1)
    if weights is None and repeats == "count":
        weights = torch.ones(count)
    listed = (torch.ones(count) if weights is None else weights).double()[:, None]
    if data.edge_attr is not None:
        listed = torch.cat([listed, data.edge_attr.double()], dim=1)
    kept = listed[:, 0] > 0
    arcs, values = coalesce(edge_index[:, kept], listed[kept], nodes, reduce="max")
    if repeated := int(kept.sum()) - arcs.size(1):
        adds = weights is not None and repeats != "max"
        if adds:
            values[:, 0] = _sums(edge_index[:, kept], listed[kept, 0], nodes)
        rule = "They add up to its weight, unless --repeats is max" if adds else "It counts once"
        notes.append(f"Rows that repeat an edge: {repeated:,}. {rule}.")
    both = torch.cat([arcs, arcs.flip(0)], dim=1), values.repeat(2, 1)
    joined, largest = coalesce(*both, nodes, reduce="max")
    symmetric = joined.equal(arcs) and largest.equal(values)
    if symmetric and joined.size(1) == count:
        data.edge_index, data.edge_weight = edge_index, weights
        return True

    def parts(ends: Tensor, values: Tensor) -> list[Tensor | None]:
        weight = None if weights is None else values[:, 0].clone()
        return [ends, weight, None if data.edge_attr is None else values[:, 1:]]

    if not symmetric:
        data.update(dict(zip(AS_DIRECTED.values(), parts(arcs, values), strict=True)))
    data.update(dict(zip(AS_DIRECTED, parts(joined, largest), strict=True)))
    return False


def repeat_unevenly(edge_index: Tensor) -> bool:
    """A list that has every edge twice says no more than one that has each once."""
    senders, receivers = edge_index[:, edge_index[0] != edge_index[1]]
    return len((senders * 2**31 + receivers).unique(return_counts=True)[1].unique()) > 1


def oriented(data: Data, directed: bool) -> Data:
    """A shallow copy of validated data, with one of its two sets of edges."""
    data = copy(data)
    for name, kept_as in AS_DIRECTED.items():
        if (part := data.pop(kept_as, None)) is not None and directed:
            data[name] = part
    data.directed = directed or None
    return data


def _sums(edge_index: Tensor, weights: Tensor, nodes: int) -> Tensor:
    """From the smallest up, so that the order of the rows has no say in the rounding."""
    weights, order = weights.sort()
    pairs, places = (edge_index[0] * nodes + edge_index[1])[order].unique(return_inverse=True)
    return weights.new_zeros(len(pairs)).index_add_(0, places, weights)
