"""What a contest found: as numbers, as plain words, and as a table for a paper."""

import math
import re
from collections.abc import Iterator
from itertools import product
from statistics import mean
from typing import Any

import pandas as pd

from reprolib import __version__
from reprolib.protocol import tuned
from reprolib.protocol.own.contest import Contest
from reprolib.protocol.own.training import OwnTraining
from reprolib.study.statistics import SIGNIFICANCE, Interval, compare
from reprolib.training.criteria import METRIC_TITLES, digits, sign

# What counts as no difference: a point, or this share of the control's error.
POINT, SHARE_OF_ERROR = 1, 0.05
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def report(contest: Contest) -> dict[str, Any]:
    """The object that ``reprolib compare --json`` prints."""
    best, (graph, others) = contest.trainings[0], _differences(contest)
    return {
        "dataset": best.counts,
        "task": contest.checked.goal.task,
        "split": best.recipe.split,
        "metric": best.metric,
        "rows": [_row(each, contest.trials[each.method]) for each in contest.trainings],
        "majority": best.summary(best.majority()),
        "differences": graph + others,
        "left_out": contest.refusals,
        "best": best.method,
        "graph_helps": _helps(graph[0]) if graph else None,
        "verdict": " ".join(
            [
                _advice(best, graph + others),
                *(_on_graph(test, best) for test in graph),
                *(_on_newcomer(each, graph + others) for each in _newcomers(contest)),
            ]
        ),
    }


def latex(found: dict[str, Any]) -> str:
    """A booktabs table of a :func:`report`, whose caption gives the protocol."""
    spec, rows = digits(found["metric"]), found["rows"]

    def line(row: dict[str, Any]) -> str:
        ends = "" if row["ci_low"] is None else f"[{row['ci_low']:{spec}}, {row['ci_high']:{spec}}]"
        name = _escaped(row["method"]) + r"$^\dagger$" * row["recorded"]
        return rf"    {name} & {row['mean']:{spec}} & {ends} & {row['trials']} \\"

    measure = METRIC_TITLES[found["metric"]] + (r" (\%)" if sign(found["metric"]) > 0 else "")
    caption = (
        f"Test {measure} on {_escaped(found['dataset']['name'])}, over {len(rows[0]['scores'])} "
        f"runs on the same splits ({found['split']}). Each method's settings were chosen from its "
        "trials on the first split's validation set, and each run's epoch on its own."
    )
    if any(row["recorded"] for row in rows):
        caption += rf" Rows with $\dagger$ are from the record of reprolib {__version__}."
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"  \centering",
            rf"  \caption{{{caption}}}",
            r"  \begin{tabular}{lrcr}",
            r"    \toprule",
            r"    Method & Mean & 95\% interval & Trials \\",
            r"    \midrule",
            *map(line, rows),
            r"    \bottomrule",
            r"  \end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def tuned_settings(training: OwnTraining) -> dict[str, Any]:
    """Those that differ from the method's defaults."""
    start = training.entrant.recipe.fixed_to(training.checked.data).values()
    values = training.recipe.values().items()
    return {name: value for name, value in values if name != "split" and value != start[name]}


def _row(training: OwnTraining, trials: int) -> dict[str, Any]:
    return {
        "method": training.method,
        **training.summary(training.scores),
        "validation": training.validation,
        "metrics": {name: mean(scores) for name, scores in training.metrics().items()},
        "trials": trials,
        "settings": tuned_settings(training),
        "seconds": round(mean(run.seconds for run in training.runs), 2),
        "recorded": training.recorded,
    }


def _newcomers(contest: Contest) -> list[OwnTraining]:
    """The methods that trained beside recorded ones."""
    return [each for each in contest.trainings if contest.recorded and not each.recorded]


