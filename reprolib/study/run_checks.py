"""Whole runs on small samples, which reach what three steps cannot: stopping, and selection.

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
from reprolib.training import Config
from reprolib.training.loop import run

TOLERANCE = 1e-6
TIMES = ("step_ms", "training_seconds")


def path() -> Path:
    return paths.DATA / "run_checks.jsonl"


def stored(experiment: Experiment) -> dict[Config, dict[str, Any]]:
    """What each of the experiment's run checks gave when it was stored."""
    return {
        configure(experiment, line["method"], line["dataset"], **line["overrides"]): line["result"]
        for line in _lines()
        if line["experiment"] == experiment.name
    }


def configure(experiment: Experiment, method: str, dataset: str, **overrides: Any) -> Config:
    """In an experiment of searches, a run check without ``trials`` is a single training."""
    planned = experiment.planned_like(method)
    protocol = (planned if "trials" in overrides else planned.first_trial).protocol
    return protocol(dataset, **protocol.defaults | overrides)


def store(experiment: Experiment, config: Config) -> None:
    """Add a run check, or replace the one with this config."""
    new: dict[str, Any] = {"experiment": experiment.name, "method": config.protocol.method}
    new |= {"dataset": config.dataset, "overrides": config.overrides}
    others = [line for line in _lines() if not new.items() <= line.items()]
    lines = sorted([*others, new | {"result": make(config)}], key=lambda line: line["experiment"])
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    path().write_text(text, encoding="utf-8", newline="\n")


def make(config: Config) -> dict[str, Any]:
    """Seed 0's outcome, with its gradient steps and the size of its weights after the last."""
    sizes: list[float] = []

    def measure(optimiser: torch.optim.Optimizer, *_: Any) -> None:
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        sizes.append(torch.nn.utils.get_total_norm(weights).item())

    with register_optimizer_step_post_hook(measure), one_thread(), double_precision():
        outcome = run(config, 0)
    extras = {name: value for name, value in outcome.extras.items() if name not in TIMES}
    result = outcome.scores | extras | {"epochs": outcome.epochs, "steps": len(sizes)}
    if sizes:
        result["weights"] = sizes[-1]
    if outcome.predictions:
        result["predictions"] = outcome.predictions.values.norm().item()
    return result


def drift(experiment: Experiment) -> list[str]:
    """A line for each number of a run check that has moved."""
    moved = []
    for config, before in stored(experiment).items():
        today = make(config)
        moved += [
            f"the run check of {config}: {name} is {today.get(name)}, stored {before.get(name)}"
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
