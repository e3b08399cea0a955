"""The hyperparameters that a search tries, and which trial wins."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from scipy.stats import qmc

from reprolib.metrics import METRICS
from reprolib.protocols.common import with_backbone
from reprolib.study.experiment import Run
from reprolib.training import Protocol

# Enough points to find every trial of a small space, or any budget in a large one.
POINTS = 2**12


def trial_overrides(
    protocol: Protocol, trials: int, fixed: Mapping[str, Any] = {}
) -> list[dict[str, Any]]:
    """The defaults, and then distinct points of a seeded Sobol sequence, all with what is fixed.

    A larger budget starts with the same ones. A small space may run out first.
    """
    held = {*fixed, *(protocol.paper_backbone if fixed.get("backbone") == "paper" else ())}
    space = {name: values for name, values in protocol.space.items() if name not in held}
    found = {tuple(protocol.defaults[name] for name in space): dict[str, Any]()}
    for point in qmc.Sobol(len(space), seed=0).random(POINTS) if space else []:
        if len(found) == trials:
            break
        drawn = [each[int(at * len(each))] for each, at in zip(space.values(), point, strict=True)]
        found.setdefault(tuple(drawn), dict(zip(space, drawn, strict=True)))
    return [with_backbone(protocol, {**drawn, **fixed}) for drawn in found.values()]


def best_trial(runs: Sequence[Run]) -> Run:
    """The first with the best validation score. One that failed has no scores, and only loses."""
    sign = METRICS[runs[0].spec.config.metric].sign
    return max(runs, key=lambda run: sign * run.outcome.scores.get("validation", -sign * math.inf))
