import pytest
import torch
from helpers import dense_adjacency, dense_normalized, random_graph
from torch.testing import assert_close
from torch_geometric.data import Data
from torch_geometric.utils import add_self_loops
from user_files import papers_on

import reprolib
from reprolib import ReprolibError
from reprolib.baselines.label_propagation import propagate_labels
from reprolib.datasets import load
from reprolib.datasets.inputs import ColumnScaling
from reprolib.graph import adjacency
from reprolib.protocols.common import with_backbone
from reprolib.training.loop import run

NODE_METHODS, GRAPH_METHODS = papers_on("nodes"), papers_on("graphs")


def test_scaling_keeps_zeros_and_indicators_and_standardises_the_rest():
    x = torch.tensor(
        [[0, 1, 1e12 + 1, 0], [0, 1, 1e12 - 1, 0], [0, 1, 1e12 + 1, 0], [-8, 0, 1e12 - 1, 0]],
        dtype=torch.float64,
    )
    assert ColumnScaling.of(x)(x, torch.float32).T.tolist() == [
        [0, 0, 0, -1],
        [1, 1, 1, 0],
        [1, -1, 1, -1],
        [0, 0, 0, 0],
    ]


def test_label_propagation_converges_to_its_closed_form():
    _, edge_index = random_graph(0)
    labels, train = torch.arange(9) % 2, torch.tensor([0, 3])
    known = torch.zeros(9, 2, dtype=torch.float64).index_put(
        (train, labels[train]), torch.ones(2).double()
    )
    s = dense_normalized(dense_adjacency(edge_index, 9))
    shown = torch.tensor([0, -1, -1, 1, -1, -1, -1, -1, -1])
    ours = propagate_labels(adjacency(edge_index, 9, dtype=torch.float64), shown, 2, 0.5)
    assert_close(ours, 0.5 * torch.linalg.solve(torch.eye(9) - 0.5 * s, known))


@pytest.mark.parametrize(
    ("protocol", "nodes", "message"),
    [
        (NODE_METHODS["spectral-network"], 400_000, "limited to 100,000,000"),
        (NODE_METHODS["agcn"], 2_001, "limited to 2,000"),
        (GRAPH_METHODS["agcn"], 4_001, "limited to 16,000,000"),
        (NODE_METHODS["dcnn"], 200_000, "limited to 300,000,000"),
    ],
)
def test_a_dense_method_refuses_from_the_sizes_alone(protocol, nodes, message):
    hollow = Data(x=torch.empty(nodes, 600, device="meta"), batch=torch.zeros(nodes).long())
    with pytest.raises(ReprolibError, match=message):
        protocol.check_data(protocol("large"), hollow)


def test_small_components_do_not_use_up_the_spectral_networks_frequencies():
    spectral = NODE_METHODS["spectral-network"]
    for one_zero, fewest, most in [(True, 0.65, 1), (False, 0, 0.4)]:
        config = spectral("cora-linqs", frequencies=50, one_zero=one_zero, epochs=40)
        assert fewest < run(config, 0).scores["accuracy"] / 100 < most


def test_self_loops_and_the_order_of_edges_change_nothing_unless_the_loops_are_asked_for():
    data = load("sample-nodes")
    looped = data.clone()
    looped.edge_index = add_self_loops(data.edge_index)[0].flip(1)
    plain, dropped, kept = (
        reprolib.train("gcn", each, seeds=1, epochs=3, self_loops=keep)
        for each, keep in [(data, False), (looped, False), (looped, True)]
    )
    assert [each.probabilities.equal(plain.probabilities) for each in (dropped, kept)] == [
        True,
        False,
    ]
    assert "Self-loops are left out: 450." in dropped.notes


@pytest.mark.parametrize(
    ("method", "overrides", "own"),
    [
        ("gcn", {"layers": 5, "hidden": 64}, True),
        ("gcn", {"residual": True}, False),
        ("chebnet", {"degree": 3, "dropout": 0.2}, True),
        ("dgcn", {"layers": 3}, False),
        ("dcnn", {"hops": 3, "dropout": 0.5}, True),
        ("dcnn", {"layers": 2}, False),
        ("graphsage", {"dropout": 0.5, "layers": 3}, True),
        ("neural-fp", {}, False),
    ],
)
def test_a_method_keeps_its_papers_network_while_that_can_take_a_trial(method, overrides, own):
    protocol = NODE_METHODS[method]
    config = protocol("sample-nodes", **with_backbone(protocol, overrides))
    model = config.build(config.problem(0, "cpu"), 0).model
    assert (type(model).__name__ != "NodeBackbone") == own
