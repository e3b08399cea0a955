import subprocess
import sys

import pytest
import torch
from helpers import require

from reprolib.datasets import load
from reprolib.papers.dcnn import limits
from reprolib.papers.dcnn.limits import MEMORY
from reprolib.papers.dcnn.nodes import DCNN_NODES
from reprolib.study.execution import Compute, execute
from reprolib.study.experiment import RunSpec

QUICK = DCNN_NODES("cora-linqs", hops=1, epochs=7)


def test_scores_depend_on_the_seed_and_not_on_the_process():
    specs = [RunSpec(QUICK, seed) for seed in range(2)]
    here, workers = (
        {run.spec.seed: run.outcome for run in execute(specs, Compute(jobs=n))} for n in (1, 2)
    )
    assert here == workers
    assert here[0] != here[1]


def test_the_answer_of_the_range_task_lies_at_the_given_distance():
    data = limits.coloured_paths(3, torch.Generator())
    assert torch.equal(data.y[::4], data.x[3::4].argmax(dim=1))
    assert (data.y >= 0).sum() == limits.PATHS
    assert data.edge_index[:, :6].T.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1], [2, 3], [3, 2]]


def test_dense_and_sparse_forms_agree():
    data = load("cora-linqs").subgraph(torch.arange(600))
    forms = [limits.diffuse_in_form(MEMORY("", form=form), data) for form in ("dense", "sparse")]
    torch.testing.assert_close(*forms)


def test_peak_memory_counts_what_is_held_at_once():
    def work():
        for _ in range(3):
            torch.empty(250_000)

    assert limits.peak_megabytes(work) == 1


# The high-water mark of this process alone. ru_maxrss would start from pytest's.
WITHOUT_BOOK = """
import sys
for name in ("pooch", "rdkit", "igraph", "papermill", "jupytext", "myst_nb", "matplotlib"):
    sys.modules[name] = None
from reprolib.cli import main
try:
    main()
finally:
    print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""


@pytest.mark.skipif(
    sys.platform != "linux" or bool(torch.version.cuda), reason="reads /proc of a CPU build"
)
def test_pubmed_needs_no_book_package_and_under_one_and_a_half_gigabytes():
    require("pubmed")
    arguments = ["train", "dcnn", "--dataset", "pubmed", "--seeds", "1", "--set", "epochs=2"]
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_BOOK, *arguments], text=True)
    assert int(output.split()[-1]) * 1024 < 1.5e9
