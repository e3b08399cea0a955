"""All claims as a table to filter, sort, cite from and download, and the landing page's few."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd
from IPython.display import HTML

from reprolib import paths
from reprolib.figures.tables import runs_text
from reprolib.report.citation import Citation
from reprolib.study.claims import VERDICTS
from reprolib.study.statistics import Interval

DOWNLOADED = [
    *("id", "paper", "table", "method", "dataset", "metric", "published", "evidence", "tolerance"),
    *("mean", "ci_low", "ci_high", "runs", "verdict", "note", "chapter", "experiment"),
    *("difference", "direction", "replicates", "provisional", "headline"),
]
HEADINGS = {
    "claim": "Claim",
    "published": "Published ± tolerance",
    "mean": "Ours [95% interval]",
    "difference": "Difference",
    "runs": "Runs",
    "verdict": "Verdict",
}
MEANINGS = {
    "reproduced": "our whole interval is within the tolerance",
    "consistent": "our mean is within the tolerance, but not its whole interval",
    "better": "our whole interval is beyond the tolerance",
    "worse": "our whole interval is beyond the tolerance",
    "inconclusive": "our mean is beyond the tolerance, but its interval reaches in",
    "not comparable": "our data or protocol differs",
}


def filterable_table(board: pd.DataFrame, citations: Mapping[str, Citation]) -> HTML:
    csv = b64encode(board[DOWNLOADED].round(4).to_csv(index=False).encode()).decode()
    headings = "".join(
        f'<th data-key="{key}"><button>{name}</button></th>' for key, name in HEADINGS.items()
    )
    rows = "".join(_row(claim, citations[str(claim.id)]) for claim in board.itertuples())
    script = (paths.PACKAGE / "figures" / "claim_tables.js").read_text(encoding="utf-8")
    orders = {key: name.split(" ")[0] for key, name in HEADINGS.items()}
    orders |= {f"-{key}": f"{name}, falling" for key, name in orders.items()}
    return HTML(
        '<div class="scoreboard"><form class="filters" autocomplete="off">'
        f"{_choice('Paper', _as_named(board.name.unique()))}"
        f"{_choice('Verdict', _as_named(VERDICTS))}"
        '<label>Words <input type="search" name="words"></label>'
        f"{_choice('Sort', orders, 'as in the book')}<output></output>"
        f'<a download="scoreboard.csv" href="data:text/csv;base64,{csv}">Download all as CSV</a>'
        f'</form><table class="results"><thead><tr>{headings}</tr></thead>'
        f"<tbody>{rows}</tbody></table><script>{script}</script></div>"
    )


def headline_table(rows: pd.DataFrame) -> HTML:
    """Each paper's figures, with a line of words under them so that a phone shows it all."""
    heads = "".join(f"<th>{name}</th>" for name in ("Paper", "Theirs", "Ours", "Verdict"))
    body = "".join(
        f'<tr><td><a href="scoreboard.html#{row["id"]}">{escape(row["name"])}</a></td>'
        f"<td>{row['published']:.2f}</td><td>{row['mean']:.2f}</td><td>{row['verdict']}</td></tr>"
        f'<tr><td colspan="4">{escape(row["what"])}. {escape(row["reason"])}</td></tr>'
        for row in rows.to_dict("records")
    )
    return HTML(
        f'<table class="results headlines"><thead><tr>{heads}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
    )


def _as_named(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}


def _choice(label: str, names: Mapping[str, str], none: str = "all") -> str:
    options = "".join(
        f'<option value="{escape(value)}">{escape(name)}</option>'
        for value, name in ({"": none} | dict(names)).items()
    )
    menu = f'<select aria-label="{label}" name="{label.lower()}">{options}</select>'
    return f"<label>{label} {menu}</label>"


def _row(claim: Any, citation: Citation) -> str:
    spec = ".3f" if claim.unit == "r" else ".2f"
    what = escape(f"{claim.method} on {claim.data}, {claim.measure}")
    copies = "".join(
        f'<div class="copy"><samp>{escape(text)}</samp><button>Copy the {name}</button></div>'
        for name, text in zip(("sentence", "BibTeX"), citation, strict=True)
    )
    name = (
        f'<a href="#{claim.id}"><code>{claim.id}</code></a><br>'
        f'<a href="{claim.chapter}.html">{escape(claim.name)}, {escape(claim.table)}</a>: {what}'
    )
    below = (
        f'<td colspan="6"><small class="meaning"><em>{claim.verdict.capitalize()}</em> means that '
        f"{MEANINGS[claim.verdict]}. </small><small>{escape(claim.note)}</small>"
        f'<details class="cite"><summary>Cite</summary>{copies}</details></td>'
    )
    # What each cell is sorted by, and what it shows.
    values = [
        (claim.id, name),
        (
            claim.published,
            f"{claim.published:{spec}}\N{NBSP}±\N{NBSP}{claim.tolerance:.2g}"
            + _small("second hand" * (claim.evidence != "primary")),
        ),
        (claim.mean, f"{Interval(claim.mean, claim.ci_low, claim.ci_high):{spec}}"),
        (
            claim.difference,
            f"{claim.difference:+z{spec}}".replace("-", "−")
            + _small("lower is better" * (claim.direction == "lower")),
        ),
        (claim.runs, runs_text(claim.runs, claim.replicates)),
        (
            VERDICTS.index(claim.verdict),
            claim.verdict + _small("provisional" * claim.provisional),
        ),
    ]
    words = escape(f"{claim.id} {claim.name} {claim.table} ") + what
    body = "".join(
        f'<td data-label="{heading}" data-order="{order}">{text}</td>'
        for heading, (order, text) in zip(HEADINGS.values(), values, strict=True)
    )
    return (
        f'<tr id="{claim.id}" data-paper="{escape(claim.name)}" data-verdict="{claim.verdict}" '
        f'data-words="{words}">{body}{below}</tr>'
    )


def _small(text: str) -> str:
    return text and f"<br><small>{escape(text)}</small>"
