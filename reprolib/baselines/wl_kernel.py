"""The Weisfeiler-Lehman subtree kernel (Shervashidze et al. 2011)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import scipy.sparse
from sklearn.metrics.pairwise import cosine_similarity, linear_kernel
from sklearn.preprocessing import normalize
from torch_geometric.data import Data

from reprolib.graph.refinement import histograms, refine, row_colours, row_hashes, subtree_hashes


def wl_kernels(
    data: Data, train: np.ndarray, depths: list[int], normalised: bool = True
) -> Iterator[np.ndarray]:
    """For each number of rounds, the kernel between all graphs and the training ones."""
    similarity = cosine_similarity if normalised else linear_kernel
    rounds = refine(row_colours(data.x.numpy()), data.edge_index.numpy())
    counts = [
        histograms(colours, data.batch.numpy()) for colours in islice(rounds, max(depths) + 1)
    ]
    for depth in depths:
        features = scipy.sparse.hstack(counts[: depth + 1], format="csr")
        yield similarity(features, features[train])


def subtree_features(data: Data, rounds: int) -> tuple[np.ndarray, scipy.sparse.csr_array]:
    """The sorted hashes of all rooted subtrees, and each graph's counts of them, of unit length.

    These are the kernel's explicit features, under names that hold on any set of graphs.
    """
    by_round = subtree_hashes(row_hashes(data.x.float().numpy()), data.edge_index.numpy())
    hashes = np.concatenate(list(islice(by_round, rounds + 1)))
    distinct, places = np.unique(hashes.view(np.int64), return_inverse=True)
    return distinct, normalize(histograms(places, np.tile(data.batch.numpy(), rounds + 1)))
