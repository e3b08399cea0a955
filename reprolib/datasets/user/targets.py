"""What is to be predicted: classes, or regression targets."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from reprolib.datasets.user.columns import (
    PLACEHOLDERS,
    Reading,
    Target,
    by_meaning,
    one_line,
    places_among,
    some,
)
from reprolib.datasets.user.table import Table, as_number, key, read_numbers
from reprolib.errors import ReprolibError

SPREADSHEET_ERRORS = {"#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
NO_LABEL = PLACEHOLDERS | SPREADSHEET_ERRORS | {"unknown", "unlabelled", "unlabeled", "missing"}
HOW_TO_MARK = "If it stands for no label, say so with --unlabelled."
_NUMBER = r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?"
# A bound such as >10, or a number with its unit.
QUALIFIED = re.compile(rf"[<>≤≥~≈]=?\s*{_NUMBER}.*|{_NUMBER}\s*(%|[pnuµμm]?M)|{_NUMBER} [^\d\s]\S*")
# Above this many, whole numbers are as likely to be counts as the names of classes.
MOST_NUMBERED_CLASSES = 100


def read_targets(
    table: Table, reading: Reading, notes: list[str], of_molecules: bool = False
) -> tuple[Tensor, list[Target]]:
    """One column of classes has -1 for no label. Anything else has NaN."""
    names = reading.targets
    if len(set(map(key, names))) < len(names):
        raise ReprolibError(f"A target is named twice among {some(list(names))}.")
    table = _without_marks(table, reading)
    found = {name: by_meaning(one_line(table, name)) for name in names}
    if reading.task:
        regression = reading.task == "regression"
    else:
        kinds = [_is_regression(table, name, found[name][1], of_molecules) for name in names]
        numeric = all(
            as_number(each) is not None for _, values in found.values() for each in values
        )
        graded = len(names) > 1 and numeric and any(len(each) > 2 for _, each in found.values())
        regression = any(kinds) or graded
    if regression:
        hint = f" Leave an unknown value empty. {HOW_TO_MARK}"
        y = torch.from_numpy(read_numbers(table, names, hint, {"": np.nan, "nan": np.nan}))
        targets = [Target(name, []) for name in names]
        what = "a regression target" if len(names) == 1 else "regression targets"
    else:
        for name, (places, classes) in found.items():
            _check_classes(table, name, places, classes, reading, notes)
        y = torch.from_numpy(np.column_stack([places for places, _ in found.values()]))
        y = y.double().where(y >= 0, torch.nan) if len(names) > 1 else y
        targets = [Target(name, classes) for name, (_, classes) in found.items()]
        what = f"{len(targets[0].classes):,} classes" + " each" * (len(names) > 1)
    task, other = ("regression", "classification")[:: 1 if regression else -1]
    change = "" if reading.task else f" --task {other} would change that."
    notes.append(f"The task is {task}: {some(list(names))}, read as {what}.{change}")
    return y.squeeze(1), targets


def _without_marks(table: Table, reading: Reading) -> Table:
    """The targets' columns alone, with an empty cell for each mark that means no label."""
    cells = np.column_stack([table.text(name) for name in reading.targets])
    if reading.unlabelled:
        marks = [key(mark) for mark in reading.unlabelled]
        marked = places_among(np.strings.lower(cells).ravel(), marks) >= 0
        cells[marked.reshape(cells.shape)] = ""
    return replace(table, names=list(reading.targets), cells=cells)


def _is_regression(table: Table, name: str, values: list[str], of_molecules: bool) -> bool:
    """A molecule's target is more often a regression target than a node's or a graph's label is."""
    values = [value for value in values if key(value) not in NO_LABEL]
    numbers = np.array([each for each in map(as_number, values) if each is not None])
    qualified = [value for value in values if QUALIFIED.fullmatch(value)]
    if qualified and len(values) > 2 and len(qualified) + len(numbers) == len(values):
        table.refuse(
            np.isin(table.text(name), qualified),
            name,
            "is not a number, but looks like a regression target with a bound or a unit. Such "
            f"cells are {some(qualified)}. Write plain numbers in one unit, or leave them empty. "
            "If they are classes, use --task classification.",
        )
    if len(numbers) <= 2 or len(numbers) < len(values) / 2:
        return False
    whole = bool((numbers == numbers.round()).all())
    return (not whole or len(numbers) > 10) if of_molecules else (not whole and len(numbers) > 20)


def _check_classes(
    table: Table,
    name: str,
    places: np.ndarray,
    classes: list[str],
    reading: Reading,
    notes: list[str],
) -> None:
    def fault(problem: str) -> ReprolibError:
        span = f"lines {table.lines[0]} to {table.lines[-1]}"
        return ReprolibError(f"{table.path}, {span}: {name} has {problem}")

    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no label at all"
        raise fault(f"{has}. At least two are needed.")
    if len(classes) > 2 and len(reading.targets) > 1:
        raise fault(
            f"the classes {some(classes)}. Several targets must all have two classes, or all be "
            "regression targets. Train on this one alone, or name a mark for no label with "
            "--unlabelled."
        )
    numbers = [as_number(each) for each in classes]
    numbered = None not in numbers
    mostly_once = len(classes) > max(20, (places >= 0).sum() / 2)
    if not reading.task and (mostly_once or (numbered and len(classes) > MOST_NUMBERED_CLASSES)):
        choice = "--task regression if they are quantities, or " * numbered
        raise fault(
            f"{len(classes):,} different values, which is many for a column that has to hold "
            f"classes. Use {choice}--task classification if they are classes."
        )
    marks = [each for each in classes if key(each) in NO_LABEL]
    # -1 beside 1 is the usual name of a class, and so is -1 on a scale that goes lower.
    if numbered and numbers[0] == -1 and len(classes) > 2:
        marks.append(classes[0])
    notes += [f"Warning: the label {each!r} is read as a class. {HOW_TO_MARK}" for each in marks]
    plain = [key(unicodedata.normalize("NFKC", each)).rstrip(".") for each in classes]
    counts = Counter(plain)
    if alike := [each for each, form in zip(classes, plain, strict=True) if counts[form] > 1]:
        notes.append(
            f"Warning: the labels {some(alike)} differ only in case, width or a full stop, and are "
            "read as different classes."
        )
