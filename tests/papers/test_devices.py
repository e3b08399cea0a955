"""Every recipe on a second device: a pretend one everywhere, and CUDA where there is one."""

from dataclasses import replace

import pytest
import torch
from helpers import brief_recipes, needs_cuda
from pretend_gpu import DEVICE, pretend_gpu
from torch.testing import assert_close

from reprolib.papers.lgcn.ppi import LGCN_PPI
from reprolib.study.short_runs import double_precision
from reprolib.training import Callback, loop, stacking

RECIPES = brief_recipes()
# These run on MUTAG too, where a machine without RDKit can test them.
RECIPES |= {
    f"{name}-mutag": replace(recipe, dataset="sample-graphs")
    for name, recipe in RECIPES.items()
    if name.startswith(("agcn_table", "neural_fp_table")) and "molecules" in recipe.dataset
}
STACKABLE = {name: recipe for name, recipe in RECIPES.items() if recipe.stacks}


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


def without_dropout(recipe):
    return replace(recipe, dropout=0.0) if hasattr(recipe, "dropout") else recipe


def watching_waits(monkeypatch, device):
    """Adds an observer to whatever is fitted."""
    waits, checks = Waits(device), loop.checks

    def watched(learner, trainer, validation, callbacks):
        return checks(learner, trainer, validation, [*callbacks, waits])

    monkeypatch.setattr(loop, "checks", watched)
    return waits


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_a_run_is_the_cpus_and_no_epoch_waits_for_the_device(recipe, monkeypatch):
    if isinstance(recipe, LGCN_PPI) or getattr(recipe, "subgraph", "") == "algorithm-1":
        # Only on a CPU do their sub-graphs and their dropout take turns at one generator.
        recipe = without_dropout(recipe)
    expected = loop.run(recipe, 0, "cpu")
    with pretend_gpu() as device:
        waits = watching_waits(monkeypatch, device)
        assert_same(loop.run(recipe, 0, DEVICE), expected)
    assert waits.values() == []
    assert device.waits


@pytest.mark.parametrize("recipe", STACKABLE.values(), ids=STACKABLE)
def test_nor_does_an_epoch_of_a_stack(recipe, monkeypatch):
    expected = loop.run(recipe, 1, "cpu")
    with pretend_gpu() as device:
        waits = watching_waits(monkeypatch, device)
        assert_same(stacking.run_together(recipe, [0, 1], DEVICE)[1], expected)
    assert waits.values() == []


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
@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_without_dropout_cuda_gives_the_cpus_run(recipe):
    if "molecules" in recipe.dataset or "assays" in recipe.dataset:
        pytest.importorskip("rdkit")
    if "Patchy" in type(recipe).__name__:
        pytest.importorskip("igraph")
    plain = without_dropout(recipe)
    assert_same(loop.run(plain, 0, "cuda"), loop.run(plain, 0, "cpu"))


@needs_cuda
@pytest.mark.parametrize("recipe", STACKABLE.values(), ids=STACKABLE)
def test_with_dropout_a_seed_gives_one_run_on_cuda_stacked_or_not(recipe):
    assert_same(stacking.run_together(recipe, [0, 1], "cuda")[1], loop.run(recipe, 1, "cuda"))
