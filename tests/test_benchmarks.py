"""The benchmark compares like with like. Nothing here is timed."""

import json
import runpy
import shutil
import subprocess
import sys

import pytest
import torch
from helpers import random_graph
from torch.testing import assert_close

from benchmarks import __main__ as bench
from benchmarks import epochs, fields, filters, gpu, stock_layers, timing, workloads
from reprolib import paths
from reprolib.allocation import QUICK_START
from reprolib.datasets import dataset, load, registry
from reprolib.graph import adjacency, renormalized_adjacency, scaled_laplacian
from reprolib.graph.fields import field_edges, field_nodes
from reprolib.methods import ChebConv, GCNConv
from reprolib.methods.patchy_san import read
from reprolib.papers.chebnet.images import hierarchy
from reprolib.training import protocol


def test_the_stock_filter_computes_what_ours_does():
    a, ours = hierarchy(filters.CONFIG, 0).graphs[-1], ChebConv(2, 3, degree=4).double()
    stock, x = filters._StockChebConv(ours).double(), torch.randn(a.shape[0], 5, 2).double()
    for linear, weight in zip(stock.conv.lins, ours.weight.unbind(dim=1), strict=True):
        linear.weight.data = weight.T
    assert_close(stock(x, a), ours(x, scaled_laplacian(a, 2)))


@pytest.mark.parametrize("sparse", [False, True])
def test_the_stock_gcn_layer_computes_what_ours_does(sparse):
    x, edges = random_graph(0)
    a_hat, ours = renormalized_adjacency(adjacency(edges, 9, dtype=x.dtype)), GCNConv(3, 3).double()
    stock = stock_layers.Stock("gcn", 3, sparse, on_one_graph=True).double()
    stock.conv.lin.weight.data = ours.weight.T
    assert_close(stock(x, a_hat), ours(x, a_hat))


def test_the_plain_fields_hold_what_ours_do(monkeypatch):
    monkeypatch.setattr(fields, "SIZES", [30])
    for _, graphs, width in fields.workloads():
        both = torch.tensor(fields.plain(graphs, width, 10)), field_nodes(*graphs, width, 10)
        assert torch.equal(*(read(graphs.x, nodes) for nodes in both))
        assert torch.equal(*(field_edges(nodes, graphs.edge_index) >= 0 for nodes in both))


def read_results(device):
    return json.loads((paths.DATA / "benchmarks" / f"{device}.json").read_bytes())


@pytest.fixture
def small(monkeypatch, tmp_path):
    """Small inputs, one round, and a copy of the published timings to write into."""
    graph = load("cora-linqs").subgraph(torch.arange(900))
    graph.x = graph.x[:, :40]
    monkeypatch.setattr(epochs, "load", lambda name: graph)
    monkeypatch.setattr(epochs, "SEEDS", (1, 2))
    monkeypatch.setattr(timing, "ROUNDS", 1)
    monkeypatch.setattr(timing, "ROUND_SECONDS", 0)
    shutil.copytree(paths.DATA, tmp_path / "data", ignore=shutil.ignore_patterns("results"))
    monkeypatch.setattr(paths, "DATA", tmp_path / "data")


@pytest.mark.filterwarnings("ignore")
def test_a_small_benchmark_writes_every_part_that_the_book_reads(small, monkeypatch):
    published = read_results("cpu")
    (paths.DATA / "benchmarks" / "cpu.json").unlink()
    monkeypatch.setattr(bench, "SIZES", [100])
    monkeypatch.setattr(bench, "GRID_SIDES", [5])
    monkeypatch.setattr(fields, "SIZES", [10])
    monkeypatch.setattr(fields, "MOLECULES", 2)
    monkeypatch.setattr(filters, "BATCH", 2)
    monkeypatch.setattr(workloads, "NODES", 100)
    monkeypatch.setattr(workloads, "WORDS", 100)
    monkeypatch.setattr(workloads, "HOPS", 1)
    monkeypatch.setattr(bench, "BUNDLED", ["sample-nodes"])
    bench.measure_all(["cora-linqs"], "cpu")
    written = read_results("cpu")
    assert written.keys() == published.keys()
    for part in published.keys() - {"environment"}:
        assert {(row.get("path"), *row) for row in written[part]} == {
            (row.get("path"), *row) for row in published[part]
        }


@pytest.mark.filterwarnings("ignore")
def test_make_gpu_rehearsed_on_the_cpu_gives_a_file_that_the_cost_page_shows(small, monkeypatch):
    published, chosen = (
        read_results("cpu"),
        ("gcn_propagation", "agcn_table", "agcn_charges", "dgcn_table"),
    )
    few = [each for each in gpu.one_of_each_protocol() if each[0].name in chosen]
    few[-1] = few[-1][0], few[-1][1].override({"split": "planetoid"})
    monkeypatch.setattr(gpu, "one_of_each_protocol", lambda: few)
    monkeypatch.setattr(gpu, "TESTS", ["--noconftest", str(trial := paths.DATA / "test_trial.py")])
    trial.write_text("import pytest\ndef test_one(): assert True\ndef test_two(): pytest.skip()")
    (paths.DATA / "benchmarks" / "cpu.json").unlink()
    with monkeypatch.context() as bare, pytest.raises(SystemExit, match="a protocol failed"):
        bare.setitem(sys.modules, "rdkit", None)
        # Molecules that another test has parsed would not need it.
        for cached in (registry._read, dataset._named, protocol._prepared):
            cached.cache_clear()
        gpu.main(["--device", "cpu"])
    second = read_results("cpu")
    gcn, agcn, charges, dgcn = second["protocols"]
    assert second["tests"] == [{"passed": 1, "failed": 0, "skipped": 1}]
    assert all(row["score"] == row["cpu_score"] > 30 for row in (gcn, agcn))
    assert (charges["skipped"], "Planetoid" in dgcn["failed"]) == ("needs rdkit", True)

    def cost_page(**files):
        glued = {}
        for device, results in files.items():
            (paths.DATA / "benchmarks" / f"{device}.json").write_text(json.dumps(results))
        monkeypatch.setattr("reprolib.book.page.glue", lambda k, v, **_: glued.update({k: v}))
        return glued, runpy.run_path(paths.BOOK / "chapters" / "cost.py")

    second["environment"] |= {"device": "cuda", "hardware": "a stand-in"}
    glued, names = cost_page(cpu=published, cuda=second)
    assert "a stand-in" in glued["gpu_status"]
    assert "1 passed" in glued["gpu_status"]
    assert len(glued["epochs"].axes) == 3
    assert set(names["stacks"].device) == {"cpu", "cuda"}
    # A run that was cut short leaves only its first parts.
    glued, _ = cost_page(cuda={part: second[part] for part in ("environment", "tests")})
    assert len(glued["epochs"].axes) == 2


WITHOUT_BOOK = f"""
{QUICK_START}
import sys
for name in "pooch rdkit igraph optuna papermill jupytext myst_nb matplotlib seaborn".split():
    sys.modules[name] = None
from benchmarks import gpu
print(len(gpu.one_of_each_protocol()))
"""


def test_the_gpu_script_finds_its_protocols_without_the_books_packages():
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_BOOK], cwd=paths.BOOK)
    assert int(output) == len(gpu.one_of_each_protocol())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_without_a_gpu_nothing_is_written(small):
    before = set(paths.DATA.glob("benchmarks/*"))
    with pytest.raises(SystemExit, match="nothing was measured"):
        gpu.main([])
    assert set(paths.DATA.glob("benchmarks/*")) == before
