"""Dropout for dense and sparse features."""

from collections.abc import Callable
from typing import Self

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


class Masks(Generator):
    """Takes a generator's place where the masks are not drawn on the spot, as under ``vmap``."""

    take: Callable[[Tensor, float], Tensor]

    @classmethod
    def given_by(cls, take: Callable[[Tensor, float], Tensor]) -> Self:
        masks = cls()
        masks.take = take
        return masks


def as_mask(draws: Tensor, rate: float) -> Tensor:
    """From uniform numbers, in place. On a CPU that is four times as fast as Bernoulli draws."""
    return draws.ge_(rate).mul_(1 / (1 - rate))


def _mask(like: Tensor, rate: float, generator: Generator | None) -> Tensor:
    if isinstance(generator, Masks):
        return generator.take(like, rate)
    draws = torch.rand(like.shape, generator=generator, dtype=like.dtype, device=like.device)
    return as_mask(draws, rate)
