"""The same models as others would run them. Each function returns one epoch with validation."""

import warnings
from collections.abc import Callable
from copy import copy

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.data import Data
from torch_geometric.nn import ChebConv, GCNConv, MFConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor

from benchmarks import ours
from benchmarks.timing import Epoch
from reprolib.graph import DegreeGroups, random_walk
from reprolib.methods import DCNN, NeuralFPConv
from reprolib.methods.dcnn import with_constant
from reprolib.papers.chebnet import CHEBNET_NODES
from reprolib.papers.dcnn.hinge import HingeLearner
from reprolib.protocols.planetoid import adjacency_of
from reprolib.training import Config, Problem
from reprolib.training.batches import with_rows

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")


def stock(config: Config, problem: Problem) -> Epoch:
    """torch-geometric as its examples use it: dense features and an edge list."""
    data = _on_device(problem)
    widths = [(problem.num_features, config.hidden), (config.hidden, problem.outputs)]
    if config.protocol == CHEBNET_NODES:
        convs = [ChebConv(*width, K=config.degree + 1, bias=False) for width in widths]
    else:
        convs = [GCNConv(*width, bias=False, cached=True) for width in widths]
    return _epoch(convs, lambda training: dropout(data.x, 0.5, training), data.edge_index, problem)


def tuned(config: Config, problem: Problem) -> Epoch:
    """torch-geometric's GCN with a normalised CSR adjacency, CSR features and sparse dropout."""
    data = _on_device(problem)
    widths = [(problem.num_features, config.hidden), (config.hidden, problem.outputs)]
    convs = [GCNConv(*width, bias=False, normalize=False) for width in widths]
    a_hat = to_torch_csr_tensor(*gcn_norm(data.edge_index, num_nodes=data.num_nodes))
    x = data.x.to_sparse_csr()

    def features(training: bool) -> Tensor:
        values = dropout(x.values(), 0.5, training)
        return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)

    return _epoch(convs, features, a_hat, problem)


def dense_diffusion(config: Config, problem: Problem) -> Epoch:
    """DCNN the paper's way, in PyTorch: each minibatch multiplies its rows of a dense P* by X."""
    data, model = problem.data, DCNN(problem.num_features, problem.outputs)
    identity, x = torch.eye(data.num_nodes), with_constant(data.x)
    powers = model.conv.diffuse(identity, random_walk(adjacency_of(data)))

    def scores(powers: Tensor, x: Tensor, nodes: Tensor) -> Tensor:
        return model.classify(powers.index_select(0, nodes) @ x)

    learner = HingeLearner(model, problem, with_rows(powers, x), scores, config.batch_size, seed=0)
    return ours.epoch(config, problem, learner)


class _StockFingerprintConv(nn.Module):
    """torch-geometric's version of Neural FP's layer, in the place of ours. It reads no bonds."""

    def __init__(self, replaced: NeuralFPConv) -> None:
        super().__init__()
        self.conv = MFConv(replaced.root.size(0), replaced.root.size(1), replaced.max_degree)

    def forward(self, x: Tensor, graph: DegreeGroups) -> Tensor:
        pattern = graph.adjacency.pattern
        return self.conv(x, torch.stack([pattern.columns, pattern.rows]))


def stock_fingerprint(config: Config, problem: Problem) -> Epoch:
    """Our network and our minibatches, with only the layers swapped."""
    learner = config.build(problem, 0)
    fingerprint = learner.model.fingerprint
    fingerprint.convs = nn.ModuleList(map(_StockFingerprintConv, fingerprint.convs))
    fingerprint.to(problem.device).groups = lambda x, graph, edge_attr: graph
    return ours.epoch(config, problem, learner)


def _on_device(problem: Problem) -> Data:
    return copy(problem.data).to(problem.device)


def _epoch(
    convs: list[nn.Module],
    features: Callable[[bool], Tensor],
    graph: Tensor,
    problem: Problem,
) -> Epoch:
    labels, train, validation = (
        each.to(problem.device) for each in (problem.data.y, *problem.split[:2])
    )
    first, second = (conv.to(problem.device) for conv in convs)
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimiser = torch.optim.Adam(groups, 0.01, fused=True)

    def loss(nodes: Tensor, training: bool) -> Tensor:
        hidden = dropout(first(features(training), graph).relu(), 0.5, training)
        return cross_entropy(second(hidden, graph)[nodes], labels[nodes])

    def epoch() -> float:
        optimiser.zero_grad()
        loss(train, training=True).backward()
        optimiser.step()
        with torch.no_grad():
            return loss(validation, training=False).item()

    return epoch
