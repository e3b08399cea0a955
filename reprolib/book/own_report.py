"""The parts of the chapter ``your_graph``. A user's text goes only into tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reprolib.datasets.partial_labels import labelled
from reprolib.datasets.user.columns import Columns, RawData, Reading
from reprolib.datasets.user.request import Request, as_own
from reprolib.datasets.user.table import UTF_8
from reprolib.errors import unknown
from reprolib.figures.style import BLACK, BLUE, GREY, looks, panels
from reprolib.graph.structure import component_sizes, homophily
from reprolib.protocol.method import titles
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.contest import Contest
from reprolib.study.statistics import Interval
from reprolib.training.criteria import METRIC_TITLES, digits, sign

EXAMPLE_NODES, EXAMPLE_WORDS = 500, 60


def requested(
    nodes: str,
    edges: str,
    tu: str,
    smiles: str,
    target: str,
    columns: str,
    ignore: str,
    task: str,
    unlabelled: str,
    encoding: str,
) -> Request:
    """The chapter's parameters, as the files that they name."""
    roles, names, labels = [*Columns._fields, "label"], {}, []
    for pair in listed(columns):
        role, _, name = map(str.strip, pair.partition("="))
        if role not in roles or not name or role in names:
            raise unknown("column", pair, [f"{each}=NAME" for each in roles])
        if role == "label":
            labels.append(name)
        else:
            names[role] = name
    # A comma can be part of a column's name, so several are set apart by semicolons.
    targets = labels or listed(target, ";")
    reading = Reading(
        Columns(**names),
        tuple(targets),
        tuple(listed(ignore)),
        task or None,
        tuple(listed(unlabelled)),
        encoding or UTF_8,
    )
    files = [Path(text).expanduser() if text else None for text in (nodes, edges, tu, smiles)]
    return Request(None, files[0], files[1], files[2], files[3], reading)


def example() -> RawData:
    """Small enough for every build, and hard enough for the methods to differ."""
    own = as_own("cora-linqs")
    papers = own.data.edge_index[1].bincount().argsort(descending=True, stable=True)
    words = own.data.x.sum(dim=0).argsort(descending=True, stable=True)
    own.data = own.data.subgraph(papers[:EXAMPLE_NODES])
    own.data.x = own.data.x[:, words[:EXAMPLE_WORDS]]
    own.data.y[9::10] = -1
    own.ids = list(map(str, papers[:EXAMPLE_NODES].tolist()))
    own.notes.append(
        f"No files were given, so this is an example: the {EXAMPLE_NODES} best connected papers of "
        f"Cora, with its {EXAMPLE_WORDS} commonest words. Every tenth paper's subject is hidden."
    )
    return own


def facts(request: Request, checked: CheckedData, notes: list[str]) -> pd.DataFrame:
    data, counts, targets = checked.data, checked.counts, checked.goal.targets
    degrees, components = _degrees(checked), component_sizes(data.edge_index, data.num_nodes)
    rows = [
        ("Files", ", ".join(path.name for path in request.paths) or "none"),
        ("Size", ", ".join(f"{name} {counts[name]:,}" for name in ("graphs", "nodes", "edges"))),
        ("Labelled", f"{labelled(data.y).sum():,} of {len(data.y):,} {checked.examples}"),
        ("Degrees", f"mean {degrees.mean():.1f}, largest {degrees.max():,}"),
        ("Isolated nodes", f"{(degrees == 0).sum():,}"),
        ("Components", f"{len(components):,}, the largest of {components.max():,} nodes"),
    ]
    for target, column in zip(targets, data.y.view(len(data.y), -1).T, strict=True):
        known = column[labelled(column)]
        if target.classes:
            sizes = zip(target.classes, known.long().bincount().tolist(), strict=False)
            text = ", ".join(f"{name} ({size:,})" for name, size in sizes)
        else:
            text = f"from {known.min():.4g} to {known.max():.4g}"
        rows.append(
            (target.name if targets[1:] else "Classes" if target.classes else "Target", text)
        )
    if checked.examples == "nodes" and checked.goal.kind == "classes":
        same, chance = homophily(data.edge_index, data.y)
        text = f"{same:.0%}, where chance would give {chance:.0%}"
        rows.append(("Homophily", "no edge joins two labelled nodes" if np.isnan(same) else text))
    rows += [("Note", note.replace("\n", " ")) for note in checked.notes + notes]
    return pd.DataFrame(rows, columns=["Of the data", "Value"])


