"""The names of methods and files stay text in LaTeX and in figures."""

import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pytest
from torch_geometric.nn import GCN

import reprolib
from reprolib.book.your_graph import draw_scores
from reprolib.report.latex import escaped

NAME = r"[a<b>c|d$^$e_f%g&h#{i}~\j--k"


def compared(data, name):
    def make(in_channels, out_channels):
        return GCN(in_channels, 4, 2, out_channels)

    make.__name__ = name
    return reprolib.compare(make, data, trials=1, seeds=2, epochs=1)


def test_marks_are_escaped():
    assert escaped("a<b>|$_% é") == r"a\textless{}b\textgreater{}\textbar{}\$\_\% é"


def test_the_figure_takes_any_name(communities):
    draw_scores(compared(communities, NAME)).savefig(BytesIO())


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="needs pdfLaTeX")
def test_the_table_compiles_and_prints_the_name(communities):
    table = compared(communities, f"{NAME}ßα猫").latex
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("t.tex").write_text(f"{start}\n{table}\\end{{document}}", encoding="utf-8")
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "t"], check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], encoding="utf-8")
    assert all(part in text for part in ("[a<b>c|d$", "f%g&h#{i}", r"\j--kßα[U+732B]"))
