"""The recipes that follow validation accuracy from epoch to epoch."""

import math
from dataclasses import replace

import pytest
import torch
from helpers import needs_cuda, no_default_device
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.datasets.splits import make_split
from reprolib.experiments import dgcn, inductive, lgcn, lgcn_ppi, nodes
from reprolib.methods import LGCN
from reprolib.training.seeds import generator

DGCN = dgcn.DgcnRecipe.for_dataset("cora-linqs").changed({"epochs": 25, "walks": 10})
LGCN_ = lgcn.LgcnRecipe.for_dataset("cora-linqs").changed({"max_epochs": 12, "layers": 1})
RECIPES = {"dgcn": (dgcn, DGCN), "lgcn": (lgcn, LGCN_)}


@pytest.fixture(params=RECIPES.values(), ids=RECIPES.keys())
def method(request):
    return request.param


def test_it_learns_and_test_labels_change_no_choice(method, monkeypatch):
    (module, recipe), data = method, load("cora-linqs")
    honest = module.run(recipe, 0, "cpu")
    split = make_split(recipe.split, data, generator(0, "split"))
    data.y[split.test] = (data.y[split.test] + 1) % 7
    monkeypatch.setattr(module, "load", lambda name: data)
    monkeypatch.setattr(module, "make_split", lambda *_: split)
    spoiled = module.run(recipe, 0, "cpu")
    assert honest.scores["accuracy"] > 55 > spoiled.scores["accuracy"]
    assert (honest.scores["validation"], honest.epochs) == (
        spoiled.scores["validation"],
        spoiled.epochs,
    )


@needs_cuda
def test_it_learns_on_a_gpu(method):
    module, recipe = method
    assert module.run(recipe, 0, "cuda").scores["accuracy"] > 55


@pytest.mark.parametrize(
    ("module", "recipe"), [*RECIPES.values(), (lgcn, replace(LGCN_, subgraph="algorithm-1"))]
)
def test_a_step_makes_no_tensor_without_a_device(module, recipe):
    training = module.Training(recipe, *nodes.small_problem("cora-linqs"), 0)
    before = next(training.model.parameters()).clone()
    with no_default_device():
        training.step()
    assert not torch.equal(before, next(training.model.parameters()))


def test_dgcns_means_take_the_step_of_the_authors_sums():
    data, split = nodes.small_problem("cora-linqs")
    training = dgcn.Training(replace(DGCN, dropout=0.0), data, split, 0)
    training.epoch, weights = 60, list(training.model.parameters())
    branches = training.model.branches(training.features, [training.local, training.partner])
    local, partner = (logits.softmax(dim=1) for logits in branches)
    weight = 15 * len(split.train) / data.num_nodes * math.exp(-5 / 4)
    errors = local[split.train] - torch.eye(7)[data.y[split.train]]
    loss = errors.square().sum() + weight * (local - partner).square().sum()
    gradients = torch.autograd.grad(loss, weights)
    expected = [
        w.detach() - 0.05 * gradient for w, gradient in zip(weights, gradients, strict=True)
    ]
    training.step()
    assert_close(weights, expected)


def test_lgcns_optimiser_has_its_full_momentum_from_the_start():
    model = LGCN(3, 2)
    optimiser = lgcn.nadam(model, 0.1, 0)
    model.embed.weight.grad = torch.ones_like(model.embed.weight)
    optimiser.step()
    assert optimiser.state[model.embed.weight]["mu_product"].item() == pytest.approx(0.9)


def test_lgcn_stops_when_validation_has_stayed_below_its_record():
    assert lgcn.run(replace(LGCN_, layer="gcn", max_epochs=500, patience=3), 0, "cpu").epochs < 100


def test_a_diverging_run_says_so():
    with pytest.raises(ReprolibError, match="diverged"):
        lgcn.run(replace(LGCN_, layer="gcn", learning_rate=1e30), 0, "cpu")


def test_lgcn_trains_on_ppi_without_reading_another_graph():
    data, split = inductive.small_multilabel_problem("cora-linqs")
    data.graph = torch.arange(data.num_nodes) // 1000
    data.edge_index = data.edge_index[:, data.graph[data.edge_index].diff(dim=0)[0] == 0]
    data.x[data.graph == 1] = torch.nan
    split = split._replace(train=split.train[split.train < 1000])
    recipe = lgcn_ppi.LgcnPpiRecipe("ppi", hidden=8, k=4, starts=20, limit=100, steps=3)
    a_hat = lgcn_ppi._operator(data)
    model = lgcn_ppi.fit(recipe, data, a_hat, split, 0)
    logits = lgcn_ppi.predict(model, data, a_hat, torch.tensor([0, 1200]))
    assert logits.isfinite().all(dim=1).tolist() == [True, False]
