"""A chapter away from the site: under papermill, filled in, and edited by its reader."""

import re
import subprocess
import sys

import jupytext
import nbformat
import pytest
import torch

from reprolib import ReprolibError, paths
from reprolib.book import page
from reprolib.study.claims import read_papers
from reprolib.study.execution import Compute

DCNN = paths.BOOK / "chapters/dcnn.py"
HANDED_OUT = paths.BOOK / "_build" / "notebooks"
MYST = r"\{[a-z:]+\}`|```\{|\$\$ \(eq-|^\([\w-]+\)=$"


def through_the_pipe(folder, chapter, *parameters):
    """Execute a chapter as the manual shows."""
    convert = [sys.executable, "-m", "jupytext", "--to", "ipynb", "-o", "-", chapter]
    papermill = [sys.executable, "-m", "papermill", "-", "out.ipynb", *parameters]
    done = subprocess.run(
        papermill, input=subprocess.check_output(convert), cwd=folder, capture_output=True
    )
    cells = nbformat.read(folder / "out.ipynb", 4).cells
    return done.returncode, [output for cell in cells for output in cell.get("outputs", [])]


def prose(path):
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def layer_cell(notebook):
    return next((cell for cell in notebook.cells if "layer" in cell.metadata.get("tags", [])), None)


def test_papermill_changes_the_live_cells_and_the_prose_is_filled_in(tmp_path, command):
    status, outputs = through_the_pipe(tmp_path, DCNN, "-p", "max_hops", "1", "-p", "seeds", "1")
    assert status == 0
    (live,) = (output for output in outputs if "Trained in this build" in str(output.get("data")))
    assert ">1</th>" in live.data["text/html"]
    assert ">2</th>" not in live.data["text/html"]

    path = tmp_path / "out.ipynb"
    assert command(f"notebook {path}")[0] == 0
    assert re.findall(MYST, prose(path), re.MULTILINE) == []
    assert "trained on Cora" in prose(path)

    # As after a run on other data, by a reader who has also rewritten the summary.
    notebook = nbformat.read(path, 4)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if output.get("metadata", {}).get("scrapbook", {}).get("name") == "live_data":
            output.data["application/papermill.record/text/plain"] = "'Citeseer'"
    notebook.cells[0].source += "\nMy own words."
    nbformat.write(notebook, path)
    assert command(f"notebook {path}")[0] == 0
    assert "trained on Citeseer" in prose(path)
    assert "My own words." in prose(path)
    assert prose(path).count("## References") == 1


def test_papermill_stops_at_a_misspelt_parameter(tmp_path):
    status, outputs = through_the_pipe(tmp_path, DCNN, "-p", "max_hop", "8")
    assert status != 0
    assert [output.output_type for output in outputs] == ["error"]
    assert "Unknown parameter 'max_hop'" in outputs[0].evalue


def test_a_file_that_is_no_chapter_is_left_alone(tmp_path, command):
    (path := tmp_path / "notes.ipynb").write_text("notes")
    assert "is not a notebook" in command(f"notebook {path}")[0]
    assert path.read_text() == "notes"


def test_an_unsuitable_data_set_gets_a_message():
    with pytest.raises(ReprolibError, match=r"needs one of the kind 'nodes': .*cora"):
        page.live_data("mutag", "nodes")
    with pytest.raises(ReprolibError, match=r"2,708 nodes.*at most 100"):
        page.live_data("cora-linqs", "nodes", most_nodes=100)


def test_editing_the_layer_moves_the_score(capsys):
    source = jupytext.read(DCNN)
    imports = next(cell.source for cell in source.cells if "compute = start(" in cell.source)
    names = {"LIVE": "cora-linqs", "compute": Compute("cpu"), "torch": torch}
    exec(imports.partition("compute = start(")[0], names)

    def run(code):
        exec(code, names)
        printed = capsys.readouterr().out
        return printed, float(re.search(r"([\d.]+)%", printed)[1])

    code = layer_cell(source).source
    printed, score = run(code)
    assert "agrees with" in printed
    printed, without_walk = run(code.replace("A @ seen[-1]", "0 * seen[-1]"))
    assert "differs from" in printed
    assert score > without_walk + 5


@pytest.mark.skipif(not HANDED_OUT.exists(), reason="needs `make book` first")
@pytest.mark.parametrize("path", sorted(HANDED_OUT.rglob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_that_the_build_hands_out_stands_alone(path):
    assert re.findall(MYST, prose(path), re.MULTILINE) == []
    assert "\N{HORIZONTAL ELLIPSIS}%" not in prose(path)
    notebook = nbformat.read(path, 4)
    if path.stem in set(read_papers().index.str.replace("-", "_")):
        assert "agrees with" in str(layer_cell(notebook).outputs)
