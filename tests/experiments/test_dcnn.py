import subprocess
import sys

import pytest
import torch
from helpers import needs_cuda, require

from reprolib.datasets import load
from reprolib.experiments import dcnn, dcnn_limits
from reprolib.experiments.dcnn_limits import Memory
from reprolib.experiments.recipes import find_recipe
from reprolib.study.execution import Compute, execute_in_order
from reprolib.study.experiment import Task

QUICK = dcnn.NodeRecipe("cora-linqs", hops=1, max_epochs=7)


def test_test_labels_do_not_reach_training():
    data = load("cora-linqs")
    split = QUICK.draw_split(data, 0)
    honest = dcnn.fit(QUICK, data, split, 0)
    data.y[split.test] = 0
    altered = dcnn.fit(QUICK, data, split, 0)
    assert (altered.scores["validation"], altered.epochs) == (
        honest.scores["validation"],
        honest.epochs,
    )
    assert honest.scores["accuracy"] > 80 > altered.scores["accuracy"]


def test_scores_depend_on_the_seed_and_not_on_the_process():
    tasks = [Task(QUICK, seed) for seed in range(2)]
    here, workers = (
        [run.outcome for run in execute_in_order(dcnn.run, tasks, Compute(jobs=n))] for n in (1, 2)
    )
    assert here == workers
    assert here[0] != here[1]


def test_the_answer_of_the_range_task_lies_at_the_given_distance():
    data = dcnn_limits.coloured_paths(3, torch.Generator())
    assert torch.equal(data.y[::4], data.x[3::4].argmax(dim=1))
    assert (data.y >= 0).sum() == dcnn_limits.PATHS
    assert data.edge_index[:, :6].T.tolist() == [[0, 1], [1, 0], [1, 2], [2, 1], [2, 3], [3, 2]]


def test_dense_and_sparse_forms_agree():
    data = load("cora-linqs").subgraph(torch.arange(600))
    forms = [
        dcnn_limits.diffuse_in_form(Memory("", form=form), data) for form in ("dense", "sparse")
    ]
    torch.testing.assert_close(*forms)


def test_peak_memory_counts_what_is_held_at_once():
    def work():
        for _ in range(3):
            torch.empty(250_000)

    assert dcnn_limits.peak_megabytes(work) == 1


# The high-water mark of this process alone. ru_maxrss would start from pytest's.
BARE_HOST = """
import sys
for name in ("pooch", "rdkit", "igraph", "papermill", "jupytext", "myst_nb", "matplotlib"):
    sys.modules[name] = None
from reprolib.cli import app
app(sys.argv[1:], standalone_mode=False)
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""


@pytest.mark.skipif(
    sys.platform != "linux" or bool(torch.version.cuda), reason="reads /proc of a CPU build"
)
@pytest.mark.parametrize("dataset", ["cora-linqs", "pubmed"])
def test_training_needs_no_book_package_and_under_one_and_a_half_gigabytes(dataset):
    require(dataset)
    arguments = ["train", "dcnn", "--dataset", dataset, "--seeds", "1", "--set", "max_epochs=2"]
    output = subprocess.check_output([sys.executable, "-c", BARE_HOST, *arguments], text=True)
    assert int(output.split()[-1]) * 1024 < 1.5e9


@needs_cuda
@pytest.mark.parametrize(
    ("dataset", "changes"),
    [
        ("cora-linqs", {}),
        ("mutag", {"nonlinearity": "network"}),
        ("mutag", {"optimiser": "converged"}),
        ("mutag-bonds", {}),
    ],
)
def test_training_on_cuda_agrees_with_the_cpu(dataset, changes):
    recipe, settings = find_recipe("dcnn", dataset, changes | {"max_epochs": 5})
    on_cpu, on_gpu = (
        recipe.run(settings, 0, device).scores[recipe.metric] for device in ("cpu", "cuda")
    )
    assert on_gpu == pytest.approx(on_cpu, abs=2)
