from functools import partial

import pytest
import torch
from helpers import random_graph
from torch_geometric.data import Data

from reprolib.datasets.splits import Split
from reprolib.methods import EdgeDCNN
from reprolib.papers.dcnn.edges import (
    DCNN_EDGES,
    _converged_scores,
    cross_fitted,
    ranking,
    ranking_scores,
    split_pairs,
)


@pytest.fixture
def data():
    x, both_ways = random_graph(0, nodes=20)
    return Data(x=x, edge_index=both_ways, y=torch.randint(2, both_ways[0].shape), classes=[0, 1])


def test_both_directions_of_a_pair_stay_together(data):
    split, fold = split_pairs("thirds", data, 0)
    assert sorted(torch.cat(split).tolist()) == list(range(data.num_edges))
    assert (fold >= 0).nonzero().flatten().tolist() == split.train.tolist()
    for edges in (*split, fold == 3):
        assert set(map(tuple, data.edge_index[:, edges].T.tolist())) == set(
            map(tuple, data.edge_index.flip(0)[:, edges].T.tolist())
        )


@pytest.mark.parametrize("hide_targets", [True, False])
def test_a_training_edge_never_sees_its_own_label(data, hide_targets):
    split, fold = split_pairs("thirds", data, 0)
    describe, edge = (
        partial(EdgeDCNN(3, 3, 2, hops=4).diffuse, data.x, data.edge_index),
        split.train[0],
    )
    before = cross_fitted(describe, data, fold, hide_targets)
    data.y[edge] = 1 - data.y[edge]
    after = cross_fitted(describe, data, fold, hide_targets)
    assert torch.equal(before[edge], after[edge]) == hide_targets
    assert not torch.equal(before[split.test], after[split.test])


@pytest.mark.parametrize("model", ["converged", "counts"])
def test_changing_test_labels_changes_no_score(data, model):
    config = DCNN_EDGES("", model=model, directed=True)
    split = config.draw_split(data, 0)
    before = _converged_scores(config, config.problem_on(data, split), 0)
    data.y[split.test] = 1 - data.y[split.test]
    assert torch.equal(_converged_scores(config, config.problem_on(data, split), 0), before)


def test_the_threshold_comes_from_validation_alone():
    y, margin = torch.tensor([0, 1] * 3), torch.tensor([0.0, 1, 5, 6, 7, 8])
    both = torch.column_stack([0 * margin, margin])
    scores = ranking_scores(both, y, Split(*torch.arange(6).split(2)))
    assert scores["auc"] == 100
    assert scores["macro_f1"] == pytest.approx(100 / 3)


def test_scores_that_differ_only_by_rounding_tie():
    scores, rows = torch.tensor([[0, 0.3], [0, 0.3 + 1e-15]], dtype=torch.float64), torch.arange(2)
    assert ranking(scores, rows, rows) == ranking(scores, 1 - rows, rows) == 50
