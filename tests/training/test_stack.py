"""A stacked run is the run that its seed gives alone."""

from functools import partial

import pytest
import torch
from helpers import brief_configs
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.datasets.splits import Split
from reprolib.methods.gcn import RULES
from reprolib.papers.dcnn.limits import peak_megabytes
from reprolib.papers.dgcn.protocols import DGCN_NODES
from reprolib.papers.gcn.protocols import GCN_NODES
from reprolib.papers.monet.protocols import MONET_NODES
from reprolib.papers.spectral_network import SPECTRAL_NODES
from reprolib.protocols.common import with_backbone
from reprolib.registry import applicable
from reprolib.study.run_checks import double_precision
from reprolib.training import footprint, loop, stacking


def deep(protocol):
    overrides = {"layers": 3, "residual": True, "epochs": 10, "patience": 5}
    takes_them = overrides.keys() <= protocol.hyperparameters.keys()
    return takes_them and protocol("sample-nodes", **with_backbone(protocol, overrides))


# Its runs stop early, each at its own epoch.
STOPS = GCN_NODES("sample-nodes", "thirds", learning_rate=0.3, epochs=40, window=3)
CONFIGS = [
    *(config for config in brief_configs().values() if config.stacks),
    *(STOPS.override(propagation=rule) for rule in RULES),
    STOPS.override(dropout=0.0),
    SPECTRAL_NODES("sample-nodes", "thirds", epochs=4),
    MONET_NODES("sample-nodes", "thirds", hidden=4, kernels=40, epochs=2),
    *(
        config
        for protocol in applicable("nodes").values()
        if (config := deep(protocol)) and config.stacks
    ),
]
FIXED = [
    config.override(split="tenths-in-order")
    for config in CONFIGS
    if config.split == "thirds" and getattr(config, "propagation", "mlp") in ("mlp", "renormalized")
]
SEEDS = [4, 0, 1]


def run_together(config, seeds):
    return stacking.run_together(config, partial(config.problem, device="cpu"), seeds, "cpu")


def assert_each_is_its_single_run(config, problem_of):
    with double_precision():
        together = stacking.run_together(config, problem_of, SEEDS, "cpu")
        alone = [loop.run_on(config, problem_of(seed), seed) for seed in SEEDS]
    for ours, single in zip(together, alone, strict=True):
        assert (ours.epochs, ours.extras) == (single.epochs, single.extras)
        expected = {name: pytest.approx(score, abs=1e-9) for name, score in single.scores.items()}
        # Rounding decides between nodes whose predictions are equal but for the last bit.
        assert ours.scores == expected | {"auc": pytest.approx(single.scores["auc"], abs=0.01)}
        assert_close(ours.predictions, single.predictions, atol=1e-10, rtol=0)
        assert_close(ours.weights, single.weights, atol=1e-8, rtol=0)
    return together


# An operation that vmap can only loop over gives a warning.
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("config", CONFIGS + FIXED, ids=lambda c: f"{c.protocol.method} {c}")
def test_in_double_precision_stacking_changes_nothing(config):
    assert_each_is_its_single_run(config, lambda seed: config.problem(seed, "cpu"))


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
    "config",
    [
        GCN_NODES("cora-linqs", "planetoid-random", epochs=2),
        DGCN_NODES("cora-linqs", "planetoid-random", walks=5, epochs=2),
    ],
    ids=["gcn", "dgcn"],
)
def test_a_stack_shrinks_to_stay_within_the_memory_budget(config, monkeypatch):
    config.problem(0, "cpu")
    outcomes = []

    def peak():
        return peak_megabytes(lambda: outcomes.append(run_together(config, range(14))))

    whole = peak()
    monkeypatch.setattr(footprint, "CPU_BYTES", 60_000_000)
    assert peak() < 60 < whole
    assert_close(*([each.predictions for each in made] for made in outcomes))


def test_divergence_is_reported():
    with pytest.raises(ReprolibError, match="diverged"):
        run_together(STOPS.override(learning_rate=1e30), SEEDS)


def test_the_global_generator_is_left_out_of_it():
    first = run_together(STOPS, SEEDS)
    torch.manual_seed(1)
    assert run_together(STOPS, SEEDS) == first
