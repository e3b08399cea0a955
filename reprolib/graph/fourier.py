"""The graph Fourier transform, in a basis that does not depend on the eigensolver."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import torch
from scipy.interpolate import BSpline
from torch import Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.operators import require_symmetric
from reprolib.graph.sparse import SparseMatrix

# At this size the decomposition needs about 3 GB, and minutes on one core.
MAX_NODES = 10_000
# Eigenvalues closer than this share of the largest count as one repeated eigenvalue.
REPEATED = 1e-9

Axis = Literal["index", "eigenvalue"]


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """Rising eigenvalues ``(d,)`` and their eigenvectors ``(N, d)``. See :func:`fourier_basis`."""

    values: Tensor
    vectors: Tensor
    _splines: dict[tuple[int, Axis], Tensor] = field(default_factory=dict, repr=False)

    def lowest(self, count: int) -> FourierBasis:
        """The ``count`` lowest frequencies, or all if there are no more."""
        if count >= len(self.values):
            return self
        return FourierBasis(self.values[:count], self.vectors[:, :count].contiguous())

    def to(self, like: Tensor) -> FourierBasis:
        """The same basis with a tensor's type and device."""
        return FourierBasis(self.values.to(like), self.vectors.to(like))

    def transform(self, x: Tensor | SparseMatrix) -> Tensor:
        r""":math:`U^\top x`, along the first dimension."""
        if isinstance(x, SparseMatrix):
            return (x.T @ self.vectors).T
        return _along_first(self.vectors.T, x)

    def filter(self, x: Tensor | SparseMatrix, multipliers: Tensor) -> Tensor:
        """Mix the features at each frequency by its own matrix, of ``multipliers (d, F, F')``."""
        spectrum = torch.einsum("l...i,lio->l...o", self.transform(x), multipliers)
        return _along_first(self.vectors, spectrum)

    @torch.compiler.disable
    def splines(self, count: int, axis: Axis) -> Tensor:
        """``count`` cubic B-splines with evenly spaced knots, at each frequency: ``(d, count)``."""
        if (count, axis) not in self._splines:
            values = self.values.double().cpu().numpy()
            places = values if axis == "eigenvalue" else np.arange(len(values))
            along = (places - places[0]) / (np.ptp(places) or 1)
            knots = np.pad(np.linspace(0, 1, count - 2), 3, mode="edge")
            matrix = BSpline.design_matrix(along, knots, 3).toarray()
            self._splines[count, axis] = torch.from_numpy(matrix).to(self.values)
        return self._splines[count, axis]


def _along_first(matrix: Tensor, x: Tensor) -> Tensor:
    """What ``tensordot`` gives, which does not work under autocast."""
    return (matrix @ x.reshape(len(x), -1)).view(len(matrix), *x.shape[1:])


@torch.compiler.disable
def fourier_basis(laplacian: SparseMatrix, seed: int = 0) -> FourierBasis:
    """Decompose a symmetric matrix, in double precision on the CPU.

    A solver may return any orthonormal basis of a repeated eigenvalue's space, and which one
    changes with the number of threads. We take the one that also diagonalises a diagonal matrix
    drawn from ``seed``. Build the matrix in double precision too, or rounding will split the
    repeated eigenvalues before we see them.
    """
    nodes = laplacian.shape[0]
    require_decomposable(nodes)
    require_symmetric(laplacian)
    values, vectors = np.linalg.eigh(laplacian.to_dense().detach().double().cpu().numpy())
    diagonal = np.random.default_rng(seed).random(nodes)
    steps = np.flatnonzero(np.diff(values) > REPEATED * np.abs(values).max()) + 1
    for space in np.split(vectors, steps, axis=1):
        space[:] = space @ np.linalg.eigh(space.T * diagonal @ space).eigenvectors
    vectors *= np.where(diagonal @ vectors < 0, -1, 1)
    return FourierBasis(torch.from_numpy(values), torch.from_numpy(vectors)).to(laplacian.values)


def require_decomposable(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise ReprolibError(
            f"This graph has {nodes:,} nodes, and a Fourier basis is limited to {MAX_NODES:,}: its "
            "memory grows with the square of that number, and its time with the cube. ChebNet "
            "(chebnet) filters in the same spectrum without decomposing anything."
        )
