"""What ``reprolib train`` does with its options."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from reprolib.cli import console
from reprolib.datasets import load
from reprolib.datasets.own.columns import OwnData
from reprolib.datasets.own.request import ONE_KIND, Files
from reprolib.datasets.registry import SOURCES, canonical
from reprolib.errors import ReprolibError
from reprolib.protocol.own import CheckedData, OwnTraining
from reprolib.protocol.predictions import check_destination, predictions_table, write_predictions
from reprolib.protocol.training import Training
from reprolib.study.execution import Compute

Prepared = tuple[Training, Callable[[int, Compute], None], OwnData]


def run(
    method: str,
    dataset: str | None,
    files: Files,
    changes: Mapping[str, Any],
    seeds: int,
    compute: Compute,
    predictions: Path | None,
    as_json: bool,
) -> bool:
    """Returns whether it got to the end. After Ctrl-C it reports the runs that had finished."""
    if "dataset" in changes:
        raise ReprolibError("The data set is not a setting. Choose it with --dataset.")
    if dataset and files != Files():
        raise ReprolibError(ONE_KIND)
    if predictions:
        check_destination(predictions, files.paths)
    training, work, own = (
        _named(method, canonical(dataset), changes, bool(predictions))
        if dataset
        else _own(method, files, changes)
    )
    console.print_notes(own.notes)
    finished = True
    try:
        work(seeds, compute)
    except KeyboardInterrupt:
        finished = False
        console.print_notes([f"Interrupted, with {len(training.runs)} of {seeds} runs finished."])
    if training.runs:
        if as_json:
            print(json.dumps(training.report(), indent=2))
        else:
            console.print_training(training.report())
        if predictions:
            write_predictions(predictions_table(training, own), predictions)
    return finished


def _own(method: str, files: Files, changes: Mapping[str, Any]) -> Prepared:
    own = files.read()
    training = OwnTraining(method, CheckedData(own.data, own.name), changes)
    # The features as they were read are large, and no longer needed.
    own.data, own.notes = training.checked.data, own.notes + training.notes
    return training, training.run_with_baseline, own


def _named(method: str, name: str, changes: Mapping[str, Any], predicts: bool) -> Prepared:
    """An example's id is its row, from 0."""
    if predicts and SOURCES[name].task not in ("nodes", "graphs", "molecules"):
        raise ReprolibError(
            f"--predictions is for nodes, graphs and molecules with one label each, not for {name}."
        )
    training, data = Training.on_dataset(method, name, changes), load(name)
    classes = data.get("classes", range(int(training.counts["classes"])))
    own = OwnData(name, data, list(map(str, range(len(data.y)))), list(map(str, classes)))
    if rows := data.get("rejected"):
        heading = f"Left out {len(rows)} rows that RDKit cannot read as a molecule:"
        own.notes.append("\n  ".join([heading, *rows]))
    return training, training.run, own
