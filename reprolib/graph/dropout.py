"""Dropout for dense and sparse features."""

import torch
from torch import Generator, Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.sparse import Matrix, SparseMatrix


def checked_rate(rate: float) -> float:
    if not 0 <= rate < 1:
        raise ReprolibError(f"The dropout rate must be in [0, 1), not {rate}.")
    return rate


def dropout(x: Matrix, rate: float, generator: Generator | None) -> Matrix:
    """Dropping a zero changes nothing, so a sparse matrix draws only for its stored values."""
    if rate == 0:
        return x
    if isinstance(x, SparseMatrix):
        return SparseMatrix(x.pattern, x.values * _mask(x.values, rate, generator))
    return x * _mask(x, rate, generator)


def _mask(like: Tensor, rate: float, generator: Generator | None) -> Tensor:
    # Thresholding uniform numbers is four times as fast on a CPU as drawing Bernoulli ones.
    draws = torch.rand(like.shape, generator=generator, dtype=like.dtype, device=like.device)
    return draws.ge_(rate).mul_(1 / (1 - rate))
