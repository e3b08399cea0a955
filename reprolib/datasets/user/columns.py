"""How users' files are to be read, what comes of it, and the columns that they share."""

import shlex
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.edges import EdgeRules
from reprolib.datasets.splits import MASKS
from reprolib.datasets.user.numbers import as_number
from reprolib.datasets.user.table import UTF_8, Table, key

TASKS = ("classification", "regression")
SPELLINGS = ("merge", "distinct")
PARTS = {"train": 0, "training": 0, "test": 2, "testing": 2, "": -1}
PARTS |= dict.fromkeys(["val", "valid", "validation", "dev", "development"], 1)
# What programs write for a missing value, and for nothing else.
ERRORS = {"nan", "<na>", "\\n", "#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
# Among numbers these stand for a missing value too, but among words they may be a class.
MISSING = ERRORS | {"na", "n/a", "n.a.", "null", "?", "tbd", "unknown", "missing"}
MISSING |= {"unlabelled", "unlabeled", "untested", "not tested", "not available"}
# Among numbers these may also be zero.
NOTHING = {"none", "nil", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."}
PLACEHOLDERS = MISSING | NOTHING


class Columns(NamedTuple):
    """The names of the columns. An optional one is required if it is given another name."""

    id: str = "id"
    split: str = "split"
    source: str = "source"
    target: str = "target"
    weight: str = "weight"
    smiles: str = "smiles"

    def renamed(self, *roles: str) -> list[str]:
        return [getattr(self, role) for role in roles if getattr(self, role) != role]


class Feature(NamedTuple):
    """A column of indicators for each of ``categories``, or one of numbers with its gaps' value.

    Among numbers, the cells in ``missing`` are gaps too, and those in ``zero`` are 0.
    """

    name: str
    categories: list[str]
    fill: float = 0
    unit: str = ""
    missing: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()


class Target(NamedTuple):
    """A regression target has no ``classes``."""

    name: str
    classes: list[str]


class Reading(NamedTuple):
    """How to read some files.

    Attributes:
        targets: The columns to predict.
        task: ``classification`` or ``regression``. Without it, the values decide.
        unlabelled: What stands for no label, besides an empty cell.
        known: The features of a saved model. With them, no target or split is read.
        keep: Columns to use as they are, even if they seem to leak.
        keep_labels: Labels that only look like a mark for no label.
        spellings: ``merge`` or ``distinct``, for labels such as ``Cat`` and ``cat``.
        missing: What stands for a gap in a feature, and ``zero`` what stands for 0.
        decimal: The decimal mark. Without it, the cells decide.
        required: Optional columns that new data must have, since they were asked for.
    """

    columns: Columns = Columns()
    targets: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    task: str | None = None
    unlabelled: tuple[str, ...] = ()
    encoding: str = UTF_8
    known: list[Feature] | None = None
    edges: EdgeRules = EdgeRules()
    keep: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    keep_labels: tuple[str, ...] = ()
    spellings: str | None = None
    missing: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()
    decimal: str = ""
    required: tuple[str, ...] = ()

    @property
    def trains(self) -> bool:
        return self.known is None


@dataclass
class RawData:
    """``data`` has a row for each of ``ids`` that is ``kept``. Tensors have neither.

    Attributes:
        origin: ``graph``, ``tu`` or ``smiles`` for files, and ``tensors`` for a ``Data``.
        directed: Whether the file declares that its edges are.
        gaps: By a feature's name, the rows that were filled in.
    """

    name: str
    data: Data
    ids: list[str] | None = None
    targets: list[Target] = field(default_factory=list)
    features: list[Feature] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    kept: Tensor | None = None
    origin: str = "tensors"
    columns: Columns = field(default_factory=Columns)
    edges: EdgeRules = field(default_factory=EdgeRules)
    directed: bool = False
    gaps: dict[str, np.ndarray] = field(default_factory=dict)


def meaning(cell: str) -> str | float:
    """The same for equal numbers, and for two Unicode forms of one text."""
    number = as_number(cell)
    exact = number is not None and abs(number) < 2**53 and "_" not in cell
    return number if exact and number is not None else unicodedata.normalize("NFC", cell)


def by_meaning(text: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The sorted distinct values, each as it is most briefly spelt, and each cell's place in them.

    An empty cell has -1.
    """
    places, cells = pd.factorize(np.array(text.tolist(), dtype=object))
    spelling: dict[str | float, str] = {}
    for cell in sorted(filter(None, cells), key=lambda cell: (len(cell), cell)):
        spelling.setdefault(meaning(cell), cell)
    if all(isinstance(each, float) for each in spelling):
        values = [spelling[each] for each in sorted(spelling)]
    else:
        values = sorted(spelling.values())
    return places_among(cells, values)[places], values


def places_among(cells: np.ndarray, values: list[str]) -> np.ndarray:
    place = {meaning(value): number for number, value in enumerate(values)}
    return np.array([place.get(meaning(cell), -1) for cell in cells], dtype=np.int64)


def read_ids(table: Table, name: str) -> pd.Index:
    ids = pd.Index(one_line(table, name).tolist(), dtype=object)
    table.refuse(ids == "", name, "is empty.")
    if (repeated := ids.duplicated()).any():
        first = table.lines[(ids == ids[repeated.argmax()]).argmax()]
        table.refuse(repeated, name, f"is a duplicate of the id on line {first}.")
    return ids


def one_line(table: Table, name: str) -> np.ndarray:
    """A column in which a line break can only come from an unclosed quotation mark."""
    text = table.text(name)
    if (broken := np.strings.find(text, "\n") >= 0).any():
        raise table.fault(int(broken.argmax()), f"a quotation mark in {name} is not closed.")
    return text


def read_masks(table: Table, name: str) -> dict[str, Tensor]:
    """The split as torch-geometric's masks, or nothing if the table gives none."""
    if table.lacks(name):
        return {}
    part = np.array([PARTS.get(key(cell), -2) for cell in table.text(name)])
    table.refuse(part == -2, name, "is not train, val or test.")
    return {mask: torch.from_numpy(part == place) for place, mask in enumerate(MASKS)}


def some(names: list[str], most: int = 6) -> str:
    """The first few, quoted."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:60]) for name in names[:most]) + more


def option(flag: str, *values: str) -> str:
    """As it would be typed, once for each value."""
    return " ".join(f"--{flag} {shlex.quote(value)}" for value in values)
