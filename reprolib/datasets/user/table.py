"""A table as people save it. Cells stay text until a column is asked for as numbers."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.dtypes import StringDType

from reprolib.datasets.user.formats import read_text
from reprolib.errors import ReprolibError

DELIMITERS = ",;\t"
TITLE_LINES = 20
# More rows at once would outlive a round of garbage collection, which doubles the time.
ROWS_AT_ONCE = 100

_LINE = re.compile(r".*\n|.+")


class NoHeaderError(ReprolibError):
    """No line near the top has the names that were asked for."""


@dataclass(frozen=True)
class Table:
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

    def lacks(self, name: str) -> bool:
        """Whether the column is absent, or has nothing in it."""
        return not self.has(name) or bool((self.text(name) == "").all())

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

    def rows(self, kept: np.ndarray) -> "Table":
        return Table(self.path, self.names, self.cells[kept], self.lines[kept], self.delimiter)


def key(name: str) -> str:
    return name.strip().casefold()


def read_table(path: Path, required: Sequence[str], encoding: str) -> Table:
    return parse(path, read_text(path, encoding), required)


def parse(path: Path, text: str, required: Sequence[str]) -> Table:
    """The header is the first line that has the ``required`` names, and it sets the delimiter."""
    lines = _lines(text)
    return _below(path, lines, *_find_header(path, lines, required))


def parse_rows(path: Path, text: str, names: list[str], delimiter: str) -> Table:
    """For a file without a header."""
    return _below(path, (line.strip() for line in _lines(text)), names, delimiter, 0)


def _lines(text: str) -> Iterator[str]:
    """One at a time, since a copy of a large file would set the peak of memory."""
    return (match[0] for match in _LINE.finditer(text))


def _below(path: Path, file: Iterator[str], header: list[str], delimiter: str, line: int) -> Table:
    width = max(place for place, name in enumerate(header) if name) + 1
    rows, chunks, lines = _rows(path, file, header, width, delimiter, line), [], []
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        lines += [number for number, _ in chunk]
        chunks.append(np.strings.strip(np.array([row for _, row in chunk], StringDType())))
    if not chunks:
        raise ReprolibError(f"{path}, line {line}: the file is empty below this header.")
    cells, named = np.concatenate(chunks), dict[str, int]()
    chunks.clear()
    for place, name in enumerate(header[:width]):
        if name and not re.fullmatch(r"Unnamed: \d+(\.\d+)?", name):
            if named.setdefault(key(name), place) != place:
                raise ReprolibError(f"{path}, line {line}: two columns are named {name!r}.")
        elif (cells[:, place] != "").any() and not _numbers_the_rows(cells[:, place]):
            problem = f"column {place + 1} has no name. Give it one, or remove it."
            raise ReprolibError(f"{path}, line {line}: {problem}")
    places = list(named.values())
    kept = cells if len(places) == width else cells[:, places]
    return Table(path, [header[place] for place in places], kept, np.array(lines), delimiter)


def _numbers_the_rows(column: np.ndarray) -> bool:
    """As the index does that pandas and R write. Tables that were joined start it again."""
    return bool(np.strings.isdigit(column).all()) and 10 * len(set(column.tolist())) > len(column)


def _find_header(
    path: Path, file: Iterator[str], required: Sequence[str]
) -> tuple[list[str], str, int]:
    tried = []
    for line, text in enumerate(islice(file, TITLE_LINES), start=1):
        for delimiter in DELIMITERS:
            try:
                cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:  # With the wrong delimiter, a long header is one oversized cell.
                cells = []
            names = [cell.strip() for cell in cells]
            present = set(map(key, names))
            missing = [name for name in required if key(name) not in present]
            if not missing:
                return names, delimiter, line
            tried.append((len(missing), len(names) < 2, line, names, missing))
    *_, line, names, missing = min(tried)
    raise NoHeaderError(
        f"{path}, line {line}: there is no column {' or '.join(map(repr, missing[:6]))} among "
        f"{str(names[:12])[1:-1][:300]}. The header's names must be separated by commas, "
        "semicolons or tabs. Options such as --label-column choose other names."
    )


def _rows(
    path: Path, file: Iterator[str], header: list[str], width: int, delimiter: str, line: int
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
