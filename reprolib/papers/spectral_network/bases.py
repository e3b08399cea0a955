"""A graph's lowest frequencies, decomposed once and then read from the cache."""

import inspect

import numpy as np
import torch

from reprolib.caching import on_disk
from reprolib.graph import FourierBasis, SparseMatrix, fourier, normalized_laplacian, operators


def stored_basis(a: SparseMatrix, frequencies: int) -> FourierBasis:
    """The basis of the normalised Laplacian, on the CPU and in double precision."""
    entries = [each.numpy() for each in (a.pattern.rows, a.pattern.columns, a.values)]
    code = inspect.getsource(fourier), inspect.getsource(operators)
    values, vectors = on_disk(_lowest)(entries, a.shape, frequencies, code)
    return FourierBasis(torch.from_numpy(values), torch.from_numpy(vectors))


def _lowest(
    entries: list[np.ndarray], shape: tuple[int, int], frequencies: int, code: tuple[str, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """``code`` is only part of the cache's key, so that an edit decomposes the graph afresh."""
    rows, columns, values = map(torch.from_numpy, entries)
    a = SparseMatrix.from_entries(rows, columns, values.double(), shape)
    basis = fourier.fourier_basis(normalized_laplacian(a)).lowest(frequencies)
    return basis.values.numpy(), basis.vectors.numpy()
