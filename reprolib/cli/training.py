"""What ``train``, ``compare`` and ``predict`` do with their options."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from reprolib.cli import console
from reprolib.datasets.registry import SOURCES, canonical
from reprolib.datasets.user.columns import Target
from reprolib.datasets.user.request import COMMON_TASKS, Request, as_own
from reprolib.errors import ReprolibError
from reprolib.protocol.entrants import find_entrant
from reprolib.protocol.method import titles
from reprolib.protocol.own import verdict
from reprolib.protocol.own.checked import CheckedData
from reprolib.protocol.own.contest import SEEDS, Contest
from reprolib.protocol.own.memory import require_room
from reprolib.protocol.own.model import Ensemble
from reprolib.protocol.own.model_file import read_model, write_model
from reprolib.protocol.own.predictions import predictions_table, write_predictions
from reprolib.protocol.own.rivals import checked_for_contest
from reprolib.protocol.own.training import OwnTraining
from reprolib.protocol.training import Training
from reprolib.study.devices import resolve_device
from reprolib.study.execution import Compute, rounded
from reprolib.writing import check_destinations, whole

GIVEN_AS = {
    "graph": "--nodes and --edges",
    "tu": "--tu",
    "smiles": "--smiles",
    "tensors": "--dataset, or a Data in Python",
}


class Job(NamedTuple):
    """What ``train`` and ``compare`` both take."""

    request: Request
    changes: Mapping[str, Any]
    metric: str | None
    seeds: int | None
    compute: Compute
    as_json: bool
    predictions: Path | None
    save: Path | None

    def check(self, methods: Sequence[str], *more_outputs: Path | None) -> None:
        if "dataset" in self.changes:
            raise ReprolibError("The data set is not a setting. Choose it with --dataset.")
        outputs = [path for path in (self.predictions, self.save, *more_outputs) if path]
        code = [Path(each.rpartition(":")[0]) for each in methods if ".py:" in each]
        check_destinations(outputs, self.request.paths + code)

    def checked(self) -> CheckedData:
        return CheckedData(self.request.read(), self.request.reading.task, self.metric)

    def keep(self, training: OwnTraining) -> None:
        """The model first, since the predictions can be made again from it."""
        model = Ensemble.of(training)
        if self.save:
            write_model(model, self.save)
        if self.predictions:
            table = model.table(training.predictions().values, training.checked.own)
            write_predictions(table, self.predictions)


def train(method: str, job: Job) -> bool:
    """Returns whether it got to the end. After Ctrl-C it reports the runs that had finished."""
    job.check([method])
    asks_more = job.save or job.metric or job.request.reading.task
    if job.request.origin == "tensors" and method in titles():
        if not (asks_more or job.changes.get("split") == "scaffold"):
            return _by_its_paper(method, canonical(str(job.request.dataset)), job)
        console.print_notes(["These options train by the common protocol, and not by the paper's."])
    checked = job.checked()
    training = OwnTraining(find_entrant(method, checked.examples), checked, job.changes)
    console.print_notes(checked.notes + training.notes_on_split() + training.caveats)
    finished = _report(training, training.run_with_baselines, job)
    if training.runs:
        console.print_notes(training.notes_on_predictions())
        job.keep(training)
    return finished


def compare(methods: Sequence[str], job: Job, trials: int | None, latex: Path | None) -> bool:
    """Likewise. After Ctrl-C it compares the methods that had finished."""
    job.check(methods, latex)
    checked = checked_for_contest(job.request.read(), job.request.reading.task, job.metric)
    contest, finished = Contest(checked, methods, job.changes, trials, job.seeds), True
    console.print_notes(contest.checked.notes + contest.notes)
    try:
        quiet = replace(job.compute, show_progress=False)
        contest.run(quiet, lambda line: console.print_notes([line]))
    except KeyboardInterrupt:
        finished = False
        console.print_notes([f"Interrupted, with {len(contest.trainings)} methods finished."])
    if contest.trainings:
        best, found = contest.best_trained, verdict.report(contest)
        caveats = [note for each in contest.trainings for note in each.caveats]
        console.print_notes(caveats + (best.notes_on_predictions() if best else []))
        if job.as_json:
            print(json.dumps(found, indent=2))
        else:
            console.print_comparison(found)
        if best:
            job.keep(best)
        if latex:
            with whole(latex) as draft:
                draft.write_text(verdict.latex(found), encoding="utf-8")
        if contest.recorded and (job.save or job.predictions):
            if not best:
                raise ReprolibError("The record has no weights or predictions. Use reprolib train.")
            console.print_notes([f"What was written is of {best.method}, which trained here."])
    return finished


def predict(file: Path, method: str | None, request: Request, out: Path, device: str) -> None:
    check_destinations([out], [file, *request.paths])
    model = read_model(file, method)
    layout, asked = model.layout, request.reading
    # A column keeps the name that it had in training, unless it is given another.
    renamed = {role: name for role, name in asked.columns._asdict().items() if name != role}
    if not request.dataset:
        columns = layout.columns._replace(**renamed)
        request = request._replace(reading=asked._replace(columns=columns, known=layout.features))
    if request.origin not in (layout.origin, "tensors"):
        raise ReprolibError(f"{file} takes its data as in training: {GIVEN_AS[layout.origin]}.")
    own = request.read()
    values = model.predict(own, resolve_device(device))
    console.print_notes(own.notes)
    write_predictions(model.table(values, own), out)
    print(f"Wrote {len(values):,} predictions by {model.method} to {out}.")


def _by_its_paper(method: str, name: str, job: Job) -> bool:
    task = SOURCES[name].task
    if job.predictions and task not in ("nodes", "graphs", "molecules"):
        raise ReprolibError(
            f"--predictions is for nodes, graphs and molecules with one label each, not for {name}."
        )
    training = Training.on_dataset(method, name, job.changes)
    if own := as_own(name) if task in COMMON_TASKS else None:
        require_room(vars(training.recipe), own.data)
        console.print_notes(own.notes)
    finished = _report(training, training.run, job)
    if own and job.predictions and training.runs:
        numbered = [Target("y", list(map(str, range(int(training.counts["classes"])))))]
        error = mean(run.outcome.scores.get("validation", 0) for run in training.runs)
        made = training.predictions()
        table = predictions_table(made, own, own.targets or numbered, [rounded(error)])
        write_predictions(table, job.predictions)
    return finished


def _report(training: Training, work: Callable[[int, Compute], None], job: Job) -> bool:
    finished, seeds = True, job.seeds or SEEDS
    try:
        work(seeds, job.compute)
    except KeyboardInterrupt:
        finished = False
        done = f"{len(training.runs)} of {seeds} runs"
        console.print_notes([f"Interrupted, with {done} finished."])
    if training.runs and job.as_json:
        print(json.dumps(training.report(), indent=2))
    elif training.runs:
        console.print_training(training.report())
    return finished
