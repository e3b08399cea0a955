"""Tuning several methods on the same data, and saying which to use."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from reprolib.errors import ReprolibError, unknown
from reprolib.protocol import tuned
from reprolib.protocol.common import CommonRecipe
from reprolib.protocol.entrants import (
    Choice,
    Entrant,
    applicable,
    find_entrant,
    is_outside,
    is_the_books,
)
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.journal import resuming
from reprolib.protocol.own.rivals import benchmark_of, obstacle, recorded_training
from reprolib.protocol.own.training import CONTROLS, OwnTraining
from reprolib.protocol.tuning import best_trial, candidates, run_trial
from reprolib.study.execution import Compute, Executor
from reprolib.study.experiment import Task
from reprolib.training.criteria import sign

# For data that the book has no record of.
TRIALS, SEEDS = 4, 5


class Contest:
    """Each method is tuned on the first split's validation set, and then trained on all splits.

    The network without edges always takes part. A method that refuses the data is left out.
    On a data set of the tuned comparison the book's methods come from the record, but for those
    that are named and have one of the ``changes``.

    Attributes:
        trainings: By falling validation score.
        trials: How many settings each method tried.
        refusals: Why each of the others was left out.
        recorded: The names of the methods that come from the record.
    """

    def __init__(
        self,
        checked: CheckedData,
        methods: Sequence[Choice],
        changes: Mapping[str, Any],
        trials: int | None = None,
        seeds: int | None = None,
    ) -> None:
        self.checked, self.changes = checked, changes
        self.control, benchmark = CONTROLS[checked.examples], benchmark_of(checked.own)
        unusable = obstacle(checked, changes, seeds) if benchmark else ""
        record = tuned.tuned_runs(checked.own.name) if benchmark and not unusable else {}
        self.split = {"split": benchmark.split} if benchmark else {}
        book_trials = tuned.TRIALS[checked.examples]
        self.budget = trials or (book_trials if record else TRIALS)
        self.seeds = seeds or (tuned.SPLITS if record else SEEDS)

        named = self._found(methods or applicable(checked.examples, "smiles" in checked.data))
        self.named = {each.name for each in named}
        rivals = record if all(map(is_outside, methods)) else []
        everyone = [*named, *self._found([*rivals, self.control])]
        self.entrants = list({each.recipe: each for each in everyone}.values())
        if len({each.name for each in self.entrants}) < len(self.entrants):
            raise ReprolibError("Two of the methods have the same name.")
        self._require_known(named if record else self.entrants)
        changed = {each.name for each in named if self._fixed(each.recipe).keys() - {"split"}}
        the_books = {each.name for each in self.entrants if is_the_books(each.recipe)}
        self.recorded = (the_books - changed) & record.keys()

        self.trainings: list[OwnTraining] = []
        self.trials: dict[str, int] = {}
        self.refusals: dict[str, str] = {}
        self.notes_on_record = [unusable] if unusable else []
        if record and self.budget != book_trials:
            self.notes_on_record.append(
                f"The recorded methods had {book_trials} trials, not {self.budget}."
            )
        # A fault in the split would be every method's, so it is raised now.
        self.notes = self.notes_on_record + self._training(everyone[-1], {}).notes_on_split()

    def run(self, compute: Compute, tell: Callable[[str], object] = str) -> None:
        """``tell`` gets a line as each method ends that had to train."""
        # Journals are closed together, so that an interruption in the last method keeps the first.
        with ExitStack() as journals:
            for entrant in sorted(self.entrants, key=lambda each: each.name != self.control):
                if entrant.name in self.recorded:
                    self._take_from_record(entrant.name)
                else:
                    executor = journals.enter_context(resuming(entrant.recipe, self.checked))
                    tell(self._enter(entrant, compute, executor))
        # Recorded rivals are no answer if the one method that was asked about has failed.
        if self.refusals and (len(self.trainings) == 1 or self.refusals.keys() == self.named):
            raise ReprolibError(" ".join(dict.fromkeys(self.refusals.values())))
        for training in self.trainings:
            training.rivals["no_graph"] = self.without_edges

    @property
    def without_edges(self) -> OwnTraining:
        return next(each for each in self.trainings if each.method == self.control)

    @property
    def best_trained(self) -> OwnTraining | None:
        """The record keeps neither weights nor predictions."""
        return next((each for each in self.trainings if not each.recorded), None)

    def _found(self, methods: Sequence[Choice]) -> list[Entrant]:
        return [find_entrant(each, self.checked.examples) for each in methods]

    def _require_known(self, entrants: Sequence[Entrant]) -> None:
        known = {name for each in entrants for name in each.recipe.values()}
        for name in self.changes:
            if not any(each.recipe.key(name) in known for each in entrants):
                raise unknown("setting", name, sorted(known))

    def _enter(self, entrant: Entrant, compute: Compute, executor: Executor) -> str:
        """Tune and train one method, and say how it went."""
        start = time.perf_counter()
        try:
            training = self._tuned(entrant, compute, executor)
            training.run(self.seeds, compute, executor)
        except ReprolibError as error:
            if entrant.name == self.control:
                raise
            self.refusals[entrant.name] = str(error)
            return f"{entrant.name} is left out. {error}"
        self._rank(training)
        return f"{entrant.name}: done in {time.perf_counter() - start:.0f} s"

    def _take_from_record(self, method: str) -> None:
        self.trials[method] = len(tuned.trials(self.checked.own.name)[method])
        self._rank(recorded_training(method, self.checked, self.seeds))

    def _rank(self, training: OwnTraining) -> None:
        self.trainings.append(training)
        # The sort is stable and the control comes first, so it wins a tie.
        self.trainings.sort(key=lambda each: -sign(each.metric) * each.validation)

    def _training(self, entrant: Entrant, tried: Mapping[str, Any]) -> OwnTraining:
        changes = {**self.split, **tried, **self._fixed(entrant.recipe)}
        return OwnTraining(entrant, self.checked, changes)

    def _fixed(self, recipe: CommonRecipe) -> dict[str, Any]:
        changes = {recipe.key(name): value for name, value in self.changes.items()}
        return {name: value for name, value in changes.items() if name in recipe.values()}

    def _tuned(self, entrant: Entrant, compute: Compute, executor: Executor) -> OwnTraining:
        """The best candidate, with its first run made."""
        options = [self._training(entrant, {})]
        for tried in candidates(entrant.recipe, self.budget, self._fixed(entrant.recipe))[1:]:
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
