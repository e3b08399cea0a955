"""The commands that the README and the manual show, run as they are typed, for a few steps."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import require
from user_files import write_molecules, write_tu

from reprolib import paths

PAGES = [paths.BOOK / "README.md", *sorted((paths.BOOK / "chapters/manual").glob("*.md"))]
FILES = "--nodes nodes.csv --edges edges.csv"
# Building, clusters and retraining take long, and have tests of their own.
ELSEWHERE = re.compile(r"^(book|notebook)\b|--scheduler|--retrain")


def commands(page):
    blocks = re.findall(r"```bash\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    lines = re.findall(r"^reprolib (.*?)\s*(?:#.*)?$", "\n".join(blocks), re.MULTILINE)
    return [line.replace("$FILES", FILES) for line in lines if not ELSEWHERE.search(line)]


def sequences():
    """A ``predict`` goes with the command before it, which saved its model."""
    found = []
    for line in (line for page in PAGES for line in commands(page)):
        found += [[*found.pop(), line]] if line.startswith("predict") else [[line]]
    # The README repeats some of the manual's.
    return list(dict.fromkeys(map(tuple, found)))


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("nodes", "edges"):
        for copy in (name, f"more_{name}"):
            shutil.copy(paths.DATA / "example" / f"{name}.csv", f"{copy}.csv")
    write_molecules()
    molecules = Path("m.csv").read_text().replace("ether", "toxic")
    Path("molecules.csv").write_text(molecules)
    Path("next_week.csv").write_text(molecules)
    page = (paths.BOOK / "chapters/manual/own-method.md").read_text(encoding="utf-8")
    Path("mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    write_tu()
    Path("MY_GRAPHS").mkdir()
    for table in Path().glob("S_*.txt"):
        shutil.move(table, "MY_GRAPHS")


def test_the_pages_have_commands():
    assert {line.split()[0] for lines in sequences() for line in lines} == {
        *("train", "compare", "predict", "claims", "cite", "reproduce")
    }


@pytest.mark.parametrize("lines", sequences(), ids=" && ".join)
def test_a_command_of_the_manual_works(command, two_steps, few_trees, lines):
    for line in lines:
        require(*re.findall(r"--dataset (\S+)", line))
        if line.startswith("compare") and "--dataset" in line and "--trials" not in line:
            line += " --trials 2"  # The leaderboard's budget takes a minute.
        # Other processes would train to the end, and two seeds show what a hundred do.
        brief = re.sub(r"--seeds \d\d+", "--seeds 2", line.replace("--jobs 2", ""))
        status, printed, _ = command(brief)
        assert (status, bool(printed)) == (0, True)
        assert all(
            Path(name).stat().st_size
            for name in re.findall(r"--(?:save|predictions|latex) (\S+)", line)
        )
