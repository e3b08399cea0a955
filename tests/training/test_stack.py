"""A stacked run is the run that its seed gives alone."""

from dataclasses import replace

import pytest
import torch
from helpers import brief_recipes
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.datasets.splits import Split
from reprolib.methods.gcn import RULES
from reprolib.papers.dcnn.limits import peak_megabytes
from reprolib.papers.dgcn.protocols import DGCN_NODES
from reprolib.papers.gcn.protocols import GCN_NODES
from reprolib.papers.monet.protocols import MONET_NODES
from reprolib.papers.spectral_network import SPECTRAL_NODES
from reprolib.protocol.controls import Mlp
from reprolib.protocol.method import common_recipes
from reprolib.study.short_runs import double_precision
from reprolib.training import footprint, loop, stacking

# Its runs stop early, each at its own epoch.
STOPS = GCN_NODES("sample-nodes", "thirds", learning_rate=0.3, epochs=40, window=3)
RECIPES = [
    *(recipe for recipe in brief_recipes().values() if recipe.stacks),
    *(replace(STOPS, propagation=rule) for rule in RULES),
    replace(STOPS, dropout=0.0),
    SPECTRAL_NODES("sample-nodes", "thirds", epochs=4),
    MONET_NODES("sample-nodes", "thirds", hidden=4, kernels=40, epochs=2),
    *(
        kind("sample-nodes", layers=3, residual=True, epochs=10, patience=5)
        for kind in [*common_recipes("nodes").values(), Mlp]
        if kind.stackable
    ),
]
FIXED = [
    replace(recipe, split="tenths-in-order")
    for recipe in RECIPES
    if recipe.split == "thirds" and getattr(recipe, "propagation", "mlp") in ("mlp", "renormalized")
]
SEEDS = [4, 0, 1]


def assert_each_is_its_single_run(recipe, problem_of):
    with double_precision():
        together = stacking.run_together_on(recipe, problem_of, SEEDS, "cpu")
        alone = [loop.run_on(recipe, problem_of(seed), seed) for seed in SEEDS]
    for ours, single in zip(together, alone, strict=True):
        assert (ours.epochs, ours.extras) == (single.epochs, single.extras)
        assert ours.scores == pytest.approx(single.scores, abs=1e-9)
        assert_close(ours.predictions, single.predictions, atol=1e-10, rtol=0)
    return together


# An operation that vmap can only loop over gives a warning.
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("recipe", RECIPES + FIXED, ids=lambda r: f"{type(r).__name__} {r}")
def test_in_double_precision_stacking_changes_nothing(recipe):
    assert_each_is_its_single_run(recipe, lambda seed: recipe.problem(seed, "cpu"))


def test_each_run_stops_by_itself():
    outcomes = assert_each_is_its_single_run(STOPS, lambda seed: STOPS.problem(seed, "cpu"))
    assert len({outcome.epochs for outcome in outcomes}) > 1


def test_splits_of_other_sizes_go_into_another_stack():
    def problem_of(seed):
        problem = STOPS.problem(seed, "cpu")
        return problem._replace(split=Split(*(part[seed % 2 :] for part in problem.split)))

    stacks = stacking.stacks(STOPS, problem_of, SEEDS, "cpu")
    assert [[member.seed for member in members] for members in stacks] == [[4, 0], [1]]
    assert_each_is_its_single_run(STOPS, problem_of)


@pytest.mark.parametrize(
    "recipe",
    [
        GCN_NODES("cora-linqs", "planetoid-random", epochs=2),
        DGCN_NODES("cora-linqs", "planetoid-random", walks=5, epochs=2),
    ],
    ids=["gcn", "dgcn"],
)
def test_a_stack_shrinks_to_stay_within_the_memory_budget(recipe, monkeypatch):
    recipe.problem(0, "cpu")
    outcomes = []

    def peak():
        return peak_megabytes(
            lambda: outcomes.append(stacking.run_together(recipe, range(14), "cpu"))
        )

    whole = peak()
    monkeypatch.setattr(footprint, "CPU_BYTES", 60_000_000)
    assert peak() < 60 < whole
    assert_close(*([each.predictions for each in made] for made in outcomes))


def test_divergence_is_reported():
    with pytest.raises(ReprolibError, match="diverged"):
        stacking.run_together(replace(STOPS, learning_rate=1e30), SEEDS, "cpu")


def test_the_global_generator_is_left_out_of_it():
    first = stacking.run_together(STOPS, SEEDS, "cpu")
    torch.manual_seed(1)
    assert stacking.run_together(STOPS, SEEDS, "cpu") == first
