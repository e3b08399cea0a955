"""MoNet and ChebNet on MNIST, with a graph of superpixels for each digit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple, cast, get_args

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import cross_entropy

from reprolib.caching import on_disk
from reprolib.datasets import load
from reprolib.datasets.splits import ImageSplit, Split, make_split, shuffled
from reprolib.errors import ReprolibError
from reprolib.experiments.images import BUNDLED, CLASSES, SIDE
from reprolib.graph import SparseMatrix
from reprolib.graph.operators import normalized_adjacency
from reprolib.graph.patches import polar_patches
from reprolib.graph.superpixels import NONE, Level, Union, segment, superpixel_levels, unions
from reprolib.methods import ChebConv, Gaussians, PatchConv
from reprolib.methods.dcnn import reset_dense
from reprolib.methods.signals import DenseHead
from reprolib.methods.superpixel_network import SuperpixelNetwork
from reprolib.study.experiment import Experiment, Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training.checkpoints import fit_best
from reprolib.training.seeds import generator
from reprolib.training.selection import percent_right
from reprolib.training.stopping import require_finite
from reprolib.training.trace import Trace

Filter = Literal["monet", "chebyshev"]

SUPERPIXELS = 75
# The value at which SLIC returns about as many superpixels as it is asked for.
COMPACTNESS = 0.33
MAPS = [16, 32, 64]


@dataclass(frozen=True)
class SuperpixelRecipe(Settings):
    split: ImageSplit = setting("holdout", "paper", "which images train")
    filter: Filter = setting("monet", "paper", "the convolution")
    kernels: int = setting(25, "paper", "J, or the number of Chebyshev terms", 2, 100)
    dropout: float = setting(0.0, "ours", "rate after the hidden dense layer", 0, 0.99)
    learning_rate: float = setting(0.01, "ours", "Adam's rate, which falls tenfold in all", 1e-8)
    weight_decay: float = setting(1e-4, "paper", "L2 penalty", 0)
    batch_size: int = setting(64, "ours", "images in a minibatch", 1)
    epochs: int = setting(5, "ours", "epochs; the best on validation is tested", 1)

    def graph(self, seed: int) -> SparseMatrix:
        """The first digit's adjacency matrix, whatever the seed."""
        data = load(self.dataset)
        finest, *_ = unions(as_graphs(data.x[:1], data.y[:1]).levels, torch.tensor([0]))
        return _links(finest, data.x)


class Digits(NamedTuple):
    intensities: Tensor
    levels: list[Level]
    labels: Tensor


def as_graphs(images: Tensor, labels: Tensor) -> Digits:
    """The same for every seed."""
    random, parts = Generator().manual_seed(0), []
    for chunk in images.view(-1, SIDE, SIDE).split(1000):
        segments = on_disk(segment)(chunk.double().numpy(), SUPERPIXELS, COMPACTNESS)
        parts.append(superpixel_levels(chunk.double(), torch.from_numpy(segments).long(), random))
    intensities, levels = zip(*parts, strict=True)
    joined = [Level(*map(_joined, zip(*level, strict=True))) for level in zip(*levels, strict=True)]
    return Digits(_joined(intensities).to(images), joined, labels)


def _joined(chunks: tuple[Tensor, ...]) -> Tensor:
    shape = [max(sizes) for sizes in zip(*(chunk.shape[1:] for chunk in chunks), strict=True)]
    whole = chunks[0].new_full((sum(map(len, chunks)), *shape), NONE)
    for rows, chunk in zip(whole.split(len(chunks[0])), chunks, strict=True):
        rows[tuple(map(slice, chunk.shape))] = chunk
    return whole


@lru_cache(maxsize=1)
def digits(dataset: str) -> Digits:
    data = load(dataset)
    return as_graphs(data.x, data.y)


def network(recipe: SuperpixelRecipe, random: Generator) -> SuperpixelNetwork:
    convs: list[Any] = []
    widths = [1, *MAPS]
    for inputs, maps in zip(widths, MAPS, strict=False):
        if recipe.filter == "monet":
            draws = torch.rand(recipe.kernels, 2, generator=random)
            means = draws * torch.tensor([1.5, 2 * torch.pi]) - torch.tensor([0, torch.pi])
            convs.append(PatchConv(inputs, maps, Gaussians(means, spread=0.5), recipe.kernels))
        else:
            convs.append(ChebConv(inputs, maps, recipe.kernels - 1))
        fan_in = inputs * recipe.kernels
        nn.init.normal_(convs[-1].weight, std=(2 / fan_in) ** 0.5, generator=random)
    head = DenseHead([MAPS[-1], 128, CLASSES], recipe.dropout)
    for layer in head.layers:
        reset_dense(cast(nn.Linear, layer), random)
    return SuperpixelNetwork(convs, MAPS, head)


