"""ChebNet on MNIST, by its paper's protocol."""

from typing import Any

import torch
from torch import Tensor, nn

from reprolib.baselines.images import CNN
from reprolib.graph import SparseMatrix, fourier_basis, normalized_laplacian, scaled_laplacian
from reprolib.graph.coarsening import FAKE, Hierarchy, coarsen
from reprolib.graph.neighbours import neighbour_graph, pixel_grid
from reprolib.methods import ChebConv, SpectralConv
from reprolib.methods.signals import DenseHead, SignalNetwork
from reprolib.papers.chebnet.first_layers import FreeFilters, SplineFilters
from reprolib.protocols.images import CLASSES, SIDE, Classifier, pixel_protocol
from reprolib.training import Config, Hyperparameter, generator
from reprolib.training.protocol import split_by

FILTERS = ("chebyshev", "spline", "non-param")
# Maps in each convolution, nodes in a pool, and widths of the hidden dense layers.
SHAPES = {"deep": ([32, 64], 4, [512]), "gc10": ([10], 1, [])}
HYPERPARAMETERS = {
    "split": split_by("holdout", "authors' code"),
    "learning_rate": Hyperparameter(0.03, "paper", "for SGD, with momentum 0.9", 1e-8),
    "decay": Hyperparameter(0.95, "paper", "factor on the learning rate after each epoch", 1e-8, 1),
    "batch_size": Hyperparameter(100, "paper", "images in a minibatch", 1),
    "epochs": Hyperparameter(20, "paper", "epochs; the last weights are tested", 1),
    "network": Hyperparameter(
        "deep", "paper", "GC32-P4-GC64-P4-FC512, GC10 or the CNN", choices=(*SHAPES, "cnn")
    ),
    "filter": Hyperparameter("chebyshev", "paper", "how a filter is parametrised", choices=FILTERS),
    "degree": Hyperparameter(24, "paper", "K; a spline filter has K + 1 weights too", 3, 200),
    "lambda_max": Hyperparameter(2.0, "authors' code", "the assumed value; 0 computes it", 0),
    "shuffled": Hyperparameter(False, "paper", "give each pixel a random place in the graph"),
    "dropout": Hyperparameter(0.5, "paper", "dropout rate after the hidden dense layer", 0, 0.99),
    "weight_decay": Hyperparameter(5e-4, "paper", "L2 penalty on the dense layers", 0),
}


def graph(config: Config, seed: int) -> SparseMatrix:
    places = pixel_grid(SIDE)
    if config.shuffled:
        places = places[torch.randperm(len(places), generator=generator(seed, "split"))]
    return neighbour_graph(places)


def hierarchy(config: Config, seed: int) -> Hierarchy:
    """Pooling by four takes two levels."""
    levels = 4 if config.network == "deep" else 0
    return coarsen(graph(config, seed), levels, generator(seed, "data"))


def classifier(config: Config, seed: int) -> Classifier:
    if config.network == "cnn":
        head = DenseHead([CNN.FEATURES, 512, CLASSES], config.dropout)
        made = Classifier(CNN(head), torch.arange(SIDE * SIDE))
    else:
        made = _graph_classifier(config, seed)
    initialise(made.model, seed)
    return made


def initialise(model: nn.Module, seed: int, bias: float = 0.1) -> None:
    """As in the authors' code."""
    random = generator(seed, "weights")
    for name, weight in model.named_parameters():
        if "bias" in name:
            nn.init.constant_(weight, bias)
        else:
            nn.init.trunc_normal_(weight, std=0.1, a=-0.2, b=0.2, generator=random)


def _graph_classifier(config: Config, seed: int) -> Classifier:
    (maps, pool, hidden), (graphs, slots) = SHAPES[config.network], hierarchy(config, seed)
    sizes = zip(graphs[::2], [1, *maps], maps, strict=False)
    layers = [_layer(config, a, inputs, outputs, slots != FAKE) for a, inputs, outputs in sizes]
    convs, operators = (list(column) for column in zip(*layers, strict=True))
    head = DenseHead([graphs[-1].shape[0] * maps[-1], *hidden, CLASSES], config.dropout)
    return Classifier(SignalNetwork(convs, maps, pool, head), slots, operators)


def _layer(
    config: Config, a: SparseMatrix, inputs: int, maps: int, real: Tensor
) -> tuple[nn.Module, Any]:
    if config.filter == "chebyshev":
        scaled = scaled_laplacian(a, config.lambda_max or None)
        # On a small graph with many maps, the same polynomial is quicker in the eigenbasis.
        operator = scaled if inputs == 1 else fourier_basis(scaled)
        return ChebConv(inputs, maps, config.degree), operator
    basis = fourier_basis(normalized_laplacian(a))
    splines = config.degree + 1 if config.filter == "spline" else 0
    if inputs > 1 or config.network != "deep":
        return SpectralConv(inputs, maps, a.shape[0], splines, "eigenvalue"), basis
    if splines:
        return SplineFilters(basis.splines(splines, "eigenvalue"), maps), basis
    return FreeFilters(basis, real, maps), basis


def _optimiser(config: Config, model: nn.Module) -> torch.optim.SGD:
    dense = [w for name, w in model.named_parameters() if name.startswith("head.")]
    others = [w for name, w in model.named_parameters() if not name.startswith("head.")]
    groups: list[dict[str, Any]] = [
        {"params": dense, "weight_decay": config.weight_decay},
        {"params": others},
    ]
    return torch.optim.SGD(groups, config.learning_rate, momentum=0.9, fused=True)


CHEBNET_IMAGES = pixel_protocol(HYPERPARAMETERS, classifier, _optimiser, graph=graph)
