import pytest
import torch
from helpers import dense_adjacency, dense_normalized, random_graph
from torch.testing import assert_close

from reprolib.methods import GCNConv
from reprolib.methods.backbones import NodeBackbone


@pytest.mark.parametrize("norm", [False, True])
@pytest.mark.parametrize("residual", [False, True])
def test_the_shared_network_is_its_formula(residual, norm):
    x, edge_index = random_graph(0)
    backbone = NodeBackbone([GCNConv(4, 4), GCNConv(4, 4)], 3, 4, 2, 0, residual, norm).double()
    a_hat = dense_normalized(dense_adjacency(edge_index, 9) + torch.eye(9))
    h = backbone.embed(x).relu()
    for layer in range(2):
        z = a_hat @ h @ backbone.convs[layer].weight + (backbone.skips[layer](h) if residual else 0)
        h = ((z - z.mean(0)) / (z.var(0, correction=0) + 1e-5).sqrt() if norm else z).relu()
    assert_close(backbone(x, edge_index), backbone.classify(h))
