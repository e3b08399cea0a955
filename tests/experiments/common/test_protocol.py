import pytest
import torch
from helpers import dense_adjacency, dense_normalized, needs_cuda, random_graph, require
from torch.testing import assert_close
from torch_geometric.data import Data

from reprolib import ReprolibError
from reprolib.baselines.label_propagation import propagate_labels
from reprolib.datasets import load
from reprolib.experiments import comparison
from reprolib.experiments.common.graph_methods import GRAPH_METHODS
from reprolib.experiments.common.node_methods import NODE_METHODS
from reprolib.experiments.common.protocol import run_on, scaled
from reprolib.graph import adjacency

EXPERIMENTS = [*comparison.NODES.values(), *comparison.GRAPHS.values()]


@pytest.fixture(params=EXPERIMENTS, ids=lambda experiment: experiment.name)
def brief(request):
    recipe = request.param.variants(request.param.tasks())[0]
    data = load(recipe.dataset)
    if "batch" in data:
        return recipe.changed({"epochs": 2, "min_steps": 0}), data
    return recipe, data.subgraph(torch.arange(300))


def test_test_labels_change_no_prediction_and_the_global_seed_does_not_matter(brief):
    recipe, data = brief
    split = recipe.draw_split(data, 0)
    before = recipe.fit(data, split, 0)
    data.y[split.test] = (data.y[split.test] + 1) % 2
    torch.manual_seed(1)
    after = recipe.fit(data, split, 0)
    assert torch.equal(before.predictions.values, after.predictions.values)
    assert before.scores["accuracy"] != after.scores["accuracy"]


@needs_cuda
def test_it_runs_on_a_gpu(brief):
    recipe, data = brief
    assert run_on(data, recipe, 0, "cuda").predictions.values.isfinite().all()


def test_scaling_keeps_zeros_and_indicators_and_standardises_the_rest():
    x = torch.tensor(
        [[0, 1, 1e12 + 1, 0], [0, 1, 1e12 - 1, 0], [0, 1, 1e12 + 1, 0], [-8, 0, 1e12 - 1, 0]],
        dtype=torch.float64,
    )
    assert scaled(x).T.tolist() == [[0, 0, 0, -1], [1, 1, 1, 0], [1, -1, 1, -1], [0, 0, 0, 0]]


def test_label_propagation_converges_to_its_closed_form():
    _, edge_index = random_graph(0)
    labels, train = torch.arange(9) % 2, torch.tensor([0, 3])
    known = torch.zeros(9, 2, dtype=torch.float64).index_put(
        (train, labels[train]), torch.ones(2).double()
    )
    s = dense_normalized(dense_adjacency(edge_index, 9))
    ours = propagate_labels(adjacency(edge_index, 9, dtype=torch.float64), labels, train, 0.5)
    assert_close(ours, 0.5 * torch.linalg.solve(torch.eye(9) - 0.5 * s, known))


@pytest.mark.parametrize(
    ("recipe", "nodes", "message"),
    [
        (NODE_METHODS["spectral-network"], 10_001, "limited to 10,000"),
        (NODE_METHODS["agcn"], 2_001, "limited to 2,000"),
        (GRAPH_METHODS["agcn"], 4_001, "limited to 16,000,000"),
        (NODE_METHODS["dcnn"], 100_000, "limited to 150,000,000"),
    ],
)
def test_a_dense_method_refuses_from_the_sizes_alone(recipe, nodes, message):
    hollow = Data(x=torch.empty(nodes, 600, device="meta"), batch=torch.zeros(nodes).long())
    with pytest.raises(ReprolibError, match=message):
        run_on(hollow, recipe("large"), 0, "cpu")


@pytest.mark.parametrize("method", comparison.WITHIN_LIMITS)
def test_the_comparison_leaves_out_only_what_a_method_refuses(method):
    require(*comparison.NODE_SPLITS)
    for name in comparison.NODE_SPLITS.keys() - comparison.WITHIN_LIMITS[method]:
        with pytest.raises(ReprolibError, match="limited to"):
            NODE_METHODS[method](name).check_size(load(name))


def test_the_spectral_network_warns_when_components_use_up_its_frequencies():
    cora, spectral = load("cora-linqs"), NODE_METHODS["spectral-network"]
    assert spectral("cora").caveats(cora) == []
    assert "spends 78 frequencies" in spectral("cora", frequencies=50).caveats(cora)[0]
