"""DCNN on whole graphs, under any readout, nonlinearity and optimiser."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import degree, scatter

from reprolib.baselines.linear import best_on_validation, converged_logistic
from reprolib.datasets import load
from reprolib.datasets.splits import Split, errica_fold, make_split
from reprolib.errors import ReprolibError
from reprolib.graph.batching import Groups
from reprolib.graph.refinement import row_colours
from reprolib.methods import GraphDCNN
from reprolib.methods.dcnn_graphs import Nonlinearity, Readout
from reprolib.papers.dcnn.hinge import HingeLearner, HingeRecipe, all_scores
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training import Collate, Learner, Problem, Recipe, generator, trace
from reprolib.training.loop import train
from reprolib.training.metrics import class_scores, norms

SIZE_BINS = 5


@dataclass(frozen=True)
class GraphProtocol(Recipe):
    """What the nodes carry and how the graphs are split, for DCNN and its baselines alike."""

    features: Literal["labels", "degree"] = setting(
        "labels", "paper", "one-hot node labels (a constant if there are none), or the degree"
    )
    split: Literal["thirds", "tenths", "errica"] = setting(
        "thirds", "paper", "how graphs are split into training, validation and test"
    )

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": "mutag", "split": "thirds"}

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
class DcnnGraphRecipe(HingeRecipe, GraphProtocol):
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

    def model(self, problem: Problem, seed: int) -> GraphDCNN:
        max_nodes = int(problem.data.batch.bincount().max())
        model = GraphDCNN(
            problem.num_features,
            problem.outputs,
            self.hops,
            self.readout,
            self.nonlinearity,
            max_nodes,
        )
        model.reset_parameters(generator(seed, "weights"))
        return model.to(problem.data.x)

    def build(self, problem: Problem, seed: int) -> Learner:
        model, batch_size = (
            self.model(problem, seed),
            max(len(problem.split.train) // self.batches, 1),
        )
        collate, scores = shortcut(model, problem.data)
        return HingeLearner(model, problem, collate, scores, batch_size, seed)

    def solve(self, problem: Problem, seed: int) -> Outcome | None:
        if self.optimiser == "adagrad":
            return None
        return self.outcome(*predict(self, problem, seed), problem)

    def probe(self) -> list[float]:
        data = self.load()
        data.x, split = data.x.double(), self.draw_split(data, 0)
        if self.optimiser == "converged":
            features = fixed_features(self, self.problem_on(data, split), 0)
            return norms((features, *converged_logistic(features, data.y, split)))
        few = split._replace(train=split.train[:60])
        return trace(replace(self, batches=3), self.problem_on(data, few), epochs=1)


def shortcut(model: GraphDCNN, data: Data) -> tuple[Collate, Callable[..., Tensor]]:
    """A feed and a function that together give rows of ``model(...)``, repeating no fixed work."""
    groups, diffused = Groups(data.batch, len(data.y)), model.diffuse(data.x, data.edge_index)
    if model.nonlinearity == "after" and model.readout != "attention":
        pooled = model.read_out(diffused.flatten(1), data.batch, groups.sizes)
        return lambda graphs: (pooled[graphs], groups.sizes[graphs]), model.classify

    # Most atoms have the same surroundings as many others, so each kind is described once.
    kind = torch.from_numpy(row_colours(diffused.flatten(1).numpy()))
    example = scatter(torch.arange(len(kind)), kind, reduce="min")
    kinds = diffused[example]

    def collate(graphs: Tensor) -> tuple[Tensor, ...]:
        nodes, batch = groups.members(graphs)
        present, place = kind[nodes].unique(return_inverse=True)
        return kinds.index_select(0, present), place, batch, groups.sizes[graphs]

    def scores(present: Tensor, place: Tensor, batch: Tensor, sizes: Tensor) -> Tensor:
        described = model.describe_nodes(present).index_select(0, place)
        return model.classify(model.read_out(described, batch, sizes), sizes)

    return collate, scores


@torch.no_grad()
def fixed_features(recipe: DcnnGraphRecipe, problem: Problem, seed: int) -> np.ndarray:
    """The readout with untrained weights, scaled so that f leaves its linear range.

    Each weight of the convolution is one over the root mean square of its input on the training
    graphs. The per-node network, if there is one, keeps its random initial weights.
    """
    data = problem.data
    model, groups = recipe.model(problem, seed), Groups(data.batch, len(data.y))
    diffused = model.diffuse(data.x, data.edge_index)
    training_nodes, _ = groups.members(problem.split.train)
    scale = diffused[training_nodes].square().mean(dim=0).sqrt()
    model.conv.weight.copy_(torch.where(scale > 0, 1 / scale, 0))
    graphs = model.read_out(model.describe_nodes(diffused), data.batch, groups.sizes)
    return model.with_size(graphs, groups.sizes).numpy()


def predict(recipe: DcnnGraphRecipe, problem: Problem, seed: int) -> tuple[Tensor, int]:
    """Every graph's class scores, and the number of epochs."""
    if recipe.optimiser == "adagrad":
        fitted = train(recipe, problem, seed)
        return all_scores(fitted.learner), fitted.history.epochs
    labels, split = problem.data.y, problem.split
    fits = converged_logistic(fixed_features(recipe, problem, seed), labels, split)
    return torch.from_numpy(best_on_validation(fits, labels, split)), 0


def run_with_errors(recipe: DcnnGraphRecipe, seed: int, device: str) -> Outcome:
    """A run that also keeps its confusion matrix, and its accuracy by fifths of graph size."""
    problem = recipe.problem(seed, device)
    labels, split = problem.data.y, problem.split
    by_size = problem.data.batch.bincount().argsort(stable=True).argsort()
    scores, epochs = predict(recipe, problem, seed)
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
