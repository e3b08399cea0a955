"""All that can train by the common protocol: the book's methods, baselines, and a reader's own."""

from collections.abc import Callable
from typing import NamedTuple

from torch import nn

from reprolib.baselines.later import APPNP, GAT, SGC
from reprolib.errors import ReprolibError, unknown
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.controls import Gin, LabelPropagation, Mlp, NoEdges
from reprolib.protocol.counting import SizeOnly, WlKernel
from reprolib.protocol.forest import Forest
from reprolib.protocol.makers import Maker
from reprolib.protocol.method import common_recipes, find_method, titles
from reprolib.protocol.outside import OutsideRecipe, outside_recipe

# A name, FILE.py:NAME, module:NAME, or what such a NAME stands for.
Choice = str | Callable[..., nn.Module]

BASELINES: dict[str, dict[str, type[CommonRecipe] | type[nn.Module]]] = {
    "nodes": {
        "mlp": Mlp,
        "label-propagation": LabelPropagation,
        "sgc": SGC,
        "appnp": APPNP,
        "gat": GAT,
    },
    "graphs": {
        "size-only": SizeOnly,
        "no-edges": NoEdges,
        "wl-kernel": WlKernel,
        "gin": Gin,
        "forest": Forest,
    },
}

BASELINE_TITLES = {
    "mlp": "MLP",
    "label-propagation": "label propagation",
    "sgc": "SGC",
    "appnp": "APPNP",
    "gat": "GAT",
    "size-only": "size only",
    "no-edges": "no edges",
    "wl-kernel": "WL kernel",
    "gin": "GIN",
    "forest": "fingerprint forest",
}


class Entrant(NamedTuple):
    """``recipe`` has the defaults, and no data set yet."""

    name: str
    recipe: CommonRecipe


def title_of(name: str, examples: str) -> str:
    """Of the method with its defaults, which for DCNN on whole graphs are not its paper's."""
    if (name, examples) == ("dcnn", "graphs"):
        return "repaired DCNN"
    return (titles() | BASELINE_TITLES)[name]


def is_outside(choice: Choice) -> bool:
    return not isinstance(choice, str) or ":" in choice


def find_entrant(choice: Choice, examples: str, outside: bool = True) -> Entrant:
    """For ``nodes`` or ``graphs``. Only with ``outside`` may it load a reader's code."""
    if outside and is_outside(choice):
        maker = Maker.of(choice)
        return Entrant(maker.name, outside_recipe(maker, examples))
    name, names = str(choice), [*titles(), *BASELINES["nodes"], *BASELINES["graphs"]]
    if name not in names:
        raise unknown("method", name, [*names, "or FILE.py:NAME for your own"])
    kind = find_method(name).common(examples) if name in titles() else BASELINES[examples].get(name)
    if not kind:
        data = "the nodes of one graph" if examples == "nodes" else "sets of graphs or molecules"
        able = ", ".join(applicable(examples, molecules=True))
        raise ReprolibError(f"{name} does not train on {data}. These do: {able}.")
    if issubclass(kind, nn.Module):
        return Entrant(name, outside_recipe(Maker(name, kind), examples))
    return Entrant(name, kind(""))


def is_the_books(recipe: CommonRecipe) -> bool:
    """A reader's class may have the name of one of ours."""
    return (
        not isinstance(recipe, OutsideRecipe) or recipe.maker.given in BASELINES["nodes"].values()
    )


def applicable(examples: str, molecules: bool) -> list[str]:
    names = [*common_recipes(examples), *BASELINES[examples]]
    return [name for name in names if molecules or name != "forest"]
