"""The recorded methods that a contest on one of the book's data sets need not train."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reprolib.datasets.user.columns import RawData
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.training import OwnTraining
from reprolib.protocol.tuned import BENCHMARKS, SPLITS, Benchmark, Entry, tuned_runs


def benchmark_of(own: RawData) -> Benchmark | None:
    """A user's files are not the book's data, whatever they are called."""
    return BENCHMARKS.get(own.name) if own.origin == "tensors" else None


def checked_for_contest(own: RawData, task: str | None, metric: str | None) -> CheckedData:
    """By default with the metric of the book's comparison."""
    benchmark = None if task else benchmark_of(own)
    return CheckedData(own, task, metric or (benchmark.metric if benchmark else None))


def obstacle(checked: CheckedData, changes: Mapping[str, Any], seeds: int | None) -> str:
    """Why the record of a benchmark does not serve, if it does not."""
    split, metric, _ = BENCHMARKS[checked.own.name]
    if (changes.get("split", split), checked.goal.metric) == (split, metric) and (
        seeds or SPLITS
    ) <= SPLITS:
        return ""
    return (
        f"The book's record has {metric} on {SPLITS} splits {split!r}, so every method trains anew."
    )


def recorded_training(method: str, checked: CheckedData, seeds: int) -> OwnTraining:
    """The method's best trial, with its first runs. They have scores, and no predictions."""
    runs = tuned_runs(checked.own.name)[method][:seeds]
    entry = runs[0].task.settings
    assert isinstance(entry, Entry)
    training = entry.training(checked)
    training.runs = [replace(run, seconds=run.outcome.extras["cpu_seconds"]) for run in runs]
    training.recorded = True
    return training
