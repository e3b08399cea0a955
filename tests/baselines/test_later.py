import pytest
import torch
from helpers import dense_adjacency, dense_normalized, random_graph
from torch.nn.functional import elu
from torch.testing import assert_close

from reprolib.baselines.later import APPNP, GAT, SGC

X, EDGES = random_graph(0)
A_HAT = dense_normalized(dense_adjacency(EDGES, 9) + torch.eye(9))


def test_sgc_is_a_linear_map_of_averaged_features():
    model = SGC(3, 2, hops=3).double()
    assert_close(model(X, EDGES), model.conv.lin(A_HAT.matrix_power(3) @ X))


def test_appnp_restarts_at_the_mlps_scores():
    model = APPNP(3, 2, teleport=0.2).double().eval()
    z = first = model.network(X, None)
    for _ in range(10):
        z = 0.8 * A_HAT @ z + 0.2 * first
    assert_close(model(X, EDGES), z)


def test_gat_without_a_residual_or_a_norm_is_its_papers_network():
    model = GAT(3, 2, hidden=8).double().eval()
    first, second = model.network.convs
    assert (first.heads, second.heads, first.dropout) == (4, 1, 0.5)
    assert_close(model(X, EDGES), second(elu(first(X, EDGES)), EDGES))


def test_gats_heads_must_share_its_width_evenly():
    assert GAT(3, 2, hidden=8, heads=4, norm=True).double()(X, EDGES).shape == (9, 2)
    with pytest.raises(ValueError, match="multiple of heads"):
        GAT(3, 2, hidden=6, heads=4)
