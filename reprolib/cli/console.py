"""What the commands print for people."""

import math
import sys
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table

from reprolib.study.statistics import Interval, t_interval
from reprolib.training.criteria import digits

CLAIM_KEYS = [
    *("id", "paper", "method", "dataset", "metric", "published", "evidence", "tolerance"),
    *("mean", "ci_low", "ci_high", "runs", "verdict", "difference", "direction", "headline"),
    *("replicates", "provisional"),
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
    shown["verdict"] += judged.provisional.map({True: ", provisional", False: ""})
    print_table(shown[["id", "published", "ours", "runs", "verdict"]])


def print_notes(notes: list[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def print_training(report: dict[str, Any]) -> None:
    metric = report["metric"]
    print(f"{report['method']} on {_heading(report)}")
    print(f"test {metric}: {_score(report, metric)}")
    for name, baseline in report.get("baselines", {}).items():
        print(f"  baseline, {_baseline(name, report)}: {_score(baseline, metric)}")
    for name, other in report.get("metrics", {}).items():
        if name != metric:
            print(f"test {name}: {_ends(other, name)}")
    if len(targets := report.get("targets", {})) > 1:
        for name, score in targets.items():
            shown = "none" if score is None else format(score, digits(metric))
            print(f"test {metric} of {name!r}: {shown}")
    print(f"epochs: {', '.join(map(str, report['epochs']))}; {report['seconds']:.1f} s")


def print_comparison(found: dict[str, Any]) -> None:
    metric = found["metric"]
    rows = [
        (
            row["method"] + " *" * row["recorded"],
            _ends(row, metric),
            format(row["validation"], digits(metric)),
            f"{row['seconds']:.1f}",
            " ".join(f"{name}={value}" for name, value in row["settings"].items()) or "defaults",
        )
        for row in found["rows"]
    ]
    rows.append((_baseline("majority", found), _ends(found["majority"], metric), "", "", ""))
    names = ["method", f"test {metric} [95% interval]", "validation", "s a run", "settings"]
    print_table(pd.DataFrame(rows, columns=names), _heading(found))
    if any(row["recorded"] for row in found["rows"]):
        print("* From the book's record.")
    print(found["verdict"])


def _heading(report: dict[str, Any]) -> str:
    data = report["dataset"]
    counts = ", ".join(f"{name} {n:,}" for name, n in data.items() if n and name != "name")
    return f"{data['name']} ({counts}), split {report['split']}"


def _baseline(name: str, report: dict[str, Any]) -> str:
    constant = "the training mean" if report["task"] == "regression" else "majority class"
    return {"majority": constant, "no_graph": "no graph", "forest": "fingerprint forest"}[name]


def _ends(summary: dict[str, Any], metric: str) -> str:
    scores, spec = summary["scores"], digits(metric)
    if summary.get("ci_low") is not None:
        return format(Interval(summary["mean"], summary["ci_low"], summary["ci_high"]), spec)
    ceiling = 100 if spec.endswith("f") else math.inf
    return format(t_interval(scores).within(0, ceiling) if scores[1:] else scores[0], spec)


def _score(summary: dict[str, Any], metric: str) -> str:
    runs = len(summary["scores"])
    one = "one run" if summary.get("ci_low") is None else "one run, and its 95% interval"
    basis = f"mean and 95% interval of {runs} runs" if runs > 1 else one
    return f"{_ends(summary, metric)} ({basis})"
