"""The part of a graph that can influence some nodes' outputs."""

from itertools import accumulate, islice
from typing import NamedTuple

import torch
from torch import Tensor

from reprolib.graph.sparse import SparseMatrix
from reprolib.graph.subgraphs import among, rings


class Field(NamedTuple):
    """What each layer needs in order to compute the targets, and no more.

    Attributes:
        nodes: The first layer's input nodes. The targets come first, then the others by distance,
            so every later layer's nodes are a prefix of these.
        operators: For each layer, the operator among its input nodes.
        keep: For each layer, how many rows of its output are right and needed.
    """

    nodes: Tensor
    operators: list[SparseMatrix]
    keep: list[int]

    def kept_rows(self) -> list[SparseMatrix]:
        """Each operator cut to those rows, which is enough for a layer that applies it once."""
        return [
            operator.take_rows(torch.arange(keep, device=self.nodes.device))
            for operator, keep in zip(self.operators, self.keep, strict=True)
        ]


def receptive_field(operator: SparseMatrix, targets: Tensor, layers: int, reach: int = 1) -> Field:
    """The field of distinct ``targets`` under ``layers`` layers that each look ``reach`` hops.

    The entries keep their values from the whole graph, so the targets' outputs are exact. That
    fails if a layer mixes nodes in any other way, as batch normalisation does.
    """
    by_distance = [targets, *islice(rings(operator, targets), layers * reach)]
    nodes, sizes = torch.cat(by_distance), list(accumulate(map(len, by_distance)))
    inputs_then_outputs = sizes[::-reach]
    operators = [among(operator, nodes[:size]) for size in inputs_then_outputs[:-1]]
    return Field(nodes, operators, inputs_then_outputs[1:])
