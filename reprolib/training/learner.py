"""A network together with its prepared data, and what can be measured on it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from reprolib.errors import ReprolibError
from reprolib.metrics import accuracy
from reprolib.training.batches import Batches, Collate, Examples, chunks, full_batch
from reprolib.training.objectives import Objective
from reprolib.training.problem import Problem
from reprolib.training.sending import Sender


class Measure(NamedTuple):
    """A number that is computed on the same examples again and again, as the weights change."""

    function: Callable[[Any, Examples], Tensor]
    examples: Examples


class Learner(nn.Module):
    """All that :func:`~reprolib.training.loop.fit` needs to know of a network.

    Args:
        model: The network, with its initial weights.
        problem: What it trains on.
        collate: Gives the arguments for any examples, on the CPU.
        call: Turns those into a row of outputs for each example. The default is the model. It
            must take all its data as arguments, since only those are sent to the device.
        batches: The default is one batch of all training examples.
        objective: The default is the problem's.
        chunk: The most examples that are scored at once. The default is all.

    Attributes:
        runs: The shape of a loss or a measure. It is empty, but in a stack of runs.
        seen: Outputs that the latest calls have left for measures, to save computing them twice.
    """

    runs: tuple[int, ...] = ()

    def __init__(
        self,
        model: nn.Module,
        problem: Problem,
        collate: Collate,
        call: Callable[..., Tensor] | None = None,
        *,
        batches: Batches | None = None,
        objective: Objective | None = None,
        chunk: int | None = None,
    ) -> None:
        super().__init__()
        self.send = Sender(torch.device(problem.device))
        self.model: Any = model.to(problem.device, problem.data.x.dtype)
        self.collate, self._call, self.chunk = collate, call or model.__call__, chunk
        self.targets = problem.data.y
        self.objective = objective or problem.objective
        self.batches = batches or full_batch(collate, problem)
        self.seen: dict[str, Tensor] = {}

    def forward(self, *arguments: Any) -> Tensor:
        return self._call(*arguments)

    def examples(self, rows: Tensor) -> Examples:
        return Examples.of(self.collate, self.targets, rows, self.chunk)

    def outputs(self, examples: Examples) -> Tensor:
        outputs = [self.forward(*part) for part in examples.parts]
        return outputs[0] if len(outputs) == 1 else torch.cat(outputs)

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        """What a step lowers. Epochs count from 1."""
        return self.objective.loss(self.outputs(batch), batch.targets)

    @torch.no_grad()
    def measure(self, measure: Measure) -> Tensor:
        return measure.function(self, self.send(measure.examples))

    @torch.no_grad()
    def predict(self, rows: Tensor) -> Tensor:
        """These examples' outputs, on the CPU. ``fit`` leaves the learner in the mode for this."""
        parts = (self.send(self.collate(part)) for part in chunks(rows, self.chunk))
        outputs = torch.cat([self.forward(*part) for part in parts]).cpu()
        require_finite(outputs)
        return outputs


def objective_error(learner: Learner, examples: Examples) -> Tensor:
    return learner.objective.error(learner.outputs(examples), examples.targets)


def percent_correct(learner: Learner, examples: Examples) -> Tensor:
    return accuracy(learner.outputs(examples), examples.targets)


def negative_accuracy(learner: Learner, examples: Examples) -> Tensor:
    """An error by which equally accurate epochs tie."""
    return -percent_correct(learner, examples)


def require_finite(outputs: Tensor) -> None:
    if not outputs.isfinite().all():
        raise ReprolibError("Training diverged: a score is not finite. Try a lower learning_rate.")
