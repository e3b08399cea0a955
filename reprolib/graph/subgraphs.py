"""Growing a sub-graph from some nodes, breadth first."""

from collections.abc import Iterator
from itertools import islice

import torch
from torch import Generator, Tensor

from reprolib.graph.sparse import SparseMatrix


def rings(a: SparseMatrix, start: Tensor) -> Iterator[Tensor]:
    """The nodes at one hop from ``start``, then those at two, and so on without end."""
    seen, ring = torch.zeros(a.shape[0], dtype=torch.bool, device=start.device), start
    while True:
        seen[ring] = True
        heard = a.take_rows(ring).pattern.columns
        yield (ring := heard[~seen[heard]].unique())


def grow(
    a: SparseMatrix,
    start: Tensor,
    limit: int | None = None,
    rounds: int | None = None,
    generator: Generator | None = None,
) -> Tensor:
    """Algorithm 1 of the LGCN paper: ``start``, followed by the nodes that each round adds.

    A round adds the unseen neighbours of the last round's nodes, or a random choice of them if
    they would take the size past ``limit``.
    """
    limit = a.shape[0] if limit is None else limit
    added = [start]
    for new in islice(rings(a, start), rounds):
        room = limit - sum(map(len, added))
        if room <= 0 or not len(new):
            break
        if len(new) > room:
            new = new[torch.randperm(len(new), generator=generator, device=new.device)[:room]]
        added.append(new)
    return torch.cat(added)


def among(matrix: SparseMatrix, nodes: Tensor) -> SparseMatrix:
    """The rows and columns of these distinct nodes, in their order and with the values they had."""
    place = nodes.new_full((matrix.shape[0],), -1)
    place[nodes] = torch.arange(len(nodes), device=nodes.device)
    rows = matrix.take_rows(nodes)
    columns = place[rows.pattern.columns]
    inside = columns >= 0
    entries = rows.pattern.rows[inside], columns[inside], rows.values[inside]
    return SparseMatrix.from_entries(*entries, (len(nodes), len(nodes)))
