from random import Random

import networkx as nx
import pytest
import torch
from helpers import dense_adjacency, random_graph

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.figures.graphs import undirected
from reprolib.graph import fields
from reprolib.graph.batching import GraphSet
from reprolib.graph.fields import DUMMY, assemble, coloured_graphs, field_edges, field_nodes
from reprolib.graph.labelling import (
    CROWD,
    betweenness_ranks,
    canonical_order,
    ranking,
    wl_attribute_ranks,
    wl_ranks,
)
from reprolib.graph.neighbours import pixel_grid
from reprolib.methods.patchy_san import read

TAILED_TRIANGLE = undirected([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)])
# Refinement cannot tell these graphs' nodes apart, so only the canonical form can.
REGULAR = [nx.frucht_graph(), nx.petersen_graph(), nx.random_regular_graph(4, 11, seed=0)]


def coloured(edge_index, nodes):
    return next(coloured_graphs(torch.ones(nodes, 1), edge_index, None, None))[1]


def contents(x, edge_index, edge_attr, batch=None, labelling="wl", size=6):
    nodes = field_nodes(x, edge_index, edge_attr, batch, 8, size, 1, labelling)
    attributes = torch.ones(edge_index.size(1), 1) if edge_attr is None else edge_attr
    return torch.cat([read(x, nodes), read(attributes, field_edges(nodes, edge_index))], dim=2)


def test_labellings_by_hand():
    graph = coloured(TAILED_TRIANGLE, 5)
    assert wl_ranks(graph) == [1, 1, 0, 2, 3]
    assert betweenness_ranks(graph) == [2, 2, 0, 1, 2]
    marked = graph._replace(colours=[1, 0, 1, 1, 1])
    assert wl_ranks(marked) == wl_ranks(graph) == wl_attribute_ranks(graph)
    assert wl_attribute_ranks(marked) == [2, 0, 1, 3, 4]


def test_assembly_takes_whole_rings_and_ends_in_a_small_component():
    graph = coloured(TAILED_TRIANGLE, 6)
    assert assemble(graph, 4, 4) == {4: 0, 3: 1, 2: 2, 0: 3, 1: 3}
    assert assemble(graph, 4, 3) == {4: 0, 3: 1, 2: 2}
    assert assemble(graph, 5, 3) == {5: 0}


def test_fields_by_hand():
    x = torch.tensor([[1.0], [2], [0], [0], [0]])
    nodes = field_nodes(x, TAILED_TRIANGLE, None, None, width=4, size=3, stride=2)
    assert nodes.tolist() == [[[2, 1, 0], [0, 1, 2], [4, 3, 2], [DUMMY] * 3]]


@pytest.mark.parametrize("labelling", ["wl", "betweenness"])
@pytest.mark.parametrize("attributes", ["none", "nodes", "edges"])
@pytest.mark.parametrize("graph", REGULAR)
def test_fields_hold_the_same_whatever_the_numbering(graph, attributes, labelling):
    edge_index, count = undirected([*graph.edges, *[(0, 0)] * (attributes == "edges")]), len(graph)
    x = torch.randint(1, 3 if attributes == "nodes" else 2, (count, 1)).float()
    kinds = (edge_index.sum(dim=0)[:, None] % 2 + 1.0) if attributes == "edges" else None
    expected = contents(x, edge_index, kinds, labelling=labelling)
    for _ in range(5):
        order, listing = torch.randperm(count), torch.randperm(edge_index.size(1))
        edges = order.argsort()[edge_index][:, listing], None if kinds is None else kinds[listing]
        assert torch.equal(contents(x[order], *edges, labelling=labelling), expected)


def with_twins(seed, crowd):
    """A random graph, some of whose nodes are copied, with or without a link to the copy."""
    graph, random = nx.gnp_random_graph(9, 0.3, seed=seed), Random(seed)
    for copy in range(9, 9 + crowd):
        node = random.randrange(4)
        graph.add_node(copy)
        graph.add_edges_from((copy, other) for other in [*graph[node], *[node] * (node == 0)])
    return undirected(list(graph.edges)), len(graph)


@pytest.mark.parametrize("seed", range(8))
def test_the_shortcuts_for_twins_give_the_fields_of_a_full_ranking(seed, monkeypatch):
    edge_index, count = with_twins(seed, 8)
    x = torch.randint(1, 2 + seed % 2, (count, 1)).float()
    kinds = (edge_index.min(dim=0).values[:, None] == 5) + 1.0 if seed > 3 else None
    quick = contents(x, edge_index, kinds, size=4)

    def ranked(graph, hops, size, labelling):
        order = ranking(graph.induced(hops), labelling, list(hops.values()))
        return [list(hops)[i] for i in order[:size]]

    monkeypatch.setattr(fields, "best", ranked)
    monkeypatch.setattr(
        fields, "twin_classes", lambda _, ranks: {i: [i] for i in range(len(ranks))}
    )
    assert torch.equal(quick, contents(x, edge_index, kinds, size=4))


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_of_twins_is_merged_and_the_order_stays_canonical(seed):
    edge_index, count = with_twins(seed, CROWD + 30)
    forms = []
    for _ in range(3):
        renamed = torch.randperm(count)[edge_index]
        order = canonical_order(coloured(renamed, count), [0] * count)
        assert sorted(order) == list(range(count))
        forms.append(dense_adjacency(renamed, count)[order][:, order])
    assert forms[0].equal(forms[1]) and forms[0].equal(forms[2])


def test_real_molecules_hold_the_same_whatever_the_numbering():
    x, edge_index, bonds, batch = GraphSet(load("freesolv")).take(torch.arange(80))
    order = torch.randperm(len(x))
    renamed = contents(x[order], order.argsort()[edge_index], bonds, batch[order], size=10)
    assert torch.equal(renamed, contents(x, edge_index, bonds, batch, size=10))


def test_edge_fields_are_the_induced_adjacency_matrices():
    x, edge_index = random_graph(0)
    nodes = field_nodes(x, edge_index, None, None, width=10, size=4)
    padded = dense_adjacency(edge_index, 10)
    expected = padded[nodes[..., None], nodes[..., None, :]]
    assert torch.equal(field_edges(nodes, edge_index) != DUMMY, expected > 0)


def test_on_a_grid_a_field_is_an_image_patch():
    places = pixel_grid(5)
    edge_index = (torch.cdist(places, places, p=torch.inf) == 1).nonzero().T
    inner = field_nodes(places, edge_index, None, None, width=9, size=9)[0]
    offsets = places[inner] - places[inner[:, :1]]
    assert (offsets == offsets[0]).all()
    assert sorted(offsets[0].tolist()) == (pixel_grid(3) - 1).tolist()


def test_a_one_way_edge_is_refused():
    with pytest.raises(ReprolibError, match="undirected"):
        field_nodes(torch.ones(2, 1), torch.tensor([[0], [1]]), None, None, 2, 2)
