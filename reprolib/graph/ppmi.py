"""How much more often than by chance two nodes meet on a random walk."""

import torch
from torch import Generator, Tensor

from reprolib.errors import ReprolibError
from reprolib.graph.operators import identity_like, normalized_adjacency
from reprolib.graph.sampling import Sampler, weighted_walks
from reprolib.graph.sparse import Pattern, SparseMatrix


def cooccurrences(walks: Tensor, nodes: int, window: int = 0, own: int = 1) -> SparseMatrix:
    """How often two nodes share a walk, within ``window`` steps unless that is 0.

    A node that meets itself adds ``own``.
    """
    gaps = range(1, walks.size(1))[: window or None]
    pairs = torch.cat([(walks[:, :-gap] * nodes + walks[:, gap:]).flatten() for gap in gaps])
    pairs, counts = pairs.unique(return_counts=True)
    earlier, later = pairs // nodes, pairs % nodes
    shares = counts.double() * torch.where(earlier == later, own / 2, 1)
    one_way = SparseMatrix(Pattern(earlier, later, (nodes, nodes)), shares)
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
    window: int = 0,
    as_released: bool = True,
) -> SparseMatrix:
    """The operator of DGCN's second branch: the PPMI of random walks, normalised by its degrees.

    Args:
        a: The adjacency matrix.
        steps: Steps in a walk.
        walks: Walks from each node.
        shift: Keep only the pairs that meet this many times as often as by chance.
        generator: The source of the walks, on the matrix's device.
        window: The most steps between two nodes that meet, or 0 for the whole walk.
        as_released: As in the authors' code, walks ignore the weights and may stay where they are.
            Otherwise they are the paper's Algorithm 1, and follow the edges by weight.
    """
    if steps < 1 or walks < 1 or not shift > 0:
        raise ReprolibError("steps and walks must be at least 1, and shift must be positive.")
    if as_released:
        starts = torch.arange(a.shape[0], device=a.values.device).repeat_interleave(walks)
        visited = Sampler(a + identity_like(a)).walks(starts, steps, generator)
    else:
        starts = a.row_sums().nonzero().flatten().repeat_interleave(walks)
        visited = weighted_walks(a, starts, steps, generator)
    counts = cooccurrences(visited, a.shape[0], window, own=1 if as_released else 2)
    return normalized_adjacency(ppmi(counts, shift)).to(a.values)
