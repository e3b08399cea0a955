"""Result files: JSON lines, in batches. The manual describes the format.

A ``batch`` line describes the ``check`` and ``run`` lines after it. Those hold only the
hyperparameters that differ from the batch's ``defaults``.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from reprolib.errors import ReprolibError
from reprolib.migrations import upgrade_batch
from reprolib.study.experiment import Execution, Experiment, Run, RunSpec
from reprolib.training import Config, Outcome, Protocol
from reprolib.writing import whole

FORMAT = 2
Line = dict[str, Any]


@dataclass
class Batch:
    """Runs of one protocol that one version of the code made on one machine."""

    protocol: Protocol
    revision: int
    data: dict[str, str]
    environment: dict[str, str]
    stack: int
    checks: dict[Config, list[float]] = field(default_factory=dict)
    runs: dict[RunSpec, Run] = field(default_factory=dict)

    @property
    def execution(self) -> Execution:
        device, hardware = (self.environment.get(key, "") for key in ("device", "hardware"))
        return Execution(device, hardware, self.stack)


def read(path: Path, experiment: Experiment) -> list[Batch]:
    """The batches in a file, or none if there is no such file."""
    found: list[tuple[int, Line, list[Line]]] = []
    batches, number = [], 0
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    try:
        for number, text in enumerate(lines, start=1):
            if text.strip() and (line := json.loads(text))["kind"] == "batch":
                found.append((number, line, []))
            elif text.strip():
                found[-1][2].append(line)
        for number, header, body in found:  # noqa: B007  The message names it.
            if header["format"] > FORMAT:
                raise ReprolibError(f"its format, {header['format']}, needs a newer reprolib")
            batches += [_batch(experiment, *each) for each in upgrade_batch(header, body)]
    except (ValueError, LookupError, TypeError, StopIteration) as error:
        raise ReprolibError(f"Cannot read {path} from line {number}: {error}") from error
    return batches


def _batch(experiment: Experiment, header: Line, lines: list[Line]) -> Batch:
    planned = experiment.planned_like(header["method"])
    described = (header[key] for key in ("revision", "data", "environment", "stack"))
    batch = Batch(planned.protocol, *described)

    # Checking a config takes longer than parsing a line, and all its seeds have the same.
    @cache
    def configure(dataset: str, **overrides: Any) -> Config:
        source = planned.source if dataset == planned.dataset else dataset
        return planned.protocol(source, **header["defaults"] | overrides)

    for line in lines:
        config = configure(line["dataset"], **line["overrides"])
        if line["kind"] == "check":
            batch.checks[config] = line["values"]
        else:
            spec, times = RunSpec(config, line["seed"]), (line["seconds"], line.get("cpu_seconds"))
            outcome = Outcome(line["scores"], line["epochs"], line.get("extras", {}))
            batch.runs[spec] = Run(spec, outcome, *times, batch.execution)
    return batch


def write(path: Path, experiment: Experiment, batches: Iterable[Batch]) -> None:
    """Replace a file in one step, so that a crash leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for batch in batches:
            file.writelines(batch_lines(experiment, batch))


def batch_lines(experiment: Experiment, batch: Batch) -> Iterator[str]:
    yield _line(
        kind="batch",
        format=FORMAT,
        experiment=experiment.name,
        method=batch.protocol.method,
        revision=batch.revision,
        defaults=batch.protocol.defaults,
        data=batch.data,
        environment=batch.environment,
        stack=batch.stack,
    )
    for config, values in batch.checks.items():
        yield _line(kind="check", dataset=config.dataset, overrides=config.overrides, values=values)
    yield from map(run_line, batch.runs.values())


def run_line(run: Run) -> str:
    return _line(
        kind="run",
        dataset=run.spec.config.dataset,
        overrides=run.spec.config.overrides,
        seed=run.spec.seed,
        scores=run.outcome.scores,
        epochs=run.outcome.epochs,
        seconds=run.seconds,
        **({} if run.cpu_seconds is None else {"cpu_seconds": run.cpu_seconds}),
        **({"extras": run.outcome.extras} if run.outcome.extras else {}),
    )


def _line(**content: Any) -> str:
    return json.dumps(content, separators=(",", ":"), allow_nan=False) + "\n"
