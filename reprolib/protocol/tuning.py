"""The settings that a search tries, and which of them wins."""

import math
from collections.abc import Collection, Sequence
from typing import Any

from scipy.stats import qmc

from reprolib.errors import ReprolibError
from reprolib.protocol.common import CommonRecipe
from reprolib.study.experiment import Outcome, Run, RunFunction
from reprolib.study.settings import Settings
from reprolib.training.criteria import sign

# Enough points to find every candidate of a small space, or any budget in a large one.
POINTS = 2**12


def candidates(
    recipe: CommonRecipe, trials: int, fixed: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Changes to the recipe: none, and then distinct points of a seeded Sobol sequence.

    A larger budget starts with the same ones. A small space may run out first.
    """
    space = {name: tries for name, tries in recipe.space().items() if name not in fixed}
    found = {tuple(recipe.values()[name] for name in space): dict[str, Any]()}
    for point in qmc.Sobol(len(space), seed=0).random(POINTS) if space else []:
        if len(found) == trials:
            break
        drawn = [
            tries[int(at * len(tries))] for tries, at in zip(space.values(), point, strict=True)
        ]
        found.setdefault(tuple(drawn), dict(zip(space, drawn, strict=True)))
    return list(found.values())


def run_trial(run: RunFunction, settings: Settings, seed: int, device: str) -> Outcome:
    """One that diverges, or that the method refuses, has no scores, and only loses."""
    try:
        return run(settings, seed, device)
    except ReprolibError as error:
        return Outcome({}, extras={"failure": str(error)})


def best_trial(runs: Sequence[Run], metric: str) -> int:
    """The place of the first with the best validation score."""
    worst = -sign(metric) * math.inf
    scores = [sign(metric) * run.outcome.scores.get("validation", worst) for run in runs]
    return scores.index(max(scores))