def spacing(depth: int) -> float:
    """About how many pixels lie between neighbours at this level. It is the unit of distance."""
    return SIDE / SUPERPIXELS**0.5 * 2**depth


def _operator(recipe: SuperpixelRecipe, level: Union, depth: int, like: Tensor) -> Any:
    if recipe.filter == "monet":
        return polar_patches(level.pattern, level.places.to(like) / spacing(depth))
    # The scaled Laplacian, with the bound 2 for its largest eigenvalue.
    return -1 * normalized_adjacency(_links(level, like))


def _links(level: Union, like: Tensor) -> SparseMatrix:
    return SparseMatrix(level.pattern, (level.pattern.rows != level.pattern.columns).to(like))


def logits(
    recipe: SuperpixelRecipe,
    model: SuperpixelNetwork,
    graphs: Digits,
    images: Tensor,
    random: Generator | None = None,
) -> Tensor:
    levels, like = unions(graphs.levels, images), graphs.intensities
    x = graphs.intensities.flatten()[levels[0].children]
    operators = [_operator(recipe, level, depth, like) for depth, level in enumerate(levels)]
    return model(x, levels, operators, random)


@torch.no_grad()
def accuracy(
    recipe: SuperpixelRecipe, model: SuperpixelNetwork, graphs: Digits, images: Tensor
) -> float:
    scores = torch.cat([logits(recipe, model, graphs, batch) for batch in images.split(100)])
    require_finite(scores)
    return percent_right(scores, graphs.labels[images])


def fit(
    recipe: SuperpixelRecipe, graphs: Digits, split: Split, seed: int, trace: Trace | None = None
) -> SuperpixelNetwork:
    if not len(split.validation):
        raise ReprolibError("This recipe chooses its epoch on validation. Use the split holdout.")
    model = network(recipe, generator(seed, "weights")).to(graphs.intensities)
    order, random = generator(seed, "training"), generator(seed, "dropout", graphs.labels.device)

    def losses() -> Iterator[Tensor]:
        for batch in shuffled(split.train, order).split(recipe.batch_size):
            yield cross_entropy(logits(recipe, model, graphs, batch, random), graphs.labels[batch])

    def error() -> float:
        return -accuracy(recipe, model, graphs, split.validation)

    optimiser = torch.optim.Adam(
        model.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
    )
    fit_best(model, optimiser, losses, error, epochs=recipe.epochs, decay=0.1, trace=trace)
    return model


def run(recipe: SuperpixelRecipe, seed: int, device: str) -> Outcome:
    split = make_split(recipe.split, load(recipe.dataset), Generator()).to(device)
    intensities, levels, labels = digits(recipe.dataset)
    moved = [Level(*(table.to(device) for table in level)) for level in levels]
    graphs = Digits(intensities.to(device), moved, labels.to(device))
    model = fit(recipe, graphs, split, seed)
    parts = {"accuracy": split.test, "validation": split.validation}
    extras = {
        "test_size": len(split.test),
        "superpixels": round((levels[0].neighbours[:, :, 0] >= 0).sum().item() / len(labels), 2),
    }
    scores = {name: accuracy(recipe, model, graphs, part) for name, part in parts.items()}
    return Outcome(scores, recipe.epochs, extras)


def probe(recipe: SuperpixelRecipe) -> Trace:
    data, trace, few = load(recipe.dataset), Trace(), torch.arange(10)
    graphs = as_graphs(data.x[:10], data.y[:10])
    graphs = graphs._replace(intensities=graphs.intensities.double())
    fit(recipe.changed({"epochs": 3}), graphs, Split(few, few, few), 0, trace)
    return trace


SUPERPIXEL_TABLE = Experiment(
    "monet_superpixels",
    "MoNet and ChebNet on MNIST as superpixels, for five epochs (Table 2)",
    run,
    {SuperpixelRecipe("mnist", filter=name): 1 for name in get_args(Filter)},
    probe,
    {"dataset": BUNDLED},
)
