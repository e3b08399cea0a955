import pytest
import torch
from torch.nn.functional import normalize
from torch.testing import assert_close
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split
from reprolib.papers.monet import superpixels
from reprolib.papers.monet.follow_ups import MONET_FOLLOW_UP
from reprolib.papers.monet.plans import DECAYS
from reprolib.papers.monet.protocols import MONET_NODES
from reprolib.papers.monet.superpixels import MONET_IMAGES
from reprolib.protocols.planetoid import small_graph
from reprolib.training import generator
from reprolib.training.loop import run, train

CONFIG = MONET_NODES("cora-linqs").override({"epochs": 30, "check_every": 10})


@pytest.mark.parametrize("normalized", [True, False])
def test_the_receptive_field_gives_the_whole_graphs_scores(normalized):
    (data, split), config = small_graph("cora-linqs"), CONFIG.override(normalized=normalized)
    learner = config.build(config.problem_on(data, split), 0).eval()
    whole = learner.model(normalize(data.x, p=1), data.edge_index)
    assert_close(learner.predict(split.train), whole[split.train])


@pytest.mark.parametrize("model", DECAYS)
def test_each_model_learns_by_monets_protocol(model):
    config = CONFIG.override({"model": model} | DECAYS[model])
    assert run(config, 0, "cpu").scores["accuracy"] > 55


def test_kernels_and_filters_take_turns():
    def weights_after(epochs):
        config = MONET_FOLLOW_UP("cora-linqs").override({"turn": 2, "epochs": epochs})
        conv = train(config, config.problem_on(*small_graph("cora-linqs")), 0).model.convs[0]
        return conv.weight, conv.weigh[1].means

    (filters_1, means_1), (filters_2, means_2), (filters_4, means_4) = map(weights_after, (1, 2, 4))
    assert (filters_1.equal(filters_2), means_1.equal(means_2)) == (False, True)
    assert (filters_2.equal(filters_4), means_2.equal(means_4)) == (True, False)


@pytest.fixture(scope="module")
def graphs():
    data = load("mnist-5k")
    return superpixels.as_graphs(data.x[:40])


@pytest.mark.parametrize("name", ["monet", "chebyshev"])
def test_a_digit_is_unaffected_by_its_batch_and_only_chebnet_is_blind_to_a_turn(name, graphs):
    config, some = MONET_IMAGES("mnist-5k", filter=name), torch.tensor([3, 30, 7])
    model = superpixels.network(config, torch.Generator()).eval()
    together = model(*superpixels.collate_digits(config, graphs, None, some))
    alone = model(*superpixels.collate_digits(config, graphs, None, some[1:2]))
    assert_close(together[1:2], alone, atol=1e-4, rtol=1e-4)
    turned = graphs._replace(
        levels=[each._replace(places=27 - each.places) for each in graphs.levels]
    )
    blind = torch.allclose(model(*superpixels.collate_digits(config, turned, None, some)), together)
    assert blind == (name == "chebyshev")


def test_monet_fits_a_few_digits_and_moves_its_kernels():
    config, few = MONET_IMAGES("mnist-5k", epochs=40), torch.arange(40)
    start = superpixels.network(config, generator(0, "weights"))
    data = load("mnist-5k")
    problem = config.problem_on(Data(x=data.x[few], y=data.y[few]), Split(few, few, few))
    fitted = train(config.override(batch_size=20), problem, 0)
    model = fitted.model
    assert fitted.score(few) > 80
    assert (model.convs[0].weigh.means - start.convs[0].weigh.means).abs().max() > 0.05
