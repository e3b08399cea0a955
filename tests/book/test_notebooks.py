"""A chapter away from the site: under papermill, filled in, and edited by its reader."""

import os
import re
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import pandas as pd
import pytest
from helpers import random_graph
from user_files import write_tu

import reprolib
from reprolib import ReprolibError, paths
from reprolib.allocation import QUICK_START
from reprolib.book import live
from reprolib.study.claims import read_papers

DCNN = paths.BOOK / "chapters/dcnn.py"
HANDED_OUT = paths.BOOK / "_build" / "notebooks"
MYST = r"\{[a-z:]+\}`|```\{|\$\$ \(eq-|^\([\w-]+\)=$"


@pytest.fixture(autouse=True)
def quick_kernels(tmp_path, monkeypatch):
    (startup := tmp_path / "startup.py").write_text(QUICK_START)
    monkeypatch.setenv("PYTHONSTARTUP", str(startup))


def through_the_pipe(folder, chapter, *parameters):
    """Execute a chapter as the manual shows."""
    convert = [sys.executable, "-m", "jupytext", "--to", "ipynb", "-o", "-", chapter]
    papermill = [sys.executable, "-m", "papermill", "-", "out.ipynb", *parameters]
    papermill.append("--no-request-save-on-cell-execute")
    done = subprocess.run(
        papermill, input=subprocess.check_output(convert), cwd=folder, capture_output=True
    )
    cells = nbformat.read(folder / "out.ipynb", 4).cells
    return done.returncode, [output for cell in cells for output in cell.get("outputs", [])]


def prose(path):
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def findings(outputs):
    texts = (output.get("data", {}).get("text/html", "") for output in outputs)
    return " ".join(text for text in texts if 'class="finding' in text)


def test_the_manuals_sweep_gathers_the_runs_of_papermill_into_one_plot(
    tmp_path, monkeypatch, command
):
    manual = (paths.BOOK / "chapters/manual/re-executing.md").read_text(encoding="utf-8")
    loop, plot = re.findall(r"```\w+\n(.*?)```", manual.partition("## A sweep")[2], re.DOTALL)
    monkeypatch.chdir(tmp_path)
    tools = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", loop], env=os.environ | {"BOOK": str(paths.BOOK), "PATH": tools}, check=True
    )
    exec(plot, names := {})
    runs = names["runs"]
    assert set(runs.groupby(["learning_rate", "hops"]).size().items()) == {
        ((rate, hops), 3) for rate in (0.005, 0.05) for hops in range(4)
    }
    assert Path("sweep.svg").stat().st_size
    plotted = pd.read_csv("sweep/0.05/live-hops.csv")
    means = runs.query("learning_rate == 0.05").groupby("hops").accuracy.mean()
    assert list(plotted["mean"]) == pytest.approx(list(means))
    assert {"Cora", "Pubmed"} == set(pd.read_csv("sweep/0.05/hop-curves.csv").panel)
    assert {each.stem for each in Path("sweep/0.05").glob("*.csv")} - {"runs"} < {
        each.stem for each in Path("sweep/0.05").glob("*.svg")
    }

    path = tmp_path / "dcnn-0.05.ipynb"
    assert command(f"notebook {path}")[0] == 0
    assert re.findall(MYST, prose(path), re.MULTILINE) == []
    # As after a change to the record, by a reader who has also rewritten the summary.
    notebook = nbformat.read(path, 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert re.search(r"On example.*3 runs.*(levels off|not levelled off)", findings(outputs))
    for output in outputs:
        if output.get("metadata", {}).get("scrapbook", {}).get("name") == "loss_10":
            output.data["application/papermill.record/text/plain"] = "'77.7'"
    notebook.cells[0].source += "\nMy own words."
    nbformat.write(notebook, path)
    assert command(f"notebook {path}")[0] == 0
    assert "77.7 points" in prose(path)
    assert "My own words." in prose(path)
    assert prose(path).count("## References") == 1


def test_the_diagnosis_of_dcnn_runs_on_a_readers_graphs(tmp_path, monkeypatch):
    (tmp_path / "rings").mkdir()
    monkeypatch.chdir(tmp_path / "rings")
    write_tu()
    parameters = ["-p", "dataset", "rings", "-p", "seeds", "1", "-p", "out", "found"]
    status, outputs = through_the_pipe(tmp_path, DCNN.with_stem("dcnn_graphs"), *parameters)
    assert status == 0
    assert "MUTAG" not in findings(outputs) != ""
    assert set(pd.read_csv(tmp_path / "found/runs.csv").dataset) == {"S"}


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
    with pytest.raises(ReprolibError, match=r"needs the nodes of one graph: .*cora"):
        live.require(reprolib.read("mutag"), "nodes")


def test_editing_the_layer_moves_the_score(capsys):
    cells = [cell for cell in jupytext.read(DCNN).cells if cell.cell_type == "code"]
    imports = next(cell.source for cell in cells if "where = start(" in cell.source)
    names = {"where": {"device": "cpu"}, "edges": random_graph(0, nodes=6)[1]}
    exec(imports.partition("where = start(")[0], names)

    def run(code):
        definitions, _, last = code.rpartition("\n")
        exec(definitions, names)
        return capsys.readouterr().out, eval(last, names).mean

    code = "\n".join(cell.source for cell in cells if "layer" in cell.metadata.get("tags", []))
    printed, score = run(code)
    assert "Agrees with reprolib: True" in printed
    printed, without_walk = run(code.replace("P @ seen[-1]", "0 * seen[-1]"))
    assert "Agrees with reprolib: False" in printed
    assert score > without_walk + 5


@pytest.mark.skipif(not HANDED_OUT.exists(), reason="needs `make book` first")
@pytest.mark.parametrize("path", sorted(HANDED_OUT.rglob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_that_the_build_hands_out_stands_alone(path):
    assert re.findall(MYST, prose(path), re.MULTILINE) == []
    assert "\N{HORIZONTAL ELLIPSIS}%" not in prose(path)
    notebook = nbformat.read(path, 4)
    if path.stem in set(read_papers().index.str.replace("-", "_")):
        outputs = str(
            [cell.outputs for cell in notebook.cells if "layer" in cell.metadata.get("tags", [])]
        )
        assert set(re.findall(r"Agrees with reprolib: (\w+)", outputs)) == {"True"}
        assert "on the split" in outputs
        assert "## Run it yourself" in prose(path)
