"""The graph that a model was trained on, as far as is needed to know it again."""

import hashlib
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

SKETCH = 256


class TrainingGraph(NamedTuple):
    """Kept only by a model that knows particular nodes. Without ``ids``, a node is its row.

    Attributes:
        sketch: The least hashes of its edges, which are a sample that any graph draws alike
            (MinHash). Format 1 has none.
    """

    ids: list[str] | None
    nodes: int
    digest: str
    sketch: Tensor | None = None

    @classmethod
    def of(cls, ids: list[str] | None, data: Data) -> Self:
        sketch = torch.from_numpy(_hashes(data.edge_index)[:SKETCH].copy())
        return cls(ids, data.num_nodes, edge_digest(data), sketch)

    def rows(self, ids: list[str] | None, nodes: int) -> Tensor:
        """Each node's row in training, or -1."""
        if ids is None or self.ids is None:
            rows = torch.arange(nodes)
            return rows.where(rows < self.nodes, -1)
        known = pd.Index(self.ids, dtype=object)
        return torch.from_numpy(known.get_indexer(pd.Index(ids, dtype=object)))

    def is_related(self, rows: Tensor, edge_index: Tensor) -> bool:
        """Whether, among the old nodes, one of the two graphs has most of the other's edges."""
        if self.sketch is None or not len(self.sketch):
            return True
        ends, old = rows[edge_index], self.sketch.numpy()
        every = _hashes(ends[:, (ends >= 0).all(dim=0)])
        new = every[every <= old[-1]] if len(old) == SKETCH else every
        if not len(new):
            return False
        # Two dense graphs share many edges by chance.
        edges = len(every) * max(1, len(old) / len(new))
        chance = min(1, edges / (self.nodes * (self.nodes - 1) / 2))
        return np.isin(new, old).sum() >= (1 + chance) / 2 * min(len(old), len(new))

    def is_in_doubt(self, data: Data) -> bool:
        """Without a sketch, other edges among the old nodes may be growth or another graph."""
        if self.sketch is not None:
            return False
        order = data.training_row.argsort()
        return edge_digest(data.subgraph(order[data.training_row[order] >= 0])) != self.digest


def edge_digest(data: Data) -> str:
    """Of the sorted edges and their weights."""
    order = (data.edge_index[0] * data.num_nodes + data.edge_index[1]).argsort()
    parts = (data[name][..., order] for name in ("edge_index", "edge_weight") if name in data)
    return hashlib.sha256(b"".join(part.numpy().tobytes() for part in parts)).hexdigest()


def _hashes(edge_index: Tensor) -> np.ndarray:
    """Sorted, one for each pair of different nodes. The constants are SplitMix64's."""
    low, high = edge_index.sort(dim=0).values.numpy().astype(np.uint64)
    mixed = (low << 32 | high)[low != high]
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> shift) * np.uint64(factor)
    return np.unique(mixed >> 32).astype(np.int64)
