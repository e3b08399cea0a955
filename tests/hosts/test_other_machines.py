"""Colab's packages, a cluster's PyTorch, Windows' encodings and line ends, and little memory."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires
from unittest.mock import Mock

import pytest
from helpers import COMMANDS
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import reprolib
from reprolib import paths
from reprolib.errors import tell
from reprolib.study import provenance

ON_COLAB = {"ipykernel": "6.17.1", "jupyter-client": "7.4.9", "ipywidgets": "7.7.1"}
LIMIT = 6 << 30


def test_nothing_that_we_need_would_replace_colabs_kernel():
    project = tomllib.loads((paths.BOOK / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    waiting, seen = list(project["dependencies"]), set()
    while waiting:
        wanted = Requirement(waiting.pop())
        name = canonicalize_name(wanted.name)
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        if name in ON_COLAB:
            assert ON_COLAB[name] in wanted.specifier, wanted
        elif name not in seen:
            with suppress(PackageNotFoundError):
                waiting += requires(name) or []
        seen.add(name)
    assert seen >= ON_COLAB.keys()


def test_the_cpu_build_is_installed_by_a_new_pip():
    steps = subprocess.check_output(
        ["make", "-nB", "install", "TORCH=cpu"], cwd=paths.BOOK, text=True
    )
    assert steps.index("--upgrade pip") < steps.index("--index-url")


def test_a_laptop_and_a_cluster_have_the_same_digest(tmp_path, monkeypatch):
    here, digest = provenance.code_digest(), provenance.code_digest.__wrapped__
    shutil.copytree(
        paths.PACKAGE, package := tmp_path / "reprolib", ignore=shutil.ignore_patterns("*.pyc")
    )
    for source in package.rglob("*.py"):
        source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    (package / "_book").mkdir()
    (package / "_book" / "chapter.py").write_text("print()")
    theirs = {
        name: f"{each.partition('+')[0]}+cu130" for name, each in provenance._versions().items()
    }
    monkeypatch.setattr(paths, "PACKAGE", package)
    monkeypatch.setattr(provenance, "_versions", lambda: theirs)
    assert digest() == here
    theirs["scipy"] = "1.0"
    assert digest() != here


def test_git_on_windows_keeps_the_line_ends(tmp_path):
    shutil.copy(paths.BOOK / ".gitattributes", tmp_path)
    (file := tmp_path / "files.csv").write_bytes(b"a\nb\n")
    git = ["git", "-C", tmp_path, "-c", "core.autocrlf=true"]
    for step in (["init", "--quiet"], ["add", "."]):
        subprocess.run([*git, *step], check=True)
    file.unlink()
    subprocess.run([*git, "checkout", "--quiet", "--", "files.csv"], check=True)
    assert file.read_bytes() == b"a\nb\n"


def test_redirected_output_in_cp1252_and_a_limit_on_memory_end_in_no_traceback(tmp_path):
    resource = pytest.importorskip("resource")
    shutil.copy(paths.DATA / "example/nodes.csv", tmp_path / "узлы.csv")
    train = f"train gcn --nodes узлы.csv --edges '{paths.DATA}/example/edges.csv' --seeds 1"
    lines = [
        "reproduce agcn_ablation",
        f"{train} --set epochs=2 --save m.model",
        # One is refused by the estimate, and the other only when its memory is asked for.
        f"{train} --set hidden=4096 --set layers=100",
        "train monet --dataset cora-linqs --seeds 1 --set hidden=4000 --set kernels=100",
    ]
    done = subprocess.run(
        [sys.executable, "-c", COMMANDS, *lines],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(paths.BOOK)},
        capture_output=True,
        encoding="cp1252",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (LIMIT, LIMIT)),
    )
    statuses = re.findall(r"^status: (.*)", done.stdout, re.MULTILINE)
    assert statuses[:2] == ["0", "0"], done.stderr
    assert ["memory" in each for each in statuses[2:]] == [True, True]
    assert "Traceback" not in done.stderr
    assert reprolib.load(tmp_path / "m.model").classes


def test_the_files_are_written_though_printing_fails(command, tmp_path, monkeypatch):
    monkeypatch.setattr("reprolib.report.terminal.print_result", Mock(side_effect=BrokenPipeError))
    command(f"train gcn --dataset cora-linqs --seeds 1 --set epochs=1 --save {tmp_path}/m.model")
    assert reprolib.load(tmp_path / "m.model").classes


def test_a_program_that_only_imports_ipykernel_keeps_its_own_stderr(capsys):
    pytest.importorskip("ipykernel")
    tell("half way")
    assert capsys.readouterr().err == "Progress, half way\n"
