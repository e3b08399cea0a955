"""A reader's own network under the common protocol, called as in torch-geometric."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.errors import ReprolibError, unknown
from reprolib.protocol.common import DEPTHS, DROPOUTS, WIDTHS, CommonRecipe
from reprolib.protocol.controls import collate_edge_lists
from reprolib.protocol.graphs import CommonGraphRecipe
from reprolib.protocol.makers import Maker
from reprolib.protocol.nodes import CommonNodeRecipe
from reprolib.study.settings import check_value
from reprolib.training import Collate, Learner, Problem
from reprolib.training.batches import with_rows

# For a network that takes them: the value if it has no default, and what tuning tries.
SHARED: dict[str, tuple[Any, Sequence[Any]]] = {
    "hidden": (32, WIDTHS),
    "dropout": (0.5, DROPOUTS),
    "layers": (2, DEPTHS),
}
PLAIN = (bool, int, float, str)


@dataclass(frozen=True)
class OutsideRecipe(CommonRecipe):
    """``arguments`` are the network's own settings. They are set and tuned like the others."""

    maker: Maker = field(kw_only=True)
    arguments: tuple = ()

    def values(self) -> dict[str, Any]:
        return super().values() | dict(self.arguments)

    def space(self) -> dict[str, Sequence[Any]]:
        shared = {name: SHARED[name][1] for name, _ in self.arguments if name in SHARED}
        return super().space() | shared | dict(getattr(self.maker.make, "space", {}))

    def changed(self, changes: Mapping[str, Any]) -> Self:
        arguments, ours = dict(self.arguments), {}
        for name, value in changes.items():
            if (key := self.key(name)) in arguments:
                if arguments[key] is not None and value is not None:
                    kind = float if key == "dropout" else type(arguments[key])
                    check_value(key, value, kind, *([1] if key in ("hidden", "layers") else []))
                arguments[key] = value
            elif key in self.defaults():
                ours[key] = value
            else:
                raise unknown("setting", name, self.values())
        return replace(self, **ours, arguments=tuple(arguments.items()))

    def made(self, features: int, outputs: int) -> nn.Module:
        make = self.maker.make
        with self.maker.blamed():
            network = make(features, outputs, **dict(self.arguments))
        if not isinstance(network, nn.Module) or not list(network.parameters()):
            raise ReprolibError(f"{self.maker.name} must give an nn.Module that has parameters.")
        return network

    def called(self, network: nn.Module, shape: tuple[int, int], *arguments: Tensor) -> Tensor:
        with self.maker.blamed():
            output = network(*arguments)
        if shape[1] == 1 and getattr(output, "shape", None) == shape[:1]:
            return output[:, None]
        if (found := getattr(output, "shape", None)) != shape:
            given = f"a {type(output).__name__}" if found is None else f"shape {tuple(found)}"
            raise ReprolibError(
                f"{self.maker.name} must return a row of outputs for each example, here of shape "
                f"{shape}, and returned {given}."
            )
        return output


@dataclass(frozen=True)
class OutsideOnNodes(OutsideRecipe, CommonNodeRecipe):
    def learner(self, problem: Problem, random: Generator) -> Learner:
        data, shape = problem.data, (problem.data.num_nodes, problem.outputs)
        network = self.made(problem.num_features, problem.outputs)

        def logits(x: Tensor, edge_index: Tensor, nodes: Tensor) -> Tensor:
            return self.called(network, shape, x, edge_index)[nodes]

        learner = Learner(network, problem, with_rows(data.x, data.edge_index), logits)
        # A lazy layer has no weights until its first call.
        learner.eval().predict(problem.split.train[:1])
        return learner


@dataclass(frozen=True)
class OutsideOnGraphs(OutsideRecipe, CommonGraphRecipe):  # type: ignore[misc]  # As its base.
    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        counted = _Counted(self, self.made(data.num_features, outputs), outputs)
        # A lazy layer has no weights until its first call.
        counted.eval()(*collate_edge_lists(data)(data.batch[:1]))
        return counted

    def collate(self, data: Data, seed: int) -> Collate:
        return collate_edge_lists(data)


class _Counted(nn.Module):
    """Takes the number of graphs too, and holds the network to it."""

    def __init__(self, recipe: OutsideRecipe, network: nn.Module, outputs: int) -> None:
        super().__init__()
        self.recipe, self.network, self.outputs = recipe, network, outputs

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor, graphs: int) -> Tensor:
        return self.recipe.called(self.network, (graphs, self.outputs), x, edge_index, batch)


def outside_recipe(maker: Maker, examples: str) -> OutsideRecipe:
    """Its arguments after the first two become settings, if they have plain values."""
    declared = getattr(maker.make, "space", {})
    arguments = {}
    for each in list(inspect.signature(maker.make).parameters.values())[2:]:
        if each.default is None or type(each.default) in PLAIN:
            arguments[each.name] = each.default
        elif each.default is each.empty and each.kind not in (
            each.VAR_KEYWORD,
            each.VAR_POSITIONAL,
        ):
            if each.name not in SHARED and each.name not in declared:
                raise ReprolibError(f"The argument {each.name!r} of {maker.name} needs a default.")
            arguments[each.name] = (declared.get(each.name) or SHARED[each.name])[0]
    kind = OutsideOnNodes if examples == "nodes" else OutsideOnGraphs
    arguments = {
        n: tries[0] for n, tries in declared.items() if n not in kind.defaults()
    } | arguments
    return kind("", maker=maker, arguments=tuple(arguments.items()))
