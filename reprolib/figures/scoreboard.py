"""All claims at once: as a figure, and as a table that can be filtered and downloaded."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure

from reprolib.figures.style import BLUE, GREEN, GREY, ORANGE, RED, SKY, panels, shared_legend
from reprolib.study.claims import VERDICTS
from reprolib.study.statistics import Interval

LOOKS = dict(
    zip(VERDICTS, zip([BLUE, SKY, GREEN, RED, ORANGE, GREY], "os><Dx", strict=True), strict=True)
)
DOWNLOADED = [
    *("id", "paper", "table", "method", "dataset", "metric", "published", "evidence", "tolerance"),
    *("mean", "ci_low", "ci_high", "runs", "verdict", "note", "chapter", "experiment"),
]

_FILTER = """
(() => {
  const root = document.currentScript.parentElement;
  const [paper, verdict, words] = root.querySelectorAll("select, input");
  const rows = [...root.querySelectorAll("tbody tr")];
  root.oninput = () => {
    const wanted = words.value.toLowerCase().split(/\\s+/);
    for (const row of rows) {
      row.hidden = !(
        ["", row.dataset.paper].includes(paper.value) &&
        ["", row.dataset.verdict].includes(verdict.value) &&
        wanted.every(word => row.textContent.toLowerCase().includes(word)));
    }
    const shown = rows.filter(row => !row.hidden).length;
    root.querySelector("output").textContent = `${shown} of ${rows.length} claims`;
  };
  root.oninput();
})();
"""


def differences(board: pd.DataFrame) -> pd.DataFrame:
    """Our mean and its ends less the published figure, in tolerances, with more being better."""
    scale = np.where(board.direction == "higher", 1, -1) / board.tolerance
    return board[["mean", "ci_low", "ci_high"]].sub(board.published, axis=0).mul(scale, axis=0)


def draw_differences(board: pd.DataFrame) -> Figure:
    """A band for each paper, in which its claims run from our best to our worst."""
    gaps, (figure, axes) = differences(board), panels(height=6.6)
    papers, places, top = board.groupby("name", sort=False), pd.Series(0.0, board.index), 0.0
    ticks = {}
    for name, claims in papers:
        height = max(len(claims), 5) + 3
        rank = gaps["mean"][claims.index].rank(method="first", ascending=False)
        places[claims.index] = top + (height - len(claims) - 1) / 2 + rank
        ticks[top + height / 2], top = str(name), top + height
        axes.axhline(top, color="#D0D0D0", linewidth=0.6)
    axes.axvspan(-1, 1, color="#F0F0F0", zorder=0)
    for verdict, (colour, marker) in LOOKS.items():
        rows, y = gaps[board.verdict == verdict], places[board.verdict == verdict]
        axes.hlines(y, rows.ci_low, rows.ci_high, color=colour, linewidth=0.7, alpha=0.7)
        axes.plot(
            rows["mean"], y, marker, color=colour, markersize=3.2, label=f"{verdict} ({len(rows)})"
        )
    axes.set_xscale("symlog", linthresh=2, linscale=0.8)
    marks = [-30, -10, -5, -2, -1, 0, 1, 2, 5, 10, 30]
    axes.set_xticks(marks, [f"{mark:+}".replace("-", "−") if mark else "0" for mark in marks])
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(
        ylim=(top, 0),
        xlabel="← ours is worse    difference from the paper, in tolerances    ours is better →",
    )
    axes.tick_params(axis="y", length=0)
    axes.grid(visible=False, axis="y")
    shared_legend(figure, columns=3)
    return figure


def filterable_table(board: pd.DataFrame) -> HTML:
    csv = b64encode(board[DOWNLOADED].round(4).to_csv(index=False).encode()).decode()
    headings = ("Claim", "Published", "Ours [95% interval]", "Runs", "Verdict")
    return HTML(
        '<div class="scoreboard"><div class="filters">'
        f"{_choice('Paper', board.name.unique())}{_choice('Verdict', VERDICTS)}"
        '<label>Words <input type="search" autocomplete="off"></label><output></output>'
        f'<a download="scoreboard.csv" href="data:text/csv;base64,{csv}">Download all as CSV</a>'
        '</div><div class="scrolls"><table class="results"><thead><tr>'
        f"{''.join(f'<th>{heading}</th>' for heading in headings)}</tr></thead>"
        f"<tbody>{''.join(map(_row, board.itertuples()))}</tbody></table></div>"
        f"<script>{_FILTER}</script></div>"
    )


def _choice(label: str, values: Iterable[str]) -> str:
    options = "".join(f"<option>{escape(value)}</option>" for value in values)
    return (
        f'<label>{label} <select aria-label="{label}" autocomplete="off">'
        f'<option value="">all</option>{options}</select></label>'
    )


def _row(claim: Any) -> str:
    spec = ".3f" if claim.unit == "r" else ".2f"
    second_hand = "" if claim.evidence == "primary" else "<br><small>second hand</small>"
    note = f"<br><small>{escape(claim.note)}</small>" if claim.note else ""
    cells = (
        f'<a href="#{claim.id}"><code>{claim.id}</code></a><br>'
        f'<a href="{claim.chapter}.html">{escape(claim.name)}, {escape(claim.table)}</a>: '
        f"{escape(claim.method)} on {escape(claim.data)}, {claim.measure}{note}",
        f"{claim.published:{spec}}{second_hand}",
        f"{Interval(claim.mean, claim.ci_low, claim.ci_high):{spec}}",
        claim.runs,
        claim.verdict,
    )
    return (
        f'<tr id="{claim.id}" data-paper="{escape(claim.name)}" data-verdict="{claim.verdict}">'
        f"{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
    )


def headline_table(rows: pd.DataFrame) -> HTML:
    """Each paper's figures, with a line of words under them so that a phone shows it all."""
    heads = "".join(f"<th>{name}</th>" for name in ("Paper", "Theirs", "Ours", "Verdict"))
    body = "".join(
        f'<tr><td><a href="scoreboard.html#{row["id"]}">{escape(row["name"])}</a></td>'
        f"<td>{row['published']:.2f}</td><td>{row['mean']:.2f}</td><td>{row['verdict']}</td></tr>"
        f'<tr><td colspan="4">{escape(row["figure"])}. {escape(row["reason"])}</td></tr>'
        for row in rows.to_dict("records")
    )
    return HTML(
        f'<table class="results headlines"><thead><tr>{heads}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
    )