def _differences(contest: Contest) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The best method with edges against the control. Then newcomers, and the best, against all."""
    trainings, control = contest.trainings, contest.without_edges
    graph = [(each, control) for each in trainings if each is not control][:1]
    others: list[tuple[OwnTraining, OwnTraining]] = []
    for pair in product([*_newcomers(contest), trainings[0]], trainings):
        if pair[0] is not pair[1] and set(pair) not in map(set, graph + others):
            others.append(pair)
    return _tested(graph, contest), _tested(others, contest)


def _tested(pairs: list[tuple[OwnTraining, OwnTraining]], contest: Contest) -> list[dict[str, Any]]:
    """One family, with Holm's correction. The difference is the first's score less the other's."""
    if not pairs:
        return []
    control = contest.without_edges
    split, direction = control.splits()[0], sign(control.metric)
    leads = {n: direction * (pd.Series(a.scores) - b.scores) for n, (a, b) in enumerate(pairs)}
    tolerance = POINT if direction > 0 else SHARE_OF_ERROR * mean(control.scores)
    if contest.recorded:
        tests = compare(leads, "higher", tolerance, tuned.overlap(contest.checked.own.name))
    else:
        # Runs can agree by luck, above all on one fixed split, where other test examples would not.
        resampled = {each: each.resampled_means() for each in set().union(*pairs)}
        least = {n: (resampled[a] - resampled[b]).std() for n, (a, b) in enumerate(pairs)}
        tests = compare(leads, "higher", tolerance, len(split.test) / sum(map(len, split)), least)
    rows = []
    for (one, other), (lead, p, verdict) in zip(pairs, tests.to_numpy(), strict=True):
        ends = sorted([direction * lead.low, direction * lead.high])
        low, high = (None, None) if math.isnan(lead.low) else ends
        rows.append(
            {
                "method": one.method,
                "other": other.method,
                "difference": direction * lead.mean,
                "ci_low": low,
                "ci_high": high,
                "p": p,
                "verdict": verdict,
            }
        )
    return rows


def _helps(test: dict[str, Any]) -> bool | None:
    return {"supported": True, "not supported": False}.get(test["verdict"])


def _against(
    training: OwnTraining, tests: list[dict[str, Any]]
) -> Iterator[tuple[str, bool, dict[str, Any]]]:
    """Each method that it was tested against, whether it is ahead of that, and the test."""
    for test in tests:
        leads = sign(training.metric) * test["difference"] > 0
        if test["method"] == training.method:
            yield test["other"], leads, test
        elif test["other"] == training.method:
            yield test["method"], not leads, test


def _on_newcomer(training: OwnTraining, tests: list[dict[str, Any]]) -> str:
    clear = [each for each in _against(training, tests) if each[2]["p"] < SIGNIFICANCE]
    ahead, behind = (
        ", ".join(other for other, leads, _ in clear if leads == side) or "no method"
        for side in (True, False)
    )
    return f"{training.method} is significantly ahead of {ahead}, and behind {behind}."


def _advice(best: OwnTraining, tests: list[dict[str, Any]]) -> str:
    changes = ", ".join(f"{name}={value}" for name, value in tuned_settings(best).items())
    text = f"Use {best.method}, with {changes or 'its defaults'}: it is the best on validation."
    unsure = [other for other, _, test in _against(best, tests) if test["p"] >= SIGNIFICANCE]
    return f"{text} These runs cannot tell it from {', '.join(unsure)}." if unsure else text


def _on_graph(test: dict[str, Any], best: OwnTraining) -> str:
    if test["ci_low"] is None:
        return "One run cannot tell whether the graph helps."
    opening = {
        True: "The graph helps",
        False: "The graph does not help",
        None: "These runs cannot tell whether the graph helps",
    }[_helps(test)]
    lead = Interval(test["difference"], test["ci_low"], test["ci_high"])
    p = "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
    return (
        f"{opening}: the test {METRIC_TITLES[best.metric]} of {test['method']} differs from "
        f"that without edges by {lead:+{digits(best.metric)}} "
        f"({p}, paired over {len(best.runs)} runs)."
    )


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda match: LATEX.get(match[0], rf"\{match[0]}"), text)
