"""Each chapter's own layer and its live sweep, for two steps on the pretend GPU."""

import re

import jupytext
import matplotlib.pyplot as plt
import pytest

from reprolib import paths
from reprolib.book import page
from reprolib.study.claims import read_papers


@pytest.mark.parametrize("name", ["dcnn_graphs", *read_papers().index.str.replace("-", "_")])
def test_the_cells_that_train_do_so_on_the_device(name, on_the_pretend_gpu, two_steps, monkeypatch):
    monkeypatch.setattr(page, "glue", lambda *_, **__: None)
    cells = jupytext.read(paths.BOOK / "chapters" / f"{name}.py").cells
    parameters, *cells = (cell for cell in cells if cell.cell_type == "code")
    exec(parameters.source, variables := {"__name__": name})
    variables |= {"seeds": 1} | ({"max_hops": 1} if "max_hops" in variables else {})
    trained = 0
    with plt.rc_context():
        for cell in cells:
            tags = set(cell.metadata.get("tags", []))
            if tags & {"layer", "live"} and re.search(r"reprolib\.(train|sweep)\(", cell.source):
                with on_the_pretend_gpu() as device:
                    exec(cell.source, variables)
                assert device.waits
                trained += 1
            elif not trained and "live" not in tags:
                exec(cell.source, variables)
    plt.close("all")
    assert trained >= 2
