"""The book as the workflow builds it: with an address. Then as Colab opens it."""

import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import yaml
from helpers import assert_executed

from reprolib import paths
from reprolib.allocation import QUICK_START

SITE = "https://owner.github.io/book"


def test_a_build_with_an_address_has_urls_buttons_and_a_wheel_that_installs(tmp_path):
    root = tmp_path / "book"
    shutil.copytree(paths.BOOK, root, ignore=shutil.ignore_patterns(".*", "_build", "__pycache__"))

    # The other pages have no more of the address in them than these.
    for page in (root / "chapters").rglob("*"):
        if page.suffix in (".py", ".md") and page.stem not in ("scoreboard", "gcn"):
            page.unlink()
    (root / "chapters/index.md").write_text("# The book\n\n```{downloads}\n```\n")
    pages = "[file: chapters/scoreboard, file: chapters/gcn]"
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: chapters/index\nchapters: {pages}")

    def run(*arguments, package=root, folder=root):
        environment = os.environ | {"PYTHONPATH": str(package)}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=folder, env=environment, text=True
        )

    run("scripts/set_address.py", f"{SITE}/")
    run("-m", "reprolib", "book", "scoreboard", "-p", "seeds", "1")
    assert yaml.safe_load((root / "CITATION.cff").read_bytes())["url"] == SITE
    site = root / "_build" / "html"
    page = (site / "chapters/scoreboard.html").read_text(encoding="utf-8")
    colab = "colab.research.google.com/github/owner/book/blob/notebooks/chapters/scoreboard.ipynb"
    links = f"url = {{{SITE}}}", f"{SITE}/chapters/scoreboard.html#gcn-cora", colab
    assert [
        link for link in (*links, 'href="https://github.com/owner/book"') if link not in page
    ] == []

    notebook = site / "_sources/chapters/scoreboard.ipynb"
    assert_executed(notebook)
    wheel = re.search(rf"install {SITE}/(\S+\.whl)", nbformat.read(notebook, 4).cells[1].source)[1]
    target = tmp_path / "installed"
    run(
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        target,
        site / wheel,
    )
    code = f"{QUICK_START}; import json, reprolib; from reprolib.report.citation import cite; "
    code += "print(json.dumps([reprolib.__file__, cite('gcn-cora', 'tuned-cora-gcn')]))"
    source, cited = json.loads(run("-c", code, package=target, folder=tmp_path))
    assert source.startswith(str(target))
    assert f"{SITE}/chapters/leaderboard.html#tuned-cora-gcn" in cited
