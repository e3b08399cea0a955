"""The benchmark's cells, as figures and as a table to cite from."""

import math
from collections.abc import Mapping
from statistics import median
from typing import Any

import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure

from reprolib.benchmark.designs import DESIGNS
from reprolib.benchmark.leaderboard import leads, overlap, ranks, scores, tolerance
from reprolib.figures.scoreboard import board_table
from reprolib.figures.style import BLACK, look, panels
from reprolib.figures.tables import plot_grid
from reprolib.metrics import METRICS
from reprolib.registry import paper_methods, title_of
from reprolib.report.citation import Citation
from reprolib.study.statistics import Interval, t_interval

HEADINGS = {
    "cell": "Cell",
    "untuned": "Untuned",
    "mean": "Tuned [95% interval]",
    "rank": "Rank [95% interval]",
    "seconds": "Time (s)",
    "capped": "Capped splits",
}
LATER = ("SGC", "APPNP", "GAT", "GIN")
BASELINES = ("no edges", "label propagation", "size only", "WL kernel", "fingerprint forest")
# What has one name on nodes and another on graphs.
ONE_ROW = {"MLP": "no edges", "repaired DCNN": "DCNN"}


def titled(board: pd.DataFrame) -> pd.DataFrame:
    """With the names that a reader sees, and each data set's best mean first."""
    designs = [DESIGNS[name] for name in board.dataset]
    merit = board["mean"] * [METRICS[name].sign for name in board.metric]
    named = board.assign(
        data=[each.title for each in designs],
        title=list(map(title_of, board.method, (each.examples for each in designs))),
        measure=[METRICS[name].label for name in board.metric],
    )
    return named.loc[
        pd.DataFrame({"a": pd.factorize(board.dataset)[0], "b": -merit})
        .sort_values(["a", "b"])
        .index
    ]


def draw_scores(board: pd.DataFrame) -> Figure:
    """For each data set, every method's tuned score with its interval, and its untuned score."""
    groups = titled(board).query("runs > 0").groupby("data", sort=False)
    rows = math.ceil(len(groups) / 2)
    figure, _ = panels(rows, 2, 3.7 * rows)
    for spare in figure.axes[len(groups) :]:
        spare.remove()
    for panel, (name, cells) in zip(figure.axes, groups, strict=True):
        for place, cell in enumerate(cells.to_dict("records")):
            style = look(cell["title"])
            panel.hlines(
                place, cell["ci_low"], cell["ci_high"], color=style["color"], linewidth=1.2
            )
            panel.plot(cell["mean"], place, markersize=5.5, **style)
        panel.plot(
            cells.untuned, range(len(cells)), "|", color=BLACK, markersize=7, label="untuned"
        )
        panel.set(title=name, xlabel=f"test {cells.measure.iloc[0]}", ylim=(len(cells) - 0.5, -0.5))
        panel.set_yticks(range(len(cells)), cells.title)
    return figure


def draw_overview(board: pd.DataFrame) -> Figure:
    """Every score in one grid, coloured by its lead over GCN."""
    cells = titled(board).query("runs > 0").replace({"title": ONE_ROW})
    cells = cells.assign(
        text=[_rounded(*each) for each in zip(cells["mean"], cells.metric, strict=True)],
        lead=[
            leads(name, method, "gcn").mean() / tolerance(name)
            for name, method in zip(cells.dataset, cells.method, strict=True)
        ],
    )
    names = board.dataset.unique()
    grid = cells.pivot(index="title", columns="dataset")
    every = [*(each.title for each in paper_methods()), *LATER, *BASELINES]
    order = sorted(grid.index, key=every.index)
    texts, shades = (grid[part].loc[order, names] for part in ("text", "lead"))
    figure, axes = panels(height=2 + 0.24 * len(order))
    image = plot_grid(axes, texts.fillna(""), shades, cmap="RdBu", vmin=-6, vmax=6)
    for first in (LATER[0], BASELINES[0]):
        axes.axhline(order.index(first) - 0.5, color=BLACK, linewidth=0.8)
    axes.set_xticks(range(len(names)), map(_usual_reach, names), size=8)
    axes.set_xlabel("the usual uncertainty of a lead over GCN")
    above = axes.secondary_xaxis("top")
    titles = [DESIGNS[name].title.replace(", public split", ", public") for name in names]
    above.set_xticks(range(len(names)), titles, rotation=40, ha="left", rotation_mode="anchor")
    above.tick_params(length=0)
    above.spines[:].set_visible(False)
    figure.colorbar(image, label="lead over GCN (points)", extend="both", aspect=40, shrink=0.7)
    return figure


def _usual_reach(name: str) -> str:
    """Half the width of a lead's 95% interval: the median over the methods."""
    ends = (
        t_interval(leads(name, each, "gcn"), overlap(name))
        for each in scores(name).drop(columns="gcn")
    )
    reach = median(each.high - each.mean for each in ends)
    return "±" + _rounded(reach, DESIGNS[name].metric)


def _rounded(score: float, metric: str) -> str:
    return format(score, ".1f" if METRICS[metric].unit else ".2f")


def cells_table(board: pd.DataFrame, citations: Mapping[str, Citation]) -> HTML:
    """All cells, to filter, sort, cite from and download."""
    ranked, cells = {name: ranks(name) for name in board.dataset.unique()}, titled(board)
    rows = [
        _row(cell, ranked[cell["dataset"]].get(cell["method"])) for cell in cells.to_dict("records")
    ]
    return board_table(
        "leaderboard",
        board,
        HEADINGS,
        cells=rows,
        citations=citations,
        datasets=cells.data.unique(),
        methods=sorted(cells.title.unique(), key=str.lower),
    )


def _row(cell: Any, rank: Interval | None) -> dict[str, Any]:
    if not rank:
        return cell | {"texts": dict.fromkeys(list(HEADINGS)[1:], "none")}
    spec = ".1f" if METRICS[cell["metric"]].unit else ".3f"
    texts = {
        "untuned": "failed" if math.isnan(cell["untuned"]) else format(cell["untuned"], spec),
        "mean": format(Interval(cell["mean"], cell["ci_low"], cell["ci_high"]), spec),
        "rank": format(rank, ".0f"),
        "seconds": f"{cell['seconds']:.1f}",
        "capped": f"{cell['capped'] * cell['runs']:.0f} of {cell['runs']}",
    }
    return cell | {"rank": rank.mean, "texts": texts}
