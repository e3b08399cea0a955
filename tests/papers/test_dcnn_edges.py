from functools import partial

import pytest
import torch
from helpers import random_graph
from torch_geometric.data import Data

from reprolib.methods import EdgeDCNN
from reprolib.papers.dcnn.edges import DCNN_EDGES
from reprolib.tasks.edges import cross_fitted, split_pairs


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
    recipe = DCNN_EDGES("", model=model, directed=True)
    problem = recipe.problem_on(data, recipe.draw_split(data, 0))
    before = recipe.converged_scores(problem, 0)
    data.y[problem.split.test] = 1 - data.y[problem.split.test]
    assert torch.equal(recipe.converged_scores(problem, 0), before)
