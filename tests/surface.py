"""What a program can rely on, as sets of lines. Run this at a release to renew the stored one."""

import inspect
import json
from importlib import import_module
from pathlib import Path

import jupytext
import typer

from reprolib import paths
from reprolib.book.parameters import declared
from reprolib.cli import app
from reprolib.datasets.registry import SOURCES
from reprolib.protocol.catalogue import chapters, experiments
from reprolib.protocol.method import methods
from reprolib.study.claims import read_claims

RELEASED = Path(__file__).parent / "released"


def arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "by name" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"at {place}"
        yield f"{name}: {each.name} {where}"
        if each.default is not each.empty:
            default = getattr(each.default, "__name__", each.default)
            yield f"{name}: {each.name} = {default}"


def names():
    for package in ("reprolib", "reprolib.methods", "reprolib.graph", "reprolib.datasets"):
        module = import_module(package)
        for short in module.__all__:
            name, value = f"{package}.{short}", getattr(module, short)
            yield name
            if callable(value) and short != "ReprolibError":
                yield from arguments(name, value)
            members = vars(value).items() if inspect.isclass(value) else []
            for member, part in members:
                if not member.startswith("_"):
                    yield f"{name}.{member}"
                    if inspect.isfunction(function := getattr(part, "__func__", part)):
                        yield from arguments(f"{name}.{member}", function)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield from (f"{name} {flag}" for each in command.params for flag in each.opts)


def settings():
    """The keys of ``--set``, with their defaults."""
    for method in methods():
        for task in sorted({source.task for source in SOURCES.values()}):
            for kind, recipe in ("own", method.recipes.get(task)), ("common", method.common(task)):
                for key, value in recipe.defaults().items() if recipe else []:
                    yield f"{method.name} {task} {kind}: {key}={value}"


def parameters():
    for path in sorted(paths.BOOK.glob("chapters/*.py")):
        yield from (f"{path.stem} {name}" for name in declared(jupytext.read(path)))


def today():
    return {
        "names": sorted(names()),
        "flags": sorted(flags()),
        "settings": sorted(settings()),
        "parameters": sorted(parameters()),
        "datasets": sorted(SOURCES),
        "experiments": sorted([*chapters(), *experiments()]),
        "claims": sorted(read_claims().id),
    }


if __name__ == "__main__":
    (RELEASED / "surface.json").write_text(json.dumps(today(), indent=0) + "\n")
