import math
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from reprolib.papers.dgcn.protocols import DGCN_NODES, weight_at
from reprolib.protocols.planetoid import small_graph
from reprolib.training.loop import fit, run

CONFIG = DGCN_NODES("cora-linqs").override({"epochs": 25, "walks": 10})


def test_it_learns():
    assert run(CONFIG, 0, "cpu").scores["accuracy"] > 55


def test_the_means_take_the_step_of_the_authors_sums():
    config = CONFIG.override(dropout=0.0, ramp="constant", epochs=1)
    data, split, *_ = problem = config.problem_on(*small_graph("cora-linqs"))
    learner = config.build(problem, 0)
    weights = list(learner.parameters())
    branches = learner.model.branches(problem.prepared.features, learner.operators)
    local, partner = (logits.softmax(dim=1) for logits in branches)
    errors = local[split.train] - torch.eye(7)[data.y[split.train]]
    weight = 15 * len(split.train) / data.num_nodes
    loss = errors.square().sum() + weight * (local - partner).square().sum()
    gradients = torch.autograd.grad(loss, weights)
    expected = [w.detach() - 0.05 * slope for w, slope in zip(weights, gradients, strict=True)]
    fit(learner, replace(config.trainer(problem), keep="last"))
    assert_close(weights, expected)


def test_the_ramp_is_the_authors():
    assert weight_at(CONFIG, 60) == pytest.approx(15 * math.exp(-5 / 4))
    assert weight_at(CONFIG, 500) == 15


def test_the_fixed_start_is_numpys_draws_for_every_seed():
    config = CONFIG.override(fixed_start=True)
    problem = config.problem_on(*small_graph("cora-linqs"))
    one, other = (config.build(problem, seed).model for seed in (0, 1))
    assert_close(one.state_dict(), other.state_dict())
    first_draw = 0.1915194503788923
    assert one.first.weight[0, 0].item() == pytest.approx((2 * first_draw - 1) * (6 / 1465) ** 0.5)
