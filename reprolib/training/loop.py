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
from reprolib.training.fitted import Fitted
from reprolib.training.learner import Learner, Measure
from reprolib.training.normalisation import MINIBATCHES, refresh_statistics
from reprolib.training.observers import Observer, Trace
from reprolib.training.problem import Problem
from reprolib.training.progress import History, Progress
from reprolib.training.recipe import Recipe
from reprolib.training.schedule import Schedule


def run(recipe: Recipe, seed: int, device: str) -> Outcome:
    """One run on the recipe's data set."""
    return run_on(recipe, recipe.problem(seed, device), seed)


def run_on(recipe: Recipe, problem: Problem, seed: int) -> Outcome:
    return recipe.solve(problem, seed) or recipe.score(train(recipe, problem, seed), problem)


def train(recipe: Recipe, problem: Problem, seed: int) -> Fitted:
    learner = recipe.build(problem, seed)
    validation, observers = recipe.validation(learner, problem), recipe.observers(learner, problem)
    (history,) = fit(learner, recipe.schedule(problem), validation, observers.values())
    observed = {name: observer.values() for name, observer in observers.items()}
    return Fitted(recipe, learner, problem.scaling, history, observed)


def trace(
    recipe: Recipe, problem: Problem, learner: Learner | None = None, **shorter: Any
) -> list[float]:
    """The losses and gradient norms of seed 0, with these changes to the schedule."""
    learner, steps = learner or recipe.build(problem, 0), Trace()
    schedule = replace(recipe.schedule(problem), **shorter)
    fit(learner, schedule, recipe.validation(learner, problem), [steps])
    return steps.values()


def fit(
    learner: Learner,
    schedule: Schedule,
    validation: Measure | None = None,
    observers: Collection[Observer] = (),
) -> list[History]:
    """Train to the end, and leave the learner in evaluation mode with the weights to keep.

    Returns one history, or one for each run if the learner is a stack.
    """
    (progress,) = deque(checks(learner, schedule, validation, observers), maxlen=1)
    return progress.finish()


def checks(
    learner: Learner,
    schedule: Schedule,
    validation: Measure | None = None,
    observers: Collection[Observer] = (),
) -> Iterator[Progress]:
    """Train, and pause after each look at the validation set. The benchmark times these."""
    optimiser = schedule.optimiser(learner.model)
    rates = schedule.rates(optimiser) if schedule.rates else None
    progress = Progress(learner, schedule)
    latest: deque[Examples] = deque(maxlen=MINIBATCHES if schedule.fresh_statistics else 0)

    def step(batch: Examples, epoch: int) -> Tensor:
        optimiser.zero_grad()
        loss = learner.loss(learner.send(batch), epoch)
        # Stacked runs share no weight, so each gets the gradient of its own loss.
        (loss.sum() if learner.runs else loss).backward()
        for observer in observers:
            observer.after_backward(learner, loss)
        if schedule.clip:
            clip_grad_value_(learner.parameters(), schedule.clip)
        optimiser.step()
        return loss.detach()

    losses: list[Tensor] = []
    for epoch in range(1, schedule.epochs + 1):
        learner.train()
        for observer in observers:
            observer.before_epoch()
        latest.clear()
        for batch in islice(learner.batches(), schedule.most_steps):
            losses.append(step(batch, epoch))
            latest.append(batch)
        for observer in observers:
            observer.after_epoch()
        if rates:
            rates.step()
        if epoch % schedule.check_every and epoch < schedule.epochs:
            continue

        learner.eval()
        if schedule.fresh_statistics:
            refresh_statistics(learner, latest)
        if validation is None:
            error = None
        elif schedule.validation_step:
            error = step(validation.examples, epoch)
        else:
            error = learner.measure(validation)
        progress.check(epoch, losses, error)
        for observer in observers:
            observer.after_check(learner, progress)
        yield progress
        if progress.is_over():
            return
        losses = []
