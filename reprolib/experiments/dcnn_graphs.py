"""DCNN on whole graphs: one run, under any readout, nonlinearity and optimiser."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import degree, scatter

from reprolib.baselines.linear import best_on_validation, converged_logistic
from reprolib.datasets import load
from reprolib.datasets.splits import Split, errica_fold, make_split
from reprolib.errors import ReprolibError
from reprolib.experiments.dcnn import HingeRecipe
from reprolib.graph.batching import Groups
from reprolib.graph.refinement import row_colours
from reprolib.methods.dcnn_graphs import GraphDCNN, Nonlinearity, Readout
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import Settings, setting
from reprolib.training.metrics import class_scores
from reprolib.training.seeds import generator
from reprolib.training.trace import Trace, norms

SIZE_BINS = 5


@dataclass(frozen=True)
class GraphProtocol(Settings):
    """What the nodes carry and how the graphs are split, for DCNN and its baselines alike."""

    features: Literal["labels", "degree"] = setting(
        "labels", "paper", "one-hot node labels (a constant if there are none), or the degree"
    )
    split: Literal["thirds", "tenths", "errica"] = setting(
        "thirds", "paper", "how graphs are split into training, validation and test"
    )

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.dataset, self._folds) if self.split == "errica" else (self.dataset,)

    @property
    def _folds(self) -> str:
        # Errica et al. drew separate folds for their experiment with degrees.
        with_degrees = (self.dataset, self.features) == ("imdb-binary", "degree")
        return f"errica-{self.dataset}" + ("-degree" if with_degrees else "")

    def load(self) -> Data:
        data = load(self.dataset)
        if self.features == "degree":
            data.x = degree(data.edge_index[1], data.num_nodes)[:, None]
        return data

    def draw_split(self, data: Data, seed: int) -> Split:
        if self.split == "errica":
            return errica_fold(self._folds, seed)
        return make_split(self.split, data, generator(seed, "split"))


@dataclass(frozen=True)
class GraphRecipe(HingeRecipe, GraphProtocol):
    max_epochs: int = setting(500, "authors' code", "most epochs", 1)
    batches: int = setting(10, "authors' code", "a minibatch is the training set over this", 1)
    readout: Readout = setting("padded", "authors' code", "how nodes are combined")
    nonlinearity: Nonlinearity = setting("after", "paper", "where f stands, against the readout")
    optimiser: Literal["adagrad", "converged"] = setting(
        "adagrad", "paper", "the paper's training, or a converged fit of the last layer"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.readout, self.optimiser) == ("attention", "converged"):
            raise ReprolibError("Attention has to be learned, so it needs optimiser=adagrad.")


def build(recipe: GraphRecipe, data: Data, seed: int) -> GraphDCNN:
    classes, max_nodes = int(data.y.max()) + 1, int(data.batch.bincount().max())
    model = GraphDCNN(
        data.num_features, classes, recipe.hops, recipe.readout, recipe.nonlinearity, max_nodes
    )
    model.reset_parameters(generator(seed, "weights"))
    return model.to(data.x)


def scorer(model: GraphDCNN, data: Data) -> Callable[[Tensor], Tensor]:
    """From some graphs' indices to their rows of ``model(...)``, repeating no fixed work."""
    groups, diffused = Groups(data.batch, len(data.y)), model.diffuse(data.x, data.edge_index)
    if model.nonlinearity == "after" and model.readout != "attention":
        pooled = model.read_out(diffused.flatten(1), data.batch, groups.sizes)
        return lambda graphs: model.classify(pooled[graphs], groups.sizes[graphs])

    # Most atoms have the same surroundings as many others, so each kind is described once.
    kind = torch.from_numpy(row_colours(diffused.flatten(1).cpu().numpy())).to(data.x.device)
    example = scatter(torch.arange(len(kind), device=kind.device), kind, reduce="min")
    kinds = diffused[example]

    def scores(graphs: Tensor) -> Tensor:
        (nodes, batch), sizes = groups.members(graphs), groups.sizes[graphs]
        present, place = kind[nodes].unique(return_inverse=True)
        described = model.describe_nodes(kinds.index_select(0, present)).index_select(0, place)
        return model.classify(model.read_out(described, batch, sizes), sizes)

    return scores


