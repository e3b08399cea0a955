import pytest
import torch
from helpers import random_graph, require
from torch.testing import assert_close

from reprolib.datasets import load
from reprolib.figures.graphs import undirected
from reprolib.graph import adjacency
from reprolib.graph.subgraphs import among, grow

TREE = adjacency(undirected([(0, 1), (0, 2), (1, 3), (1, 4), (2, 5), (6, 7)]), 8)


def test_growth_is_breadth_first_and_ends_with_the_component():
    assert grow(TREE, torch.tensor([1])).tolist() == [1, 0, 3, 4, 2, 5]
    assert grow(TREE, torch.tensor([5, 6]), rounds=1).tolist() == [5, 6, 2, 7]


def test_the_last_round_is_a_random_choice_that_fills_the_limit():
    grown = [grow(TREE, torch.tensor([0]), limit=4).tolist() for _ in range(30)]
    assert {tuple(nodes) for nodes in grown} == {(0, 1, 2, last) for last in (3, 4, 5)}


def test_a_start_beyond_the_limit_is_kept_whole():
    assert grow(TREE, torch.tensor([3, 4, 5]), limit=2).tolist() == [3, 4, 5]


def test_among_cuts_rows_and_columns():
    _, edge_index = random_graph(0, directed=True)
    a, nodes = adjacency(edge_index, 9, torch.rand(edge_index.size(1))), torch.tensor([5, 0, 3, 7])
    assert_close(among(a, nodes).to_dense(), a.to_dense()[nodes][:, nodes])


@pytest.mark.parametrize(("name", "size"), [("cora", 644), ("citeseer", 442), ("pubmed", 354)])
def test_the_lgcn_papers_sub_graphs_are_one_hop(name, size):
    require(name)
    data = load(name)
    a, labelled = adjacency(data.edge_index, data.num_nodes), data.train_mask.nonzero().flatten()
    assert len(grow(a, labelled, rounds=1)) == size
    assert len(grow(a, labelled, limit=2000)) == 2000
