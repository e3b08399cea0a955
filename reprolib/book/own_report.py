"""The parts of the chapter ``your_graph``. A user's text goes only into tables."""

from pathlib import Path
from statistics import mean

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reprolib import paths
from reprolib.datasets.own.columns import Columns, OwnData
from reprolib.datasets.own.request import Files
from reprolib.datasets.partial_labels import labelled
from reprolib.datasets.registry import count
from reprolib.errors import ReprolibError, unknown
from reprolib.figures.style import BLUE, GREY, looks, panels
from reprolib.graph.structure import component_sizes, homophily
from reprolib.protocol.method import common_recipes, find_common_recipe, titles
from reprolib.protocol.own import CheckedData, OwnTraining
from reprolib.protocol.predictions import check_destination
from reprolib.protocol.training import Training
from reprolib.study.execution import Compute

EXAMPLE = paths.DATA / "example"


def requested(
    nodes: str,
    edges: str,
    tu: str,
    smiles: str,
    target: str,
    columns: str,
    ignore: str,
    predictions: str,
) -> Files:
    """The chapter's parameters, as the files that they name."""
    names = {}
    for pair in _listed(columns):
        role, _, name = map(str.strip, pair.partition("="))
        if role not in Columns._fields[:-1] or not name:
            raise unknown("column", pair, [f"{each}=NAME" for each in Columns._fields[:-1]])
        names[role] = name
    given = [Path(text).expanduser() if text else None for text in (nodes, edges, tu, smiles)]
    if not any(given):
        given[:2] = EXAMPLE / "nodes.csv", EXAMPLE / "edges.csv"
    files = Files(
        given[0], given[1], given[2], given[3], target, Columns(**names, ignore=(*_listed(ignore),))
    )
    if predictions:
        check_destination(Path(predictions), files.paths)
    return files


def facts(files: Files, own: OwnData, checked: CheckedData) -> pd.DataFrame:
    data, counts = checked.data, count(checked.data)
    degrees, components = (
        _degrees(checked),
        component_sizes(checked.data.edge_index, checked.data.num_nodes),
    )
    known = data.y[labelled(data.y)]
    rows = [
        ("Files", ", ".join(path.name for path in files.paths)),
        ("Size", ", ".join(f"{name} {counts[name]:,}" for name in ("graphs", "nodes", "edges"))),
        ("Labelled", f"{len(known):,} of {len(data.y):,} {checked.task}"),
        ("Degrees", f"mean {degrees.mean():.1f}, largest {degrees.max():,}"),
        ("Isolated nodes", f"{(degrees == 0).sum():,}"),
        ("Components", f"{len(components):,}, the largest of {components.max():,} nodes"),
    ]
    if own.classes:
        sizes = zip(own.classes, known.bincount().tolist(), strict=True)
        rows.append(("Classes", ", ".join(f"{name} ({size:,})" for name, size in sizes)))
    else:
        rows.append(("Target", f"from {known.min():.4g} to {known.max():.4g}"))
    if checked.task == "nodes":
        same, chance = homophily(data.edge_index, data.y)
        text = f"{same:.0%}, where chance would give {chance:.0%}"
        rows.append(("Homophily", "no edge joins two labelled nodes" if np.isnan(same) else text))
    rows += [("Note", note.replace("\n", " ")) for note in own.notes + checked.notes]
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


def unlabelled(predicted: pd.DataFrame, own: OwnData, checked: CheckedData) -> pd.DataFrame:
    read = predicted if own.kept is None else predicted.iloc[own.kept.tolist()]
    return read[~labelled(checked.data.y).numpy()]


class Contest:
    """Some methods, or all that apply, trained on the same splits. One that refuses is reported."""

    def __init__(self, checked: CheckedData, methods: str, seeds: int, compute: Compute) -> None:
        self.names, self.trainings, self.refusals = titles(), [], {}
        wanted = _listed(methods) or list(common_recipes(checked.task))
        for method in wanted:
            find_common_recipe(method, checked.task)
        for method in wanted:
            try:
                training = OwnTraining(method, checked, {})
                training.run(seeds, compute)
                self.trainings.append(training)
            except ReprolibError as error:
                self.refusals[self.names[method]] = str(error)
        if not self.trainings:
            raise ReprolibError(" ".join(dict.fromkeys(self.refusals.values())))
        best = min if checked.metric == "rmse" else max
        self.chosen = best(self.trainings, key=_validation)
        self.chosen.no_graph.run(seeds, compute)
        self.metric = "RMSE" if checked.metric == "rmse" else "accuracy (%)"

    @property
    def caption(self) -> str:
        split = self.chosen.splits()[0]
        sizes = "{:,}, {:,} and {:,}".format(*map(len, split))
        refusals = "".join(f" {name} was left out. {why}" for name, why in self.refusals.items())
        caveats = "".join(f" {note}" for each in self.trainings for note in each.caveats)
        return (
            f"Mean {self.metric} of {len(self.chosen.runs)} runs. The split is "
            f"{self.chosen.recipe.split}, with {sizes} for training, validation and test."
            f"{refusals}{caveats}"
        )

    def name(self, training: OwnTraining) -> str:
        return self.names[training.method]

    def scores(self) -> dict[str, list[float]]:
        baselines = {name.replace("_", " "): runs for name, runs in self.chosen.baselines().items()}
        return {self.name(each): each.scores for each in self.trainings} | baselines

    def results(self) -> pd.DataFrame:
        spec = ".3g" if self.metric == "RMSE" else ".1f"
        trained = {self.name(each): each for each in self.trainings} | {
            "no graph": self.chosen.no_graph
        }
        rows = [
            {
                "Method": name,
                "Test [95% interval]": f"{self.chosen.interval(scores):{spec}}".removesuffix(
                    " [nan, nan]"
                ),
                "Validation": f"{_validation(trained[name]):{spec}}" if name in trained else "",
                "Seconds a run": trained[name].seconds / len(scores) if name in trained else "",
            }
            for name, scores in self.scores().items()
        ]
        return pd.DataFrame(rows)

    def draw(self) -> Figure:
        scores = self.scores()
        figure, axes = panels(height=0.8 + 0.22 * len(scores))
        for row, (name, runs) in enumerate(scores.items()):
            colour, _ = looks().get(name, (GREY, ""))
            # Equal scores are common on a small test set, so the runs are fanned out.
            fan = np.linspace(-0.3, 0.3, len(runs) + 2)[1:-1]
            axes.plot(runs, row + fan, "o", color=colour, alpha=0.7)
            axes.plot(mean(runs), row, "|", color=colour, markersize=12, markeredgewidth=2)
        axes.set(yticks=range(len(scores)), yticklabels=list(scores), xlabel=f"test {self.metric}")
        axes.invert_yaxis()
        return figure


def _validation(training: Training) -> float:
    return mean(run.outcome.scores["validation"] for run in training.runs)


def _degrees(checked: CheckedData) -> np.ndarray:
    return checked.data.edge_index[1].bincount(minlength=checked.data.num_nodes).numpy()


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
