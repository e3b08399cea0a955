"""What is to be predicted: classes, or regression targets."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from reprolib.datasets.user.amounts import amount, unit_of
from reprolib.datasets.user.columns import PLACEHOLDERS, Reading, Target, some
from reprolib.datasets.user.labels import read_classes, refuse_marks, without_marks
from reprolib.datasets.user.numbers import read_numbers
from reprolib.datasets.user.table import Table, key
from reprolib.errors import ReprolibError

BOUND = re.compile(r"[<>≤≥~≈]=?\s*[+-]?\d.*")
# Up to this many numbers are classes. More are, up to twice that, if they are numbered as classes.
FEW = 10
HINT = " If it stands for no label, use --unlabelled TEXT, and for classes --task classification."


def read_targets(
    table: Table, reading: Reading, notes: list[str], of_molecules: bool = False
) -> tuple[Tensor, list[Target]]:
    """One column of classes has -1 for no label. Anything else has NaN."""
    names = reading.targets
    if len(set(map(key, names))) < len(names):
        raise ReprolibError(f"A target is named twice among {some(list(names))}.")
    cells = np.column_stack([without_marks(table, name, reading, notes) for name in names])
    table = replace(table, names=list(names), cells=cells)
    counted = {name: Counter(filter(None, table.text(name).tolist())) for name in names}
    for name, counts in counted.items():
        refuse_marks(table, name, counts, reading)
    if reading.task:
        regression = reading.task == "regression"
    else:
        regression = any(_is_regression(table, name, counted[name], of_molecules) for name in names)
    if regression:
        words = {"": np.nan} | dict.fromkeys(map(key, reading.zero), 0.0) | {"nan": np.nan}
        y = torch.from_numpy(read_numbers(table, names, HINT, words, reading.decimal))
        targets = [Target(name, []) for name in names]
        what = "a regression target" if len(names) == 1 else "regression targets"
    else:
        found = {name: read_classes(table, name, reading, notes) for name in names}
        for name, (places, classes) in found.items():
            _check_classes(table, name, places, classes, reading)
        y = torch.from_numpy(np.column_stack([places for places, _ in found.values()]))
        y = y.double().where(y >= 0, torch.nan) if len(names) > 1 else y
        targets = [Target(name, classes) for name, (_, classes) in found.items()]
        classes = targets[0].classes
        what = f"{len(classes):,} classes" + (" each" if names[1:] else f" ({some(classes)})")
    task, other = ("regression", "classification")[:: 1 if regression else -1]
    numeric = regression or None not in map(amount, targets[0].classes)
    change = f" --task {other} would change that." * (numeric and not reading.task)
    notes.append(f"The task is {task}: {some(list(names))}, read as {what}.{change}")
    return y.squeeze(1), targets


def _is_regression(table: Table, name: str, counts: Counter[str], of_molecules: bool) -> bool:
    """A molecule's target is more often a regression target than a node's or a graph's label is."""
    values = {cell: amount(cell) for cell in counts if key(cell) not in PLACEHOLDERS}
    sizes = Counter[float]()
    for cell, number in values.items():
        sizes.update({} if number is None else {number: counts[cell]})
    texts = [cell for cell, number in values.items() if number is None]
    bounds = list(filter(BOUND.fullmatch, texts))
    units = {unit_of(cell) for cell, number in values.items() if number}
    if len(values) > 2 and sizes and bounds == texts and (bounds or len(units) > 1):
        odd = bounds or [cell for cell in values if unit_of(cell)]
        table.refuse(
            np.isin(table.text(name), odd[:100]),
            name,
            "is not a number, but looks like a regression target with a bound or a unit. Such "
            f"cells are {some(odd)}. Write plain numbers in one unit, or leave them empty. "
            "If they are classes, use --task classification.",
        )
    if len(sizes) <= 2 or len(sizes) < len(texts):
        return False
    # Several targets cannot have more than two classes each.
    if len(table.names) > 1:
        return not texts
    whole = all(number.is_integer() for number in sizes)
    if of_molecules:
        return not whole or len(sizes) > FEW
    if not whole and (len(sizes) > 2 * FEW or 2 * len(sizes) > sizes.total() > FEW):
        return True
    # Classes are numbered without gaps, and a count has rare values in its tail.
    numbered = whole and min(sizes) in (0, 1) and max(sizes) - min(sizes) + 1 == len(sizes)
    if len(sizes) <= FEW or (numbered and len(sizes) <= 2 * FEW and min(sizes.values()) >= 5):
        return False
    raise _fault(
        table,
        name,
        f"{len(sizes):,} different numbers, from {min(sizes):g} to {max(sizes):g}, which is many "
        "for a column that has to hold classes. Use --task regression if they are quantities, or "
        "--task classification if they are classes.",
    )


def _check_classes(
    table: Table, name: str, places: np.ndarray, classes: list[str], reading: Reading
) -> None:
    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no label at all"
        raise _fault(table, name, f"{has}. At least two are needed.")
    if len(classes) > 2 and len(reading.targets) > 1:
        raise _fault(
            table,
            name,
            f"the classes {some(classes)}. Several targets must all have two classes, or all be "
            "regression targets. Train on this one alone, or name a mark for no label with "
            "--unlabelled.",
        )
    if not reading.task and len(classes) > max(2 * FEW, (places >= 0).sum() / 2):
        raise _fault(
            table,
            name,
            f"{len(classes):,} different values, which is many for a column that has to hold "
            "classes. Use --task classification if they are classes.",
        )


def _fault(table: Table, name: str, problem: str) -> ReprolibError:
    span = f"lines {table.lines[0]} to {table.lines[-1]}"
    return ReprolibError(f"{table.path}, {span}: {name} has {problem}")
