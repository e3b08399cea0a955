"""How much more often than by chance two nodes meet on a random walk."""

import torch
from torch import Generator, Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.operators import identity_like, normalized_adjacency
from reprolib.graph.sampling import Sampler
from reprolib.graph.sparse import Pattern, SparseMatrix


def cooccurrences(walks: Tensor, nodes: int) -> SparseMatrix:
    """How often two nodes share a walk. A node that meets itself counts once, not both ways."""
    pairs = torch.cat(
        [(walks[:, :-gap] * nodes + walks[:, gap:]).flatten() for gap in range(1, walks.size(1))]
    )
    pairs, counts = pairs.unique(return_counts=True)
    earlier, later = pairs // nodes, pairs % nodes
    halved = counts.double() / (1 + (earlier == later))
    one_way = SparseMatrix(Pattern(earlier, later, (nodes, nodes)), halved)
    return one_way + one_way.T


def ppmi(counts: SparseMatrix, shift: float = 1) -> SparseMatrix:
    """Positive pointwise mutual information of symmetric counts, less ``log(shift)``."""
    totals = counts.row_sums()
    information = counts.scale(totals.sum() / totals, 1 / (shift * totals)).values.log()
    positive = information > 0
    rows, columns = counts.pattern.rows[positive], counts.pattern.columns[positive]
    return SparseMatrix(Pattern(rows, columns, counts.shape), information[positive])


def ppmi_operator(
    a: SparseMatrix,
    steps: int = 1,
    walks: int = 100,
    shift: float = 1,
    generator: Generator | None = None,
) -> SparseMatrix:
    """The operator of DGCN's second branch: the PPMI of random walks, normalised by its degrees.

    Args:
        a: The adjacency matrix. The walks ignore its weights, and may stay where they are.
        steps: Steps in a walk.
        walks: Walks from each node.
        shift: Keep only the pairs that meet this many times as often as by chance.
        generator: The source of the walks, on the matrix's device.
    """
    if steps < 1 or walks < 1 or not shift > 0:
        raise ReprolibError("steps and walks must be at least 1, and shift must be positive.")
    starts = torch.arange(a.shape[0], device=a.values.device).repeat_interleave(walks)
    visited = Sampler(a + identity_like(a)).walks(starts, steps, generator)
    return normalized_adjacency(ppmi(cooccurrences(visited, a.shape[0]), shift)).to(a.values)
