"""The parts of the chapter ``your_graph``. A user's text goes only into tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from torch_geometric.utils import remove_self_loops

from reprolib.datasets.dataset import Dataset, read_named
from reprolib.datasets.edges import EdgeRules
from reprolib.datasets.splits import labelled
from reprolib.datasets.user.columns import Columns, Reading
from reprolib.datasets.user.request import Request
from reprolib.datasets.user.table import UTF_8
from reprolib.errors import unknown
from reprolib.figures.style import BLACK, BLUE, GREY, looks, panels
from reprolib.graph.structure import component_sizes, homophily
from reprolib.metrics import METRICS
from reprolib.report.comparison import Comparison

EXAMPLE_NODES, EXAMPLE_WORDS = 500, 100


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
    keep: str = "",
    categorical: str = "",
    keep_label: str = "",
    spellings: str = "",
    missing: str = "",
    zero: str = "",
    decimal: str = "",
    repeats: str = "",
    bipartite: bool | None = None,
    keep_unlisted: bool = False,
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
        edges=EdgeRules(repeats or None, bipartite, keep_unlisted or None),
        keep=tuple(listed(keep)),
        categorical=tuple(listed(categorical)),
        keep_labels=tuple(listed(keep_label)),
        spellings=spellings or None,
        missing=tuple(listed(missing)),
        zero=tuple(listed(zero)),
        decimal=decimal,
    )
    files = [Path(text).expanduser() if text else None for text in (nodes, edges, tu, smiles)]
    return Request(None, files[0], files[1], files[2], files[3], reading)


def example(task: str | None = None) -> Dataset:
    """Small enough for every build, and hard enough for the methods to differ."""
    raw = read_named("cora-linqs")
    papers = raw.data.edge_index[1].bincount().argsort(descending=True, stable=True)
    words = raw.data.x.sum(dim=0).argsort(descending=True, stable=True)
    raw.data = raw.data.subgraph(papers[:EXAMPLE_NODES])
    raw.data.x = raw.data.x[:, words[:EXAMPLE_WORDS]]
    raw.data.y[9::10] = -1
    raw.ids = list(map(str, papers[:EXAMPLE_NODES].tolist()))
    raw.notes.append(
        f"No files were given, so this is an example: the {EXAMPLE_NODES} best connected papers of "
        f"Cora, with its {EXAMPLE_WORDS} commonest words. Every tenth paper's subject is hidden."
    )
    return Dataset.of(raw, task)


def facts(request: Request, dataset: Dataset) -> pd.DataFrame:
    data, counts, targets = dataset.data, dataset.counts(), dataset.task.targets
    degrees, components = _degrees(dataset), component_sizes(data.edge_index, data.num_nodes)
    rows = [
        ("Files", ", ".join(path.name for path in request.paths) or "none"),
        ("Size", ", ".join(f"{name} {counts[name]:,}" for name in ("graphs", "nodes", "edges"))),
        ("Labelled", f"{labelled(data.y).sum():,} of {len(data.y):,} {dataset.examples}"),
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
    if dataset.examples == "nodes" and dataset.task.kind == "classification":
        same, chance = homophily(remove_self_loops(data.edge_index)[0], data.y)
        text = f"{same:.0%}, where chance would give {chance:.0%}"
        rows.append(("Homophily", "no edge joins two labelled nodes" if np.isnan(same) else text))
    rows += [("Note", note.replace("\n", " ")) for note in dataset.notes]
    return pd.DataFrame(rows, columns=["Of the data", "Value"])


def draw_shape(dataset: Dataset) -> Figure:
    figure, axes = panels(1, 2, height=2.3)
    counted = {
        "degree": _degrees(dataset),
        "nodes in a component": component_sizes(dataset.data.edge_index, dataset.data.num_nodes),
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


def unlabelled_rows(predicted: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    kept = dataset.kept
    read = predicted if kept is None else predicted.iloc[kept.tolist()]
    return read[~labelled(dataset.data.y).numpy()]


def caption(comparison: Comparison) -> str:
    """With the notes that :func:`facts` could not know before the training."""
    benchmark, best = comparison.benchmark, comparison.benchmark.results[0]
    sizes = "Training, validation and test have {:,}, {:,} and {:,} examples."
    notes = [note for note in benchmark.data_notes if note not in benchmark.dataset.notes]
    notes += [f"{name} was left out. {why}" for name, why in benchmark.left_out.items()]
    notes += [note for each in benchmark.results for note in each.caveats()]
    return " ".join([comparison.caption, sizes.format(*map(len, best.splits[0])), *notes])


def draw_scores(comparison: Comparison) -> Figure:
    scores = {row["method"]: row["scores"] for row in comparison.rows}
    runs = pd.DataFrame(scores | {"majority": comparison.majority["scores"]})
    titles = {each.method.name: each.method.title for each in comparison.benchmark.results}
    palette = {name: looks().get(titles.get(name, ""), (GREY, ""))[0] for name in runs}
    # matplotlib would read what stands between two dollar signs as a formula.
    runs = runs.rename(columns=lambda name: name.replace("$", r"\$"))
    palette = dict(zip(runs, palette.values(), strict=True))
    figure, axes = panels(height=0.8 + 0.22 * runs.shape[1])
    sns.stripplot(runs, orient="h", palette=palette, jitter=False, alpha=0.7, ax=axes)
    axes.plot(runs.mean(), range(runs.shape[1]), "|", color=BLACK, markersize=12, zorder=4)
    axes.set(xlabel=f"test {METRICS[comparison.metric].label}")
    return figure


def _degrees(dataset: Dataset) -> np.ndarray:
    senders, receivers = dataset.data.edge_index
    return receivers[senders != receivers].bincount(minlength=dataset.data.num_nodes).numpy()


def listed(text: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]
