"""PATCHY-SAN's receptive fields: a fixed number of ordered neighbourhoods for each graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from reprolib.errors import ReprolibError, unknown
from reprolib.graph.batching import Groups
from reprolib.graph.labelling import LABELLINGS, Coloured, Labelling, best, ranking, twin_classes
from reprolib.graph.operators import adjacency, require_symmetric

DUMMY = -1


class Fields(NamedTuple):
    """Where each field reads its attributes. At -1 it reads zeros."""

    nodes: Tensor
    """Rows of ``x``, of shape ``(graphs, w, k)``."""
    edges: Tensor | None = None
    """Rows of ``edge_attr``, of shape ``(graphs, w, k, k)``, if they are wanted."""

    def take(self, graphs: Tensor) -> "Fields":
        """The fields of these graphs."""
        edges = None if self.edges is None else self.edges.index_select(0, graphs)
        return Fields(self.nodes.index_select(0, graphs), edges)


def assemble(graph: Coloured, root: int, size: int) -> dict[int, int]:
    """Whole rings round the root until there are ``size`` nodes, each with its distance."""
    hops, ring, distance = {root: 0}, {root}, 0
    while ring and len(hops) < size:
        ring, distance = {j for i in ring for j in graph.neighbours[i]} - hops.keys(), distance + 1
        hops |= dict.fromkeys(ring, distance)
    return hops


def normalise(graph: Coloured, hops: dict[int, int], size: int, labelling: Labelling) -> list[int]:
    """Exactly ``size`` nodes in rank order. If some are cut, the rest are ranked again."""
    nodes = list(hops) if len(hops) <= size else best(graph, hops, size, labelling)
    order = ranking(graph.induced(nodes), labelling, [hops[node] for node in nodes])
    return [nodes[i] for i in order] + [DUMMY] * (size - len(nodes))


def fields_at(
    graph: Coloured, roots: list[int], size: int, labelling: Labelling
) -> list[list[int]]:
    """Twins have the same field but for each other, and most nodes of a social graph have one."""
    rows = {}
    for twins in twin_classes(graph, graph.colours).values():
        if wanted := set(twins).intersection(roots):
            first = min(wanted)
            field = normalise(graph, assemble(graph, first, size), size, labelling)
            for root in wanted:
                swap = {root: first, first: root}
                rows[root] = [swap.get(node, node) for node in field]
    return [rows[root] for root in roots]


def field_nodes(
    x: Tensor,
    edge_index: Tensor,
    edge_attr: Tensor | None,
    batch: Tensor | None,
    width: int,
    size: int,
    stride: int = 1,
    labelling: Labelling = "wl",
) -> Tensor:
    """The nodes of ``width`` fields for each graph, rooted at every ``stride``-th of its best."""
    if min(width, size, stride) < 1:
        raise ReprolibError("The fields' width, size and stride must each be at least 1.")
    if labelling not in LABELLINGS:
        raise unknown("labelling", labelling, LABELLINGS)
    require_symmetric(adjacency(edge_index, len(x)))
    tables = []
    for nodes, graph in coloured_graphs(x, edge_index, edge_attr, batch):
        roots = ranking(graph, labelling)[::stride][:width] if len(nodes) else []
        rows = fields_at(graph, roots, size, labelling)
        rows += [[DUMMY] * size] * (width - len(rows))
        tables.append(np.append(nodes, DUMMY)[rows])
    return torch.as_tensor(np.stack(tables), dtype=torch.int32, device=x.device)


def field_edges(nodes: Tensor, edge_index: Tensor) -> Tensor:
    """For each pair of places in a field, the edge from the second to the first."""
    base = int(torch.cat([nodes.flatten(), edge_index.flatten()]).max()) + 2
    # Shifted so that a dummy matches nothing. The last key is beyond all, and ends every search.
    keys = torch.cat([(edge_index[1] + 1) * base + edge_index[0] + 1, edge_index.new([base**2])])
    keys, edges = keys.sort(stable=True)

    def look_up(shifted: Tensor) -> Tensor:
        wanted = shifted[..., None] * base + shifted[..., None, :]
        found = torch.searchsorted(keys, wanted)
        return torch.where(keys[found] == wanted, edges[found], DUMMY).int()

    return torch.cat([look_up(part) for part in (nodes.long() + 1).split(256)])


def coloured_graphs(
    x: Tensor, edge_index: Tensor, edge_attr: Tensor | None, batch: Tensor | None
) -> Iterator[tuple[np.ndarray, Coloured]]:
    """Each graph's nodes, and the graph with its attributes as colours in their sorted order."""
    group = torch.zeros(len(x), dtype=torch.long, device="cpu") if batch is None else batch.cpu()
    edge_index, order, graphs = edge_index.cpu(), group.argsort(stable=True), Groups(group, 1)
    place, colours = order.argsort() - graphs.starts[group], _colours(x)
    kinds = torch.zeros_like(edge_index[0]) if edge_attr is None else _colours(edge_attr)
    owner = group[edge_index[1]]
    by_graph = owner.argsort(stable=True).split(Groups(owner, len(graphs.sizes)).sizes.tolist())
    # One graph at a time, since lists of all a large set's edges would take gigabytes.
    for nodes, edges in zip(order.split(graphs.sizes.tolist()), by_graph, strict=True):
        graph = Coloured([{} for _ in range(len(nodes))], colours[nodes].tolist())
        ends = edge_index[:, edges]
        if (group[ends[0]] != group[ends[1]]).any():
            raise ReprolibError("An edge joins two different graphs of the batch.")
        for sender, receiver, kind in zip(
            *place[ends].tolist(), kinds[edges].tolist(), strict=True
        ):
            graph.neighbours[receiver][sender] = kind
        yield nodes.numpy(), graph


def _colours(attributes: Tensor) -> Tensor:
    rows = list(map(tuple, attributes.tolist()))
    colour = {row: i for i, row in enumerate(sorted(set(rows), reverse=True))}
    return torch.tensor([colour[row] for row in rows], dtype=torch.long, device="cpu")
