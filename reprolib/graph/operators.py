"""The matrices of a graph. Where a degree is zero, its inverse is taken to be zero."""

from collections.abc import Callable

import torch
from torch import Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.features import operator_type
from reprolib.graph.sparse import SparseMatrix


def adjacency(
    edge_index: Tensor,
    num_nodes: int,
    edge_weight: Tensor | None = None,
    dtype: torch.dtype = torch.float32,
) -> SparseMatrix:
    """The adjacency matrix :math:`A`, in which row ``i`` lists the nodes that ``i`` listens to.

    As in torch-geometric, the column ``(j, i)`` of ``edge_index`` sends from ``j`` to ``i``, so it
    sets ``A[i, j]``. An undirected edge needs both columns. Repeated columns add up. Self-loops
    are kept.

    Args:
        edge_index: Senders and receivers, of shape ``(2, M)``.
        num_nodes: :math:`N`.
        edge_weight: ``M`` finite weights, none negative. The default is all ones.
        dtype: The type of the entries.
    """
    require_nodes(edge_index, num_nodes)
    senders, receivers = edge_index
    weights = torch.ones_like(senders, dtype=dtype) if edge_weight is None else edge_weight
    if weights.shape != senders.shape:
        raise ReprolibError(f"{len(senders)} edges need {len(senders)} weights, in one dimension.")
    _refuse(edge_index, (weights < 0) | ~weights.isfinite(), "has a negative or non-finite weight")
    return SparseMatrix.from_entries(receivers, senders, weights.to(dtype), (num_nodes, num_nodes))


def prepared(
    operator: Callable[[SparseMatrix], SparseMatrix],
    x: Tensor | SparseMatrix,
    edge_index: Tensor | SparseMatrix,
    edge_weight: Tensor | None,
) -> SparseMatrix:
    """A layer's operator: built from the edges, unless it was given in their place."""
    if isinstance(edge_index, SparseMatrix):
        return edge_index
    return operator(adjacency(edge_index, x.shape[0], edge_weight, operator_type(x)))


def random_walk(a: SparseMatrix) -> SparseMatrix:
    """The random-walk matrix :math:`P = D^{-1} A`. A node with no neighbour has a zero row."""
    return a.scale(degree_power(a, -1))


def normalized_adjacency(a: SparseMatrix) -> SparseMatrix:
    """:math:`S = D^{-1/2} A D^{-1/2}`."""
    root = degree_power(a, -0.5)
    return a.scale(root, root)


def laplacian(a: SparseMatrix) -> SparseMatrix:
    """The combinatorial Laplacian :math:`L = D - A`."""
    return SparseMatrix.diagonal(a.row_sums()) - a


def normalized_laplacian(a: SparseMatrix) -> SparseMatrix:
    """The normalised Laplacian :math:`I - D^{-1/2} A D^{-1/2}`."""
    return identity_like(a) - normalized_adjacency(a)


def renormalized_adjacency(a: SparseMatrix) -> SparseMatrix:
    r""":math:`\hat A`: the normalised adjacency, with a self-loop added at every node."""
    return normalized_adjacency(a + identity_like(a))


def require_nodes(edge_index: Tensor, num_nodes: int) -> None:
    if edge_index.dim() != 2 or len(edge_index) != 2:
        raise ReprolibError(f"edge_index must have shape (2, M), not {tuple(edge_index.shape)}.")
    outside = ((edge_index < 0) | (edge_index >= num_nodes)).any(dim=0)
    _refuse(edge_index, outside, f"names a node outside 0 to {num_nodes - 1}")


def require_symmetric(matrix: SparseMatrix) -> None:
    """A symmetric eigensolver would read half of any other matrix, and not complain."""
    gaps = (matrix - matrix.T).values.abs()
    if len(gaps) and gaps.max() > 1e-5 * matrix.values.abs().max():
        raise ReprolibError("This method needs an undirected graph: give each edge both ways.")


def identity_like(a: SparseMatrix) -> SparseMatrix:
    return SparseMatrix.diagonal(a.values.new_ones(a.shape[0]))


def degree_power(a: SparseMatrix, exponent: float) -> Tensor:
    degree = a.row_sums()
    isolated = degree == 0
    # Masking before the power too keeps infinities out of the gradient.
    return degree.masked_fill(isolated, 1).pow(exponent).masked_fill(isolated, 0)


def _refuse(edge_index: Tensor, faulty: Tensor, fault: str) -> None:
    if faulty.any():
        sender, receiver = edge_index[:, faulty][:, 0].tolist()
        raise ReprolibError(f"The edge from {sender} to {receiver} {fault}.")
