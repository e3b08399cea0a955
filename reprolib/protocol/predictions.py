"""A training's predictions as a table, in the data's own ids and labels."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import pandas as pd

from reprolib.datasets.own.columns import OwnData
from reprolib.errors import ReprolibError
from reprolib.protocol.training import Training

_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


def predictions_table(training: Training, own: OwnData) -> pd.DataFrame:
    """A row that could not be read keeps its place, with no prediction."""
    rows, values = training.predictions()
    if own.classes:
        confidence, chosen = values.double().max(dim=1)
        columns = {
            "prediction": [own.classes[each] for each in chosen.tolist()],
            "confidence": confidence.round(decimals=4).tolist(),
        }
    else:
        error = mean(run.outcome.scores["validation"] for run in training.runs)
        columns = {
            "prediction": [float(f"{each:.7g}") for each in values[:, 0].tolist()],
            "plus_minus": [round(error, 4)] * len(rows),
        }
    if own.kept is None:
        return pd.DataFrame({"id": [own.ids[row] for row in rows.tolist()], **columns})
    table = pd.DataFrame(columns, index=own.kept[rows].tolist()).reindex(range(len(own.ids)))
    table.insert(0, "id", own.ids)
    return table


def check_destination(path: Path, inputs: Sequence[Path]) -> None:
    """Fail before training, and never write over the data."""
    if path.is_dir() or not path.parent.is_dir():
        raise ReprolibError(f"Cannot write {path}: it must be a file in a folder that exists.")
    files = [file for each in inputs for file in (each, *each.rglob("*.txt"))]
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise ReprolibError(
            f"{path} is one of the input files. Choose another for the predictions."
        )


def write_predictions(table: pd.DataFrame, path: Path) -> None:
    text = table.map(_inert).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    path.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig")


def _inert(cell: object) -> object:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
