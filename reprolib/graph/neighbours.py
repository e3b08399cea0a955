"""Graphs on points in space."""

from typing import Any

import torch
from sklearn.neighbors import NearestNeighbors
from torch import Tensor
from torch_geometric.utils import to_undirected

from reprolib.graph.operators import adjacency
from reprolib.graph.sparse import SparseMatrix


def pixel_grid(side: int) -> Tensor:
    """The (row, column) of each pixel of a square image, in row-major order."""
    return torch.cartesian_prod(*[torch.arange(side, dtype=torch.float64)] * 2)


def lattice(side: int) -> Tensor:
    """The ``edge_index`` that joins each pixel to those above, below and beside it."""
    return (torch.cdist(pixel_grid(side), pixel_grid(side), p=1) == 1).nonzero().T


def nearest(points: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The squared distances to each point's nearest, itself first, and their indices.

    A grid is full of ties. They go to the lower index, on every machine.
    """
    squares = (points[:, None] - points).square().sum(dim=2).round(decimals=9)
    squares, indices = squares.sort(dim=1, stable=True)
    return squares[:, :count], indices[:, :count]


def neighbour_graph(points: Tensor, k: int = 8) -> SparseMatrix:
    r"""Join each point to its ``k`` nearest, both ways, with weight :math:`e^{-r^2 / \sigma^2}`.

    :math:`\sigma` is the mean distance to the ``k``-th neighbour.
    """
    squares, others = (columns[:, 1:] for columns in nearest(points, k + 1))
    return _gaussian_graph(squares, others)


def cosine_graph(vectors: Any, k: int) -> SparseMatrix:
    """The same by cosine distance, for the rows of an array or of a SciPy matrix."""
    distances, others = NearestNeighbors(n_neighbors=k, metric="cosine").fit(vectors).kneighbors()
    return _gaussian_graph(torch.from_numpy(distances).double() ** 2, torch.from_numpy(others))


def _gaussian_graph(squares: Tensor, others: Tensor) -> SparseMatrix:
    nodes, k = others.shape
    weights = torch.exp(-squares / squares[:, -1].sqrt().mean() ** 2)
    own = torch.arange(nodes, device=others.device).repeat_interleave(k)
    edges = to_undirected(torch.stack([own, others.flatten()]), weights.flatten(), reduce="max")
    return adjacency(edges[0], nodes, edges[1], squares.dtype)
