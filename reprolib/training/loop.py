"""The one training loop, from a recipe and a seed to a score."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from torch import Tensor
from torch.nn.utils import clip_grad_value_

from reprolib.study.experiment import Outcome
from reprolib.training.batches import Examples
from reprolib.training.callbacks import Callback, Trace
from reprolib.training.fitted import Fitted
from reprolib.training.learner import Learner, Measure
from reprolib.training.normalisation import MINIBATCHES, refresh_statistics
from reprolib.training.problem import Problem
from reprolib.training.progress import History, Progress
from reprolib.training.recipe import Recipe
from reprolib.training.trainer import TrainerConfig


def run(recipe: Recipe, seed: int, device: str) -> Outcome:
    """One run on the recipe's data set."""
    return run_on(recipe, recipe.problem(seed, device), seed)


def run_on(recipe: Recipe, problem: Problem, seed: int) -> Outcome:
    return recipe.solve(problem, seed) or recipe.score(train(recipe, problem, seed), problem)


def train(recipe: Recipe, problem: Problem, seed: int) -> Fitted:
    learner = recipe.build(problem, seed)
    validation, callbacks = recipe.validation(learner, problem), recipe.callbacks(learner, problem)
    (history,) = fit(learner, recipe.trainer(problem), validation, callbacks.values())
    observed = {name: callback.values() for name, callback in callbacks.items()}
    return Fitted(recipe, learner, problem.scaling, history, observed)


def trace(
    recipe: Recipe, problem: Problem, learner: Learner | None = None, **shorter: Any
) -> list[float]:
    """The losses and gradient norms of seed 0, with these changes to the schedule."""
    learner, steps = learner or recipe.build(problem, 0), Trace()
    trainer = replace(recipe.trainer(problem), **shorter)
    fit(learner, trainer, recipe.validation(learner, problem), [steps])
    return steps.values()


def fit(
    learner: Learner,
    trainer: TrainerConfig,
    validation: Measure | None = None,
    callbacks: Collection[Callback] = (),
) -> list[History]:
    """Train to the end, and leave the learner in evaluation mode with the weights to keep.

    Returns one history, or one for each run if the learner is a stack.
    """
    (progress,) = deque(checks(learner, trainer, validation, callbacks), maxlen=1)
    return progress.finish()


def checks(
    learner: Learner,
    trainer: TrainerConfig,
    validation: Measure | None = None,
    callbacks: Collection[Callback] = (),
) -> Iterator[Progress]:
    """Train, and pause after each look at the validation set. The benchmark times these."""
    optimiser = trainer.optimiser(learner.model)
    rates = trainer.rates(optimiser) if trainer.rates else None
    progress = Progress(learner, trainer)
    latest: deque[Examples] = deque(maxlen=MINIBATCHES if trainer.fresh_statistics else 0)

    def step(batch: Examples, epoch: int) -> Tensor:
        optimiser.zero_grad()
        loss = learner.loss(learner.send(batch), epoch)
        # Stacked runs share no weight, so each gets the gradient of its own loss.
        (loss.sum() if learner.runs else loss).backward()
        for callback in callbacks:
            callback.after_backward(learner, loss)
        if trainer.clip:
            clip_grad_value_(learner.parameters(), trainer.clip)
        optimiser.step()
        return loss.detach()

    losses: list[Tensor] = []
    for epoch in range(1, trainer.epochs + 1):
        learner.train()
        for callback in callbacks:
            callback.before_epoch()
        latest.clear()
        for batch in islice(learner.batches(), trainer.most_steps):
            losses.append(step(batch, epoch))
            latest.append(batch)
        for callback in callbacks:
            callback.after_epoch()
        if rates:
            rates.step()
        if epoch % trainer.check_every and epoch < trainer.epochs:
            continue

        learner.eval()
        if trainer.fresh_statistics:
            refresh_statistics(learner, latest)
        if validation is None:
            error = None
        elif trainer.validation_step:
            error = step(validation.examples, epoch)
        else:
            error = learner.measure(validation)
        progress.check(epoch, losses, error)
        for callback in callbacks:
            callback.after_check(learner, progress)
        yield progress
        if progress.is_over():
            return
        losses = []
