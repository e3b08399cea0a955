"""The Spectral Network (Bruna, Zaremba, Szlam and LeCun 2014), and its networks for nodes."""

import inspect

import torch
from scipy.sparse import coo_array
from torch_geometric.data import Data

from reprolib.caching import on_disk
from reprolib.graph import FourierBasis, SparseMatrix, eigenvectors, fourier, operators
from reprolib.methods import SpectralConv, SpectralNetwork
from reprolib.methods.spectral_network import require_filter
from reprolib.papers.spectral_network.images import SPECTRAL_IMAGES
from reprolib.protocols.common_nodes import ONE_LAYER, can_stack, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.protocols.planetoid import full_batch_protocol
from reprolib.training import Config, Hyperparameter, Learner, Problem

FILTERS = {
    "frequencies": Hyperparameter(300, "ours", "the cut-off", 1, space=(30, 100, 300, 500)),
    "splines": Hyperparameter(4, "ours", "q; 0 for free multipliers", 0, space=(4, 8, 16)),
    "one_zero": Hyperparameter(True, "ours", "all components share one frequency of zero"),
}


def _keep_basis(config: Config, learner: Learner) -> None:
    """Where an eigenvalue repeats, another machine might choose other eigenvectors."""
    _, given, *_ = learner.collate(torch.arange(1))
    basis = given if isinstance(given, FourierBasis) else given[0]
    learner.model.register_buffer("basis", basis.vectors)


def _check_before_decomposing(config: Config, data: Data) -> None:
    require_filter(config.frequencies, config.splines)
    fourier.require_decomposable(data.num_nodes, config.frequencies)


_ON_ONE_GRAPH = {"check_data": _check_before_decomposing, "settle": _keep_basis, "transfers": False}


def _as_in_gcn_paper(config: Config, features: int, classes: int) -> SpectralNetwork:
    filters = config.frequencies, config.splines, config.normalized
    return SpectralNetwork(
        features, classes, config.hidden, *filters, config.dropout, config.one_zero
    )


def _basis(config: Config, a: SparseMatrix, normalized: bool) -> FourierBasis:
    """Decomposed once, and then read from the cache."""
    code = [inspect.getsource(module) for module in (eigenvectors, fourier, operators)]
    asked = normalized, config.frequencies, config.one_zero
    return on_disk(_decomposed)(a.to_scipy().tocoo(), *asked, code).to(a.values)


def _decomposed(
    entries: coo_array, normalized: bool, count: int, one_zero: bool, code: list[str]
) -> FourierBasis:
    """``code`` is only part of the cache's key, so that an edit decomposes the graph afresh."""
    rows, columns, values = map(torch.tensor, (*entries.coords, entries.data))
    a = SparseMatrix.from_entries(rows, columns, values, entries.shape)
    matrix = operators.normalized_laplacian(a) if normalized else operators.laplacian(a)
    return fourier.fourier_basis(matrix, count=count, one_zero=one_zero)


SPECTRAL_NODES = full_batch_protocol(
    FILTERS | {"normalized": Hyperparameter(False, "paper", "use the normalised Laplacian")},
    _as_in_gcn_paper,
    lambda config, a: _basis(config, a, config.normalized),
).but({}, **_ON_ONE_GRAPH)


def _layer(config: Config) -> SpectralConv:
    return SpectralConv(config.hidden, config.hidden, config.frequencies, config.splines)


def _operator(config: Config, problem: Problem) -> FourierBasis:
    return _basis(config, problem.prepared.operator, normalized=True)


_SHARED = in_backbone(_layer, _operator)
_COMMON = on_nodes("spectral-network", ONE_LAYER | FILTERS, shared=_SHARED, stacks=can_stack)
COMMON, PAPER = [_COMMON.but({}, **_ON_ONE_GRAPH)], [SPECTRAL_IMAGES, SPECTRAL_NODES]
METHOD = Method("spectral-network", "Spectral Network", COMMON, PAPER, "sky", "s")
