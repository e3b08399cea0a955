"""A saved model: tensors, numbers and text, and never code. The manual describes the format."""

import zipfile
from pathlib import Path
from typing import Any

import torch

from reprolib import __version__
from reprolib.datasets.user.columns import Columns, Feature, Target
from reprolib.errors import ReprolibError
from reprolib.protocol.entrants import Choice, find_entrant, is_the_books
from reprolib.protocol.own.goal import Goal
from reprolib.protocol.own.inputs import Inputs
from reprolib.protocol.own.model import Ensemble, Layout, Learned, TrainingGraph
from reprolib.protocol.own.tensor_file import write_tensors
from reprolib.tasks.scaling import ColumnScaling
from reprolib.training.objectives import Regression

FORMAT = 1


def write_model(model: Ensemble, path: Path) -> None:
    layout, inputs, goal = model.layout, model.inputs, model.goal
    content = {
        "format": FORMAT,
        "reprolib": __version__,
        "method": model.method,
        "outside": not is_the_books(model.recipe),
        "settings": model.recipe.values(),
        "examples": layout.examples,
        "origin": layout.origin,
        "columns": layout.columns._asdict(),
        "features": [feature._asdict() for feature in layout.features],
        "inputs": vars(inputs)
        | {"scaling": _scaling(inputs.scaling), "edge_scaling": _scaling(inputs.edge_scaling)},
        "goal": vars(goal) | {"targets": [target._asdict() for target in goal.targets]},
        "graph": model.graph and model.graph._asdict(),
        "runs": [
            {"weights": run.weights, "scales": list(map(vars, run.scales))} for run in model.runs
        ],
        "errors": model.errors,
    }
    write_tensors(content, path)


def read_model(path: Path, method: Choice | None = None) -> Ensemble:
    """A reader's own ``method`` has to be given again."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                raise ValueError("a checksum is wrong")
        content = torch.load(path, map_location="cpu", weights_only=True)
        if content["format"] > FORMAT:
            raise ReprolibError(
                f"{path} has format {content['format']}, and needs a newer reprolib."
            )
        return _ensemble(content, path, method)
    except ReprolibError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ReprolibError(f"Cannot read {path}: {error.strerror}.") from None
    except Exception as error:
        raise ReprolibError(f"{path} is damaged, or is not a model that reprolib saved.") from error


def _ensemble(content: dict[str, Any], path: Path, method: Choice | None) -> Ensemble:
    name, examples = content["method"], content["examples"]
    if content["outside"] and method is None:
        raise ReprolibError(
            f"{path} has the weights of your own method {name!r}, and not its code. Name it again, "
            "with --method or with the argument method."
        )
    if not content["outside"] and method not in (None, name):
        raise ReprolibError(f"{path} is a model of {name}, and needs no other method.")
    # What a file names is looked for only among the book's methods, so it can run nothing.
    entrant = find_entrant(method or name, examples, outside=content["outside"])
    inputs, goal = content["inputs"], content["goal"]
    scalings = {
        key: inputs[key] and ColumnScaling(**inputs[key], dtype=torch.float32)
        for key in ("scaling", "edge_scaling")
    }
    features = [Feature(**each) for each in content["features"]]
    if not content["runs"]:
        raise ValueError("there are no runs")
    return Ensemble(
        name,
        entrant.recipe.changed(content["settings"]),
        Layout(examples, content["origin"], Columns(**content["columns"]), features),
        Inputs(**inputs | scalings),
        Goal(**goal | {"targets": [Target(**each) for each in goal["targets"]]}),
        content["graph"] and TrainingGraph(**content["graph"]),
        [
            Learned(run["weights"], [Regression(**each) for each in run["scales"]])
            for run in content["runs"]
        ],
        content["errors"],
    )


def _scaling(scaling: ColumnScaling | None) -> dict[str, Any] | None:
    if scaling is None:
        return None
    return {name: value for name, value in vars(scaling).items() if name != "dtype"}