def draw_shape(checked: CheckedData) -> Figure:
    figure, axes = panels(1, 2, height=2.3)
    counted = {
        "degree": _degrees(checked),
        "nodes in a component": component_sizes(checked.data.edge_index, checked.data.num_nodes),
    }
    for panel, (name, values), unit in zip(
        axes, counted.items(), ["nodes", "components"], strict=True
    ):
        bins = np.arange(-0.5, values.max() + values.max() // 40 + 1.5, values.max() // 40 + 1)
        panel.hist(values, bins, color=BLUE, rwidth=0.85, log=len(values) > 1000)
        panel.set(xlabel=name, ylabel=unit)
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        if len(values) <= 1000:
            panel.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def unlabelled_rows(predicted: pd.DataFrame, checked: CheckedData) -> pd.DataFrame:
    kept = checked.own.kept
    read = predicted if kept is None else predicted.iloc[kept.tolist()]
    return read[~labelled(checked.data.y).numpy()]


def caption(contest: Contest) -> str:
    best = contest.trainings[0]
    sizes = "{:,}, {:,} and {:,}".format(*map(len, best.splits()[0]))
    notes = [f"{name} was left out. {why}" for name, why in contest.refusals.items()]
    notes += [note for each in contest.trainings for note in each.caveats]
    opening = (
        f"Mean {_measure(best.metric)} of {len(best.runs)} runs. The split is {best.recipe.split}, "
        f"with {sizes} for training, validation and test."
    )
    return " ".join([opening, *notes, *best.notes_on_predictions()])


def results(found: dict[str, Any]) -> pd.DataFrame:
    spec = digits(found["metric"]).replace(".2f", ".1f")

    def test(row: dict[str, Any]) -> str:
        ends = (
            None if row["ci_low"] is None else Interval(row["mean"], row["ci_low"], row["ci_high"])
        )
        return format(ends or row["mean"], spec)

    rows = [
        {
            "Method": row["method"],
            "Test [95% interval]": test(row),
            "Validation": format(row["validation"], spec),
            "Seconds a run": row["seconds"],
            "Tuned": ", ".join(f"{name}={value}" for name, value in row["settings"].items()),
        }
        for row in found["rows"]
    ]
    constant = {"Method": "majority", "Test [95% interval]": test(found["majority"])}
    return pd.DataFrame([*rows, dict.fromkeys(rows[0], "") | constant])


def draw_scores(found: dict[str, Any]) -> Figure:
    scores = {row["method"]: row["scores"] for row in found["rows"]}
    runs = pd.DataFrame(scores | {"majority": found["majority"]["scores"]})
    palette = {name: looks().get(titles().get(name, name), (GREY, ""))[0] for name in runs}
    figure, axes = panels(height=0.8 + 0.22 * runs.shape[1])
    sns.stripplot(runs, orient="h", palette=palette, jitter=False, alpha=0.7, ax=axes)
    axes.plot(runs.mean(), range(runs.shape[1]), "|", color=BLACK, markersize=12, zorder=4)
    axes.set(xlabel=f"test {_measure(found['metric'])}")
    return figure


def _measure(metric: str) -> str:
    return METRIC_TITLES[metric] + " (%)" * (sign(metric) > 0)


def _degrees(checked: CheckedData) -> np.ndarray:
    return checked.data.edge_index[1].bincount(minlength=checked.data.num_nodes).numpy()


def listed(text: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]
