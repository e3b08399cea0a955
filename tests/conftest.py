import gc
import os
import shlex
import shutil
import subprocess
import sys
import warnings
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import pytest

from reprolib import paths
from reprolib.allocation import collect_garbage_seldom
from reprolib.cli import main

# Two test processes, and those that they start, share the cores.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
collect_garbage_seldom()
LONGEST = {
    *("test_site", "test_notebooks", "test_wheel", "test_train", "test_one_path", "test_manual"),
    *("test_github", "test_build", "test_compare", "test_scores"),
}


def pytest_collection_modifyitems(items):
    """The longest files go first, so that the two processes finish together."""
    items.sort(key=lambda item: item.path.stem not in LONGEST)


def pytest_sessionfinish():
    """pytest ends with several collections of garbage, which need not go through PyTorch."""
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, request):
    monkeypatch.setenv("REPROLIB_CACHE", str(tmp_path / "cache"))
    import torch  # After the threads are set.

    if "cuda" not in request.node.originalname:
        # Ordinary tests expect the CPU's numbers, here and in the processes that they start.
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    torch.manual_seed(0)


class Checkout:
    """A copy of the project that a test may alter and run as a user would."""

    def __init__(self, root):
        self.root = root
        for folder in ("reprolib", "data"):
            shutil.copytree(paths.BOOK / folder, root / folder)
        shutil.copy(paths.BOOK / "_toc.yml", root)

    def edit(self, path, old, new):
        file = self.root / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, *arguments],
            cwd=self.root,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments):
        process = self.start(*arguments)
        output, _ = process.communicate(timeout=300)
        return process.returncode, output


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "a checkout")


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs the command line here. The status is 0, another number, or the error's message."""

    def run(line):
        monkeypatch.setattr(sys, "argv", ["reprolib", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def two_steps(monkeypatch):
    """For tests of what is done with a run, whatever it scores."""
    from reprolib.training import Config

    whole = Config.trainer
    monkeypatch.setattr(
        Config, "trainer", lambda *given: replace(whole(*given), epochs=1, most_steps=2)
    )


@pytest.fixture
def few_trees(monkeypatch):
    """For tests in which boosting is only a baseline, whose score is not looked at."""
    monkeypatch.setattr("reprolib.baselines.tabular.MOST_TREES", 2)


@pytest.fixture(scope="session")
def on_the_pretend_gpu():
    """Inside it, ``auto`` is the pretend device."""
    from pretend_gpu import DEVICE, pretend_gpu

    @contextmanager
    def there():
        with (
            patch("reprolib.study.devices._best_device", lambda: DEVICE),
            warnings.catch_warnings(),
            pretend_gpu() as device,
        ):
            warnings.filterwarnings("ignore", ".*to a meta parameter")  # It only borrows the name.
            yield device

    return there
