"""Classifying images as signals on one graph of pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.optim.lr_scheduler import ExponentialLR
from torch_geometric.data import Data

from reprolib.datasets.splits import ImageSplit, Split
from reprolib.graph import SparseMatrix
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training import Fitted, Learner, Problem, Recipe, TrainerConfig, generator, trace
from reprolib.training.batches import minibatches, with_rows
from reprolib.training.loop import train
from reprolib.training.metrics import percent_right

SIDE = 28
CLASSES = 10
MNIST_5K = "mnist-5k"
EVALUATION_BATCH = 100


class Classifier(NamedTuple):
    """A network with all that it needs besides images.

    Attributes:
        model: Takes the chosen pixels and then ``operators``, unless there are none.
        pixels: For each of the model's inputs, its pixel. At -1 it gets a zero.
        operators: One for each graph convolution.
    """

    model: nn.Module
    pixels: Tensor
    operators: list[Any] | None = None

    def __call__(self, images: Tensor, random: Generator | None = None) -> Tensor:
        signals = images.index_select(1, self.pixels.clamp(min=0)) * (self.pixels >= 0)
        graphs = [] if self.operators is None else [self.operators]
        return self.model(signals, *graphs, random)

    def to(self, like: Tensor) -> "Classifier":
        operators = self.operators and [operator.to(like) for operator in self.operators]
        return Classifier(self.model.to(like), self.pixels.to(like.device), operators)


class ImageLearner(Learner):
    def __init__(
        self, classifier: Classifier, problem: Problem, batch_size: int, seed: int
    ) -> None:
        images, self.classifier = problem.data.x, classifier.to(problem.data.x)
        model, pixels, operators = self.classifier
        collate = with_rows(images, pixels, operators, generator(seed, "dropout"))

        def logits(
            images: Tensor, pixels: Tensor, operators: Any, random: Generator, rows: Tensor
        ) -> Tensor:
            return Classifier(model, pixels, operators)(images[rows], random)

        batches = minibatches(collate, problem, batch_size, generator(seed, "training"))
        super().__init__(model, problem, collate, logits, batches=batches, chunk=EVALUATION_BATCH)


@dataclass(frozen=True)
class ImageRecipe(Recipe):
    """For any method on MNIST."""

    split: ImageSplit = setting("standard", "paper", "which images train")

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": MNIST_5K}

    def graph(self, seed: int) -> SparseMatrix:
        """The adjacency matrix of the pixels."""
        raise NotImplementedError

    def ten_images(self) -> Problem:
        """What a probe trains on."""
        data, ten = self.load(), torch.arange(10)
        return self.problem_on(Data(x=data.x[ten].double(), y=data.y[ten]), Split(ten, ten, ten))


@dataclass(frozen=True)
class PixelRecipe(ImageRecipe):
    """SGD for a fixed number of epochs. A method adds its classifier and its optimiser."""

    learning_rate: float = setting(0.1, "paper", "SGD's rate, with momentum 0.9", 1e-8)
    decay: float = setting(1.0, "paper", "factor on the rate after each epoch", 1e-8, 1)
    batch_size: int = setting(100, "ours", "images in a minibatch", 1)
    epochs: int = setting(20, "ours", "epochs; the last weights are tested", 1)

    def classifier(self, seed: int) -> Classifier:
        """Untrained, on the CPU, and with operators in double precision."""
        raise NotImplementedError

    def optimiser(self, model: nn.Module) -> torch.optim.SGD:
        raise NotImplementedError

    def build(self, problem: Problem, seed: int) -> Learner:
        return ImageLearner(self.classifier(seed), problem, self.batch_size, seed)

    def trainer(self, problem: Problem) -> TrainerConfig:
        return TrainerConfig(self.optimiser, self.epochs, partial(ExponentialLR, gamma=self.decay))

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        train, validation, test = problem.split
        parts = {"accuracy": test, "validation": validation, "training": train[:5000]}
        scores = {name: fitted.score(part) for name, part in parts.items() if len(part)}
        return Outcome(
            scores, self.epochs, {"parameters": fitted.parameters, "test_size": len(test)}
        )

    def probe(self) -> list[float]:
        return trace(replace(self, batch_size=10), self.ten_images(), epochs=3)


def classifier_of(fitted: Fitted) -> Classifier:
    """A copy on the CPU."""
    assert isinstance(fitted.learner, ImageLearner)
    return fitted.learner.classifier._replace(model=fitted.model_on_cpu())


def trained(recipe: PixelRecipe, seed: int, device: str) -> tuple[Classifier, Outcome]:
    problem = recipe.problem(seed, device)
    fitted = train(recipe, problem, seed)
    return classifier_of(fitted), recipe.score(fitted, problem)


@torch.no_grad()
def accuracy_under(recipe: PixelRecipe, classifier: Classifier, operator: Any) -> float:
    """A trained classifier's test accuracy when its filters are given another operator."""
    data, split, *_ = recipe.problem(0, "cpu")
    moved = classifier._replace(operators=[operator.to(data.x)])
    scores = torch.cat([moved(batch) for batch in data.x[split.test].split(EVALUATION_BATCH)])
    return percent_right(scores, data.y[split.test]).item()
