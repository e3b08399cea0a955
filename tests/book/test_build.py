import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from reprolib import ReprolibError, paths
from reprolib.book.build import build

DCNN = paths.BOOK / "chapters/dcnn.py"
CHAPTER = """\
# %% [markdown]
# # {title}

# %% tags=["parameters"]
seeds = 1

# %%
{code}
"""


@pytest.fixture
def small_book(tmp_path, monkeypatch):
    """Two tiny chapters under the real configuration, built from a folder with a space in it."""
    root = tmp_path / "my book"
    (root / "chapters").mkdir(parents=True)
    shutil.copytree(paths.BOOK / "_static", root / "_static")
    for name in ("_config.yml", "chapters/references.bib"):
        shutil.copy(paths.BOOK / name, root / name)
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: chapters/one\nchapters: [file: chapters/two]"
    )
    monkeypatch.setattr(paths, "BOOK", root)
    monkeypatch.chdir(root)

    def write(name, code):
        (root / "chapters" / f"{name}.py").write_text(CHAPTER.format(title=name, code=code))

    write("one", "print('one got', seeds)")
    write("two", "print('two got', seeds)")
    return write


def page(name):
    return Path("out/html/chapters", f"{name}.html").read_text()


def test_building_chapter_by_chapter_and_failing(small_book, tmp_path, monkeypatch):
    # A broken kernel of the same name must not be picked up.
    (foreign := tmp_path / "kernels" / "python3").mkdir(parents=True)
    (foreign / "kernel.json").write_text(
        json.dumps({"argv": ["no-such-python"], "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))

    build(["one"], {"seeds": 7}, Path("out"), 1)
    assert "one got 7" in page("one")
    assert "did not execute" in page("two")

    build(["two"], {}, Path("out"), 1)
    assert "one got 7" in page("one")
    assert "two got 1" in page("two")

    good = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    small_book("two", "1 / 0")
    with pytest.raises(ReprolibError, match="chapter two failed with ZeroDivisionError"):
        build([], {}, Path("out"), 2)
    small_book("two", "pass\n\n# %% [markdown]\n# See {eq}`nowhere`.")
    with pytest.raises(ReprolibError, match="nowhere"):
        build(["two"], {}, Path("out"), 1)
    assert {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()} == good


def test_someone_elses_html_folder_is_left_alone(small_book):
    Path("html").mkdir()
    Path("html/mine.html").write_text("mine")
    with pytest.raises(ReprolibError, match="other than a built book"):
        build([], {}, Path(), 1)
    assert Path("html/mine.html").read_text() == "mine"


def through_the_pipe(folder, chapter, *parameters):
    """Execute a chapter as the manual shows."""
    convert = [sys.executable, "-m", "jupytext", "--to", "ipynb", "-o", "-", chapter]
    papermill = [sys.executable, "-m", "papermill", "-", "out.ipynb", *parameters]
    done = subprocess.run(
        papermill, input=subprocess.check_output(convert), cwd=folder, capture_output=True
    )
    cells = nbformat.read(folder / "out.ipynb", 4).cells
    return done.returncode, [output for cell in cells for output in cell.get("outputs", [])]


def test_plain_papermill_changes_the_live_curve(tmp_path):
    status, outputs = through_the_pipe(tmp_path, DCNN, "-p", "max_hops", "1", "-p", "seeds", "1")
    assert status == 0
    (live,) = (output for output in outputs if "Trained in this build" in str(output.get("data")))
    table = live.data["text/html"]
    assert "<th>1</th>" in table
    assert "<th>2</th>" not in table


def test_plain_papermill_stops_at_a_misspelt_parameter(tmp_path):
    status, outputs = through_the_pipe(tmp_path, DCNN, "-p", "max_hop", "8")
    assert status != 0
    assert [output.output_type for output in outputs] == ["error"]
    assert "Unknown parameter 'max_hop'" in outputs[0].evalue
