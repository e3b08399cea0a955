"""DCNN's training, which is the same for nodes, graphs and edges: AdaGrad on a hinge loss."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training import (
    Collate,
    Examples,
    Fitted,
    Learner,
    Measure,
    Problem,
    Recipe,
    TrainerConfig,
    Window,
    generator,
)
from reprolib.training.batches import minibatches
from reprolib.training.metrics import class_scores

# Examples scored at once. Activations of this size stay in the processor's cache.
CHUNK = 128


def hinge_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """The mean of max(0, 1 + best wrong score - true score)."""
    true = scores.gather(1, labels[:, None])
    rival = scores.scatter(1, labels[:, None], -torch.inf).amax(dim=1, keepdim=True)
    return torch.relu(1 + rival - true).mean()


class HingeLearner(Learner):
    def __init__(
        self,
        model: nn.Module,
        problem: Problem,
        collate: Collate,
        scores: Callable[..., Tensor],
        batch_size: int,
        seed: int,
    ) -> None:
        batches = minibatches(collate, problem, batch_size, generator(seed, "training"))
        super().__init__(model, problem, collate, scores, batches=batches, chunk=CHUNK)
        self.batch_size = batch_size

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        return self.mean_loss(batch)

    def mean_loss(self, examples: Examples) -> Tensor:
        scores = [self.forward(*part) for part in examples.parts]
        parts = zip(scores, examples.targets.split([len(each) for each in scores]), strict=True)
        totals = [len(labels) * hinge_loss(part, labels) for part, labels in parts]
        return torch.stack(totals).sum() / len(examples.targets)


@dataclass(frozen=True)
class HingeRecipe(Recipe):
    hops: int = setting(2, "paper", "longest walk, H", 0, 50)
    learning_rate: float = setting(0.05, "paper", "AdaGrad's rate", 1e-8)
    max_epochs: int = setting(100, "authors' code", "most epochs", 1)
    window: int = setting(5, "authors' code", "epochs that early stopping averages", 1)
    validation_step: bool = setting(False, "paper", "also update on the validation set")

    def trainer(self, problem: Problem) -> TrainerConfig:
        return TrainerConfig(
            self.adagrad,
            self.max_epochs,
            stop=Window(self.window),
            validation_step=self.validation_step,
        )

    def adagrad(self, model: nn.Module) -> torch.optim.Optimizer:
        # Lasagne, which the authors used, has its 1e-6 under the square root.
        return torch.optim.Adagrad(
            model.parameters(), self.learning_rate, initial_accumulator_value=1e-6, eps=0
        )

    def validation(self, learner: Learner, problem: Problem) -> Measure:
        assert isinstance(learner, HingeLearner)
        chunk = max(learner.batch_size, CHUNK)
        examples = Examples.of(learner.collate, learner.targets, problem.split.validation, chunk)
        return Measure(HingeLearner.mean_loss, examples)

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        return self.outcome(all_scores(fitted.learner), fitted.history.epochs, problem)

    def outcome(self, scores: Tensor, epochs: int, problem: Problem) -> Outcome:
        """From every example's class scores."""
        test = problem.split.test
        measured = class_scores(problem.data.y, scores.argmax(dim=1), problem.split)
        return Outcome(measured, epochs, {}, Predictions.of(scores[test], test))


def all_scores(learner: Learner) -> Tensor:
    return learner.predict(torch.arange(len(learner.targets)))
