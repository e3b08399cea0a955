"""Putting a graph's nodes in an order that does not depend on how they are numbered."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import count
from typing import Any, Literal, NamedTuple

Labelling = Literal["wl", "wl-attributes", "betweenness"]
# The canonical form is slow on twins, so more than this many are merged for it.
CROWD = 150


class Coloured(NamedTuple):
    """An undirected graph in plain lists, which beat tensors at ten nodes.

    Attributes:
        neighbours: For each node, its neighbours and the colour of the edge to each.
        colours: For each node, a whole number that stands for its attributes.
    """

    neighbours: list[dict[int, int]]
    colours: list[int]

    def induced(self, nodes: Iterable[int]) -> "Coloured":
        place = {node: i for i, node in enumerate(nodes)}
        neighbours = [
            {place[j]: colour for j, colour in self.neighbours[node].items() if j in place}
            for node in place
        ]
        return Coloured(neighbours, [self.colours[node] for node in place])

    def edges(self) -> list[tuple[int, int]]:
        return [(i, j) for i, others in enumerate(self.neighbours) for j in others if i <= j]


def wl_ranks(graph: Coloured) -> list[int]:
    """Ranks by falling degree, refined by the neighbours' sorted ranks until nothing splits."""
    return _refined(graph, [0] * len(graph.colours))


def wl_attribute_ranks(graph: Coloured) -> list[int]:
    """The same, but the nodes' attributes come before their degrees."""
    return _refined(graph, graph.colours)


def betweenness_ranks(graph: Coloured) -> list[int]:
    """Ranks by the falling sum, over pairs, of the share of their shortest paths through a node."""
    paths = _igraph(len(graph.colours), graph.edges()).betweenness()
    # Sums of fractions depend on their order in the last digits, which must not break a tie.
    return _ranks([-round(share, 6) for share in paths])


LABELLINGS: dict[str, Callable[[Coloured], list[int]]] = {
    "wl": wl_ranks,
    "wl-attributes": wl_attribute_ranks,
    "betweenness": betweenness_ranks,
}


def ranking(graph: Coloured, labelling: Labelling, hops: Sequence[int] | None = None) -> list[int]:
    """The nodes by ``hops``, then by the labelling, then by colour, and then canonically."""
    hops = hops or [0] * len(graph.colours)
    ranks = _ranks(list(zip(hops, LABELLINGS[labelling](graph), graph.colours, strict=True)))
    # If only twins are tied, every order of them gives the same graph.
    example = dict(zip(ranks, graph.neighbours, strict=True))
    settled = graph.neighbours == [example[rank] for rank in ranks]
    nodes = range(len(ranks)) if settled else canonical_order(graph, ranks)
    return sorted(nodes, key=ranks.__getitem__)


def best(graph: Coloured, hops: dict[int, int], size: int, labelling: Labelling) -> list[int]:
    """The first ``size`` of these nodes in their :func:`ranking`, in any order.

    WL's first round often settles which those are, and needs only the degrees.
    """
    nodes, inside = list(hops), set(hops)
    if labelling == "wl":
        near = {node: inside.intersection(graph.neighbours[node]) for node in nodes}
        key = {node: (hops[node], -len(near[node])) for node in nodes}
        ranked = sorted(nodes, key=key.__getitem__)
        tied = [node for node in ranked if key[node] == key[ranked[size]]]
        if ranked[size] == tied[0] or _are_twins(graph, tied, near):
            return ranked[:size]
    return [nodes[i] for i in ranking(graph.induced(nodes), labelling, list(hops.values()))[:size]]


def _are_twins(graph: Coloured, nodes: list[int], near: dict[int, set[int]]) -> bool:
    """Whether every order of these gives the same graph, if a node has only its ``near`` ones."""
    a, *others = nodes
    links = graph.neighbours
    return all(
        graph.colours[a] == graph.colours[b]
        and links[a].get(a) == links[b].get(b)
        and near[a] - {a, b} == (rest := near[b] - {a, b})
        and all(links[a][c] == links[b][c] for c in rest)
        for b in others
    )


def twin_classes(graph: Coloured, ranks: Sequence[int]) -> dict[int, list[int]]:
    """By its first node, each set of nodes of one rank that can be swapped at will."""
    first, classes = dict[Hashable, int](), dict[int, list[int]]()
    for node, rank in enumerate(ranks):
        others = graph.neighbours[node]
        own = rank, graph.colours[node], others.get(node)
        apart, joined = frozenset(others.items()), frozenset((others | {node: 0}).items())
        leader = first.setdefault((own, "apart", apart), node)
        leader = min(leader, first.setdefault((own, "joined", joined), node))
        classes.setdefault(leader, []).append(node)
    return classes


def canonical_order(graph: Coloured, ranks: list[int]) -> list[int]:
    """The nodes as the canonical form lists them, when they are coloured by these ranks."""
    if len(ranks) > CROWD and len(classes := twin_classes(graph, ranks)) < len(ranks) - CROWD:
        kinds = [
            (ranks[a], len(twins), graph.neighbours[a].get(twins[-1], -1))
            for a, twins in classes.items()
        ]
        merged, members = graph.induced(classes), list(classes.values())
        return [node for i in canonical_order(merged, _ranks(kinds)) for node in members[i]]
    edges, colours = graph.edges(), list(ranks)
    if any(links := [graph.neighbours[i][j] for i, j in edges]):
        # The algorithm colours only nodes, so each edge becomes one, in colours of their own.
        edges = [(end, len(ranks) + e) for e, ends in enumerate(edges) for end in set(ends)]
        colours += [len(ranks) + kind for kind in _ranks(links)]
    order = _igraph(len(colours), edges).canonical_permutation(color=colours)
    return [node for node in order if node < len(ranks)]


def _refined(graph: Coloured, start: list[int]) -> list[int]:
    """Colour refinement by sorting, since the hashes of ``refinement`` would lose the order."""
    nodes = list(zip(start, graph.neighbours, strict=True))
    ranks, classes = _ranks([(colour, -len(others)) for colour, others in nodes]), 0
    # Twins, which start alike and have the same neighbours, can never be split.
    most = len({(colour, frozenset(others)) for colour, others in nodes})
    while classes < (classes := max(ranks) + 1) < most:
        rank = ranks.__getitem__
        ranks = _ranks([(rank(i), *sorted(map(rank, js))) for i, js in enumerate(graph.neighbours)])
    return ranks


def _igraph(nodes: int, edges: list[tuple[int, int]]) -> Any:
    import igraph  # The other methods must work without it.

    # The base class is far quicker to construct.
    return igraph.GraphBase(nodes, edges)


def _ranks(keys: Sequence[Any]) -> list[int]:
    return list(map(dict(zip(sorted(set(keys)), count())).__getitem__, keys))
