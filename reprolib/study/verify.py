"""Regression checks: whether today's code is still the code that made the record."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from reprolib.datasets.files import checksum, is_present
from reprolib.errors import ReprolibError
from reprolib.study import run_checks
from reprolib.study.execution import make_runs, one_thread
from reprolib.study.experiment import Experiment, RunSpec
from reprolib.study.record import Batch
from reprolib.study.store import RunStore
from reprolib.training import Config

STEP_TOLERANCE = 1e-5
# In points. Another processor rounds differently, and that can flip a few predictions.
SCORE_TOLERANCE = 0.5


@dataclass
class Verification:
    step_checks: int = 0
    run_checks: int = 0
    retrained: int = 0
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def verify(experiment: Experiment) -> Verification:
    """Repeat the step checks, the run checks and the spot checks, offline."""
    try:
        store = RunStore.recorded(experiment)
        list(store.get(experiment.specs()))
    except ReprolibError as incomplete:
        return Verification(failures=[str(incomplete)])
    steps = sum(len(batch.checks) for batch in store.batches)
    found = Verification(steps, len(run_checks.stored(experiment)))
    found.failures += step_drift(experiment, store.batches) + run_checks.drift(experiment)
    for config in experiment.spot_checks:
        spec = RunSpec(config, 0)
        batch = next(batch for batch in store.batches if spec in batch.runs)
        if obstacle := _obstacle(config, batch):
            found.skipped.append(f"{config}: {obstacle}")
            continue
        found.retrained += 1
        scores = make_runs([spec], "cpu")[0].outcome.scores
        found.failures += [
            f"{config} seed=0: {name} is {scores[name]}, recorded {recorded}"
            for name, recorded in batch.runs[spec].outcome.scores.items()
            if not abs(scores[name] - recorded) <= SCORE_TOLERANCE
        ]
    return found


def step_check(small: Config) -> list[float]:
    with one_thread():
        return [float(f"{value:.9g}") for value in small.protocol.step_check(small)]


def step_drift(experiment: Experiment, batches: Sequence[Batch]) -> list[str]:
    """A line for each recorded config whose step check is absent or has moved."""
    drift, made = [], dict[Config, list[float]]()
    for batch in batches:
        for small in experiment.checked_for(batch.runs):
            made[small] = made.get(small) or step_check(small)
            recorded, today = batch.checks.get(small, []), made[small]
            name = f"the step check of {batch.protocol.method} {small}".replace("  ", " ")
            if len(recorded) != len(today):
                drift.append(f"{name} has {len(today)} values, recorded {len(recorded)}")
            elif not np.allclose(today, recorded, rtol=STEP_TOLERANCE, atol=1e-10):
                drift.append(
                    f"{name} moved by up to {np.abs(np.subtract(today, recorded)).max():.2g}"
                )
    return drift


def _obstacle(config: Config, batch: Batch) -> str | None:
    if batch.environment["device"] != "cpu":
        return "recorded on a GPU, whose random numbers differ"
    for name in config.sources:
        if batch.data[name] != checksum(name):
            return f"{name} was recorded with another checksum"
        if not is_present(name):
            return f"{name} is not on this machine"
    return None
