"""What a method has to say about itself in order to be trained."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split, make_split
from reprolib.study.experiment import Outcome
from reprolib.study.settings import Settings
from reprolib.training.batches import Examples
from reprolib.training.callbacks import Callback
from reprolib.training.fitted import Fitted
from reprolib.training.learner import Learner, Measure
from reprolib.training.problem import Problem, Scaling
from reprolib.training.seeds import generator
from reprolib.training.trainer import TrainerConfig


@dataclass(frozen=True)
class Recipe(Settings):
    """Settings that know how to train. A task supplies the data's side, and a method the rest.

    Attributes:
        probe_changes: What turns any planned settings into small ones on bundled data.
    """

    probe_changes: ClassVar[Mapping[str, Any]]

    def load(self) -> Data:
        return load(self.dataset)

    def scaling(self, data: Data) -> Scaling:
        return unscaled

    def prepare(self, data: Data) -> Any:
        """Work on the scaled data that all seeds can share."""

    def draw_split(self, data: Data, seed: int) -> Split:
        return make_split(asdict(self)["split"], data, generator(seed, "split"))

    def build(self, problem: Problem, seed: int) -> Learner:
        raise NotImplementedError

    def trainer(self, problem: Problem) -> TrainerConfig:
        raise NotImplementedError

    def error(self, learner: Learner, examples: Examples) -> Tensor:
        """What the schedule's rules go by, on the validation set."""
        return learner.objective.error(learner.outputs(examples), examples.targets)

    def validation(self, learner: Learner, problem: Problem) -> Measure | None:
        if not self.trainer(problem).chooses:
            return None
        return Measure(self.error, learner.examples(problem.split.validation))

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        return {}

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        raise NotImplementedError

    def solve(self, problem: Problem, seed: int) -> Outcome | None:
        """The whole run, if these settings choose a model that takes no gradient steps."""
        return None

    def probe(self) -> Sequence[float]:
        """Numbers from a few small steps on the CPU, which move if the method does."""
        raise NotImplementedError

    def problem(self, seed: int, device: str) -> Problem:
        data, unsplit = _loaded(self, torch.get_default_dtype())
        return unsplit._replace(split=self.draw_split(data, seed), device=device)

    def problem_on(self, data: Data, split: Split, device: str = "cpu") -> Problem:
        """For any data."""
        scaled, scaling = copy(data), self.scaling(data)
        scaled.x = scaling(data.x)
        return Problem(scaled, split, scaling, self.prepare(scaled), device)


def unscaled(x: Tensor) -> Tensor:
    return x


@lru_cache(maxsize=1)
def _loaded(recipe: Recipe, precision: torch.dtype) -> tuple[Data, Problem]:
    """Shared by consecutive seeds, for which loading could cost as much as training."""
    data, nobody = recipe.load(), torch.empty(0, dtype=torch.long)
    return data, recipe.problem_on(data, Split(nobody, nobody, nobody))
