import math

import pytest
import torch
import torch_geometric.nn
from helpers import dense_adjacency, dense_normalized, lively, random_graph
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.datasets.molecules import from_smiles
from reprolib.figures.graphs import undirected
from reprolib.graph import PaddedGraphs
from reprolib.methods import AGCN, AGCNConv
from reprolib.methods.agcn import EPSILON, neighbourhood_max, similarity


def test_two_points_by_hand():
    kernel = similarity(torch.tensor([[[0.0, 0], [3, 4]]]), torch.ones(1, 2, dtype=torch.bool))
    assert kernel[0, 0, 1].item() == pytest.approx(1 / (1 + math.exp(2.5)), rel=0.01)


@pytest.mark.parametrize("residual", ["learned", "frozen", "identity"])
def test_the_dense_formula_through_the_eigenvectors(residual):
    conv, (x, edge_index) = lively(AGCNConv(3, 2, 3, 0.7, residual)), random_graph(0)
    gaps, identity = x[:, None] - x, torch.eye(9).double()
    squares = torch.einsum("ijf,fg,ijg->ij", gaps, conv.metric @ conv.metric.T, gaps)
    kernel = torch.exp(-(squares + EPSILON).sqrt() / 2) * (residual != "identity")
    laplacians = [identity - dense_normalized(a) for a in (dense_adjacency(edge_index, 9), kernel)]
    values, u = torch.linalg.eigh(laplacians[0] + 0.7 * laplacians[1])
    assert values.min() > -1e-12 and values.max() <= 2.7
    angles = (2 * values / 2.7 - 1).clamp(-1, 1).acos()
    terms = [u * torch.cos(k * angles) @ u.T @ x for k in range(4)]
    assert_close(conv(x, edge_index), conv.linear(torch.cat(terms, dim=1)))


def test_without_the_residual_it_is_torch_geometrics_chebnet():
    ours, theirs = lively(AGCNConv(3, 4, alpha=0)), torch_geometric.nn.ChebConv(3, 4, 3).double()
    for linear, weight in zip(theirs.lins, ours.linear.weight.split(3, dim=1), strict=True):
        linear.weight.data = weight
    theirs.bias.data = ours.linear.bias
    assert_close(ours(*random_graph(0)), theirs(*random_graph(0), lambda_max=2.0))


def test_the_papers_layer_is_ours_with_one_matrix_for_all_orders():
    tied, free = lively(AGCNConv(3, 2, tied=True)), AGCNConv(3, 2).double()
    free.load_state_dict(tied.state_dict() | {"linear.weight": tied.linear.weight.repeat(1, 3)})
    assert_close(tied(*random_graph(0)), free(*random_graph(0)))


def test_the_identity_only_reparametrises_chebnet():
    x, edge_index = random_graph(0, nodes=30, features=1)
    plain, released = (AGCNConv(1, 3, alpha=a, residual="identity").double() for a in (0, 1))
    outputs = torch.cat([plain(x, edge_index), released(x, edge_index)], dim=1)
    assert torch.linalg.matrix_rank(outputs) == 3


def test_the_metric_gets_a_finite_gradient_though_atoms_are_identical():
    molecules = from_smiles(["c1ccccc1", "CC(C)(C)O"], torch.zeros(2))
    conv = AGCNConv(molecules.num_features, 4)
    conv(molecules.x, molecules.edge_index, molecules.batch).square().sum().backward()
    assert conv.metric.grad.isfinite().all()
    assert conv.metric.grad.norm() > 1e-3


def test_a_frozen_metric_starts_where_the_learned_one_does_and_is_not_trained():
    learned, frozen = AGCN(3, 1), AGCN(3, 1, residual="frozen")
    for model in (learned, frozen):
        model.reset_parameters(torch.Generator().manual_seed(0))
    assert_close(learned.state_dict(), frozen.state_dict())
    assert not any("metric" in name for name, _ in frozen.named_parameters())


def test_graphs_in_different_buckets_do_not_meet():
    conv, graphs = lively(AGCNConv(3, 2)), [random_graph(0, nodes) for nodes in (40, 5, 35)]
    x, batch = torch.cat([x for x, _ in graphs]), torch.tensor([0] * 40 + [1] * 5 + [2] * 35)
    edges = torch.cat([e + at for (_, e), at in zip(graphs, (0, 40, 45), strict=True)], dim=1)
    assert_close(conv(x, edges, batch), torch.cat([conv(*graph) for graph in graphs]))


def test_max_pooling_by_hand():
    x = torch.tensor([[1.0, -1], [2, -2], [3, -3], [4, -4]])
    pooled = neighbourhood_max(x, PaddedGraphs(x, undirected([(0, 1), (1, 2)])))
    assert pooled.tolist() == [[2, -1], [3, -1], [3, -2], [4, -4]]


@pytest.mark.parametrize("options", [{"alpha": -1}, {"degree": 0}, {"residual": "none"}])
def test_bad_options_are_refused(options):
    with pytest.raises(ReprolibError):
        AGCNConv(3, 2, **options)
