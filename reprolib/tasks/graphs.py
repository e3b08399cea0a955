"""Cross-validation of a network on a set of graphs, whether molecules or not."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from torch import Generator, Tensor, nn
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.datasets.folds import Folds, fold
from reprolib.datasets.splits import Split, shuffled
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training import (
    Collate,
    Examples,
    Fitted,
    Learner,
    Problem,
    Recipe,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import fixed
from reprolib.training.trainer import BLOWN_UP, adam, falling_to

FREESOLV = "freesolv"
EVALUATION_BATCH = 256


@dataclass(frozen=True)
class GraphRecipe(Recipe):
    """A method adds its model, how that is fed, and its schedule.

    Attributes:
        reshuffles: Minibatches that are not drawn anew for each epoch are prepared only once.
    """

    split: Folds = setting("5-fold", "ours", "the folds; a tenth of the graphs validate")
    learning_rate: float = setting(0.003, "ours", "Adam's rate", 1e-8)
    batch_size: int = setting(64, "ours", "most graphs in a minibatch", 4)

    reshuffles: ClassVar[bool] = True
    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": FREESOLV, "steps": 1}

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        raise NotImplementedError

    def collate(self, data: Data, seed: int) -> Collate:
        raise NotImplementedError

    def load(self) -> Data:
        data = super().load()
        if "edge_label" in data:
            data.edge_attr = one_hot(data.edge_label).to(data.x)
        return data

    def draw_split(self, data: Data, seed: int) -> Split:
        return fold(self.split, data.y, seed)

    def build(self, problem: Problem, seed: int) -> Learner:
        data, train = problem.data, problem.split.train
        collate, order = self.collate(data, seed), generator(seed, "training")

        def epoch() -> Iterator[Examples]:
            for graphs in shuffled(train, order).tensor_split(self.steps_an_epoch(problem)):
                yield Examples.of(collate, data.y, graphs)

        model = self.model(data, problem.outputs, generator(seed, "weights"))
        batches = epoch if self.reshuffles else fixed(epoch())
        return Learner(model, problem, collate, batches=batches, chunk=EVALUATION_BATCH)

    def steps_an_epoch(self, problem: Problem) -> int:
        return math.ceil(len(problem.split.train) / self.batch_size)

    def epochs_for(self, steps: int, problem: Problem) -> int:
        return math.ceil(steps / self.steps_an_epoch(problem))

    def best_of(self, epochs: int, decay: float = 1, weight_decay: float = 0) -> TrainerConfig:
        """Adam with a rate that falls by ``decay`` in all, and the epoch best on validation."""
        optimiser, rates = adam(self.learning_rate, weight_decay), falling_to(decay, epochs)
        return TrainerConfig(
            optimiser, epochs, rates, keep="best", loss_limit=BLOWN_UP, fresh_statistics=True
        )

    def extras(self, fitted: Fitted, problem: Problem) -> dict[str, Any]:
        """What else the record should keep of a run."""
        return {}

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        train, validation, test = problem.split
        others = {"validation": fitted.score(validation), "training": fitted.score(train[:2000])}
        extras = {"best_epoch": fitted.history.best_epoch, "parameters": fitted.parameters}
        return Outcome(
            fitted.scores(test) | others,
            fitted.history.epochs,
            self.extras(fitted, problem) | extras,
            fitted.predict(test),
        )

    def probe(self) -> list[float]:
        return self.probe_on(self.load())

    def probe_on(self, data: Data) -> list[float]:
        """Three steps and the test scores. The recipe must already be as short as one epoch."""
        data.apply(Tensor.double, *{"x", "edge_attr"} & set(data.keys()))
        split = Split(*(part[:30] for part in self.draw_split(data, 0)))
        brief, problem = replace(self, batch_size=10), self.problem_on(data, split)
        learner = brief.build(problem, 0)
        steps = trace(brief, problem, learner)
        scores = learner.objective.scores(learner.predict(split.test), data.y[split.test])
        return [*steps, *scores.values()]
