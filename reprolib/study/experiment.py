"""What a run is, and an experiment: a plan of runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from reprolib.training import Config, Outcome

# Extras that are tables of their own.
_OF_A_SEARCH = ("chosen", "history")


class RunSpec(NamedTuple):
    """All that defines a run: a protocol, its hyperparameters, a data set and a seed."""

    config: Config
    seed: int


class Execution(NamedTuple):
    """How a run was made. ``stack`` is the most runs that were trained as one model with it."""

    device: str
    hardware: str
    stack: int


@dataclass(frozen=True)
class Run:
    """Runs that were stacked share their time equally.

    Attributes:
        cpu_seconds: Processor time once the data is prepared, which other work on the machine
            does not lengthen. Not all recorded runs have it.
    """

    spec: RunSpec
    outcome: Outcome
    seconds: float
    cpu_seconds: float | None
    execution: Execution

    @property
    def config(self) -> Config:
        """What was trained. After a search, that is its winner."""
        return self.spec.config.first_trial.override(self.outcome.extras.get("chosen", {}))


@dataclass(frozen=True)
class Experiment:
    """A plan of runs, and the regression checks that tie their record to today's code.

    Attributes:
        name: The stem of its file in ``data/results``.
        summary: One line for listings.
        plan: The number of seeds for each config.
        spot_checks: Cheap planned configs whose seed 0 ``verify`` retrains to the end.
        revision: Raised whenever the same config and seed would give another result.
        is_search: Whether its runs are trials, of which one that fails is kept, without scores.
        small: From a planned config to one for its step check.
    """

    name: str
    summary: str
    plan: Mapping[Config, int]
    spot_checks: Sequence[Config] = ()
    revision: int = 1
    is_search: bool = False
    small: Callable[[Config], Config] = lambda config: config.override(
        config.protocol.step_overrides
    )

    def specs(self, seeds: int | None = None) -> list[RunSpec]:
        """The planned runs, or the same configs with another number of seeds."""
        return [
            RunSpec(config, seed)
            for config, planned in self.plan.items()
            for seed in range(seeds or planned)
        ]

    def checked_for(self, specs: Iterable[RunSpec]) -> list[Config]:
        """The distinct configs of these runs' step checks."""
        return list(dict.fromkeys(map(self.small, dict.fromkeys(spec.config for spec in specs))))

    def planned_like(self, method: str) -> Config:
        """A config with this method's protocol. An experiment with only one need not name it."""
        return next(config for config in self.plan if method in ("", config.protocol.method))


def to_frame(runs: Iterable[Run]) -> pd.DataFrame:
    """One row per run, with a column for each hyperparameter, score and extra."""

    def row(run: Run) -> dict[str, object]:
        (config, seed), outcome = run.spec, run.outcome
        known = {"method": config.protocol.method or None, "cpu_seconds": run.cpu_seconds}
        return (
            {"dataset": config.dataset, **config.values, **outcome.extras.get("chosen", {})}
            | {"seed": seed, "epochs": outcome.epochs, "seconds": run.seconds}
            | {name: value for name, value in known.items() if value is not None}
            | outcome.scores
            | {name: each for name, each in outcome.extras.items() if name not in _OF_A_SEARCH}
        )

    return pd.DataFrame(map(row, runs))


def trials_frame(runs: Iterable[Run]) -> pd.DataFrame:
    """One row for each trial of these searches. It has a validation score, and no test score."""
    frames = []
    for run in (run for run in runs if "history" in run.outcome.extras):
        config, history = run.spec.config.first_trial, run.outcome.extras["history"]
        known = {"dataset": config.dataset, "method": config.protocol.method, "seed": run.spec.seed}
        known["trial"] = range(len(history["state"]))
        fixed = {name: [each] * len(history["state"]) for name, each in config.values.items()}
        frames.append(pd.DataFrame(known | fixed | history))
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
