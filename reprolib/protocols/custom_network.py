"""Calling a user's network as torch-geometric would, with the inputs that it names."""

import inspect
from contextlib import suppress
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from reprolib.errors import ReprolibError
from reprolib.graph.batching import GraphSet
from reprolib.protocols.custom_model import CustomModel

EDGE_INPUTS = ("edge_weight", "edge_attr")


class Call(NamedTuple):
    """All that a network may be given, and how many rows it must return."""

    x: Tensor
    edge_index: Tensor
    edge_weight: Tensor | None
    edge_attr: Tensor | None
    batch: Tensor | None
    examples: int

    @classmethod
    def on_nodes(cls, data: Data) -> Self:
        return cls(data.x, data.edge_index, data.edge_weight, data.edge_attr, None, len(data.x))

    @classmethod
    def on_graphs(cls, graph_set: GraphSet, graphs: Tensor) -> Self:
        x, edge_index, edge_attr, batch = graph_set.take(graphs)
        if (weights := graph_set.data.edge_weight) is not None:
            weights = weights[graph_set.edges.members(graphs)[0]]
        return cls(x, edge_index, weights, edge_attr, batch, len(graphs))


class CustomNetwork(nn.Module):
    """Takes the parts of a :class:`Call`, and holds the network to the shape of its output.

    Attributes:
        takes: Those of ``EDGE_INPUTS`` that it gets from the data.
    """

    def __init__(self, model: CustomModel, network: nn.Module, outputs: int, edges: bool) -> None:
        super().__init__()
        self.custom, self.network, self.outputs = model, network, outputs
        self.named: dict[str, inspect.Parameter] = {}
        with suppress(ValueError):  # TorchScript has no signature.
            self.named = dict(inspect.signature(network.forward).parameters)
        self.takes = [name for name in EDGE_INPUTS if edges and name in self.named]

    def forward(self, *parts: Any) -> Tensor:
        call = Call(*parts)
        positional, named = self._arguments(call)
        with self.custom.blamed():
            output = self.network(*positional, **named)
        shape, found = (call.examples, self.outputs), getattr(output, "shape", None)
        if self.outputs == 1 and found == shape[:1]:
            return output[:, None]
        if found != shape:
            given = f"a {type(output).__name__}" if found is None else f"shape {tuple(found)}"
            raise ReprolibError(
                f"{self.custom.name} must return a row of outputs for each example, here of shape "
                f"{shape}, and returned {given}."
            )
        return output

    def _arguments(self, call: Call) -> tuple[list[Tensor], dict[str, Tensor | None]]:
        positional, named = [call.x, call.edge_index], dict[str, Tensor | None]()
        for name in self.named.keys() & EDGE_INPUTS:
            if name in self.takes and getattr(call, name) is not None:
                named[name] = getattr(call, name).to(call.x.dtype)
            elif self.named[name].default is inspect.Parameter.empty:
                ones = torch.ones_like(call.edge_index[0], dtype=call.x.dtype)
                named[name] = ones if name == "edge_weight" else None
        if call.batch is not None:
            # It may stand before or after those, and under another name.
            others = [name for name in list(self.named)[2:] if name not in EDGE_INPUTS]
            if "batch" in others or (others and self.named.keys() & EDGE_INPUTS):
                named["batch" if "batch" in others else others[0]] = call.batch
            else:
                positional.append(call.batch)
        return positional, named
