"""A table as people save it. Cells stay text until a column is asked for as numbers."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.dtypes import StringDType

from reprolib.errors import ReprolibError

DELIMITERS = ",;\t"
TITLE_LINES = 20
# More rows at once would outlive a round of garbage collection, which doubles the time.
ROWS_AT_ONCE = 100

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Sheet:
    """``cells`` has a column for each of ``names``, and ``lines`` says where each row is."""

    path: Path
    names: list[str]
    cells: np.ndarray
    lines: np.ndarray
    delimiter: str = ","

    @cached_property
    def _places(self) -> dict[str, int]:
        return {key(name): place for place, name in enumerate(self.names)}

    def has(self, name: str) -> bool:
        return key(name) in self._places

    def others(self, *taken: str) -> list[str]:
        return [name for name in self.names if key(name) not in map(key, taken)]

    def fault(self, row: int, problem: str) -> ReprolibError:
        return ReprolibError(f"{self.path}, line {self.lines[row]}: {problem}")

    def refuse(self, faulty: np.ndarray, name: str, problem: str) -> None:
        """Raise for the first faulty row, quoting its cell in the column ``name``."""
        if faulty.any():
            row, count = int(faulty.argmax()), int(faulty.sum())
            more = f" ({count:,} rows have this fault.)" if count > 1 else ""
            raise self.fault(row, f"{name} {self.text(name)[row]!r} {problem}{more}")

    def text(self, name: str) -> np.ndarray:
        return self.cells[:, self._places[key(name)]]

    def numbers(self, names: Sequence[str], hint: str = "") -> np.ndarray:
        """These columns as finite numbers, with a decimal point or a decimal comma."""
        values, with_commas = np.empty((len(self.cells), len(names))), list[str]()
        for place, name in enumerate(names):
            try:
                values[:, place] = self.text(name).astype(float)
            except ValueError:
                text = with_point(self.text(name))
                self.refuse(~are_numbers(text), name, f"is not a number.{hint}")
                values[:, place], with_commas = text.astype(float), [*with_commas, name]
            self.refuse(~np.isfinite(values[:, place]), name, "is not a finite number.")
        if with_commas:
            self._require_plain_commas(names, with_commas)
        return values

    def rows(self, kept: np.ndarray) -> "Sheet":
        return Sheet(self.path, self.names, self.cells[kept], self.lines[kept], self.delimiter)

    def _require_plain_commas(self, names: Sequence[str], with_commas: list[str]) -> None:
        """Otherwise 1,234 or 1.234 could be read a thousand times too small."""

        def rows_with(mark: str, name: str) -> np.ndarray:
            return np.flatnonzero(np.strings.find(self.text(name), mark) >= 0)

        row = rows_with(",", with_commas[0])[0]
        cell = f"{with_commas[0]} {self.text(with_commas[0])[row]!r}"
        for name in names:
            if len(points := rows_with(".", name)):
                where = f"{name} on line {self.lines[points[0]]}"
                raise self.fault(row, f"{cell} has a comma, but {where} has a point. Use one mark.")
        cells = (each for name in with_commas for each in self.text(name)[rows_with(",", name)])
        if self.delimiter != ";" and all(map(_THOUSANDS.fullmatch, cells)):
            problem = f"the comma in {cell} may mark decimals or thousands. Use a point."
            raise self.fault(row, problem)


def key(name: str) -> str:
    return name.strip().casefold()


def with_point(text: np.ndarray) -> np.ndarray:
    return np.strings.replace(text, ",", ".")


def are_numbers(text: np.ndarray) -> np.ndarray:
    def is_number(cell: str) -> bool:
        try:
            float(cell)
        except ValueError:
            return False
        return True

    return np.fromiter(map(is_number, text), bool, len(text))


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ReprolibError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file as 'CSV UTF-8'."
        ) from None
    except OSError as error:
        raise ReprolibError(f"Cannot read {path}: {error.strerror}.") from None
    if not text.strip():
        raise ReprolibError(f"{path}, line 1: the file is empty.")
    return text


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """The header is the first line that has the ``required`` names, and it sets the delimiter."""
    file = io.StringIO(read_text(path))
    header, delimiter, line = _find_header(path, file, required)
    width = max(place for place, name in enumerate(header) if name) + 1
    rows, chunks, lines = _rows(path, file, header, width, delimiter, line), [], []
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        lines += [number for number, _ in chunk]
        chunks.append(np.strings.strip(np.array([row for _, row in chunk], StringDType())))
    if not chunks:
        raise ReprolibError(f"{path}, line {line}: the file is empty below this header.")
    cells = np.concatenate(chunks)
    named = [place for place in range(width) if header[place] or (cells[:, place] != "").any()]
    names = [header[place] for place in named]
    first: dict[str, int] = {}
    for place, name in zip(named, names, strict=True):
        if not name or re.fullmatch(r"Unnamed: \d+", name):
            problem = f"column {place + 1} has no name. If it only numbers the rows, remove it."
            raise ReprolibError(f"{path}, line {line}: {problem}")
        if first.setdefault(key(name), place) != place:
            raise ReprolibError(f"{path}, line {line}: two columns are named {name!r}.")
    kept = cells if len(named) == width else cells[:, named]
    return Sheet(path, names, kept, np.array(lines), delimiter)


def _find_header(
    path: Path, file: io.StringIO, required: Sequence[str]
) -> tuple[list[str], str, int]:
    tried = []
    for line, text in enumerate(islice(file, TITLE_LINES), start=1):
        for delimiter in DELIMITERS:
            try:
                cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:  # With the wrong delimiter, a long header is one oversized cell.
                cells = []
            names = [cell.strip() for cell in cells]
            missing = [name for name in required if key(name) not in map(key, names)]
            if not missing:
                return names, delimiter, line
            tried.append((len(missing), len(names) < 2, line, names, missing))
    *_, line, names, missing = min(tried)
    raise ReprolibError(
        f"{path}, line {line}: there is no column {' or '.join(map(repr, missing))} among "
        f"{str(names[:12])[1:-1][:300]}. The header's names must be separated by commas, "
        "semicolons or tabs. Options such as --label-column choose other names."
    )


def _rows(
    path: Path, file: io.StringIO, header: list[str], width: int, delimiter: str, line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = line + 1

    def fault(problem: str) -> ReprolibError:
        return ReprolibError(f"{path}, line {start}: {problem}")

    try:
        for row in reader:
            if "".join(row).strip():
                if not width <= len(row) <= len(header) or "".join(row[width:]).strip():
                    hint = " A cell with a comma in it needs quotes." if delimiter == "," else ""
                    raise fault(f"this row has {len(row)} cells and the header has {width}.{hint}")
                if row[0].strip() == header[0] and [cell.strip() for cell in row] == header:
                    raise fault("this row repeats the header.")
                yield start, row[:width]
            start = line + reader.line_num + 1
    except csv.Error as error:
        raise fault(f"a quotation mark is out of place ({error}).") from None
