import networkx as nx
import pytest
import torch
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.figures.graphs import undirected
from reprolib.graph import adjacency, scaled_laplacian

TRIANGLE = adjacency(undirected([(0, 1), (1, 2), (2, 0)]), 3)


def spectrum(matrix):
    return torch.linalg.eigvalsh(matrix.to_dense())


def test_a_triangle_is_scaled_by_its_own_largest_eigenvalue():
    assert_close(spectrum(scaled_laplacian(TRIANGLE)), torch.tensor([-1.0, 1, 1]))
    assert_close(spectrum(scaled_laplacian(TRIANGLE, 2)), torch.tensor([-1, 0.5, 0.5]))


def test_the_sparse_solver_finds_it_too():
    edges = undirected(list(nx.watts_strogatz_graph(150, 6, 0.2, seed=0).edges))
    assert spectrum(scaled_laplacian(adjacency(edges, 150)))[-1] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("nodes", [2, 150])
def test_a_graph_of_nothing_but_loops(nodes):
    self_loops = adjacency(torch.arange(nodes).repeat(2, 1), nodes)
    assert_close(scaled_laplacian(self_loops).to_dense(), -torch.eye(nodes))


def test_a_directed_graph_does_not_reach_the_symmetric_eigensolver():
    with pytest.raises(ReprolibError, match="undirected"):
        scaled_laplacian(adjacency(torch.tensor([[0, 1, 2], [1, 2, 0]]), 3))


def test_an_impossible_eigenvalue_is_refused():
    with pytest.raises(ReprolibError, match="positive"):
        scaled_laplacian(TRIANGLE, 0)
