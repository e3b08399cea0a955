"""For "Run it yourself": a sweep's figure, and sentences that are computed from its runs."""

import math
from collections.abc import Sequence

import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reprolib.benchmark.differences import POINT, SHARE_OF_ERROR
from reprolib.benchmark.sweeping import Sweep
from reprolib.book.page import keep_runs, show
from reprolib.datasets.dataset import Dataset
from reprolib.datasets.registry import SOURCES
from reprolib.errors import ReprolibError
from reprolib.figures import tables
from reprolib.figures.style import BLUE, panels
from reprolib.metrics import METRICS
from reprolib.registry import EXAMPLES
from reprolib.study.statistics import SIGNIFICANCE, Interval


def require(data: Dataset, *examples: str) -> None:
    """Stop, unless the chapter can train on this kind of data."""
    if data.examples not in examples:
        named = ", ".join(name for name, each in SOURCES.items() if each.examples in examples)
        raise ReprolibError(
            f"{data.name} is data on {EXAMPLES[data.examples]}. This chapter needs "
            f"{' or '.join(EXAMPLES[each] for each in examples)}: your own files, or {named}."
        )


def require_features(data: Dataset) -> None:
    if data.data.x is None:
        raise ReprolibError(f"{data.name} has no node features, and this chapter removes them.")


def show_sweep(name: str, found: Sweep, figure: Figure) -> None:
    """As ``show``. The folder ``out`` also gets the sweep's table and its runs."""
    show(name, figure, found.table.reset_index())
    keep_runs(name, found.runs)


def draw_curve(found: Sweep, x: str, label: str, by: str = "", colour: str = BLUE) -> Figure:
    """The test score against the hyperparameter ``x``, with a line for each value of ``by``."""
    figure, axes = panels(height=2.9)
    table = found.table
    for value, rows in table.groupby(by, sort=False) if by else [("", table)]:
        style = {"label": f"{by} = {value}"} if by else {"color": colour}
        axes.errorbar(rows[x], rows["mean"], reach(rows), marker="o", elinewidth=1, **style)
    axes.set(xlabel=label, ylabel=_score_label(found))
    axes.set_xticks(ticks := table[x].unique(), list(map(str, ticks)))
    if by:
        axes.legend()
    set_title(axes, found)
    return figure


def draw_rows(found: Sweep, colour: str = BLUE) -> Figure:
    """Each variant's test score, in a row with its name."""
    table = found.table
    figure, axes = panels(height=1.1 + 0.3 * len(table))
    rows = range(len(table))
    axes.errorbar(table["mean"], rows, xerr=reach(table), fmt="o", color=colour, elinewidth=1.2)
    axes.set(yticks=rows, yticklabels=table.index, ylim=(len(table) - 0.5, -0.5))
    axes.set_xlabel(_score_label(found))
    set_title(axes, found)
    return figure


def say(*sentences: str) -> None:
    display(tables.paragraph(" ".join(filter(None, sentences))))


def setting(found: Sweep) -> str:
    first, count = found.first, len(found.first.runs)
    protocol = "its paper's" if first.protocol == "paper" else "the common"
    return (
        f"On {first.dataset.title}, each variant had {count} run{'s' * (count > 1)} on the split "
        f"{first.config.split}, by {protocol} protocol."
    )


def best(found: Sweep) -> str:
    name = found.best
    return (
        f"The best on validation is {name}, with a test {_measure(found)} of {score(found, name)}."
    )


def score(found: Sweep, name: str) -> str:
    row = found.table.loc[name]
    return _text(row["mean"], row.ci_low, row.ci_high, METRICS[found.first.metric].format)


def differences(found: Sweep, pairs: Sequence[tuple[str, str]]) -> str:
    """A sentence for each pair of variants. They are tested as one family."""
    metric, sentences = METRICS[found.first.metric], []
    unit = " points" * bool(metric.unit)
    for (one, other), test in zip(pairs, found.differences(*pairs).itertuples(), strict=True):
        gap = _text(test.difference, test.ci_low, test.ci_high, f"+z{metric.format}")
        side = "gain" if metric.sign * test.difference > 0 else "loss"
        finding = f"a significant {side}" if test.p < SIGNIFICANCE else "not significant"
        sentences.append(
            f"The difference of {one} from {other} is {gap}{unit}, which is {finding}."
        )
    return " ".join(sentences + ["The tests have Holm's correction."] * (len(pairs) > 1))


def levels_off(found: Sweep, x: str) -> str:
    """It goes by validation, as any choice must."""
    table, metric = found.table.sort_values(x), METRICS[found.first.metric]
    if len(table) == 1:
        return "One point makes no curve."
    merit = metric.sign * table.validation
    margin = POINT if metric.sign > 0 else SHARE_OF_ERROR * table.validation.min()
    enough, last = table[x][merit >= merit.max() - margin].iloc[0], table[x].iloc[-1]
    within = "a point" if metric.sign > 0 else f"{SHARE_OF_ERROR:.0%}"
    if enough == last:
        return f"On validation the curve has not levelled off by {x} = {last}."
    return (
        f"On validation the curve levels off at {x} = {enough}: nothing beyond gains more than "
        f"{within}."
    )


def _text(mean: float, low: float, high: float, spec: str) -> str:
    return format(mean if math.isnan(low) else Interval(mean, low, high), spec).replace("-", "−")


def _measure(found: Sweep) -> str:
    return METRICS[found.first.metric].title


def _score_label(found: Sweep) -> str:
    return f"test {METRICS[found.first.metric].label}"


def reach(rows: pd.DataFrame, column: str = "mean") -> list[pd.Series]:
    """The lengths of the error bars below and above this column."""
    return [(rows[column] - rows.ci_low).clip(lower=0), (rows.ci_high - rows[column]).clip(lower=0)]


def set_title(axes: Axes, found: Sweep) -> None:
    axes.set_title(f"{found.first.dataset.title}, live", parse_math=False)
