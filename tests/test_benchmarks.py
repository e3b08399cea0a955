"""The benchmark compares like with like. Nothing here is timed."""

import json

import pytest
import torch
from torch.testing import assert_close

from benchmarks import __main__ as bench
from benchmarks import fields, filters, timing
from reprolib import paths
from reprolib.datasets import load
from reprolib.graph import scaled_laplacian
from reprolib.graph.fields import field_edges, field_nodes
from reprolib.methods import ChebConv
from reprolib.methods.patchy_san import read


def test_the_stock_filter_computes_what_ours_does():
    a, ours = filters.RECIPE.hierarchy(0).graphs[-1], ChebConv(2, 3, degree=4).double()
    stock, x = filters._StockChebConv(ours).double(), torch.randn(a.shape[0], 5, 2).double()
    for linear, weight in zip(stock.conv.lins, ours.weight.unbind(dim=1), strict=True):
        linear.weight.data = weight.T
    assert_close(stock(x, a), ours(x, scaled_laplacian(a, 2)))


def test_the_plain_fields_hold_what_ours_do(monkeypatch):
    monkeypatch.setattr(fields, "SIZES", [30])
    for _, graphs, width in fields.workloads():
        both = torch.tensor(fields.plain(graphs, width, 10)), field_nodes(*graphs, width, 10)
        assert torch.equal(*(read(graphs.x, nodes) for nodes in both))
        assert torch.equal(*(field_edges(nodes, graphs.edge_index) >= 0 for nodes in both))


@pytest.mark.filterwarnings("ignore")
def test_a_small_benchmark_writes_every_part_that_the_book_reads(monkeypatch, tmp_path):
    published = json.loads((paths.DATA / "benchmarks" / "cpu.json").read_bytes())
    small = load("cora-linqs").subgraph(torch.arange(900))
    small.x = small.x[:, :40]
    monkeypatch.setattr(bench, "load", lambda name: small)
    monkeypatch.setattr(bench, "datasets", lambda: ["cora-linqs"])
    monkeypatch.setattr(bench, "SIZES", [100])
    monkeypatch.setattr(bench, "GRID_SIDES", [5])
    monkeypatch.setattr(fields, "SIZES", [10])
    monkeypatch.setattr(fields, "MOLECULES", 2)
    monkeypatch.setattr(filters, "BATCH", 2)
    monkeypatch.setattr(timing, "ROUNDS", 1)
    monkeypatch.setattr(timing, "ROUND_SECONDS", 1e-3)
    monkeypatch.setattr(paths, "DATA", tmp_path)
    (tmp_path / "benchmarks").mkdir()
    bench.main()
    written = json.loads((tmp_path / "benchmarks" / "cpu.json").read_bytes())
    for part in ("epochs", "batches", "grids", "scaling", "sampling", "fields"):
        assert {(row["path"], *row) for row in written[part]} == {
            (row["path"], *row) for row in published[part]
        }
