"""A user's data, checked and scaled once for any number of methods, and one run on it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import torch

from reprolib.datasets.molecule_groups import identities
from reprolib.datasets.registry import count
from reprolib.datasets.splits import Split
from reprolib.datasets.user.columns import RawData
from reprolib.datasets.validation import validate
from reprolib.errors import ReprolibError
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.own import cautions
from reprolib.protocol.own.goal import Goal
from reprolib.protocol.own.inputs import Inputs
from reprolib.protocol.own.memory import require_room
from reprolib.study.experiment import Outcome, RunFunction, Stackable
from reprolib.training import Problem
from reprolib.training.loop import run_on
from reprolib.training.seeds import seeded_globally
from reprolib.training.stacking import run_together_on


class CheckedData:
    """It takes over ``own``, whose ``data`` becomes the checked one. The first is not changed."""

    def __init__(self, own: RawData, task: str | None = None, metric: str | None = None) -> None:
        self.own, self.notes = own, own.notes
        # The features as they were read are large, and no longer needed.
        self.data = own.data = data = validate(own.data, self.notes)
        self.examples = "graphs" if "batch" in data else "nodes"
        self.goal, data.y = Goal.of(data.y, own.targets, task, metric)
        if not own.targets:
            self.notes.append(f"The task is {self.goal.task}.")
        self.notes += cautions.of_features(data.x, own.features)
        self.inputs = Inputs.fitted_to(data, self.notes)
        if "smiles" in data and len((same := identities(data.smiles)).unique()) < len(same):
            data.identity = same

    @property
    def counts(self) -> dict[str, Any]:
        classes = len(self.goal.targets[0].classes)
        return {"name": self.own.name} | count(self.data) | {"classes": classes}

    def recipe(self, start: CommonRecipe, changes: Mapping[str, Any]) -> CommonRecipe:
        """Whatever would fail for its size or its split fails here."""
        split = "given" if "train_mask" in self.data else "random"
        recipe = replace(start, dataset=self.own.name).changed({"split": split, **changes})
        if recipe.split == "errica" and self.own.origin != "tensors":
            raise ReprolibError("Errica's folds go with --dataset. For your files, use 10-fold.")
        recipe.check_size(self.data)
        require_room(recipe.values(), self.data)
        recipe.draw_split(self.data, 0)
        return recipe.fixed_to(self.data)

    def blind(self) -> Self:
        """Without any feature that was made from the edges."""
        other = copy(self)
        if self.inputs.from_edges:
            other.data = copy(self.data).update({"x": torch.ones(self.data.num_nodes, 1)})
        return other

    def problem(self, recipe: CommonRecipe, seed: int, device: str) -> Problem:
        split = recipe.draw_split(self.data, seed)
        objective = self.goal.objective(self.goal.scales(self.data.y[split.train]))
        prepared = recipe.prepare(self.data)
        return Problem(self.data, split, self.inputs.scaling, prepared, device, objective)

    def majority(self, split: Split) -> dict[str, float]:
        """The scores of always predicting the training set's commonest class, or its mean."""
        y, constant = self.data.y, self.goal.constant(self.data.y[split.train])
        return self.goal.scores(constant.expand(len(split.test), -1), y[split.test])

    @property
    def run(self) -> RunFunction:
        """A stack has one objective, and each run scales a measurement by its own training set."""
        light = copy(self)
        # A worker needs no ids.
        light.own = RawData(self.own.name, self.data)
        if self.goal.kind == "measurements":
            return light._run_alone
        return Stackable(light._run_alone, light._run_together)

    def _run_alone(self, recipe: CommonRecipe, seed: int, device: str) -> Outcome:
        problem = self.problem(recipe, seed, device)
        with seeded_globally(seed, device):
            return self._scored(run_on(recipe, problem, seed), problem.split)

    def _run_together(
        self, recipe: CommonRecipe, seeds: Sequence[int], device: str
    ) -> list[Outcome]:
        unsplit = self.problem(recipe, seeds[0], "cpu")
        problems = {s: unsplit._replace(split=recipe.draw_split(self.data, s)) for s in seeds}
        outcomes = run_together_on(recipe, problems.__getitem__, seeds, device)
        return list(map(self._scored, outcomes, (each.split for each in problems.values())))

    def _scored(self, outcome: Outcome, split: Split) -> Outcome:
        assert outcome.predictions
        values, y = outcome.predictions.values, self.data.y
        validation, test = (self.goal.scores(values[part], y[part]) for part in split[1:])
        return replace(outcome, scores=test | {"validation": validation[self.goal.metric]})
