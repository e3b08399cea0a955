"""Experiments at a glance."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from reprolib.study.experiment import Experiment, Run
from reprolib.study.record import recorded_batches, runs_of
from reprolib.study.settings import Settings
from reprolib.study.statistics import t_interval


def costs(experiments: Iterable[Experiment]) -> pd.DataFrame:
    """Each experiment's runs, and the minutes that the recorded ones took on one core."""
    rows = []
    for experiment in experiments:
        recorded, planned = runs_of(recorded_batches(experiment)), experiment.tasks()
        seconds = [recorded[task].seconds for task in planned if task in recorded]
        rows.append(
            {
                "experiment": experiment.name,
                "recorded": f"{len(seconds)}/{len(planned)}",
                "minutes": round(sum(seconds) / 60, 1),
                "what": experiment.summary,
            }
        )
    return pd.DataFrame(rows)


def variants(experiment: Experiment, runs: list[Run], beside_record: bool = False) -> pd.DataFrame:
    """The interval of each variant's first score, optionally beside the recorded one."""
    ours = _first_scores(runs)
    rows = [(str(settings), len(scores), name) for (settings, name), scores in ours.items()]
    table = pd.DataFrame(rows, columns=["settings", "runs", "score"])
    table["mean [95% interval]"] = [_describe(scores) for scores in ours.values()]
    if beside_record:
        recorded = _first_scores(runs_of(recorded_batches(experiment)).values())
        table["recorded"] = [_describe(recorded[variant]) for variant in ours]
    return table


def _first_scores(runs: Iterable[Run]) -> dict[tuple[Settings, str], list[float]]:
    """By settings and the score's name, which may differ from one data set to the next."""
    grouped = defaultdict(list)
    for run in runs:
        # A trial that failed has none.
        for name, score in list(run.outcome.scores.items())[:1]:
            grouped[run.task.settings, name].append(score)
    return grouped


def _describe(scores: list[float]) -> str:
    if len(scores) > 1:
        return f"{t_interval(scores):.2f}"
    return f"{scores[0]:.2f}" if scores else "none"
