"""Training a network on a set of graphs, and the cross-validation that several papers use."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from torch import Generator, Tensor, nn
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.datasets.splits import Split, shuffled
from reprolib.training import (
    Collate,
    Config,
    Examples,
    Fitted,
    Learner,
    Outcome,
    Problem,
    Protocol,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import fixed
from reprolib.training.protocol import ALL_TASKS, split_by
from reprolib.training.trainer import BLOWN_UP, adam, falling_to

FREESOLV = "freesolv"
EVALUATION_BATCH = 256
# From the data, the number of outputs and a generator for the initial weights.
GraphNetwork = Callable[[Config, Data, int, Generator], nn.Module]
# From the data and the seed.
Collator = Callable[[Config, Data, int], Collate]


def in_minibatches(
    network: GraphNetwork, collator: Collator, reshuffles: bool = True
) -> Callable[[Config, Problem, int], Learner]:
    """Minibatches that are not drawn anew for each epoch are prepared only once."""

    def build(config: Config, problem: Problem, seed: int) -> Learner:
        data, train = problem.data, problem.split.train
        collate, order = collator(config, data, seed), generator(seed, "training")

        def epoch() -> Iterator[Examples]:
            for graphs in shuffled(train, order).tensor_split(_steps_an_epoch(config, problem)):
                yield Examples.of(collate, data.y, graphs)

        model = network(config, data, problem.outputs, generator(seed, "weights"))
        batches = epoch if reshuffles else fixed(epoch())
        return Learner(model, problem, collate, batches=batches, chunk=EVALUATION_BATCH)

    return build


def _steps_an_epoch(config: Config, problem: Problem) -> int:
    return math.ceil(len(problem.split.train) / config.batch_size)


def epochs_for(config: Config, steps: int, problem: Problem) -> int:
    return math.ceil(steps / _steps_an_epoch(config, problem))


def best_of(config: Config, epochs: int, decay: float, weight_decay: float = 0) -> TrainerConfig:
    """Adam with a learning rate that falls by ``decay`` in all, and the best epoch's weights."""
    optimiser, rates = adam(config.learning_rate, weight_decay), falling_to(decay, epochs)
    return TrainerConfig(
        optimiser, epochs, rates, keep="best", loss_limit=BLOWN_UP, fresh_statistics=True
    )


def with_bonds(config: Config, data: Data) -> None:
    if "edge_label" in data:
        data.edge_attr = one_hot(data.edge_label).float()


def graph_outcome(fitted: Fitted, problem: Problem, **extras: Any) -> Outcome:
    train, validation, test = problem.split
    others = {"validation": fitted.score(validation), "training": fitted.score(train[:2000])}
    extras |= {"best_epoch": fitted.history.best_epoch, "parameters": fitted.parameters}
    scores = fitted.scores(test) | others
    return Outcome(scores, fitted.history.epochs, extras, fitted.predict(test))


def steps_on(config: Config, data: Data) -> list[float]:
    """Three steps and the test scores. The config must already be as short as one epoch."""
    data.apply(Tensor.double, *{"x", "edge_attr"} & set(data.keys()))
    split = Split(*(part[:30] for part in config.draw_split(data, 0)))
    brief, problem = config.override(batch_size=10), config.problem_on(data, split)
    learner = brief.build(problem, 0)
    steps = trace(brief, problem, learner)
    scores = learner.objective.scores(learner.predict(split.test), data.y[split.test])
    return [*steps, *scores.values()]


# A paper adds its hyperparameters, its network, its trainer and its score.
CROSS_VALIDATION = Protocol(
    hyperparameters={"split": split_by("5-fold", "ours")},
    examples="graphs",
    tasks=ALL_TASKS,
    transform=with_bonds,
    step_check=lambda config: steps_on(config, config.load()),
    step_overrides={"dataset": FREESOLV, "steps": 1},
)
