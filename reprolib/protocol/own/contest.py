"""Tuning several methods on the same data, and saying which to use."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from reprolib.errors import ReprolibError, unknown
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.entrants import Choice, Entrant, applicable, find_entrant
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.journal import resuming
from reprolib.protocol.own.training import CONTROLS, OwnTraining
from reprolib.protocol.tuning import best_trial, candidates, run_trial
from reprolib.study.execution import Compute, Executor
from reprolib.study.experiment import Task
from reprolib.training.criteria import sign

TRIALS = 4


class Contest:
    """Each method is tuned on the first split's validation set, and then trained on all splits.

    The network without edges always takes part. A method that refuses the data is left out.

    Attributes:
        trainings: By falling validation score.
        trials: How many settings each method tried.
        refusals: Why each of the others was left out.
    """

    def __init__(
        self, checked: CheckedData, methods: Sequence[Choice], changes: Mapping[str, Any]
    ) -> None:
        self.checked, self.changes = checked, changes
        self.control = CONTROLS[checked.examples]
        named = methods or applicable(checked.examples, "smiles" in checked.data)
        entrants = [find_entrant(each, checked.examples) for each in [*named, self.control]]
        self.entrants = list({each.recipe: each for each in entrants}.values())
        if len({each.name for each in self.entrants}) < len(self.entrants):
            raise ReprolibError("Two of the methods have the same name.")
        known = {name for each in self.entrants for name in each.recipe.values()}
        for name in changes:
            if not any(each.recipe.key(name) in known for each in self.entrants):
                raise unknown("setting", name, sorted(known))
        self.trainings: list[OwnTraining] = []
        self.trials: dict[str, int] = {}
        self.refusals: dict[str, str] = {}
        # A fault in the split would be every method's, so it is raised now.
        self.notes = self._training(self.entrants[-1], {}).notes_on_split()

    def run(
        self, trials: int, seeds: int, compute: Compute, tell: Callable[[str], object] = str
    ) -> None:
        """``tell`` gets a line as each method ends."""
        # Journals are closed together, so that an interruption in the last method keeps the first.
        with ExitStack() as journals:
            for entrant in sorted(self.entrants, key=lambda each: each.name != self.control):
                executor = journals.enter_context(resuming(entrant.recipe, self.checked))
                tell(self._enter(entrant, trials, seeds, compute, executor))
        if self.refusals and len(self.trainings) == 1:
            raise ReprolibError(" ".join(dict.fromkeys(self.refusals.values())))
        for training in self.trainings:
            training.rivals["no_graph"] = self.without_edges

    @property
    def without_edges(self) -> OwnTraining:
        return next(each for each in self.trainings if each.method == self.control)

    def _enter(
        self, entrant: Entrant, trials: int, seeds: int, compute: Compute, executor: Executor
    ) -> str:
        """Tune and train one method, and say how it went."""
        start = time.perf_counter()
        try:
            training = self._tuned(entrant, trials, compute, executor)
            training.run(seeds, compute, executor)
        except ReprolibError as error:
            if entrant.name == self.control:
                raise
            self.refusals[entrant.name] = str(error)
            return f"{entrant.name} is left out. {error}"
        self.trainings.append(training)
        # The sort is stable and the control comes first, so it wins a tie.
        self.trainings.sort(key=lambda each: -sign(each.metric) * each.validation)
        return f"{entrant.name}: done in {time.perf_counter() - start:.0f} s"

    def _training(self, entrant: Entrant, tried: Mapping[str, Any]) -> OwnTraining:
        return OwnTraining(entrant, self.checked, {**tried, **self._fixed(entrant.recipe)})

    def _fixed(self, recipe: CommonRecipe) -> dict[str, Any]:
        changes = {recipe.key(name): value for name, value in self.changes.items()}
        return {name: value for name, value in changes.items() if name in recipe.values()}

    def _tuned(
        self, entrant: Entrant, trials: int, compute: Compute, executor: Executor
    ) -> OwnTraining:
        """The best candidate, with its first run made."""
        options = [self._training(entrant, {})]
        for tried in candidates(entrant.recipe, trials, self._fixed(entrant.recipe))[1:]:
            try:
                options.append(self._training(entrant, tried))
            except ReprolibError:  # It is too large, and the defaults are not.
                continue
        tasks = [Task(each.recipe, 0) for each in options]
        made = executor(partial(run_trial, options[0].function), tasks, compute, entrant.name)
        runs = sorted(made, key=lambda run: tasks.index(run.task))
        best = best_trial(runs, self.checked.goal.metric)
        if failure := runs[best].outcome.extras.get("failure"):
            raise ReprolibError(failure)
        self.trials[entrant.name] = len(options)
        options[best].runs = [runs[best]]
        return options[best]
