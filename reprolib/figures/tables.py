"""The book's tables: as HTML, or shaded in a figure."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from pandas.io.formats.style import Styler

from reprolib.figures.style import ink_on
from reprolib.hyperparameters import Hyperparameter
from reprolib.study.statistics import SIGNIFICANCE, Interval, compare_effects, t_interval

# The classes keep MathJax, on the site and in Jupyter, from typesetting a user's dollar signs.
CAPTIONED = Markup(
    '<div class="tex2jax_ignore mathjax_ignore"><p class="table-caption">{}</p>'
    '<div class="scrolls">{}</div></div>'
)
PARAGRAPH = Markup('<p class="finding tex2jax_ignore mathjax_ignore">{}</p>')


@dataclass(frozen=True)
class Link:
    """A cell that leads somewhere."""

    text: str
    href: str

    def __str__(self) -> str:
        return self.text


def table(frame: pd.DataFrame, caption: str) -> HTML:
    """A captioned table of text. Numbers get one decimal."""

    def html(cell: Any) -> Markup:
        text = f"{cell:.1f}" if isinstance(cell, float | Interval) else str(cell)
        if isinstance(cell, Link):
            return Markup('<a href="{}">{}</a>').format(cell.href, text)
        return escape(text)

    # Styler would otherwise draw a random id, and the page would change with every build.
    uuid = f"{zlib.crc32(f'{caption}{frame.to_csv()}'.encode()):x}"
    named = frame.set_axis([escape(name) for name in frame.columns], axis="columns")
    styler = Styler(named.reset_index(drop=True), uuid=uuid, cell_ids=False).hide().format(html)
    body = Markup(styler.to_html(table_attributes='class="results"'))
    return HTML(str(CAPTIONED.format(caption, body)))


def paragraph(text: str) -> HTML:
    """For words that may hold a user's text."""
    return HTML(str(PARAGRAPH.format(text)))


def claims_table(judged: pd.DataFrame, caption: str, **extra: pd.Series) -> HTML:
    """Published scores beside ours. Each links to its row of the scoreboard."""
    ours = map(Interval, judged["mean"], judged.ci_low, judged.ci_high)
    verdicts = (
        judged.verdict
        + judged.provisional.map({True: ", provisional", False: ""})
        + judged.at_edge.map({True: ", at the edge", False: ""})
    )
    columns = {
        "Method": judged.method,
        "Paper": list(map(format, judged.published, judged.spec)),
        "Ours [95% interval]": list(map(format, ours, judged.spec)),
        "Runs": list(map(runs_text, judged.runs, judged.replicates)),
        "Verdict": list(map(Link, verdicts, "scoreboard.html#" + judged.claim)),
    }
    return table(pd.DataFrame(extra | columns), caption)


def runs_text(runs: int, replicates: int) -> str:
    """Cross-validations times their folds, or plainly the runs."""
    return str(runs) if runs == replicates else f"{replicates}\N{NBSP}×\N{NBSP}{runs // replicates}"


def comparison_table(compared: pd.DataFrame, heading: str, caption: str) -> HTML:
    """The result of :func:`reprolib.study.statistics.compare`."""
    columns = {
        heading: compared.index,
        "Difference [95% interval]": compared.difference.map("{:+z.2f}".format),
        "p (Holm)": compared.p.map(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}"),
        "Verdict": compared.verdict,
    }
    return table(pd.DataFrame(columns), caption)


def hyperparameters_table(hyperparameters: Mapping[str, Hyperparameter], caption: str) -> HTML:
    """Each with its default, and where that comes from."""
    rows = [
        (name, each.meaning, str(each.default), each.origin)
        for name, each in hyperparameters.items()
    ]
    return table(pd.DataFrame(rows, columns=["Name", "Meaning", "Value", "From"]), caption)


def scores_table(
    scores: Mapping[str, Mapping[str, Any]],
    caption: str,
    heading: str = "Data",
    test_share: float = 0,
    decimals: int = 1,
) -> HTML:
    """Scores by row and then by column. A series of runs shows its mean and interval."""

    def summary(runs: Any) -> Any:
        if not isinstance(runs, pd.Series):
            return runs
        interval = t_interval(runs, test_share)
        reach = interval.high - interval.mean
        return f"{interval.mean:.{decimals}f}\N{NBSP}±\N{NBSP}{reach:.{decimals}f}"

    rows = [
        {heading: name} | {column: summary(runs) for column, runs in row.items()}
        for name, row in scores.items()
    ]
    return table(pd.DataFrame(rows), f"{caption} ± gives the 95% interval.")


def effects_table(
    effects: Mapping[str, Mapping[str, pd.Series]],
    caption: str,
    test_share: float,
    unit: str = "Points",
    heading: str = "Data",
) -> HTML:
    """Paired differences, given by column and then by row, and tested as one family."""
    return tested_table(compare_effects(effects, test_share), caption, unit, heading)


def tested_table(
    tests: pd.DataFrame, caption: str, unit: str = "Points", heading: str = "Data"
) -> HTML:
    """Differences that have been tested, indexed by the table's column and then its row."""
    text = tests.difference.map("{:+z.1f}".format) + tests.p.map(
        lambda p: " *" if p < SIGNIFICANCE else ""
    )
    columns: dict[str, dict[str, str]] = {}
    for (column, row), cell in text.items():
        columns.setdefault(column, {})[row] = cell
    note = f" {unit}, with 95% intervals. A star marks p < 0.05 after Holm's correction."
    return table(pd.DataFrame(columns).fillna("").reset_index(names=heading), caption + note)


def plot_grid(
    axes: Axes, values: pd.DataFrame, shade: pd.DataFrame | None = None, **scale: Any
) -> AxesImage:
    """Print texts, or whole numbers, on cells coloured by ``shade`` or by those numbers."""
    shades = (values if shade is None else shade).to_numpy(dtype=float)
    image = axes.imshow(shades, aspect="auto", **scale)
    fills = image.to_rgba(shades)
    for (row, column), value in np.ndenumerate(values.to_numpy()):
        ink, text = ink_on(fills[row, column]), value if isinstance(value, str) else f"{value:.0f}"
        axes.text(column, row, text, color=ink, size=8, ha="center", va="center")
    axes.set_xticks(range(values.shape[1]), map(str, values.columns))
    axes.set_yticks(range(len(values)), map(str, values.index))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)
    return image
