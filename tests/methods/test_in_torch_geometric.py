"""Each layer inside torch-geometric's own model class, fed by its own loader."""

import pytest
import torch
from helpers import dense_adjacency, dense_normalized, random_graph
from torch import nn
from torch.testing import assert_close
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import Sequential, global_add_pool

from reprolib import methods as m
from reprolib.graph import adjacency, ppmi_operator

WEIGHTED = "x, edge_index, w -> x"
POOL = (global_add_pool, "x, batch -> x")
LAYERS = {
    "spectral": lambda: [(m.SpectralConv(3, 6, 12, normalized=True), WEIGHTED), POOL],
    "chebnet": lambda: [(m.ChebConv(3, 6, 2), "x, edge_index, w, batch -> x"), POOL],
    "gcn": lambda: [(m.GCNConv(3, 6), WEIGHTED), POOL],
    "agcn": lambda: [(m.AGCNConv(3, 6), "x, edge_index, batch, w -> x"), POOL],
    "neural-fp": lambda: [(m.NeuralFPConv(3, 6, 1), "x, edge_index, e -> x"), POOL],
    "patchy-san": lambda: [
        (m.PatchyConv(3, 1, 3, 4, 1), "x, edge_index, e, batch -> x"),
        nn.Flatten(),
    ],
    "dcnn": lambda: [(m.DiffusionConv(3, hops=1), WEIGHTED), nn.Flatten(), POOL],
    "dgcn": lambda: [(m.DGCNConv(3, 6), "x, edge_index, w -> x, other"), POOL],
    "lgcn": lambda: [(m.LGCNConv(3, 6, k=2), WEIGHTED), POOL],
    "monet": lambda: [
        (m.PatchConv(3, 6, m.Gaussians(torch.rand(2, 1)), 2), "x, edge_index, e -> x"),
        POOL,
    ],
    "graphsage": lambda: [(m.SAGEConv(3, 6), "x, edge_index -> x"), POOL],
}


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_trains_in_a_torch_geometric_model(name):
    graphs = [Data(*random_graph(seed, nodes=7 + seed)) for seed in range(3)]
    (batch,) = DataLoader(graphs, batch_size=3)
    w = 1 + batch.x[batch.edge_index, 0].sum(dim=0).abs()
    model = Sequential("x, edge_index, w, e, batch", [*LAYERS[name](), nn.Linear(6, 1)]).double()

    def output(w):
        return model(batch.x, batch.edge_index, w, w[:, None], batch.batch)

    first, weights = output(w), [weight.clone() for weight in model[0].parameters()]
    assert first.shape == (3, 1)
    assert torch.allclose(first, output(w.square())) == (name == "graphsage")
    first.square().sum().backward()
    assert all(weight.grad.any() for weight in model.parameters())
    model.reset_parameters()
    assert not all(map(torch.equal, weights, model[0].parameters()))


def test_the_dual_layer_applies_one_matrix_under_both_operators():
    (x, edge_index), layer = random_graph(0), m.DGCNConv(3, 3, cached=True).double()
    a_hat = dense_normalized(dense_adjacency(edge_index, 9) + torch.eye(9))
    torch.manual_seed(1)
    q_hat, w = ppmi_operator(adjacency(edge_index, 9, dtype=x.dtype)).to_dense(), layer.conv.weight
    torch.manual_seed(1)
    twice = layer(layer(x, edge_index), edge_index)
    assert_close(twice, (a_hat @ a_hat @ x @ w @ w, q_hat @ q_hat @ x @ w @ w))
