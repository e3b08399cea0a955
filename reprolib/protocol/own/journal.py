"""The finished runs of a reader's network, kept in the cache until their command ends."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import joblib
import torch
from torch import Tensor

from reprolib.caching import writable_cache
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.makers import Maker
from reprolib.protocol.outside import OutsideRecipe
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.tensor_file import write_tensors
from reprolib.study.execution import Compute, Executor, execute
from reprolib.study.experiment import Execution, Outcome, Predictions, Run, RunFunction, Task
from reprolib.study.provenance import code_digest


@contextmanager
def resuming(recipe: CommonRecipe, checked: CheckedData) -> Iterator[Executor]:
    """How to make the recipe's runs. A class that is handed in has no file to know it again by."""
    if not isinstance(recipe, OutsideRecipe) or recipe.maker.given:
        yield execute
        return
    journal = Journal(recipe.maker, checked)
    yield journal.execute
    shutil.rmtree(journal.folder, ignore_errors=True)


class Journal:
    """A run is taken up again only with the same code, data, settings, seed and device."""

    def __init__(self, maker: Maker, checked: CheckedData) -> None:
        data = {k: v.numpy() if isinstance(v, Tensor) else v for k, v in checked.data.items()}
        # One folder for all versions of the network, so that clearing it leaves no old ones.
        self.folder = writable_cache("outside") / joblib.hash((maker.name, maker.place, data))
        self.version = joblib.hash((code_digest(), maker.code(), checked.goal))

    def execute(
        self, function: RunFunction, tasks: Sequence[Task], compute: Compute, label: str
    ) -> Iterator[Run]:
        """As :func:`~reprolib.study.execution.execute`. A run that failed is not kept."""
        paths = {task: self._path(task, compute.device) for task in tasks}
        missing = [task for task in tasks if not paths[task].exists()]
        kept = [_read(task, paths[task]) for task in tasks if task not in missing]
        if kept:
            print(f"{label}: resuming, with {len(kept)} of {len(tasks)} runs made", file=sys.stderr)
        yield from kept
        for run in execute(function, missing, compute, label) if missing else []:
            if run.outcome.predictions:
                self.folder.mkdir(parents=True, exist_ok=True)
                _write(run, paths[run.task])
            yield run

    def _path(self, task: Task, device: str) -> Path:
        assert isinstance(task.settings, OutsideRecipe)
        settings = repr(task.settings.values())
        return self.folder / joblib.hash((self.version, settings, task.seed, device))


def _write(run: Run, path: Path) -> None:
    assert run.outcome.predictions
    outcome = vars(run.outcome) | {"predictions": tuple(run.outcome.predictions)}
    write_tensors((outcome, run.seconds, tuple(run.execution)), path)


def _read(task: Task, path: Path) -> Run:
    outcome, seconds, execution = torch.load(path, weights_only=True)
    outcome["predictions"] = Predictions(*outcome["predictions"])
    return Run(task, Outcome(**outcome), seconds, Execution(*execution))
