"""The Spectral Network (Bruna, Zaremba, Szlam and LeCun 2014), and its networks for nodes."""

import inspect

import numpy as np
import torch
from torch_geometric.data import Data

from reprolib.caching import on_disk
from reprolib.graph import FourierBasis, SparseMatrix, fourier, normalized_laplacian, operators
from reprolib.graph.structure import component_sizes
from reprolib.methods import SpectralConv, SpectralNetwork
from reprolib.papers.spectral_network.images import SPECTRAL_IMAGES
from reprolib.protocols.common_nodes import ONE_LAYER, can_stack, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.protocols.planetoid import full_batch_protocol
from reprolib.training import Config, Hyperparameter, Learner, Problem

FILTERS = {
    "frequencies": Hyperparameter(300, "ours", "the cut-off", 1),
    "splines": Hyperparameter(4, "ours", "q; 0 for free multipliers", 0, space=(4, 8, 16)),
}


def _caveats(config: Config, data: Data) -> list[str]:
    """Each component that has an edge takes up one frequency, of zero."""
    components = (component_sizes(data.edge_index, data.num_nodes) > 1).sum()
    advice = (
        f"spends {components:,} frequencies on the graph's components, and keeps only "
        f"{config.frequencies:,}. Raise the hyperparameter frequencies."
    )
    return [advice] if 2 * components > config.frequencies else []


def _keep_basis(config: Config, learner: Learner) -> None:
    """Where an eigenvalue repeats, another machine might choose other eigenvectors."""
    _, given, *_ = learner.collate(torch.arange(1))
    basis = given if isinstance(given, FourierBasis) else given[0]
    learner.model.register_buffer("basis", basis.vectors)


_ON_ONE_GRAPH = {
    "check_data": lambda config, data: fourier.require_decomposable(data.num_nodes),
    "caveats": _caveats,
    "settle": _keep_basis,
    "transfers": False,
}


def _as_in_gcn_paper(config: Config, features: int, classes: int) -> SpectralNetwork:
    filters = config.frequencies, config.splines, config.normalized
    return SpectralNetwork(features, classes, config.hidden, *filters, config.dropout)


def _basis(config: Config, a: SparseMatrix) -> FourierBasis:
    layer = SpectralConv(1, 1, config.frequencies, config.splines, normalized=config.normalized)
    edge_index = torch.stack([a.pattern.columns, a.pattern.rows])
    return layer.to(a.values).basis(edge_index, a.shape[0], a.values)


SPECTRAL_NODES = full_batch_protocol(
    FILTERS | {"normalized": Hyperparameter(False, "paper", "use the normalised Laplacian")},
    _as_in_gcn_paper,
    _basis,
).but({}, **_ON_ONE_GRAPH)


def _layer(config: Config) -> SpectralConv:
    return SpectralConv(config.hidden, config.hidden, config.frequencies, config.splines)


def _stored_basis(config: Config, problem: Problem) -> FourierBasis:
    """That of the normalised Laplacian, decomposed once and then read from the cache."""
    a = problem.prepared.operator
    entries = [each.numpy() for each in (a.pattern.rows, a.pattern.columns, a.values)]
    code = inspect.getsource(fourier), inspect.getsource(operators)
    values, vectors = on_disk(_lowest)(entries, a.shape, config.frequencies, code)
    return FourierBasis(torch.from_numpy(values), torch.from_numpy(vectors)).to(problem.data.x)


def _lowest(
    entries: list[np.ndarray], shape: tuple[int, int], frequencies: int, code: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """``code`` is only part of the cache's key, so that an edit decomposes the graph afresh."""
    rows, columns, values = map(torch.from_numpy, entries)
    a = SparseMatrix.from_entries(rows, columns, values.double(), shape)
    basis = fourier.fourier_basis(normalized_laplacian(a)).lowest(frequencies)
    return basis.values.numpy(), basis.vectors.numpy()


_SHARED = in_backbone(_layer, _stored_basis)
_COMMON = on_nodes("spectral-network", ONE_LAYER | FILTERS, shared=_SHARED, stacks=can_stack)
COMMON, PAPER = [_COMMON.but({}, **_ON_ONE_GRAPH)], [SPECTRAL_IMAGES, SPECTRAL_NODES]
METHOD = Method("spectral-network", "Spectral Network", COMMON, PAPER, "sky", "s")
