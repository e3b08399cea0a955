"""Colour refinement, the one-dimensional Weisfeiler-Lehman test.

A saved model keeps the hashes of its subtrees, so the hash functions must never change.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse


def row_colours(rows: np.ndarray) -> np.ndarray:
    """One integer for each distinct row."""
    whole_rows = np.ascontiguousarray(rows).view(np.dtype((np.void, rows[0].nbytes)))
    return np.unique(whole_rows.ravel(), return_inverse=True)[1]


def row_hashes(rows: np.ndarray) -> np.ndarray:
    """64 bits for each row of ``float32``, which do not depend on the other rows."""
    hashes = np.zeros(len(rows), dtype=np.uint64)
    # Adding zero turns -0 into 0.
    for column in (rows + 0).view(np.uint32).T:
        hashes = _scrambled(hashes + column)
    return hashes


def subtree_hashes(hashes: np.ndarray, edge_index: np.ndarray) -> Iterator[np.ndarray]:
    """The hash of each node's rooted subtree of depth 0, 1, 2, ..., without end.

    A round separates nodes whose neighbours' hashes differ as multisets. A multiset is hashed as
    the sum of its scrambled members.
    """
    senders, receivers = edge_index
    while True:
        yield hashes
        neighbours = np.zeros_like(hashes)
        np.add.at(neighbours, receivers, _scrambled(hashes)[senders])
        hashes = _scrambled(hashes + neighbours)


def refine(colours: np.ndarray, edge_index: np.ndarray) -> Iterator[np.ndarray]:
    """The colours after 0, 1, 2, ... rounds, until a round splits no class."""
    classes = 0
    for hashes in subtree_hashes(colours.astype(np.uint64), edge_index):
        distinct, colours = np.unique(hashes, return_inverse=True)
        if len(distinct) == classes:
            return
        classes = len(distinct)
        yield colours


def histograms(colours: np.ndarray, batch: np.ndarray) -> scipy.sparse.csr_array:
    """How often each graph (row) has each colour (column)."""
    return scipy.sparse.csr_array((np.ones(len(colours)), (batch, colours)))


def _scrambled(bits: np.ndarray) -> np.ndarray:
    """One step of the generator SplitMix64 (Steele, Lea and Flood 2014)."""
    bits = bits + 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return bits ^ bits >> 31
