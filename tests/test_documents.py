"""What the README, the manual and the citation say, against the code and the record."""

import re
import runpy
from importlib import import_module

import pytest
import yaml
from helpers import require
from PIL import Image

import reprolib
from reprolib import paths
from reprolib.benchmark.studies.findings import headline_ranges
from reprolib.book.page import span
from reprolib.figures.scoreboard import differences
from reprolib.report.citation import cite
from reprolib.report.scoreboard import headlines, scoreboard
from reprolib.study.claims import read_explanations

README = (paths.BOOK / "README.md").read_text(encoding="utf-8")
LIBRARY = (paths.BOOK / "chapters/manual/library.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", LIBRARY, re.DOTALL)


@pytest.fixture(scope="module")
def board():
    return scoreboard()


def test_the_readmes_numbers_and_figure_are_the_records(board):
    script = runpy.run_path(paths.BOOK / "scripts/update_readme.py")
    hint = "run scripts/update_readme.py"
    assert script["RESULTS"].search(README)[0] == script["results"](board), hint
    with Image.open(script["FIGURE"]) as figure:
        assert figure.info["Comment"] == script["digest"](board), hint


def test_the_readmes_findings_are_the_records():
    assert [span(*each) for each in headline_ranges().values() if span(*each) not in README] == []


def test_the_readme_links_to_every_page_of_the_manual_and_to_nothing_missing():
    links = {paths.BOOK / link for link in re.findall(r"\]\((.*?)\)", README)}
    assert all(link.exists() for link in links)
    assert set((paths.BOOK / "chapters/manual").glob("*.*")) <= links


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_librarys_examples_run_and_their_assertions_hold(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in example
    exec(example, {})


@pytest.mark.parametrize(("dataset", "recorded"), [("cora", 14), ("cora-linqs", 0)])
def test_the_page_on_a_custom_method_leads_to_its_table(
    command, tmp_path, monkeypatch, few_trees, dataset, recorded
):
    require(dataset)
    page = (paths.BOOK / "chapters/manual/own-method.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    line = re.search(r"^reprolib (compare .*)", page, re.MULTILINE)[1].replace("cora", dataset)
    assert command(f"{line} --trials 2 --seeds 2 --set epochs=5")[0] == 0
    table = (tmp_path / "table.tex").read_text()
    assert re.search(r"\nNet & (\\textbf\{)?\d", table)
    assert table.count("$^*$ {") == recorded


@pytest.mark.parametrize("package", ["", ".methods", ".graph", ".datasets"])
def test_the_library_page_covers_the_public_names(package):
    module = import_module(f"reprolib{package}")
    assert all(hasattr(module, name) for name in module.__all__)
    whole = f".. automodule:: reprolib{package}\n" in LIBRARY
    assert whole or all(f"reprolib{package}.{name}" in LIBRARY for name in module.__all__)


def test_exactly_the_misses_are_explained(board):
    assert set(read_explanations()) == set(board.id[board.verdict.isin(["better", "worse"])])


def test_a_headline_whose_verdict_moves_is_refused(board):
    moved = board.assign(verdict=board.verdict.mask(board.id == "gcn-cora", "worse"))
    with pytest.raises(reprolib.ReprolibError, match="another verdict for gcn-cora"):
        headlines(moved)


def test_no_figure_is_on_the_scoreboard_twice(board):
    assert not board.duplicated(["experiment", "dataset", "settings", "metric"]).any()


def test_the_figure_of_differences_puts_the_misses_on_their_side(board):
    gaps = differences(board)
    ends = gaps[["ci_low", "ci_high"]]
    assert (ends[board.verdict == "better"] > 1).all(axis=None)
    assert (ends[board.verdict == "worse"] < -1).all(axis=None)
    assert (ends[board.verdict == "reproduced"].abs() <= 1).all(axis=None)


def test_a_citation_has_the_figure_its_source_and_a_command_that_works(board, command):
    status, text, _ = command("cite gcn-cora")
    claim = board.set_index("id").loc["gcn-cora"]
    figures = [f"{claim[name]:.2f}" for name in ("published", "mean", "ci_low", "ci_high")]
    assert status == 0
    assert all(part in text for part in [*figures, "split planetoid", reprolib.__version__])
    assert re.search(r"commit [0-9a-f]{12}", text)
    assert re.findall(r"^@\w+{(\w+),", text, re.MULTILINE) == ["reprolib2026", "kipf2017"]
    assert text.count("{") == text.count("}")
    rerun = re.search(r"reprolib (reproduce \w+) --retrain", text)[1]
    assert command(rerun)[0] == 0


def test_several_results_are_cited_at_once_with_one_table(command, tmp_path):
    ids = "gcn-cora gcn-pubmed tuned-mutag-gcn"
    status, text, _ = command(f"cite {ids} --latex {tmp_path}/t.tex")
    assert (status, all(f"{name};" in text for name in ids.split())) == (0, True)
    assert re.findall(r"^@\w+{(\w+),", text, re.MULTILINE) == ["reprolib2026", "kipf2017"]
    table = (tmp_path / "t.tex").read_text()
    assert (table.count(r" \\"), table.count("81.50"), r"\cite{reprolib2026}" in table) == (
        4,
        1,
        True,
    )


def test_the_readme_says_that_no_gpu_has_run_for_as_long_as_none_has():
    has_run = (paths.DATA / "benchmarks" / "cuda.json").exists()
    assert ("nothing has been run on a GPU" in README) != has_run


def test_a_citation_carries_its_caveats():
    assert "does not state its split" in cite("agcn-tox21")
    assert "binomial" in cite("monet-superpixels-75")
    with pytest.raises(reprolib.ReprolibError, match="Near it are: gcn-cora"):
        cite("gcn-corra")


def test_the_citation_file_has_its_required_keys_and_this_version():
    citation = yaml.safe_load((paths.BOOK / "CITATION.cff").read_bytes())
    assert {"cff-version", "message", "title", "authors"} <= citation.keys()
    assert citation["version"] == reprolib.__version__
