"""Experiments at a glance."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from reprolib.study.experiment import Experiment, Run
from reprolib.study.statistics import t_interval
from reprolib.study.store import RunStore
from reprolib.training import Config


def costs(experiments: Iterable[Experiment]) -> pd.DataFrame:
    """Each experiment's runs, and the minutes that the recorded ones took on one core."""
    rows = []
    for experiment in experiments:
        recorded, planned = RunStore.recorded(experiment).runs, experiment.specs()
        seconds = [recorded[spec].seconds for spec in planned if spec in recorded]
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
    rows = [
        (f"{config.protocol.method} {config}".strip(), len(scores), name)
        for (config, name), scores in ours.items()
    ]
    table = pd.DataFrame(rows, columns=["config", "runs", "score"])
    table["mean [95% interval]"] = [_describe(scores) for scores in ours.values()]
    if beside_record:
        recorded = _first_scores(RunStore.recorded(experiment).runs.values())
        table["recorded"] = [_describe(recorded[variant]) for variant in ours]
    return table


def _first_scores(runs: Iterable[Run]) -> dict[tuple[Config, str], list[float]]:
    """By config and the score's name, which may differ from one data set to the next."""
    grouped = defaultdict(list)
    for run in runs:
        # A trial that failed has none.
        for name, score in list(run.outcome.scores.items())[:1]:
            grouped[run.spec.config, name].append(score)
    return grouped


def _describe(scores: list[float]) -> str:
    if len(scores) > 1:
        return f"{t_interval(scores):.2f}"
    return f"{scores[0]:.2f}" if scores else "none"
