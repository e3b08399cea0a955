from dataclasses import replace

import pytest
import torch
from helpers import require

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.datasets.splits import Split, make_split
from reprolib.methods.graphsage import AGGREGATORS
from reprolib.papers.graphsage import baselines
from reprolib.papers.graphsage.recipes import SageRecipe
from reprolib.training import trace
from reprolib.training.loop import run, train

SMALL = SageRecipe.for_dataset("cora-linqs").changed({"hidden": 16, "near": 3, "far": 3})
BRIEF = replace(SMALL, epochs=2, steps=4, batch_size=64)


def weights_after_training(recipe, data, split):
    model = train(recipe, recipe.problem_on(data, split), 0).model
    return torch.cat([weight.flatten() for weight in model.parameters()])


@pytest.mark.parametrize("supervised", [True, False])
def test_training_reads_nothing_of_a_validation_or_test_node(supervised):
    data, recipe = load("cora-linqs"), replace(BRIEF, supervised=supervised)
    split = make_split(recipe.split, data, torch.Generator())
    honest = weights_after_training(recipe, data, split)
    data.x[torch.cat(split[1:])], data.y[torch.cat(split[1:])] = torch.nan, 0
    assert torch.equal(weights_after_training(recipe, data, split), honest)
    with pytest.raises(ReprolibError, match="nan"):
        weights_after_training(replace(recipe, inductive=False), data, split)


def test_no_test_graph_of_ppi_is_seen_in_training():
    require("ppi")
    data = load("ppi")
    split = make_split("by-graph", data, torch.Generator())
    assert not torch.isin(data.graph[split.train], data.graph[~data.train_mask]).any()
    data.x[~data.train_mask] = data.y[~data.train_mask] = torch.nan
    for supervised in (True, False):
        recipe = replace(BRIEF, supervised=supervised, batch_size=20_000, epochs=1, steps=2)
        assert weights_after_training(recipe, data, split).isfinite().all()


def test_unsupervised_training_reads_no_label_and_lowers_its_loss():
    data, recipe = load("cora-linqs"), replace(BRIEF, supervised=False, steps=40)
    split = make_split(recipe.split, data, torch.Generator())
    first = weights_after_training(recipe, data, split)
    data.y = data.y.roll(1)
    assert torch.equal(first, weights_after_training(recipe, data, split))
    losses = trace(recipe, recipe.problem_on(data, split))[::2]
    assert sum(losses[-10:]) < sum(losses[:10])


def test_a_batch_whose_walks_all_return_is_skipped():
    data = load("cora-linqs").subgraph(torch.arange(30))
    data.edge_index, split = data.edge_index[:, :0], Split(*torch.arange(30).chunk(3))
    recipe = replace(BRIEF, supervised=False)
    assert trace(recipe, recipe.problem_on(data, split)) == []


@pytest.mark.parametrize("aggregator", AGGREGATORS)
def test_every_aggregator_learns(aggregator):
    recipe = replace(SMALL, aggregator=aggregator, epochs=15)
    assert run(recipe, 0, "cpu").scores["accuracy"] > 50


def test_predicting_every_label_scores_what_the_formula_says():
    require("ppi")
    data = load("ppi")
    share = data.y[make_split("by-graph", data, torch.Generator()).test].mean().item()
    recipe = baselines.PpiBaseline("ppi", baseline="all-positive")
    score = baselines.run(recipe, 0, "cpu").scores["micro_f1"]
    assert score == pytest.approx(200 * share / (1 + share))
