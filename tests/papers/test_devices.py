"""Every protocol on a second device: a pretend one everywhere, and CUDA where there is one."""

from functools import partial

import pytest
import torch
from helpers import brief_configs, needs_cuda
from pretend_gpu import DEVICE, pretend_gpu
from torch.testing import assert_close

from reprolib.benchmark.search import search_from
from reprolib.papers.graphsage.protocols import SAGE_NODES
from reprolib.papers.lgcn.ppi import LGCN_PPI
from reprolib.papers.spectral_network import SPECTRAL_NODES
from reprolib.protocols.ablated_gcn import ABLATED_GCN
from reprolib.registry import applicable
from reprolib.study.run_checks import double_precision
from reprolib.training import Callback, loop, stacking

CONFIGS = brief_configs()
# These run on MUTAG too, where a machine without RDKit can test them.
CONFIGS |= {
    f"{name}-mutag": config.override(dataset="sample-graphs")
    for name, config in CONFIGS.items()
    if name.startswith(("agcn_table", "neural_fp_table")) and "molecules" in config.dataset
}
# With the networks that no run check has, since each may keep other things after a run.
CONFIGS["spectral-nodes"] = SPECTRAL_NODES("sample-nodes", "thirds", frequencies=40, epochs=4)
CONFIGS |= {
    f"{name}-shared": config.override(backbone="shared", residual=True, norm=True)
    for name, config in CONFIGS.items()
    if name.startswith("benchmark_cora") and "backbone" in config.values
}
CONFIGS["lstm"] = SAGE_NODES("sample-nodes", "thirds", aggregator="lstm", hidden=8, epochs=2)
CONFIGS["ablated"] = ABLATED_GCN.common[0](
    "sample-nodes", features="shuffled", own_features=True, rewired=True, epochs=4
)
STACKABLE = {name: config for name, config in CONFIGS.items() if config.stacks}
SEARCHES = {
    examples: search_from(applicable(examples)["gcn"](f"sample-{examples}", **fixed), 6, fixed)
    for examples, fixed in [
        ("nodes", {"epochs": 60, "patience": 15, "hidden": 8, "dropout": 0.0}),
        ("graphs", {"epochs": 6, "min_steps": 0, "hidden": 8}),
    ]
}


class Waits(Callback):
    """Those between the first step, which fills caches, and the last check."""

    def __init__(self, device):
        self.device, self.start = device, None

    def after_backward(self, learner, loss):
        if self.start is None:
            self.start = len(self.device.waits)

    def after_check(self, learner, progress):
        self.end = len(self.device.waits)

    def values(self):
        return self.device.waits[self.start : self.end]


@pytest.fixture(autouse=True)
def in_double_precision():
    with double_precision():
        yield


def assert_same(ours, theirs):
    assert (ours.scores, ours.epochs) == (pytest.approx(theirs.scores, abs=1e-5), theirs.epochs)
    assert_close(ours.predictions, theirs.predictions, atol=1e-6, rtol=1e-6)
    # This compares their devices too: the weights come back to the CPU.
    assert_close(ours.weights, theirs.weights, atol=1e-6, rtol=1e-6)


def second_of_a_stack(config, device):
    return stacking.run_together(config, partial(config.problem, device="cpu"), [0, 1], device)[1]


def without_dropout(config):
    return config.override(dropout=0.0) if hasattr(config, "dropout") else config


def watching_waits(monkeypatch, device):
    """Adds a callback to whatever is fitted."""
    waits, checks = Waits(device), loop.checks

    def watched(learner, trainer, validation, callbacks, resumes):
        return checks(learner, trainer, validation, [*callbacks, waits], resumes)

    monkeypatch.setattr(loop, "checks", watched)
    return waits


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_a_run_is_the_cpus_and_no_epoch_waits_for_the_device(config, monkeypatch):
    if config.protocol == LGCN_PPI or getattr(config, "subgraph", "") == "algorithm-1":
        # Only on a CPU do their sub-graphs and their dropout take turns at one generator.
        config = without_dropout(config)
        # The gradient of a bias before a normalisation is all rounding, which Adam magnifies.
        # So the CPU adds in a GPU's order. test_sorting.py holds its own way against this one.
        monkeypatch.setattr(
            "reprolib.graph.largest.largest", lambda lists, count, *_: lists.topk(count, 1).values
        )
    expected = loop.run(config, 0, "cpu")
    with pretend_gpu() as device:
        waits = watching_waits(monkeypatch, device)
        assert_same(loop.run(config, 0, DEVICE), expected)
    assert waits.values() == []
    assert device.waits


@pytest.mark.parametrize("config", STACKABLE.values(), ids=STACKABLE)
def test_nor_does_an_epoch_of_a_stack(config, monkeypatch):
    expected = loop.run(config, 1, "cpu")
    with pretend_gpu() as device:
        waits = watching_waits(monkeypatch, device)
        assert_same(second_of_a_stack(config, DEVICE), expected)
    assert waits.values() == []


def assert_same_search(config, device):
    ours, theirs = (loop.run(config, 0, each) for each in (device, "cpu"))
    assert "pruned" in theirs.extras["history"]["state"]
    assert ours.extras["history"] == theirs.extras["history"]
    assert_same(ours, theirs)


@pytest.mark.parametrize("config", SEARCHES.values(), ids=SEARCHES)
def test_a_search_prunes_and_chooses_as_on_the_cpu(config):
    with pretend_gpu():
        assert_same_search(config, DEVICE)


@pytest.mark.parametrize(
    "read",
    [
        lambda x: x.sum().item(),
        lambda x: bool(x.any()),
        lambda x: x.cpu(),
        lambda x: x.tolist(),
        lambda x: x.nonzero(),
        lambda x: x.unique(),
        lambda x: x[x > 0],
        lambda x: x[torch.arange(2)],
        lambda x: torch.ones(3).to(x),
    ],
)
def test_the_pretend_gpu_notes_a_planted_wait(read):
    with pretend_gpu() as device:
        x = torch.ones(3, device=DEVICE) * 2
        assert device.waits == []
        read(x)
    assert len(device.waits) == 1


def test_the_pretend_gpu_refuses_the_cpus_tensors_and_generators():
    with pretend_gpu():
        x = torch.ones(3, device=DEVICE)
        with pytest.raises(AssertionError, match="two devices"):
            x + torch.ones(3)
        with pytest.raises(AssertionError, match="CPU's generator"):
            x.uniform_(generator=torch.Generator())


@needs_cuda
@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_without_dropout_cuda_gives_the_cpus_run(config):
    if "molecules" in config.dataset or "assays" in config.dataset:
        pytest.importorskip("rdkit")
    if "roots" in config.values:
        pytest.importorskip("igraph")
    plain = without_dropout(config)
    assert_same(loop.run(plain, 0, "cuda"), loop.run(plain, 0, "cpu"))


@needs_cuda
@pytest.mark.parametrize("config", STACKABLE.values(), ids=STACKABLE)
def test_with_dropout_a_seed_gives_one_run_on_cuda_stacked_or_not(config):
    assert_same(second_of_a_stack(config, "cuda"), loop.run(config, 1, "cuda"))


@needs_cuda
@pytest.mark.parametrize("config", SEARCHES.values(), ids=SEARCHES)
def test_without_dropout_cuda_gives_the_cpus_search(config):
    pytest.importorskip("optuna")
    assert_same_search(config, "cuda")
