"""Running a chapter with papermill, and keeping it. A failed build leaves it for the next."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbformat import NotebookNode

from reprolib import paths
from reprolib.allocation import QUICK_START
from reprolib.errors import ON_THE_CPU, PROGRESS, ReprolibError
from reprolib.study.provenance import code_digest
from reprolib.writing import whole

NOTEBOOK = "executed.ipynb"
KERNEL_OPTIONS = [
    # An idle kernel may log the signal that shuts it down as an error.
    "--log-level=CRITICAL",
    f"--IPKernelApp.exec_lines={QUICK_START}",
]


class _ThisInterpreter(AsyncKernelManager):
    """Ignores installed kernels, since the one named python3 may be another environment's."""

    def __init__(self, **options: Any) -> None:
        built_in = KernelSpecManager(kernel_dirs=[])
        if hasattr(
            AsyncKernelManager, "transport_encryption"
        ):  # Colab's jupyter-client is older than that.
            options["transport_encryption"] = "auto"
        super().__init__(kernel_spec_manager=built_in, **options)


def execute(
    name: str, notebook: NotebookNode, parameters: Mapping[str, Any], figures: Path
) -> NotebookNode:
    """The names of the figures' files start with ``figures``."""
    # `show` finds this in the configuration of its kernel.
    options = [*KERNEL_OPTIONS, f"--Figures.prefix={figures.resolve()}"]
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            kernel_manager_class=_ThisInterpreter,
            extra_arguments=options,
        )
    except papermill.PapermillExecutionError as error:
        raise ReprolibError(
            f"The chapter {name} failed with {error.ename}: {error.evalue}\n"
            f"in this cell:\n\n{error.source}"
        ) from error
    except RuntimeError as error:
        raise ReprolibError(f"The chapter {name} lost its kernel: {error}") from error
    for cell in executed.cells:
        if cell.cell_type == "code":
            cell.outputs = list(filter(None, map(_without_progress, cell.outputs)))
    return executed


def _without_progress(output: NotebookNode) -> NotebookNode | None:
    if output.get("name") == "stderr":
        output.text = re.sub(f"(?m)^({PROGRESS}|{ON_THE_CPU}).*\n?", "", output.text)
    return output if output.get("text") != "" else None


class ExecutedChapters:
    """Under a build's ``out``, a folder for each, with its notebook and its figures."""

    def __init__(self, out: Path) -> None:
        self.finished, self.unfinished = out / "executed", out / "unfinished"

    def earlier(self, name: str) -> Path | None:
        """Its folder from the last build that succeeded."""
        return self.finished / name if (self.finished / name / NOTEBOOK).exists() else None

    def left_over(self, name: str, source: NotebookNode, key: str) -> NotebookNode | None:
        """What a failed build made of the same code, with today's prose."""
        if not (path := self.unfinished / name / NOTEBOOK).exists():
            return None
        executed = nbformat.read(path, 4)
        return with_prose(executed, source) if executed.metadata.get("reprolib") == key else None

    def empty_folder(self, name: str) -> Path:
        shutil.rmtree(self.unfinished / name, ignore_errors=True)
        (self.unfinished / name).mkdir(parents=True)
        return self.unfinished / name

    def keep(self, name: str, executed: NotebookNode, key: str) -> Path:
        executed.metadata.reprolib = key
        with whole(self.unfinished / name / NOTEBOOK) as draft:
            nbformat.write(executed, draft)
        return self.unfinished / name

    def finish(self, names: list[str]) -> None:
        for name in names:
            shutil.rmtree(self.finished / name, ignore_errors=True)
            (self.finished / name).parent.mkdir(parents=True, exist_ok=True)
            (self.unfinished / name).rename(self.finished / name)
        if not any(self.unfinished.rglob(NOTEBOOK)):
            shutil.rmtree(self.unfinished, ignore_errors=True)


def key_of(source: NotebookNode, parameters: Mapping[str, Any]) -> str:
    """Changes with anything that an execution reads, the files that parameters name included."""
    named = [
        Path(value).expanduser() for value in parameters.values() if value and type(value) is str
    ]
    read = [paths.DATA, paths.PACKAGE / "figures" / "templates", *named]
    files = [each for path in read for each in (path, *path.rglob("*"))]
    inputs = [(str(file), file.stat().st_mtime_ns) for file in sorted(files) if file.is_file()]
    code = [cell.source for cell in source.cells if cell.cell_type == "code"]
    everything = json.dumps([code, sorted(parameters.items()), inputs, code_digest()])
    return hashlib.sha256(everything.encode()).hexdigest()


def with_prose(executed: NotebookNode, source: NotebookNode) -> NotebookNode:
    """The source's text and tags round the outputs of the same code."""
    made, cells = [cell for cell in executed.cells if cell.cell_type == "code"], []
    for cell in deepcopy(source.cells):
        if cell.cell_type != "code":
            cells.append(cell)
            continue
        cells.append(made.pop(0))
        cells[-1].metadata.tags = cell.metadata.get("tags", [])
        if made and "injected-parameters" in made[0].metadata.get("tags", []):
            cells.append(made.pop(0))
    executed.cells = cells
    return executed
