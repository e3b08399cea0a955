"""The Spectral Network and its baselines on 400 pixels of MNIST."""

from dataclasses import replace

import torch
from sklearn.neighbors import KNeighborsClassifier
from torch import Tensor, nn

from reprolib.baselines.images import LocallyConnected
from reprolib.graph import (
    FourierBasis,
    SparseMatrix,
    fourier_basis,
    laplacian,
    normalized_laplacian,
    scaled_laplacian,
)
from reprolib.graph.neighbours import neighbour_graph, pixel_grid
from reprolib.methods import ChebConv, SpectralConv
from reprolib.methods.signals import DenseHead, SignalNetwork
from reprolib.metrics import accuracy
from reprolib.protocols.images import (
    CLASSES,
    SIDE,
    Classifier,
    classifier_of,
    pixel_protocol,
    pixel_score,
    three_steps,
)
from reprolib.training import Config, Fitted, Hyperparameter, Outcome, Problem, generator
from reprolib.training.loop import run
from reprolib.training.protocol import split_by

PIXELS = 400
# Each stage's maps and clusters. With 40 inputs a unit, these have the paper's parameter counts.
STAGES = {"local-1": [(4, 200)], "local-2": [(8, 100), (8, 50)]}
LOCAL_INPUTS = 40

NETWORKS = ("spectral", "polynomial", "dense", *STAGES, "nearest")
HYPERPARAMETERS = {
    "split": split_by("standard", "paper"),
    "learning_rate": Hyperparameter(0.1, "paper", "for SGD, with momentum 0.9", 1e-8),
    "decay": Hyperparameter(1.0, "paper", "factor on the learning rate after each epoch", 1e-8, 1),
    "batch_size": Hyperparameter(100, "ours", "images in a minibatch", 1),
    "epochs": Hyperparameter(20, "ours", "epochs; the last weights are tested", 1),
    "network": Hyperparameter("spectral", "paper", "the method, or a baseline", choices=NETWORKS),
    "maps": Hyperparameter(4, "paper", "feature maps of the spectral layer", 1),
    "frequencies": Hyperparameter(300, "paper", "the cut-off", 1, PIXELS),
    "splines": Hyperparameter(32, "paper", "q; 0 for free multipliers", 0, PIXELS),
    "normalized": Hyperparameter(False, "paper", "use the normalised Laplacian"),
    "neighbours": Hyperparameter(8, "ours", "nearest pixels that each is joined to", 1, PIXELS - 1),
}


def drawn_pixels(seed: int) -> Tensor:
    return torch.randperm(SIDE * SIDE, generator=generator(seed, "data"))[:PIXELS].sort().values


def graph(config: Config, seed: int) -> SparseMatrix:
    return neighbour_graph(pixel_grid(SIDE)[drawn_pixels(seed)], config.neighbours)


def operator(config: Config, a: SparseMatrix) -> SparseMatrix | FourierBasis:
    if config.network == "polynomial":
        return scaled_laplacian(a, lambda_max=2)
    basis = fourier_basis(normalized_laplacian(a) if config.normalized else laplacian(a))
    return basis.lowest(config.frequencies)


def _layer(config: Config) -> nn.Module:
    if config.network == "polynomial":
        return ChebConv(1, config.maps, degree=4)
    return SpectralConv(1, config.maps, config.frequencies, config.splines)


def _classifier(config: Config, seed: int) -> Classifier:
    pixels = drawn_pixels(seed)
    if config.network == "dense":
        classifier = Classifier(DenseHead([PIXELS, 800, 50, CLASSES]), pixels)
    elif config.network in STAGES:
        points, stages = pixel_grid(SIDE)[pixels], STAGES[config.network]
        classifier = Classifier(LocallyConnected(points, stages, LOCAL_INPUTS, CLASSES), pixels)
    else:
        head = DenseHead([PIXELS * config.maps, CLASSES])
        model = SignalNetwork([_layer(config)], [config.maps], 1, head)
        classifier = Classifier(model, pixels, [operator(config, graph(config, seed))])
    random = generator(seed, "weights")
    for name, weight in classifier.model.named_parameters():
        if "bias" in name:
            nn.init.zeros_(weight)
        else:
            # He's initialisation. A filter's inputs are along dimension 1, all others' last.
            inputs = weight.size(1 if name.startswith("convs.") else -1)
            nn.init.normal_(weight, std=(2 / inputs) ** 0.5, generator=random)
    return classifier


def _optimiser(config: Config, model: nn.Module) -> torch.optim.SGD:
    return torch.optim.SGD(model.parameters(), config.learning_rate, momentum=0.9, fused=True)


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    outcome, classifier = pixel_score(config, fitted, problem), classifier_of(fitted)
    if classifier.operators is None:
        return outcome
    return replace(outcome, scores=outcome.scores | {"spread": spread(classifier)})


def _nearest_neighbour(config: Config, problem: Problem, seed: int) -> Outcome | None:
    if config.network != "nearest":
        return None
    signals, y, (known, _, test) = (
        problem.data.x[:, drawn_pixels(seed)],
        problem.data.y,
        problem.split,
    )
    model = KNeighborsClassifier(1, algorithm="brute").fit(signals[known], y[known])
    votes = torch.from_numpy(model.predict_proba(signals[test]))
    return Outcome({"accuracy": accuracy(votes, y[test]).item()})


def _step_check(config: Config) -> list[float]:
    if config.network == "nearest":
        return [run(config, 0).scores["accuracy"]]
    return three_steps(config)


SPECTRAL_IMAGES = pixel_protocol(
    HYPERPARAMETERS,
    _classifier,
    _optimiser,
    graph=graph,
    solve=_nearest_neighbour,
    score=_score,
    step_check=_step_check,
)


@torch.no_grad()
def responses(classifier: Classifier) -> Tensor:
    """What each filter makes of a spike at each node, of shape ``(nodes, spikes, maps)``."""
    assert isinstance(classifier.model, SignalNetwork) and classifier.operators
    conv = classifier.model.convs[0]
    spikes = torch.eye(len(classifier.pixels)).to(classifier.model.biases[0])
    return conv(spikes[:, :, None], classifier.operators[0])


def spread(classifier: Classifier) -> float:
    """The root mean square distance, in pixels, of the filters' energy from their spike."""
    places = pixel_grid(SIDE)[classifier.pixels]
    energy = responses(classifier).square().sum(dim=2)
    return ((energy * torch.cdist(places, places).square()).sum() / energy.sum()).sqrt().item()
