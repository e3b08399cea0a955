import pytest
import torch
from helpers import dense_adjacency
from torch_geometric.data import Data

from reprolib import ReprolibError
from reprolib.datasets.validation import validate
from reprolib.protocols.common import COMMON


def graph(**changes):
    parts = {"y": torch.tensor([0, 1, 0, -1]), "edge_index": torch.tensor([[0, 1], [1, 2]])}
    return Data(**{"x": torch.ones(4, 2)} | parts | changes)


def test_one_way_edges_duplicates_self_loops_and_zero_weights_follow_one_rule():
    edges = torch.tensor([(0, 1), (1, 2), (1, 2), (2, 1), (3, 3), (0, 3)]).T
    notes, weights = [], torch.tensor([10.0, 30, 30, 20, 5, 0])
    data = validate(graph(edge_index=edges, edge_weight=weights), notes)
    a = dense_adjacency(data.edge_index, 4, data.edge_weight)
    assert a.tolist() == [[0, 10, 0, 0], [10, 0, 60, 0], [0, 60, 0, 0], [0, 0, 0, 5]]
    assert ["add up" in note for note in notes] == [True]


@pytest.mark.parametrize(
    ("self_loops", "pairs", "weights"),
    [
        (False, [[0, 1], [1, 0], [1, 2], [2, 1]], [3, 3, 1, 1]),
        (True, [[0, 1], [1, 0], [1, 1], [1, 2], [2, 1]], [3, 3, 2, 1, 1]),
    ],
)
def test_symmetric_edges_stay_as_listed_until_the_common_protocol(self_loops, pairs, weights):
    edges = torch.tensor([(2, 1), (1, 1), (0, 1), (1, 2), (1, 0)]).T
    data = validate(graph(edge_index=edges, edge_weight=torch.tensor([1.0, 2, 3, 1, 3])), [])
    assert data.edge_index.equal(edges)
    data = COMMON("", self_loops=self_loops).transformed(data)
    assert (data.edge_index.T.tolist(), data.edge_weight.tolist()) == (pairs, weights)


def test_the_nodes_of_a_set_are_put_in_the_order_of_their_graphs():
    mixed = {"batch": torch.tensor([1, 0, 1, 0]), "x": torch.arange(4), "y": torch.tensor([0, 1])}
    data = validate(graph(**mixed, edge_index=torch.tensor([[0], [2]])), [])
    assert data.batch.tolist() == [0, 0, 1, 1]
    assert data.x[data.edge_index[0], 0].tolist() == [0, 2]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": None}, "a tensor y"),
        ({"y": torch.tensor([0, 1])}, "each of the 4 nodes"),
        ({"x": ["a", "b", "c", "d"]}, "x must be a tensor, an array or a list of numbers"),
        ({"test_mask": [0, 1, 2, 3]}, "test_mask must have a boolean"),
        ({"y": torch.tensor([1, 1, -1, 1])}, "only one class"),
        ({"x": torch.tensor([0, 0, torch.nan, 0])}, "Row 2 of x is not finite"),
        ({"edge_index": torch.tensor([[0], [4]])}, "from 0 to 4 names a node outside"),
        ({"edge_index": torch.tensor([[0], [0]])}, "no edge between two different nodes"),
        ({"edge_weight": torch.tensor([1, -2.0])}, "from 1 to 2 has a negative"),
        ({"train_mask": torch.tensor([0, 1])}, "train_mask must have a boolean"),
        ({"batch": torch.tensor([0, 0, 1, 1]), "y": torch.tensor([0, 1])}, "two different graphs"),
    ],
)
def test_faulty_data_gets_a_message(changes, message):
    with pytest.raises(ReprolibError, match=message):
        validate(graph(**changes), [])
