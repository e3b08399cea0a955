"""Making runs, one thread each, so that no score depends on how many go at once."""

import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import torch
from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from threadpoolctl import ThreadpoolController

from reprolib.allocation import collect_garbage_seldom
from reprolib.errors import OutOfMemory, ReprolibError, memory_errors, tell
from reprolib.metrics import rounded
from reprolib.study.cluster import map_on_cluster
from reprolib.study.devices import check_device, full_precision, hardware, resolve_device
from reprolib.study.experiment import Execution, Run, RunSpec
from reprolib.training import Outcome
from reprolib.training.checkpoint import checkpoints_in
from reprolib.training.loop import run_on
from reprolib.training.stacking import run_together

# The default on a GPU, where one run of these small networks leaves nearly all of it idle.
GPU_STACK = 100
# In a log or a notebook, the least seconds between two lines on the progress.
QUIET_SECONDS = 10
Item = TypeVar("Item")

# joblib replaces a worker whose memory has grown, as with a larger data set. No run is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


@dataclass(frozen=True)
class Compute:
    """Where runs are made: in ``jobs`` processes here, or on the Dask cluster at ``scheduler``.

    Attributes:
        device: Whoever makes a run resolves this name, so a cluster may have a GPU that we lack.
        stack: The most seeds to train as one model. The default is 1 on a CPU.
    """

    device: str = "cpu"
    jobs: int = 1
    show_progress: bool = False
    scheduler: str = ""
    stack: int | None = None

    def __post_init__(self) -> None:
        check_device(self.device, here=not self.scheduler)

    @property
    def local_device(self) -> str:
        """For work that stays in this process."""
        return resolve_device("auto" if self.scheduler and self.device == "cuda" else self.device)

    def stack_size(self) -> int:
        if self.stack or self.device == "cpu":
            return self.stack or 1
        if self.scheduler:
            (device,) = map_on_cluster(resolve_device, [self.device], self.scheduler)
        else:
            device = self.local_device
        return GPU_STACK if device == "cuda" else 1


def execute(
    specs: Sequence[RunSpec],
    compute: Compute,
    label: str = "training",
    is_search: bool = False,
    folder: Path | None = None,
) -> Iterator[Run]:
    """Yield each run as soon as it is finished. In a search, one that fails only has no scores.

    A long run on this machine keeps its checkpoints in ``folder``.
    """
    stack = 1 if is_search else compute.stack_size()
    unable = sum(not spec.config.stacks for spec in specs)
    if compute.show_progress and compute.stack and stack > 1 and unable:
        print(f"{label}: {unable} runs cannot be stacked, and go one by one", file=sys.stderr)
    keeps = None if compute.scheduler else folder, compute.show_progress
    make = partial(_numbered, keeps, device=compute.device, stack=stack, is_search=is_search)
    groups = _grouped(specs, stack)
    if compute.scheduler:
        finished = map_on_cluster(make, list(enumerate(groups)), compute.scheduler)
    else:
        parallel = Parallel(
            compute.jobs,
            return_as="generator_unordered",
            batch_size=1,
            initializer=collect_garbage_seldom,
        )
        finished = parallel(map(delayed(make), enumerate(groups)))
    runs = (
        Run(spec, *rest)
        for number, made in finished
        for spec, rest in zip(groups[number], made, strict=True)
    )
    return _with_progress(runs, len(specs), label) if compute.show_progress else runs


def _numbered(
    keeps: tuple[Path | None, bool], group: tuple[int, list[RunSpec]], **options: Any
) -> tuple[int, list[Any]]:
    """Without their specs, which may hold all of a user's data."""
    with checkpoints_in(*keeps):
        runs = make_runs(group[1], **options)
    return group[0], [(run.outcome, run.seconds, run.cpu_seconds, run.execution) for run in runs]


def make_runs(
    specs: Sequence[RunSpec], device: str, stack: int = 1, is_search: bool = False
) -> list[Run]:
    """One run, or several of one config that can be stacked."""
    device, config, seeds = resolve_device(device), specs[0].config, [each.seed for each in specs]
    start, prepared = time.perf_counter(), time.process_time()
    try:
        with one_thread(), full_precision(), memory_errors():
            problem = config.problem(seeds[0], device)
            prepared = time.process_time()
            if seeds[1:]:
                outcomes = run_together(
                    config, partial(config.problem, device="cpu"), seeds, device
                )
            else:
                outcomes, stack = [run_on(config, problem, seeds[0])], 1
    except ReprolibError as error:
        is_too_large = isinstance(error, OutOfMemory) and len(specs) > 1
        if not (is_search or is_too_large):
            raise
        outcomes = [] if is_too_large else [Outcome({}, extras={"failure": str(error)})]
    if not outcomes:
        # Only out here has the exception let go of the stack's memory.
        half = (len(specs) + 1) // 2
        return [
            run for part in (specs[:half], specs[half:]) for run in make_runs(part, device, half)
        ]
    spent = time.perf_counter() - start, time.process_time() - prepared
    seconds, cpu_seconds = (round(each / len(specs), 3) for each in spent)
    return [
        Run(
            spec,
            _rounded(outcome),
            seconds,
            cpu_seconds,
            Execution(device, hardware(device), stack),
        )
        for spec, outcome in zip(specs, outcomes, strict=True)
    ]


def _grouped(specs: Sequence[RunSpec], stack: int) -> list[list[RunSpec]]:
    groups = []
    for config, alike in groupby(specs, key=lambda spec: spec.config):
        queue, size = list(alike), stack if config.stacks else 1
        groups += [queue[start : start + size] for start in range(0, len(queue), size)]
    return groups


def _rounded(outcome: Outcome) -> Outcome:
    return replace(outcome, scores={name: rounded(x) for name, x in outcome.scores.items()})


@contextmanager
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _thread_pools().limit(limits=1):
            yield
    finally:
        torch.set_num_threads(threads)


_thread_pools = cache(ThreadpoolController)


def _with_progress(runs: Iterator[Run], total: int, label: str) -> Iterator[Run]:
    console = Console(stderr=True)
    if console.is_terminal and not console.is_jupyter:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console) as progress:
            yield from progress.track(runs, total, description=label)
        return
    yield from told(runs, total, label, "runs")


def told(work: Iterable[Item], total: int, label: str, unit: str) -> Iterator[Item]:
    """For a log or a notebook, which get a line now and then."""
    since = time.monotonic()
    for done, item in enumerate(work, start=1):
        yield item
        if time.monotonic() - since >= QUIET_SECONDS:
            since = time.monotonic()
            tell(f"{label}: {done} of {total} {unit}")
