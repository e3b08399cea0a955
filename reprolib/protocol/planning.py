"""An experiment from a plan of recipes."""

from collections.abc import Mapping, Sequence
from typing import Any

from reprolib.study.experiment import Experiment, RunFunction
from reprolib.training import Recipe, stacking


def planned(
    name: str,
    summary: str,
    plan: Mapping[Any, int],
    spot_checks: Sequence[Recipe] = (),
    run: RunFunction = stacking.run,
    revision: int = 1,
) -> Experiment:
    """``plan`` has each recipe's number of seeds. They are of one class, which probes them."""
    kind = type(next(iter(plan)))
    return Experiment(
        name, summary, run, plan, kind.probe, kind.probe_changes, spot_checks, revision
    )
