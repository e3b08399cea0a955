"""What a chapter calls: for its parameters, its data and its glued values."""

import json
import math
from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import torch
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure
from myst_nb import glue

from reprolib import paths
from reprolib.benchmark.catalogue import chapters
from reprolib.book.parameters import check_running_chapter
from reprolib.datasets.registry import SOURCES, canonical, load
from reprolib.errors import ReprolibError
from reprolib.figures.style import use_style
from reprolib.figures.tables import table
from reprolib.study.execution import Compute
from reprolib.study.runner import reproduce
from reprolib.study.summary import variants


def start(**parameters: Any) -> Compute:
    """Stop if a parameter is misspelt or out of range. Returns where the chapter trains."""
    check_running_chapter(parameters)
    use_style()
    # Chapters run side by side, and live numbers should not depend on the machine's cores.
    torch.set_num_threads(1)
    where = {name: parameters[name] for name in ("jobs", "scheduler") if name in parameters}
    return Compute(parameters["device"], **where)


def live_data(name: str, kind: str, most_nodes: float = math.inf) -> tuple[str, str]:
    """The registry's name and the title of a chapter's ``dataset``. The prose gets the title."""
    source = SOURCES[name := canonical(name)]
    if source.kind != kind:
        suitable = ", ".join(key for key, each in SOURCES.items() if each.kind == kind)
        raise ReprolibError(
            f"{name} is a data set of the kind '{source.kind}'. This chapter needs one of the "
            f"kind '{kind}': {suitable}."
        )
    if most_nodes < math.inf and (nodes := load(name).num_nodes) > most_nodes:
        raise ReprolibError(
            f"{name} has {nodes:,} nodes. This chapter finds all its eigenvalues, and so takes "
            f"at most {most_nodes:,}."
        )
    quote(live_data=source.title)
    return name, source.title


def benchmark(part: str) -> pd.DataFrame:
    """One part of what the benchmark wrote, for every device, each row with its environment."""
    files = sorted((paths.DATA / "benchmarks").glob("*.json"))
    results = [json.loads(file.read_bytes()) for file in files]
    return pd.DataFrame(
        [each["environment"] | row for each in results for row in each.get(part, [])]
    )


def show_retrained(chapter: str, compute: Compute) -> None:
    """Run a chapter's experiments afresh, and show each beside its record."""
    results = reproduce(chapters()[chapter], compute, retrain=True)
    for experiment in chapters()[chapter]:
        fresh = variants(experiment, results[experiment.name], beside_record=True)
        display(table(fresh, f"Retrained. {experiment.summary}."))


def quote(spec: str = ".1f", /, **values: Any) -> None:
    """Make values available to the prose, where ``{glue:text}`name``` prints one."""
    for name, value in values.items():
        glue(name, _text(value, spec), display=False)


def span(values: Iterable[float], spec: str = ".1f") -> str:
    """Some numbers' range as prose, or the one number that they all round to."""
    ordered = sorted(values)
    ends = format(ordered[0], spec), format(ordered[-1], spec)
    return " to ".join(dict.fromkeys(ends)).replace("-", "−")


def listed(values: Iterable[Any], spec: str = ".1f") -> str:
    """As in "1.0, 2.5 and 3.0"."""
    *most, last = (_text(value, spec) for value in values)
    return f"{', '.join(most)} and {last}" if most else last


def show(name: str, figure: Figure) -> None:
    """Display a figure, and keep it for the ``{glue:figure}`` that gives its caption.

    A build also keeps it as a vector file.
    """
    glue(name, figure)
    shell = get_ipython()
    if shell and "prefix" in shell.config.Figures:
        figure.savefig(f"{shell.config.Figures.prefix}-{name}.svg", metadata={"Date": None})
    plt.close(figure)


def _text(value: Any, spec: str) -> str:
    return value if isinstance(value, str) else format(value, spec).replace("-", "−")
