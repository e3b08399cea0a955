"""Numbers as people write them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reprolib.datasets.user.table import Table

THOUSANDS = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}\{mark}\d{{3}}") for mark in ".,"}
GROUPED = re.compile(r"[+-]?\d{1,3}([,.'\s]\d{3})+([.,]\d+)?")
DECIMAL_MARKS = {";": ","}


def as_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def read_numbers(
    table: Table, names: Sequence[str], hint: str = "", words: Mapping[str, float] | None = None
) -> np.ndarray:
    """These columns as finite numbers, with a decimal point or a decimal comma.

    ``words`` gives the values of other cells, by their lower case. Only those may be NaN.
    """
    values, words = np.empty((len(table.cells), len(names))), words or {}
    for place, name in enumerate(names):
        try:
            column = table.text(name).astype(float)
        except ValueError:
            cells = table.text(name).tolist()
            read = [words.get(cell.lower(), as_number(cell)) for cell in cells]
            unread = np.array([each is None for each in read])
            grouped = GROUPED.fullmatch(cells[unread.argmax()])
            why = "marks its thousands. Write it plainly." if grouped else f"is not a number.{hint}"
            table.refuse(unread, name, why)
            column = np.array(read, dtype=float)
        faulty = np.isinf(column) if "nan" in words else ~np.isfinite(column)
        table.refuse(faulty, name, "is not a finite number.")
        values[:, place] = column
    _require_plain_marks(table, names, values)
    return values


def _require_plain_marks(table: Table, names: Sequence[str], values: np.ndarray) -> None:
    """Otherwise 1,234 or 1.234 could be read a thousand times too small."""
    marked = {
        mark: {name: rows for name in names if (rows := _with(mark, table, name)).any()}
        for mark in ",."
    }
    for mark, columns in marked.items():
        if not columns:
            continue
        name = next(iter(columns))
        row = int(columns[name].argmax())
        cell = f"{name} {table.text(name)[row]!r}"
        if mark == "," and marked["."]:
            other, rows = next(iter(marked["."].items()))
            where = f"{other} on line {table.lines[rows.argmax()]}"
            raise table.fault(row, f"{cell} has a comma, but {where} has a point. Use one mark.")
        cells = (each for name, rows in columns.items() for each in table.text(name)[rows])
        foreign = mark != DECIMAL_MARKS.get(table.delimiter, ".")
        beside_hundreds = table.delimiter != "," and any(
            (abs(values[~rows, names.index(name)]) >= 100).any() for name, rows in columns.items()
        )
        if (foreign or beside_hundreds) and all(map(THOUSANDS[mark].fullmatch, cells)):
            raise table.fault(
                row,
                f"the {'comma' if mark == ',' else 'point'} in {cell} is ambiguous: it may mark "
                "decimals or thousands. Write thousands with no mark, or add a decimal.",
            )


def _with(mark: str, table: Table, name: str) -> np.ndarray:
    return np.strings.find(table.text(name), mark) >= 0
