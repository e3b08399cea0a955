"""Whole runs on small samples, which cross what a probe cannot: stopping, selection, milestones.

They are made in double precision, so that another processor takes the same decisions.
"""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from reprolib import paths
from reprolib.study.execution import one_thread
from reprolib.study.experiment import Experiment
from reprolib.study.settings import Settings

TOLERANCE = 1e-6
TIMINGS = ("step_ms", "cpu_seconds")


def path() -> Path:
    return paths.DATA / "short_runs.jsonl"


def stored(experiment: Experiment) -> dict[Settings, dict[str, Any]]:
    """What each of the experiment's short runs gave when it was stored."""
    return {
        experiment.settings_class(**line["settings"]): line["result"]
        for line in _lines()
        if line["experiment"] == experiment.name
    }


def store(experiment: Experiment, settings: Settings) -> None:
    """Add a short run, or replace the one with these settings."""
    new = {"experiment": experiment.name, "settings": settings.departures()}
    others = [line for line in _lines() if not new.items() <= line.items()]
    lines = [*others, new | {"result": make(experiment, settings)}]
    lines.sort(key=lambda line: line["experiment"])
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    path().write_text(text, encoding="utf-8", newline="\n")


def make(experiment: Experiment, settings: Settings) -> dict[str, Any]:
    """Seed 0's outcome, with its gradient steps and the size of its weights after the last."""
    sizes: list[float] = []

    def measure(optimiser: torch.optim.Optimizer, *_: Any) -> None:
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        sizes.append(torch.nn.utils.get_total_norm(weights).item())

    with register_optimizer_step_post_hook(measure), one_thread(), double_precision():
        outcome = experiment.run(settings, 0, "cpu")
    extras = {name: value for name, value in outcome.extras.items() if name not in TIMINGS}
    result = outcome.scores | extras | {"epochs": outcome.epochs, "steps": len(sizes)}
    if sizes:
        result["weights"] = sizes[-1]
    if outcome.predictions:
        result["predictions"] = outcome.predictions.values.norm().item()
    return result


def drift(experiment: Experiment) -> list[str]:
    """A line for each figure of a short run that has moved."""
    moved = []
    for settings, before in stored(experiment).items():
        today = make(experiment, settings)
        moved += [
            f"short run {settings}: {name} is {today.get(name)}, stored {before.get(name)}"
            for name in before | today
            if not _agree(before.get(name), today.get(name))
        ]
    return moved


@contextmanager
def double_precision() -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        yield
    finally:
        torch.set_default_dtype(before)


def _lines() -> list[dict[str, Any]]:
    return [json.loads(line) for line in path().read_bytes().splitlines()]


def _agree(before: Any, today: Any) -> bool:
    if isinstance(before, float) and isinstance(today, float):
        return math.isclose(before, today, rel_tol=TOLERANCE, abs_tol=1e-9)
    return before == today
