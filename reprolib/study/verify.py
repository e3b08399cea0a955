"""Whether today's code is still the code that made the record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reprolib.datasets.files import checksum, is_present
from reprolib.errors import ReprolibError
from reprolib.study import record, short_runs
from reprolib.study.execution import one_thread, run_tasks
from reprolib.study.experiment import Experiment, Task
from reprolib.study.record import Batch
from reprolib.study.settings import Settings

PROBE_TOLERANCE = 1e-5
# In points. Another processor rounds differently, and that can flip a few predictions.
SCORE_TOLERANCE = 0.5


@dataclass
class Report:
    probes: int = 0
    short_runs: int = 0
    retrained: int = 0
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def verify(experiment: Experiment) -> Report:
    """Recompute the record's probes, and train the short runs and spot checks, offline."""
    try:
        record.recorded_runs(experiment)
    except ReprolibError as incomplete:
        return Report(failures=[str(incomplete)])
    batches = record.recorded_batches(experiment)
    report = Report(sum(len(b.probes) for b in batches), failures=probe_drift(experiment, batches))
    report.short_runs = len(short_runs.stored(experiment))
    report.failures += short_runs.drift(experiment)
    for settings in experiment.spot_checks:
        task = Task(settings, 0)
        batch = next(batch for batch in batches if task in batch.runs)
        if obstacle := _obstacle(settings, batch):
            report.skipped.append(f"{settings}: {obstacle}")
            continue
        report.retrained += 1
        (run,) = run_tasks(experiment.run, [task], "cpu")
        scores = run.outcome.scores
        report.failures += [
            f"{settings} seed=0: {name} is {scores[name]}, recorded {recorded}"
            for name, recorded in batch.runs[task].outcome.scores.items()
            if not abs(scores[name] - recorded) <= SCORE_TOLERANCE
        ]
    return report


def probe(experiment: Experiment, variant: Settings) -> list[float]:
    with one_thread():
        return [float(f"{value:.9g}") for value in experiment.probe(variant)]


def probe_drift(experiment: Experiment, batches: Sequence[Batch]) -> list[str]:
    """A line for each recorded variant whose probe is absent or has moved."""
    drift = []
    for batch in batches:
        for variant in experiment.variants(batch.runs):
            recorded, today = batch.probes.get(variant, []), probe(experiment, variant)
            if len(recorded) != len(today):
                drift.append(
                    f"probe of {variant} has {len(today)} values, recorded {len(recorded)}"
                )
            elif not np.allclose(today, recorded, rtol=PROBE_TOLERANCE, atol=1e-10):
                gap = np.abs(np.subtract(today, recorded)).max()
                drift.append(f"probe of {variant} moved by up to {gap:.2g}")
    return drift


def _obstacle(settings: Settings, batch: Batch) -> str | None:
    if batch.environment["device"] != "cpu":
        return "recorded on a GPU, whose random numbers differ"
    for name in settings.sources:
        if batch.data[name] != checksum(name):
            return f"{name} was recorded with another checksum"
        if not is_present(name):
            return f"{name} is not on this machine"
    return None
