"""The forms in which a layer accepts its features: dense, or sparse as ours or PyTorch's."""

import torch
from torch import Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.sparse import Pattern, SparseMatrix

# Features with a smaller share of nonzero entries are quicker as a sparse matrix.
SPARSE = 0.15


def quicker_form(x: Tensor) -> Tensor | SparseMatrix:
    return SparseMatrix.from_dense(x) if x.count_nonzero() < SPARSE * x.numel() else x


def sparse_or_dense(x: Tensor | SparseMatrix) -> Tensor | SparseMatrix:
    """For a layer that starts with a product, which can skip the zeros."""
    if x.shape[0] == 0:
        raise ReprolibError("This layer needs at least one node, and x has no rows.")
    if isinstance(x, SparseMatrix) or x.layout == torch.strided:
        return x
    if (x.dim(), x.dense_dim()) != (2, 0):
        return x.to_dense()
    entries = x.to_sparse_coo().coalesce()
    rows, columns = entries.indices()
    return SparseMatrix(Pattern(rows, columns, (len(x), x.size(1))), entries.values())


def as_sparse(x: Tensor) -> SparseMatrix:
    taken = sparse_or_dense(x)
    return SparseMatrix.from_dense(taken) if isinstance(taken, Tensor) else taken


def dense(x: Tensor | SparseMatrix) -> Tensor:
    """For a layer that reads whole rows."""
    return sparse_or_dense(x).to_dense()


def operator_type(x: Tensor | SparseMatrix) -> torch.dtype:
    """That of the features, but at least single precision: half cannot count a hub's edges."""
    return torch.promote_types(
        (x.values if isinstance(x, SparseMatrix) else x).dtype, torch.float32
    )
