import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.baselines.images import LocallyConnected
from reprolib.datasets import load
from reprolib.graph import scaled_laplacian
from reprolib.methods import SpectralConv
from reprolib.papers.chebnet.images import CHEBNET_IMAGES, hierarchy
from reprolib.papers.chebnet.plans import GC10
from reprolib.papers.spectral_network.images import SPECTRAL_IMAGES, spread
from reprolib.protocols.images import MNIST_5K, ten_images
from reprolib.training.loop import run

CONFIGS = [
    CHEBNET_IMAGES(MNIST_5K, degree=3),
    CHEBNET_IMAGES(MNIST_5K, filter="spline"),
    CHEBNET_IMAGES(MNIST_5K, network="cnn"),
    *(SPECTRAL_IMAGES(MNIST_5K, network=name) for name in ("spectral", "dense", "local-2")),
]


@pytest.fixture(scope="module")
def digits():
    data = load(MNIST_5K)
    return data.x[:4].double(), data.y[:4]


def untrained(config):
    """In double precision."""
    return config.build(ten_images(config), 0).classifier


def gradients(classifier, x, y):
    loss = cross_entropy(classifier(x), y)
    return loss, torch.autograd.grad(loss, classifier.model.parameters())


@pytest.mark.parametrize("config", CONFIGS, ids=str)
def test_images_in_a_batch_stay_apart_and_every_weight_is_reached(config, digits):
    classifier = untrained(config)
    classifier.model.eval()
    assert_close(classifier(digits[0])[2:3], classifier(digits[0][2:3]))
    assert all(each.any() for each in gradients(classifier, *digits)[1])


def test_the_deep_networks_eigenbasis_gives_the_recurrences_gradients(digits):
    config = CHEBNET_IMAGES(MNIST_5K, dropout=0)
    quick = untrained(config)
    operators = [scaled_laplacian(a, 2) for a in hierarchy(config, 0).graphs[:-1:2]]
    plain = quick._replace(operators=operators)
    # Blank regions tie in the pooling, and rounding would break those ties differently.
    x = torch.rand_like(digits[0])
    assert_close(gradients(quick, x, digits[1]), gradients(plain, x, digits[1]))


@pytest.mark.parametrize(("name", "splines"), [("spline", 25), ("non-param", 0)])
def test_the_quicker_first_layers_are_the_spectral_layer(name, splines, digits):
    model, pixels, (basis, _) = untrained(CHEBNET_IMAGES(MNIST_5K, filter=name))
    quick, plain = model.convs[0], SpectralConv(1, 32, len(pixels), splines, "eigenvalue")
    plain.weight = quick.weight
    x = (digits[0][:, pixels] * (pixels >= 0)).T[:, :, None]
    outputs = [layer(x, basis) for layer in (quick, plain)]
    assert_close(*outputs)
    assert_close(*(torch.autograd.grad(z.square().sum(), quick.weight) for z in outputs))


@pytest.mark.parametrize(
    ("network", "published"), [("dense", 3.6e5), ("local-1", 7.2e4), ("local-2", 1.6e5)]
)
def test_the_baselines_have_the_papers_numbers_of_weights(network, published):
    model = untrained(SPECTRAL_IMAGES(MNIST_5K, network=network)).model
    weights = sum(each.numel() for name, each in model.named_parameters() if "bias" not in name)
    assert weights == pytest.approx(published, rel=0.04)


def test_a_locally_connected_stage_by_hand():
    points = torch.tensor([[0.0], [1], [10], [11], [13]])
    (stage,) = LocallyConnected(points, [(1, 2)], inputs=2, classes=2).stages
    stage.weight.data[:] = torch.tensor([1.0, 10])
    # Each node adds ten times its nearest: 21, 12 in one cluster, and 43, 34, 45 in the other.
    assert stage(torch.arange(1.0, 6).view(5, 1, 1)).flatten().tolist() == [21, 45]


@pytest.mark.parametrize("config", [SPECTRAL_IMAGES(MNIST_5K), GC10], ids=["spectral", "gc10"])
def test_it_learns_the_digits(config):
    brief = config.override({"dataset": MNIST_5K, "epochs": 2})
    assert run(brief, 0, "cpu").scores["accuracy"] > 80


def test_divergence_is_reported():
    with pytest.raises(ReprolibError, match="diverged"):
        run(SPECTRAL_IMAGES(MNIST_5K, network="dense", learning_rate=1e30, epochs=1), 0, "cpu")


def test_a_filter_that_passes_everything_has_no_spread():
    classifier = untrained(SPECTRAL_IMAGES(MNIST_5K, frequencies=400))
    assert spread(classifier.to(torch.zeros(1))) > 1
    classifier.model.convs[0].weight.data.fill_(1)
    assert spread(classifier.to(torch.zeros(1))) < 1e-3
