from dataclasses import replace

import pytest
import torch
from helpers import needs_cuda
from torch.nn.functional import normalize
from torch.testing import assert_close

from reprolib.datasets import load
from reprolib.datasets.splits import Split
from reprolib.experiments import monet, monet_superpixels, nodes
from reprolib.experiments.monet_superpixels import SuperpixelRecipe

RECIPE = monet.MonetRecipe.for_dataset("cora-linqs").changed({"epochs": 30, "check_every": 10})


@pytest.mark.parametrize("normalized", [True, False])
def test_the_receptive_field_gives_the_whole_graphs_scores(normalized):
    data, split = nodes.small_problem("cora-linqs")
    training, scorer = monet.set_up(replace(RECIPE, normalized=normalized), data, split, 0)
    whole = training.model.eval()(normalize(data.x, p=1), data.edge_index)
    assert_close(scorer(split.train)(), whole[split.train])


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("model", monet.PENALTIES)
def test_each_model_learns_on_the_schedule(model, device):
    recipe = RECIPE.changed({"model": model} | monet.PENALTIES[model])
    assert monet.run(recipe, 0, device).scores["accuracy"] > 55


@pytest.fixture(scope="module")
def graphs():
    data = load("mnist-5k")
    return monet_superpixels.as_graphs(data.x[:40], data.y[:40])


@pytest.mark.parametrize("name", ["monet", "chebyshev"])
def test_a_digit_is_unaffected_by_its_batch_and_only_chebnet_is_blind_to_a_turn(name, graphs):
    recipe, some = SuperpixelRecipe("mnist-5k", filter=name), torch.tensor([3, 30, 7])
    model = monet_superpixels.network(recipe, torch.Generator()).eval()
    together = monet_superpixels.logits(recipe, model, graphs, some)
    alone = monet_superpixels.logits(recipe, model, graphs, some[1:2])
    assert_close(together[1:2], alone, atol=1e-4, rtol=1e-4)
    turned = graphs._replace(
        levels=[each._replace(places=27 - each.places) for each in graphs.levels]
    )
    blind = torch.allclose(monet_superpixels.logits(recipe, model, turned, some), together)
    assert blind == (name == "chebyshev")


def test_monet_fits_a_few_digits_and_moves_its_kernels(graphs):
    recipe, few = SuperpixelRecipe("mnist-5k", epochs=40), torch.arange(40)
    start = monet_superpixels.network(recipe, monet_superpixels.generator(0, "weights"))
    model = monet_superpixels.fit(replace(recipe, batch_size=20), graphs, Split(few, few, few), 0)
    assert monet_superpixels.accuracy(recipe, model, graphs, few) > 80
    assert (model.convs[0].weigh.means - start.convs[0].weigh.means).abs().max() > 0.05
