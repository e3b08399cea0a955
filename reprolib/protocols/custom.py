"""A custom model under the common protocol, called as in torch-geometric."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.errors import ReprolibError
from reprolib.hyperparameters import KINDS
from reprolib.protocols.common import DEPTHS, DROPOUTS, WIDTHS, ignores_weights
from reprolib.protocols.common_graphs import ON_GRAPHS, collate_edge_lists, on_graphs
from reprolib.protocols.common_nodes import ON_NODES, seeded
from reprolib.protocols.custom_model import CustomModel
from reprolib.protocols.method import Method
from reprolib.training import Config, Hyperparameter, Learner, Problem, Protocol
from reprolib.training.batches import with_rows
from reprolib.training.protocol import DIRECTED

# For a network that takes them. These defaults serve if it has none.
SHARED = {
    "hidden": Hyperparameter(32, "ours", "units in a hidden layer", 1, space=WIDTHS),
    "dropout": Hyperparameter(0.5, "ours", "dropout rate", space=DROPOUTS),
    "layers": Hyperparameter(2, "ours", "convolutions", 1, space=DEPTHS),
}


def custom_method(model: CustomModel) -> Method:
    arguments = _arguments(model, ON_GRAPHS)
    network = partial(_on_graphs, model, list(arguments))
    graphs = on_graphs(model.name, _ordered(model, ON_GRAPHS), network, collate_edge_lists)
    both = [
        each.but({**DIRECTED, **each.hyperparameters}) for each in (custom_on_nodes(model), graphs)
    ]
    return Method(model.name, model.name, both, custom=model)


def custom_on_nodes(model: CustomModel) -> Protocol:
    build = seeded(partial(_on_nodes, model, list(_arguments(model, ON_NODES))))
    return ON_NODES.but(
        _ordered(model, ON_NODES), method=model.name, build=build, caveats=ignores_weights
    )


def _declared(model: CustomModel) -> dict[str, Sequence[Any]]:
    return dict(getattr(model.make, "space", {}))


def _arguments(model: CustomModel, protocol: Protocol) -> dict[str, Any]:
    """Those after the first two that have plain values, with their defaults."""
    declared = _declared(model)
    found = {name: space[0] for name, space in declared.items() if name not in protocol.defaults}
    for each in list(inspect.signature(model.make).parameters.values())[2:]:
        if each.default is None or type(each.default) in KINDS:
            found[each.name] = each.default
        elif each.default is not each.empty or each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            continue
        elif each.name in declared:
            found[each.name] = declared[each.name][0]
        elif each.name in SHARED:
            found[each.name] = SHARED[each.name].default
        else:
            raise ReprolibError(f"The argument {each.name!r} of {model.name} needs a default.")
    return found


def _ordered(model: CustomModel, protocol: Protocol) -> dict[str, Hyperparameter]:
    """Its hyperparameters. A search's points depend on their order, so the shared come first."""
    arguments, declared = _arguments(model, protocol), _declared(model)
    known, found = {**SHARED, **protocol.hyperparameters}, {}
    for name in [*(name for name in arguments if name in SHARED), *declared, *arguments]:
        each = known.get(name, Hyperparameter(None, "ours", "an argument of the model"))
        default, space = arguments.get(name, each.default), declared.get(name, each.space)
        if type(default) is int and any(type(value) is float for value in space):
            default = float(default)
        found[name] = replace(each, default=default, space=space)
    return found


def _made(
    model: CustomModel, names: list[str], config: Config, features: int, outputs: int
) -> nn.Module:
    make = model.make
    with model.blamed():
        network = make(features, outputs, **{name: config.values[name] for name in names})
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise ReprolibError(f"{model.name} must give an nn.Module that has parameters.")
    return network


def _called(
    model: CustomModel, network: nn.Module, shape: tuple[int, int], *arguments: Tensor
) -> Tensor:
    with model.blamed():
        output = network(*arguments)
    if shape[1] == 1 and getattr(output, "shape", None) == shape[:1]:
        return output[:, None]
    if (found := getattr(output, "shape", None)) != shape:
        given = f"a {type(output).__name__}" if found is None else f"shape {tuple(found)}"
        raise ReprolibError(
            f"{model.name} must return a row of outputs for each example, here of shape "
            f"{shape}, and returned {given}."
        )
    return output


def _on_nodes(
    model: CustomModel, names: list[str], config: Config, problem: Problem, random: Generator
) -> Learner:
    data, shape = problem.data, (problem.data.num_nodes, problem.outputs)
    network = _made(model, names, config, problem.num_features, problem.outputs)

    def logits(x: Tensor, edge_index: Tensor, nodes: Tensor) -> Tensor:
        return _called(model, network, shape, x, edge_index)[nodes]

    learner = Learner(network, problem, with_rows(data.x, data.edge_index), logits)
    # A lazy layer has no weights until its first call.
    learner.eval().predict(problem.split.train[:1])
    return learner


def _on_graphs(
    model: CustomModel, names: list[str], config: Config, data: Data, outputs: int, _: Generator
) -> nn.Module:
    counted = _Counted(model, _made(model, names, config, data.num_features, outputs), outputs)
    # A lazy layer has no weights until its first call.
    counted.eval()(*collate_edge_lists(config, data, 0)(data.batch[:1]))
    return counted


class _Counted(nn.Module):
    """Takes the number of graphs too, and holds the network to it."""

    def __init__(self, model: CustomModel, network: nn.Module, outputs: int) -> None:
        super().__init__()
        self.custom, self.network, self.outputs = model, network, outputs

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor, graphs: int) -> Tensor:
        return _called(self.custom, self.network, (graphs, self.outputs), x, edge_index, batch)
