"""Looking on at a run. Nothing that an observer sees can change it."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

from reprolib.training.learner import Learner, Measure
from reprolib.training.progress import Progress


class Observer:
    """The loop calls these, and ``values`` collects what they see."""

    def __init__(self) -> None:
        self.values: list[float] = []

    def before_epoch(self) -> None: ...

    def after_backward(self, learner: Learner, loss: Tensor) -> None: ...

    def after_epoch(self) -> None: ...

    def after_check(self, learner: Learner, progress: Progress) -> None: ...


class Trace(Observer):
    """The loss and the gradient norm of each step. ``reprolib verify`` compares these."""

    def after_backward(self, learner: Learner, loss: Tensor) -> None:
        gradients = [weight.grad for weight in learner.parameters() if weight.grad is not None]
        self.values += [loss.item(), torch.nn.utils.get_total_norm(gradients).item()]


class Stopwatch(Observer):
    """The milliseconds that a step takes in each epoch, with the drawing of its batch."""

    def __init__(self, clock: Callable[[], float]) -> None:
        super().__init__()
        self.clock = clock

    def before_epoch(self) -> None:
        self.start, self.steps = self.clock(), 0

    def after_backward(self, learner: Learner, loss: Tensor) -> None:
        self.steps += 1

    def after_epoch(self) -> None:
        self.values.append(1000 * (self.clock() - self.start) / max(self.steps, 1))


class Watch(Observer):
    """A measure, such as the test score, at every check or only at some.

    Args:
        measure: What to compute.
        when: At every ``check``, at those that reach the validation ``record``, or at the ``end``
            of a schedule that does not stop early.
    """

    def __init__(self, measure: Measure, when: Literal["check", "record", "end"] = "check") -> None:
        super().__init__()
        self.measure, self.when = measure, when

    def after_check(self, learner: Learner, progress: Progress) -> None:
        if self.when == "record" and progress.errors.record_epoch != progress.epoch:
            return
        if self.when == "end" and progress.epoch < progress.schedule.epochs:
            return
        self.values.append(learner.measure(self.measure).item())
