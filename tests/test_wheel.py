"""The package as a user installs it: from a git URL, and run from an empty folder."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import COMMANDS

from reprolib import paths
from reprolib.study.claims import read_claims


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The dependencies are this environment's, so nothing is downloaded."""
    folder = tmp_path_factory.mktemp("installed")
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    alone = ["--no-deps", "--no-index", "--no-build-isolation"]
    # The files as they stand, committed or not.
    tracked = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    if not (paths.BOOK / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in subprocess.check_output(tracked, cwd=paths.BOOK, text=True).splitlines():
        if (paths.BOOK / name).exists():
            (folder / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(paths.BOOK / name, folder / "repository" / name)
    git = ["git", "-C", folder / "repository", "-c", "user.name=test", "-c", "user.email="]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "All"]):
        subprocess.run([*git, *step], check=True)
    url = f"git+{(folder / 'repository').as_uri()}"
    subprocess.run([*pip, "install", *alone, "--target", folder / "site", url], check=True)
    return folder / "site"


@pytest.fixture
def installed(site, tmp_path):
    def listing():
        return {path: path.stat().st_mtime_ns for path in site.rglob("*")}

    def run(*arguments):
        command = [sys.executable, *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    before = listing()
    yield run
    assert listing() == before


def test_it_is_the_wheel_that_runs_and_its_commands_work(installed):
    lines = [
        "reproduce dcnn_range --record",
        "claims --json",
        "cite gcn-cora",
        "verify dcnn_graphs_gin",
        "train gcn --dataset cora-linqs --seeds 1 --json",
    ]
    output = installed("-c", COMMANDS, *lines).stdout
    _, claims, citation, verified, trained, _ = re.split(r"\nstatus: .*", output)
    assert "only be written in a checkout" in output
    assert len(json.loads(claims)) == len(read_claims())
    assert "@inproceedings{kipf2017" in citation
    assert "dcnn_graphs_gin: ok (3 step, 1 run" in verified
    assert json.loads(trained)["mean"] > 70


def test_the_book_makes_a_report_in_which_a_users_text_stays_text(installed, site, tmp_path):
    labels = ["<script>alert(1)</script>", "$x^2$ **{{b}}**"]
    nodes = [f"<i>{n}</i>;{labels[n % 2] if n else ''};{n % 2},5" for n in range(20)]
    edges = [f"<i>{n}</i>;<i>{n + 2}</i>" for n in range(18)]
    (tmp_path / "n.csv").write_text("\n".join(["Name;Label;Size", *nodes]))
    (tmp_path / "e.csv").write_text("\n".join(["source;target", *edges]))
    parameters = "nodes n.csv -p edges e.csv -p columns id=name -p predictions p.csv"
    parameters += " -p methods gcn -p trials 1"
    built = installed(
        site / "bin" / "reprolib", *f"book your_graph -p {parameters} --out report".split()
    )
    assert built.returncode == 0, built.stderr
    page = (tmp_path / "report/html/chapters/your_graph.html").read_text()
    assert "nodes 20, edges 18" in page
    assert "100%, where chance would give 50%" in page
    assert all(
        text in page for text in ("&lt;script&gt;alert(1)", labels[1], "&lt;i&gt;0&lt;/i&gt;")
    )
    assert labels[0] not in page
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 21
