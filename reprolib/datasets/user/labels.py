"""Which cells of a target are labels, and which of those are one class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from reprolib.datasets.user.amounts import amount, stands_apart
from reprolib.datasets.user.columns import (
    ERRORS,
    MISSING,
    NOTHING,
    PLACEHOLDERS,
    Reading,
    meaning,
    one_line,
    option,
    some,
)
from reprolib.datasets.user.table import Table, key

YES_OR_NO = dict.fromkeys(["true", "yes", "y", "1", "1.0"], "1")
YES_OR_NO |= dict.fromkeys(["false", "no", "n", "0", "0.0"], "0")
NEGATIVE_MARKS = {-1, -9, -99, -999, -9999}


def without_marks(table: Table, name: str, reading: Reading, notes: list[str]) -> np.ndarray:
    """The column, with an empty cell for each mark that can only mean no label."""
    places, cells = pd.factorize(one_line(table, name).astype(object))
    words = [cell for cell in cells if cell and key(cell) not in PLACEHOLDERS]
    certain = MISSING if words and None not in map(amount, words) else ERRORS
    marks = _meanings(reading.unlabelled) | (certain - _meanings(reading.keep_labels))
    marked = np.array([_meaning(cell) in marks for cell in cells])
    text = table.text(name).copy()
    if count := (rows := marked[places]).sum():
        text[rows] = ""
        notes.append(f"In {name!r}, {some(list(cells[marked]))} is no label: {count:,} rows.")
    return text


def refuse_marks(table: Table, name: str, counts: Counter[str], reading: Reading) -> None:
    """Stop at what may be a label, or a mark for none."""
    numbers = {cell: each for cell in counts if (each := amount(cell)) is not None}
    values = sorted(set(numbers.values()))
    distinct = len(values) + len(counts) - len(numbers)
    odd = {end for end in values[:1] + values[-1:] if stands_apart(end, _without(values, end))}
    # -1 is a label on a scale that goes lower, and where it is one value of many that occurs once.
    if values and values[0] in NEGATIVE_MARKS and min(values[1:], default=0) >= 0:
        repeats = sum(counts[cell] for cell, each in numbers.items() if each == values[0])
        if repeats > 1 or distinct <= 20 or values[1] > 0:
            odd.add(values[0])
    # Without -1 or 'none', two classes would leave nothing to tell apart.
    doubtful = [
        cell
        for cell in counts
        if key(cell) in MISSING
        or (distinct > 2 and (key(cell) in NOTHING or numbers.get(cell) in odd))
    ]
    settled = _meanings([*reading.keep_labels, *reading.zero])
    if marks := [cell for cell in doubtful if _meaning(cell) not in settled]:
        as_zero = len(values) > 2 and key(marks[0]) in NOTHING
        table.refuse(
            np.isin(table.text(name), marks),
            name,
            f"may stand for no label. If so, use {option('unlabelled', *marks)}. If it is a label, "
            f"use {option('keep-label', *marks)}"
            + (f", or {option('zero', marks[0])} in a regression." if as_zero else "."),
        )


def read_classes(
    table: Table, name: str, reading: Reading, notes: list[str]
) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the sorted classes, or -1. Stops at spellings that may be one."""
    rows, cells = pd.factorize(table.text(name).astype(object))
    sizes = dict(zip(cells, np.bincount(rows), strict=True))
    by_form = reading.spellings == "merge" or (
        not reading.spellings and all(key(cell) in YES_OR_NO for cell in cells if cell)
    )
    groups: dict[str | float, dict[str | float, str]] = {}
    forms, spelt = _forms([cell for cell in cells if cell]), {}
    # A class is written as its briefest spelling, or else as its commonest.
    for cell in sorted(forms, key=lambda cell: (len(cell), -sizes[cell], cell)):
        group = groups.setdefault(forms[cell], {})
        spelt[cell] = group.setdefault(_exact(cell), cell)
        spelt[cell] = next(iter(group.values())) if by_form else spelt[cell]
    if alike := [cell for group in groups.values() if len(group) > 1 for cell in group.values()]:
        if by_form:
            notes.append(f"Spellings of one label are merged: {some(alike)}.")
        elif not reading.spellings:
            table.refuse(
                table.text(name) == alike[1],
                name,
                f"may be another spelling of {alike[0]!r}. Such labels are {some(alike)}. Use "
                "--spellings merge to make one class of them, or --spellings distinct.",
            )
    classes = sorted(set(spelt.values()), key=key if by_form else str)
    if all(isinstance(meaning(each), float) for each in classes):
        classes.sort(key=lambda each: float(meaning(each)))
    place = {each: number for number, each in enumerate(classes)}
    return np.array([place[spelt[cell]] if cell else -1 for cell in cells])[rows], classes


def _exact(cell: str) -> str | float:
    """The same only where two cells surely are: 0 and 0.0, but not 1 and 01, or 1.1 and 1.10."""
    value = meaning(cell)
    is_code = isinstance(value, float) and (not value.is_integer() or re.match(r"0\d", cell))
    return cell if is_code else value


def _forms(cells: list[str]) -> dict[str, str | float]:
    """The same for what differs only in case, width, spacing, a full stop or a number's zeros."""
    if all(key(cell) in YES_OR_NO for cell in cells):
        return {cell: YES_OR_NO[key(cell)] for cell in cells}
    plain = (key(unicodedata.normalize("NFKC", cell)).rstrip(".") for cell in cells)
    spaced = (re.sub(r"(?<=[^\W\d])[\s_-]+(?=\w)", " ", each) for each in plain)
    return dict(zip(cells, map(meaning, spaced), strict=True))


def _meaning(cell: str) -> str | float:
    return key(cell) if key(cell) in MISSING else meaning(key(cell))


def _meanings(cells: Iterable[str]) -> set[str | float]:
    return set(map(_meaning, cells))


def _without(values: list[float], value: float) -> list[float]:
    return [each for each in values if each != value]
