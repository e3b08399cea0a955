"""What a trained custom model does, which stands in its file for the code that is not there."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import coalesce, to_undirected

from reprolib.datasets.inputs import Inputs
from reprolib.errors import ReprolibError
from reprolib.protocols.behaviour import agree
from reprolib.seeds import generator

# From a network's inputs to the outputs of a trained run, for all examples.
Outputs = Callable[[Data], Tensor]
Rows = Literal["", "order", "weights"]
KEPT_ROWS, GRAPHS, SMALL = 64, 8, (64, 256)


class Behaviour(NamedTuple):
    """It holds nothing of the training data but its size.

    Attributes:
        rows: Whether the ``order`` of the nodes matters, or it even has ``weights`` for each.
        probe: The arguments of :func:`random_graphs`.
        outputs: Its first outputs for those.
    """

    rows: Rows
    probe: dict[str, Any] | None
    outputs: Tensor | None

    @classmethod
    def of(cls, outputs: Outputs, data: Data, inputs: Inputs) -> Self:
        """A network may work only at the size that it was trained on."""
        graphs, directed = GRAPHS * ("batch" in data), data.is_directed()
        rows = "" if graphs else _use_of_rows(outputs, data)
        own = data.subgraph(data.batch == 0) if graphs else data
        for nodes, edges in [SMALL] * (rows != "weights") + [(own.num_nodes, own.num_edges)]:
            probe = {"graphs": graphs, "nodes": nodes, "edges": edges, "directed": directed}
            with suppress(ReprolibError):
                found = outputs(random_graphs(inputs, **probe))[:KEPT_ROWS].clone()
                if found.isfinite().any():
                    return cls(rows, probe, found)
        return cls(rows, None, None)

    def is_that_of(self, outputs: Outputs, inputs: Inputs) -> bool:
        if self.probe is None or self.outputs is None:
            return True
        return agree(self.outputs, outputs(random_graphs(inputs, **self.probe))[:KEPT_ROWS])


def random_graphs(inputs: Inputs, graphs: int, nodes: int, edges: int, directed: bool) -> Data:
    """One graph, or a batch of ``graphs``. Saved files rely on these very numbers."""
    random, copies = np.random.RandomState(0), max(graphs, 1)  # NumPy will never change its stream.
    parts = []
    for graph in range(copies):
        # Every node gets an edge first.
        senders = np.concatenate([np.arange(nodes), random.randint(nodes, size=4 * edges)])
        receivers = (senders + random.randint(1, max(nodes, 2), len(senders))) % nodes
        pairs = np.stack([senders, receivers])
        first = np.unique(pairs.min(axis=0) * nodes + pairs.max(axis=0), return_index=True)[1]
        parts.append(pairs[:, np.sort(first)[: edges if directed else edges // 2]] + graph * nodes)
    edge_index = torch.from_numpy(np.concatenate(parts, axis=1)).long()

    def features(name: str, rows: int) -> Tensor:
        values = random.uniform(-2, 2, (rows, inputs.columns[name]))
        dense = inputs.scalings[name].dense.numpy()
        return torch.from_numpy(np.where(dense, values, values > 0.5)).float()

    count, data = edge_index.size(1), Data(x=features("x", copies * nodes))
    named = {"edge_attr": features("edge_attr", count)} if "edge_attr" in inputs.columns else {}
    if inputs.weight_unit:
        named["edge_weight"] = torch.from_numpy(random.uniform(0.2, 2, count)).float()
    data.edge_index, values = (coalesce if directed else to_undirected)(
        edge_index, [*named.values()]
    )
    data.batch = torch.arange(graphs).repeat_interleave(nodes) if graphs else None
    data.y = torch.zeros(graphs or nodes)
    return data.update(dict(zip(named, values, strict=True)))


def in_order(data: Data, order: Tensor) -> Data:
    """Its nodes in this order, and its edges sorted as in training."""
    return data.subgraph(order).sort()


def _use_of_rows(outputs: Outputs, data: Data) -> Rows:
    nodes, expected = data.num_nodes, None
    parts = ("x", "y", "edge_index", "edge_weight", "edge_attr")
    data = Data(**{name: data[name] for name in parts if name in data})
    order = torch.randperm(nodes, generator=generator(0, "data"))
    with suppress(ReprolibError):
        expected = outputs(data)
        # Two more nodes, last and then first, move all rows and change no one's neighbours.
        grown, places = _with_a_pair(data), torch.arange(nodes + 2)
        last, first = outputs(grown), outputs(in_order(grown, places.roll(2)))
        if agree(last[:nodes], first[2:]):
            return "" if agree(expected[order], outputs(in_order(data, order))) else "order"
    return "" if expected is None else "weights"


def _with_a_pair(data: Data) -> Data:
    grown, pair = copy(data), torch.tensor([[0, 1], [1, 0]]) + data.num_nodes
    for name in set(data.keys()) - {"edge_index"}:
        grown[name] = torch.cat([data[name], data[name][[0, 0]]])
    grown.edge_index = torch.cat([data.edge_index, pair], dim=1)
    return grown
