import networkx as nx
import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from reprolib.figures.graphs import undirected
from reprolib.papers.dcnn import structure

TRIANGLES = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))


def union(*graphs):
    batch = torch.tensor([index for index, graph in enumerate(graphs) for _ in graph])
    edges = undirected(list(nx.disjoint_union_all(graphs).edges))
    return Data(
        x=torch.ones(len(batch), 1), edge_index=edges, batch=batch, y=torch.arange(len(graphs))
    )


def test_the_limit_theorem_on_graphs_of_every_kind():
    data = union(*(nx.gnp_random_graph(8, 0.25, seed=seed) for seed in range(30)))
    data.x = torch.randn(data.num_nodes, 2)
    means = scatter(structure.diffused(data, 601), data.batch, reduce="mean")
    steady, swing = structure.limiting_means(data)
    assert 0 < (swing.abs().sum(dim=1) > 1e-6).sum() < 30
    assert_close(means[:, 600], steady + swing)
    assert_close(means[:, 601], steady - swing)


@pytest.mark.parametrize(
    ("pair", "first_to_separate"),
    [
        ((nx.cycle_graph(4), nx.cycle_graph(5)), "sum"),
        ((nx.path_graph(4), nx.star_graph(3)), "wl"),
        ((nx.cycle_graph(6), TRIANGLES), "isomorphism"),
        ((nx.path_graph(4), nx.Graph([(0, 1), (0, 2), (2, 3)])), None),
    ],
)
def test_which_representation_first_separates_a_pair(pair, first_to_separate):
    classes = structure.classes_by_representation(union(*pair))
    assert next((name for name, (a, b) in classes.items() if a != b), None) == first_to_separate


def test_isomorphism_classes_agree_with_networkx():
    graphs = [nx.gnm_random_graph(5, 5, seed=seed) for seed in range(25)]
    shapes = structure.classes_by_representation(union(*graphs))["isomorphism"]
    assert (shapes[:, None] == shapes).tolist() == [
        [nx.is_isomorphic(a, b) for a in graphs] for b in graphs
    ]


def test_ceiling_and_pairs_by_hand():
    classes, shapes, labels = np.array([[0, 0, 0, 1], [0, 1, 1, 2], [0, 0, 1, 1]])
    assert structure.ceiling(classes, labels) == 75
    assert structure.confusable_pairs(classes, shapes, labels).tolist() == [[0, 2]]


def test_proportional_hops_have_rank_one():
    correlation, variance = structure.hop_similarity(
        torch.randn(9, 1, 3) * torch.tensor([[1], [-2]])
    )
    assert correlation == pytest.approx([1, -1], abs=1e-6)
    assert variance == pytest.approx([1, 0], abs=1e-6)
