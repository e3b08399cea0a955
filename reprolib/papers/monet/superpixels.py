"""MoNet and ChebNet on MNIST, with a graph of superpixels for each digit."""

from functools import partial
from typing import Any, NamedTuple, cast

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.caching import on_disk
from reprolib.errors import ReprolibError
from reprolib.graph import SparseMatrix
from reprolib.graph.operators import normalized_adjacency
from reprolib.graph.patches import polar_patches
from reprolib.graph.superpixels import NONE, Level, Union, segment, superpixel_levels, unions
from reprolib.methods import ChebConv, Gaussians, PatchConv
from reprolib.methods.dcnn import reset_dense
from reprolib.methods.signals import DenseHead
from reprolib.methods.superpixel_network import SuperpixelNetwork
from reprolib.protocols.cross_validation import best_of
from reprolib.protocols.images import CLASSES, EVALUATION_BATCH, MNIST_5K, SIDE, ten_images
from reprolib.training import (
    Config,
    Fitted,
    Hyperparameter,
    Learner,
    Outcome,
    Problem,
    Protocol,
    generator,
    trace,
)
from reprolib.training.batches import minibatches
from reprolib.training.learner import negative_accuracy
from reprolib.training.protocol import split_by, validated_by

FILTERS = ("monet", "chebyshev")
SUPERPIXELS = 75
# The value at which SLIC returns about as many superpixels as it is asked for.
COMPACTNESS = 0.33
MAPS = [16, 32, 64]


class Digits(NamedTuple):
    intensities: Tensor
    levels: list[Level]


def _first_graph(config: Config, seed: int) -> SparseMatrix:
    """The first digit's adjacency matrix, whatever the seed."""
    first = config.load().x[:1]
    finest, *_ = unions(as_graphs(first).levels, torch.tensor([0]))
    return _links(finest, first)


def _prepare(config: Config, data: Data) -> Digits:
    intensities, levels = as_graphs(data.x)
    return Digits(intensities.to(data.x), levels)


def collate_digits(
    config: Config, digits: Digits, random: Generator | None, images: Tensor
) -> tuple[Any, ...]:
    levels, like = unions(digits.levels, images), digits.intensities
    x = digits.intensities.flatten()[levels[0].children]
    operators = [_operator(config, level, depth, like) for depth, level in enumerate(levels)]
    return x, levels, operators, random


def _operator(config: Config, level: Union, depth: int, like: Tensor) -> Any:
    if config.filter == "monet":
        return polar_patches(level.pattern, level.places.to(like) / spacing(depth))
    # The scaled Laplacian, with the bound 2 for its largest eigenvalue.
    return -1 * normalized_adjacency(_links(level, like))


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    if not len(problem.split.validation):
        raise ReprolibError("This protocol chooses its epoch on validation. Use the split holdout.")
    collate = partial(collate_digits, config, problem.prepared, generator(seed, "dropout"))
    batches = minibatches(collate, problem, config.batch_size, generator(seed, "training"))
    model = network(config, generator(seed, "weights"))
    return Learner(model, problem, collate, batches=batches, chunk=EVALUATION_BATCH)


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    test, first_neighbours = problem.split.test, problem.prepared.levels[0].neighbours[:, :, 0]
    scores = {"accuracy": fitted.score(test), "validation": -fitted.history.lowest_error}
    extras = {
        "test_size": len(test),
        "superpixels": round((first_neighbours >= 0).sum().item() / len(first_neighbours), 2),
    }
    return Outcome(scores, config.epochs, extras)


MONET_IMAGES = Protocol(
    hyperparameters={
        "split": split_by("holdout", "paper"),
        "filter": Hyperparameter("monet", "paper", "the convolution", choices=FILTERS),
        "kernels": Hyperparameter(25, "paper", "J, or the number of Chebyshev terms", 2, 100),
        "dropout": Hyperparameter(
            0.0, "ours", "dropout rate after the hidden dense layer", 0, 0.99
        ),
        "learning_rate": Hyperparameter(0.01, "ours", "for Adam; it falls tenfold in all", 1e-8),
        "weight_decay": Hyperparameter(1e-4, "paper", "L2 penalty", 0),
        "batch_size": Hyperparameter(64, "ours", "images in a minibatch", 1),
        "epochs": Hyperparameter(5, "ours", "epochs; the best on validation is tested", 1),
    },
    examples="images",
    prepare=_prepare,
    graph=_first_graph,
    build=_build,
    trainer=lambda config, problem: best_of(config, config.epochs, 0.1, config.weight_decay),
    validation=validated_by(negative_accuracy),
    score=_score,
    step_check=lambda config: trace(config.override(epochs=3), ten_images(config)),
    step_overrides={"dataset": MNIST_5K},
)


def as_graphs(images: Tensor) -> Digits:
    """The same for every seed."""
    random, parts = Generator().manual_seed(0), []
    for chunk in images.view(-1, SIDE, SIDE).split(1000):
        segments = on_disk(segment)(chunk.double().numpy(), SUPERPIXELS, COMPACTNESS)
        parts.append(superpixel_levels(chunk.double(), torch.from_numpy(segments).long(), random))
    intensities, levels = zip(*parts, strict=True)
    joined = [Level(*map(_joined, zip(*level, strict=True))) for level in zip(*levels, strict=True)]
    return Digits(_joined(intensities), joined)


def _joined(chunks: tuple[Tensor, ...]) -> Tensor:
    shape = [max(sizes) for sizes in zip(*(chunk.shape[1:] for chunk in chunks), strict=True)]
    whole = chunks[0].new_full((sum(map(len, chunks)), *shape), NONE)
    for rows, chunk in zip(whole.split(len(chunks[0])), chunks, strict=True):
        rows[tuple(map(slice, chunk.shape))] = chunk
    return whole


def network(config: Config, random: Generator) -> SuperpixelNetwork:
    convs: list[Any] = []
    widths = [1, *MAPS]
    for inputs, maps in zip(widths, MAPS, strict=False):
        if config.filter == "monet":
            draws = torch.rand(config.kernels, 2, generator=random)
            means = draws * torch.tensor([1.5, 2 * torch.pi]) - torch.tensor([0, torch.pi])
            convs.append(PatchConv(inputs, maps, Gaussians(means, spread=0.5), config.kernels))
        else:
            convs.append(ChebConv(inputs, maps, config.kernels - 1))
        fan_in = inputs * config.kernels
        nn.init.normal_(convs[-1].weight, std=(2 / fan_in) ** 0.5, generator=random)
    head = DenseHead([MAPS[-1], 128, CLASSES], config.dropout)
    for layer in head.layers:
        reset_dense(cast(nn.Linear, layer), random)
    return SuperpixelNetwork(convs, MAPS, head)


def spacing(depth: int) -> float:
    """About how many pixels lie between neighbours at this level. It is the unit of distance."""
    return SIDE / SUPERPIXELS**0.5 * 2**depth


def _links(level: Union, like: Tensor) -> SparseMatrix:
    return SparseMatrix(level.pattern, (level.pattern.rows != level.pattern.columns).to(like))
