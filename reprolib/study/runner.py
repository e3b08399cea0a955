"""Running experiments that survive being killed, and the only code that writes the record."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from reprolib import paths
from reprolib.caching import writable_cache
from reprolib.errors import ReprolibError
from reprolib.study import record
from reprolib.study.execution import Compute
from reprolib.study.experiment import Experiment, Run, RunSpec
from reprolib.study.provenance import code_digest
from reprolib.study.record import Batch
from reprolib.study.store import RunStore, journal
from reprolib.study.verify import step_check, step_drift


def reproduce(
    experiments: Sequence[Experiment],
    compute: Compute,
    *,
    seeds: int | None = None,
    retrain: bool = False,
    write_record: bool = False,
) -> dict[str, list[Run]]:
    """The runs of each experiment: those of the record, and the missing ones trained now.

    ``retrain`` takes nothing from the record. ``write_record`` adds the new runs to it or,
    together with ``retrain``, replaces it.
    """
    if write_record and not paths.IN_CHECKOUT:
        raise ReprolibError("The record can only be written in a checkout of the repository.")
    fewer = any(seeds and seeds < max(each.plan.values()) for each in experiments)
    if write_record and retrain and fewer:
        raise ReprolibError("Replacing the record with fewer seeds than planned would lose runs.")
    results = {}
    # Journals are closed together, so that a kill in the last experiment keeps the first.
    with ExitStack() as journals:
        for experiment in experiments:
            specs, recorded = experiment.specs(seeds), RunStore.recorded(experiment)
            batches, runs = ([], {}) if retrain else (recorded.batches, recorded.runs)
            if missing := [spec for spec in specs if spec not in runs]:
                _refuse_to_mix(experiment, batches)
                key = f"{experiment.name}-{compute.device}-{code_digest()}"
                if not (store := journals.enter_context(journal(experiment, key))):
                    raise ReprolibError(f"Another process is already running {experiment.name}.")
                new = _train(store, missing, compute)
                record.write(finished_path(experiment), experiment, new)
                if write_record and recorded.path:
                    record.write(recorded.path, experiment, batches + new)
                runs = runs | store.runs
            results[experiment.name] = [runs[spec] for spec in specs]
    return results


def finished_path(experiment: Experiment) -> Path:
    """Where the runs that were last trained for this experiment are kept."""
    return writable_cache("runs") / f"{experiment.name}.jsonl"


def _train(store: RunStore, specs: list[RunSpec], compute: Compute) -> list[Batch]:
    """A batch for each protocol, machine and way of executing, with its step checks."""
    experiment = store.experiment
    checks = {small: step_check(small) for small in experiment.checked_for(specs)}
    for _ in store.get(specs, compute, experiment.is_search):
        pass
    batches = []
    for key, batch in {(each.protocol, each.execution): each for each in store.batches}.items():
        runs = (store.runs[spec] for spec in specs)
        made = {run.spec: run for run in runs if (run.spec.config.protocol, run.execution) == key}
        its_checks = {small: checks[small] for small in experiment.checked_for(made)}
        batches += [replace(batch, checks=its_checks, runs=made)] if made else []
    return batches


def _refuse_to_mix(experiment: Experiment, batches: list[Batch]) -> None:
    if drift := step_drift(experiment, batches):
        raise ReprolibError(
            f"The record of {experiment.name} was made by code that behaves differently "
            f"({drift[0]}), so new runs cannot join it. Use --retrain."
        )