def fit_adagrad(
    recipe: GraphRecipe, data: Data, split: Split, seed: int, trace: Trace | None = None
) -> tuple[Tensor, int]:
    """Every graph's class scores after the paper's training, and the number of epochs."""
    model = build(recipe, data, seed)
    scores = scorer(model, data)
    batch_size = max(len(split.train) // recipe.batches, 1)
    return recipe.train(model, scores, data.y, split, seed, batch_size, trace)


@torch.no_grad()
def fixed_features(recipe: GraphRecipe, data: Data, split: Split, seed: int) -> np.ndarray:
    """The readout with untrained weights, scaled so that f leaves its linear range.

    Each weight of the convolution is one over the root mean square of its input on the training
    graphs. The per-node network, if there is one, keeps its random initial weights.
    """
    model, groups = build(recipe, data, seed), Groups(data.batch, len(data.y))
    diffused = model.diffuse(data.x, data.edge_index)
    training_nodes, _ = groups.members(split.train.to(data.x.device))
    scale = diffused[training_nodes].square().mean(dim=0).sqrt()
    model.conv.weight.copy_(torch.where(scale > 0, 1 / scale, 0))
    graphs = model.read_out(model.describe_nodes(diffused), data.batch, groups.sizes)
    return model.with_size(graphs, groups.sizes).cpu().numpy()


def predict(recipe: GraphRecipe, data: Data, split: Split, seed: int) -> tuple[Tensor, int]:
    """Every graph's class scores, on the CPU, and the number of epochs."""
    if recipe.optimiser == "adagrad":
        scores, epochs = fit_adagrad(recipe, data, split, seed)
        return scores.cpu(), epochs
    labels = data.y.cpu()
    fits = converged_logistic(fixed_features(recipe, data, split, seed), labels, split)
    return torch.from_numpy(best_on_validation(fits, labels, split)), 0


def run(recipe: GraphRecipe, seed: int, device: str) -> Outcome:
    data = recipe.load()
    split = recipe.draw_split(data, seed)
    scores, epochs = predict(recipe, data.to(device), split, seed)
    tested = Predictions.of(scores[split.test], split.test)
    return Outcome(class_scores(data.y, scores.argmax(dim=1), split), epochs, {}, tested)


def run_with_errors(recipe: GraphRecipe, seed: int, device: str) -> Outcome:
    """A run that also keeps its confusion matrix, and its accuracy by fifths of graph size."""
    data = recipe.load()
    split, labels = recipe.draw_split(data, seed), data.y
    by_size = data.batch.bincount().argsort(stable=True).argsort()
    scores, epochs = predict(recipe, data.to(device), split, seed)
    predicted = scores.argmax(dim=1)
    truth, guess, classes = labels[split.test], predicted[split.test], int(labels.max()) + 1
    fifth = (SIZE_BINS * by_size // len(labels))[split.test]
    extras = {
        "confusion": (truth * classes + guess)
        .bincount(minlength=classes**2)
        .view(classes, -1)
        .tolist(),
        "tested": fifth.bincount(minlength=SIZE_BINS).tolist(),
        "correct": fifth[truth == guess].bincount(minlength=SIZE_BINS).tolist(),
    }
    return Outcome(class_scores(labels, predicted, split), epochs, extras)


def probe(recipe: GraphRecipe) -> list[float]:
    data = recipe.load()
    data.x, split = data.x.double(), recipe.draw_split(data, 0)
    if recipe.optimiser == "converged":
        features = fixed_features(recipe, data, split, 0)
        return norms((features, *converged_logistic(features, data.y, split)))
    trace = Trace()
    few = split._replace(train=split.train[:60])
    fit_adagrad(recipe.changed({"max_epochs": 1, "batches": 3}), data, few, 0, trace)
    return trace
