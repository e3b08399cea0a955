from functools import partial

import pytest
import torch
from helpers import dense_adjacency, dense_diffusion, lively, random_graph
from torch.nn.functional import conv2d
from torch.testing import assert_close
from torch_geometric.nn import GMMConv

from reprolib import ReprolibError
from reprolib.figures.graphs import undirected
from reprolib.graph import adjacency, degree_patches
from reprolib.graph.neighbours import pixel_grid
from reprolib.methods import Gaussians, GCNConv, MoNet, PatchConv
from reprolib.methods.monet_kernels import anisotropic, degree_product, geodesic, taps


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("normalized", [False, True])
def test_both_orders_of_work_give_the_dense_formula(normalized, padded, monkeypatch):
    monkeypatch.setattr(PatchConv, "_padding_pays", lambda self, pattern: padded)
    layer = lively(PatchConv(3, 4, Gaussians(torch.zeros(5, 2)), 5, normalized))
    x, edge_index = random_graph(0, directed=True)
    u, kernels = torch.randn(edge_index.size(1), 2).double(), layer.weigh
    w = (-((u[:, None] - kernels.means) / kernels.log_spreads.exp()).square().sum(dim=2) / 2).exp()
    d = torch.stack([dense_adjacency(edge_index, 9, w_j) for w_j in w.T])
    if normalized:
        d = d / d.sum(dim=2, keepdim=True).clamp(min=1e-30)
    ours, expected = layer(x, edge_index, u), (d @ x @ layer.weight).sum(dim=0)
    assert_close(ours, expected)
    weights = list(layer.parameters())
    assert_close(*(torch.autograd.grad(z.square().sum(), weights) for z in (ours, expected)))


def test_one_gaussian_by_hand():
    layer = PatchConv(1, 1, Gaussians(torch.tensor([[1.0]])), 1)
    layer.weight.data.fill_(1)
    z = layer(torch.tensor([[0.0], [2], [3]]), torch.tensor([[1, 2], [0, 0]]), torch.eye(2, 1))
    assert_close(z.flatten(), torch.tensor([2 + 3 * torch.e**-0.5, 0, 0]))


def test_it_is_torch_geometrics_layer_with_a_sum():
    ours, (x, edge_index) = (
        lively(PatchConv(3, 4, Gaussians(torch.zeros(5, 2)), 5)),
        random_graph(0),
    )
    theirs = GMMConv(3, 4, 2, 5, aggr="add", bias=False).double()
    theirs.root.weight.data.zero_()
    theirs.g.data = ours.weight.transpose(0, 1).flatten(1)
    theirs.mu.data, theirs.sigma.data = ours.weigh.means, ours.weigh.log_spreads.exp()
    u = torch.randn(edge_index.size(1), 2).double()
    assert_close(ours(x, edge_index, u), theirs(x, edge_index, u))


def test_taps_make_a_cnn():
    places, offsets = pixel_grid(5), pixel_grid(3) - 1
    edge_index = (torch.cdist(places, places, p=torch.inf) <= 1).nonzero().T
    layer, x = (
        lively(PatchConv(2, 3, partial(taps, offsets=offsets), 9)),
        torch.randn(25, 2).double(),
    )
    image = conv2d(x.T.view(2, 5, 5), layer.weight.permute(2, 1, 0).unflatten(2, (3, 3)), padding=1)
    u = places[edge_index[0]] - places[edge_index[1]]
    assert_close(layer(x, edge_index, u), image.flatten(1).T)


def test_the_product_of_degree_coordinates_makes_a_gcn():
    layer, gcn, (x, edges) = PatchConv(3, 2, degree_product, 1), GCNConv(3, 2), random_graph(0)
    gcn.weight.data = lively(layer).weight[0]
    assert_close(layer(x, degree_patches(adjacency(edges, 9, dtype=x.dtype))), gcn(x, edges))


def test_walk_probabilities_make_a_diffusion():
    layer, (x, edges) = lively(PatchConv(3, 2, lambda u: u, 3)), random_graph(0)
    a = dense_adjacency(edges, 9)
    powers = dense_diffusion(a, torch.eye(9).double(), 2).mT
    reached = powers.any(dim=2)
    expected = dense_diffusion(a, x, 2).flatten(1) @ layer.weight.flatten(0, 1)
    assert_close(layer(x, reached.nonzero().T.flip(0), powers[reached]), expected)


def test_the_geodesic_kernels_wrap_round():
    u = torch.tensor([[1, torch.pi - 0.1], [1, 0.1 - torch.pi], [2, torch.pi]])
    w = geodesic(u, torch.tensor([1.0]), torch.tensor([torch.pi]), torch.tensor([1, 0.1]))
    assert_close(w, torch.full((3, 1), torch.e**-0.5))


def test_the_anisotropic_kernels_are_narrow_along_their_angle():
    w = anisotropic(torch.tensor([[1, 0.0]]), torch.tensor([0, torch.pi / 2]), 4)
    assert_close(w, torch.tensor([[-2, -0.5]]).exp())


def test_the_layers_share_kernels_and_the_first_parameter_is_the_first_filter():
    model = MoNet(3, 2)
    assert model.convs[0].weigh is model.convs[1].weigh
    assert next(model.parameters()) is model.convs[0].weight
    assert model.convs[0].weigh[1].means.tolist() == [[-0.75, -0.75], [0.25, 0.25]]


@pytest.mark.parametrize(
    ("edges", "u", "message"),
    [
        ([(0, 1)], None, "edge_attr"),
        ([(0, 1)], torch.ones(3, 2), "2 rows"),
        ([(0, 5)], torch.ones(2, 2), "outside"),
    ],
)
def test_bad_input_is_named(edges, u, message):
    with pytest.raises(ReprolibError, match=message):
        PatchConv(3, 2, degree_product, 1)(torch.ones(2, 3), undirected(edges), u)
