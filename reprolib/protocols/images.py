"""Classifying images as signals on one graph of pixels."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.optim.lr_scheduler import ExponentialLR
from torch_geometric.data import Data

from reprolib.datasets.splits import Split
from reprolib.metrics import accuracy
from reprolib.training import (
    Config,
    Fitted,
    Hyperparameter,
    Learner,
    Outcome,
    Problem,
    Protocol,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import minibatches, with_rows
from reprolib.training.loop import train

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


def ten_images(config: Config) -> Problem:
    """What a step check trains on."""
    data, ten = config.load(), torch.arange(10)
    return config.problem_on(Data(x=data.x[ten].double(), y=data.y[ten]), Split(ten, ten, ten))


def pixel_protocol(
    hyperparameters: Mapping[str, Hyperparameter],
    classifier: Callable[[Config, int], Classifier],
    optimiser: Callable[[Config, nn.Module], torch.optim.SGD],
    **parts: Any,
) -> Protocol:
    """SGD for a fixed number of epochs.

    ``classifier`` gives a seed's, untrained, on the CPU, and with operators in double precision.
    """

    def build(config: Config, problem: Problem, seed: int) -> Learner:
        return ImageLearner(classifier(config, seed), problem, config.batch_size, seed)

    def trainer(config: Config, problem: Problem) -> TrainerConfig:
        rates = partial(ExponentialLR, gamma=config.decay)
        return TrainerConfig(partial(optimiser, config), config.epochs, rates)

    return Protocol(
        hyperparameters=hyperparameters,
        examples="images",
        build=build,
        trainer=trainer,
        score=pixel_score,
        step_check=three_steps,
        step_overrides={"dataset": MNIST_5K},
    ).but(**parts)


def pixel_score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    train, validation, test = problem.split
    parts = {"accuracy": test, "validation": validation, "training": train[:5000]}
    scores = {name: fitted.score(part) for name, part in parts.items() if len(part)}
    return Outcome(scores, config.epochs, {"parameters": fitted.parameters, "test_size": len(test)})


def three_steps(config: Config) -> list[float]:
    return trace(config.override(batch_size=10), ten_images(config), epochs=3)


def classifier_of(fitted: Fitted) -> Classifier:
    """A copy on the CPU."""
    assert isinstance(fitted.learner, ImageLearner)
    return fitted.learner.classifier._replace(model=fitted.model_on_cpu())


def trained(config: Config, seed: int, device: str) -> tuple[Classifier, Outcome]:
    problem = config.problem(seed, device)
    fitted = train(config, problem, seed)
    return classifier_of(fitted), config.protocol.score(config, fitted, problem)


@torch.no_grad()
def accuracy_under(config: Config, classifier: Classifier, operator: Any) -> float:
    """A trained classifier's test accuracy when its filters are given another operator."""
    data, split, *_ = config.problem(0, "cpu")
    moved = classifier._replace(operators=[operator.to(data.x)])
    scores = torch.cat([moved(batch) for batch in data.x[split.test].split(EVALUATION_BATCH)])
    return accuracy(scores, data.y[split.test]).item()
