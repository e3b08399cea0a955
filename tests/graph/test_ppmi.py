import math
from itertools import combinations

import pytest
import torch
from helpers import dense_adjacency, no_default_device, random_graph
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.graph import SparseMatrix, adjacency, ppmi_operator
from reprolib.graph.ppmi import cooccurrences, ppmi
from reprolib.graph.sampling import weighted_walks


def test_counts_agree_with_a_loop_over_pairs():
    walks, expected = torch.randint(6, (40, 5)), torch.zeros(6, 6).double()
    for walk in walks.tolist():
        for i, j in combinations(walk, 2):
            expected[i, j] += 1
            expected[j, i] += i != j
    assert_close(cooccurrences(walks, 6).to_dense(), expected)


def test_the_papers_counts_keep_to_the_window_and_add_two_for_a_return():
    counts = cooccurrences(torch.tensor([[0, 1, 0, 2]]), 3, window=2, own=2)
    assert counts.to_dense().tolist() == [[2, 2, 1], [2, 0, 1], [1, 1, 0]]


def test_the_papers_walks_follow_the_weights_and_never_stay():
    a = torch.tensor([[0, 1, 3, 0], [1, 0, 0.5, 0], [3, 0.5, 0, 0], [0, 0, 0, 0]])
    starts, random = torch.arange(3).repeat(20_000), torch.Generator().manual_seed(0)
    walks = weighted_walks(SparseMatrix.from_dense(a), starts, 1, random)
    shares = (4 * walks[:, 0] + walks[:, 1]).bincount(minlength=12).view(3, 4) / 20_000
    assert_close(shares, a[:3] / a[:3].sum(dim=1, keepdim=True), atol=0.01, rtol=0)
    operator = ppmi_operator(SparseMatrix.from_dense(a), as_released=False).to_dense()
    assert operator.isfinite().all() and not operator.diagonal().any()


def test_ppmi_by_hand():
    counts = SparseMatrix.from_dense(torch.tensor([[3.0, 1], [1, 3]]))
    assert_close(ppmi(counts).to_dense(), math.log(1.5) * torch.eye(2))
    assert len(ppmi(counts).values) == 2


@pytest.mark.parametrize("shift", [1, 1.5])
def test_ppmi_agrees_with_the_dense_formula(shift):
    counts = cooccurrences(torch.randint(9, (30, 3)), 10)
    f = counts.to_dense()
    expected = (f * f.sum() / f.sum(dim=0) / f.sum(dim=1, keepdim=True) / shift).log().relu()
    assert_close(ppmi(counts, shift).to_dense(), expected.nan_to_num())


@pytest.mark.parametrize("steps", [1, 2])
def test_the_operator_is_symmetric_and_reaches_as_far_as_the_walks(steps):
    edge_index = torch.stack([torch.arange(29), torch.arange(1, 30)])
    edge_index = torch.cat([edge_index, edge_index.flip(0)], dim=1)
    operator = ppmi_operator(adjacency(edge_index, 30), steps)
    assert (operator.pattern.rows - operator.pattern.columns).max() == steps
    assert_close(operator.to_dense(), operator.to_dense().T)


def test_isolated_nodes_and_empty_rows_stay_finite_on_any_device():
    a = SparseMatrix.from_dense(dense_adjacency(random_graph(0)[1], 9))
    with no_default_device():
        operator = ppmi_operator(a, shift=4).to_dense()
    assert operator.isfinite().all()
    assert operator[8, 8] == pytest.approx(1)
    assert (operator.sum(dim=1) == 0).any()


@pytest.mark.parametrize("bad", [{"steps": 0}, {"walks": 0}, {"shift": 0}])
def test_bad_arguments_are_named(bad):
    with pytest.raises(ReprolibError, match=next(iter(bad))):
        ppmi_operator(adjacency(random_graph(0)[1], 9), **bad)
