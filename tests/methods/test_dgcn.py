import pytest
import torch
from helpers import dense_adjacency, dense_normalized, lively, random_graph
from torch.testing import assert_close
from torch_geometric.nn import GCNConv

from reprolib import ReprolibError
from reprolib.graph import adjacency, ppmi_operator, renormalized_adjacency
from reprolib.methods import DGCN


@pytest.mark.parametrize("as_released", [False, True])
def test_both_branches_are_the_dense_formula_with_one_set_of_weights(as_released):
    model, (x, edge_index) = lively(DGCN(3, 2, 4, 0.25, as_released)).eval(), random_graph(0)
    a = adjacency(edge_index, 9, dtype=x.dtype)
    partner, (first, second) = ppmi_operator(a, steps=3), model.parameters()
    dense = [dense_normalized(dense_adjacency(edge_index, 9) + torch.eye(9)), partner.to_dense()]
    for ours, m in zip(model.branches(x, [renormalized_adjacency(a), partner]), dense, strict=True):
        z = m @ (m @ x @ first).relu() @ second
        assert_close(ours, 0.75 * z.relu() if as_released else z)


def test_predictions_are_those_of_torch_geometrics_gcn():
    model, (x, edge_index) = lively(DGCN(3, 2, 4)).eval(), random_graph(0)
    first, second = GCNConv(3, 4, bias=False), GCNConv(4, 2, bias=False)
    first.lin.weight.data, second.lin.weight.data = (weight.T for weight in model.parameters())
    assert_close(model(x, edge_index), second(first(x, edge_index).relu(), edge_index))


def test_disagreement_by_hand():
    first, second = torch.tensor([[1.0, 1], [3, 1]]).log(), torch.tensor([[1.0, 3], [3, 1]]).log()
    assert DGCN.disagreement(first, second).item() == pytest.approx(2 * 0.25**2 / 2)


def test_each_branch_has_its_own_dropout_mask():
    model, (x, edge_index) = lively(DGCN(3, 2, dropout=0.5)), random_graph(0)
    twice = [renormalized_adjacency(adjacency(edge_index, 9, dtype=x.dtype))] * 2
    assert DGCN.disagreement(*model.branches(x, twice)) > 0
    assert DGCN.disagreement(*model.eval().branches(x, twice)) == 0


def test_a_bad_rate_is_named():
    with pytest.raises(ReprolibError, match="dropout rate"):
        DGCN(3, 2, dropout=1)
