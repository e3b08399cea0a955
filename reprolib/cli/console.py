"""What the commands print for people."""

import sys
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table

from reprolib.study.statistics import Interval, t_interval

CLAIM_KEYS = [
    *("id", "paper", "method", "dataset", "metric", "published", "evidence", "tolerance"),
    *("mean", "ci_low", "ci_high", "runs", "verdict", "difference", "direction", "headline"),
]


def print_table(frame: pd.DataFrame, title: str = "") -> None:
    table = Table(*(Column(name, overflow="fold") for name in frame), box=box.SIMPLE_HEAD)
    for row in frame.itertuples(index=False):
        table.add_row(*map(str, row))
    # A file or a pipe gets whole lines.
    console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    console.print(title, table)


def print_claims(judged: pd.DataFrame) -> None:
    ours = [f"{Interval(*ends):.2f}" for ends in judged[["mean", "ci_low", "ci_high"]].to_numpy()]
    shown = judged.assign(published=judged.published.map("{:.2f}".format), ours=ours)
    print_table(shown[["id", "published", "ours", "runs", "verdict"]])


def print_notes(notes: list[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def print_training(report: dict[str, Any]) -> None:
    data = report["dataset"]
    counts = ", ".join(f"{name} {n:,}" for name, n in data.items() if n and name != "name")
    print(f"{report['method']} on {data['name']} ({counts}), split {report['split']}")
    print(f"test {report['metric']}: {_score(report)}")
    majority = "the training mean" if report["metric"] == "rmse" else "majority class"
    for name, baseline in report.get("baselines", {}).items():
        print(f"  baseline, {majority if name == 'majority' else 'no graph'}: {_score(baseline)}")
    print(f"epochs: {', '.join(map(str, report['epochs']))}; {report['seconds']:.1f} s")


def _score(summary: dict[str, Any]) -> str:
    scores = summary["scores"]
    spread = f"mean and 95% interval of {len(scores)} runs"
    if summary.get("ci_low") is not None:
        given = Interval(summary["mean"], summary["ci_low"], summary["ci_high"])
        return f"{given:.2f} ({spread if scores[1:] else 'one run, and its 95% interval'})"
    return f"{t_interval(scores):.2f} ({spread})" if scores[1:] else f"{scores[0]:.2f} (one run)"
