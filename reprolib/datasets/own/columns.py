"""The columns that users' tables share: ids, labels and the split."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.own.sheet import Sheet, are_numbers, key, with_point
from reprolib.datasets.partial_labels import MASKS
from reprolib.errors import ReprolibError

PARTS = {"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "test": 2, "": -1}
PLACEHOLDERS = {"na", "n/a", "#n/a", "nan", "null", "none", "?", "-"}


class Columns(NamedTuple):
    """The names of the columns. An optional one is required if it is given another name."""

    id: str = "id"
    label: str = "label"
    split: str = "split"
    source: str = "source"
    target: str = "target"
    weight: str = "weight"
    smiles: str = "smiles"
    ignore: tuple[str, ...] = ()

    def renamed(self, *roles: str) -> list[str]:
        return [getattr(self, role) for role in roles if getattr(self, role) != role]


@dataclass
class OwnData:
    """``data`` has a row for each of ``ids`` that is ``kept``. A measurement has no ``classes``."""

    name: str
    data: Data
    ids: list[str]
    classes: list[str]
    notes: list[str] = field(default_factory=list)
    kept: Tensor | None = None


def read_ids(sheet: Sheet, name: str) -> pd.Index:
    ids = pd.Index(one_line(sheet, name).tolist(), dtype=object)
    sheet.refuse(ids == "", name, "is empty.")
    if (repeated := ids.duplicated()).any():
        first = sheet.lines[(ids == ids[repeated.argmax()]).argmax()]
        sheet.refuse(repeated, name, f"is a duplicate of the id on line {first}.")
    return ids


def one_line(sheet: Sheet, name: str) -> np.ndarray:
    """A column in which a line break can only come from an unclosed quotation mark."""
    text = sheet.text(name)
    if (broken := np.strings.find(text, "\n") >= 0).any():
        raise sheet.fault(int(broken.argmax()), f"a quotation mark in {name} is not closed.")
    return text


def read_classes(sheet: Sheet, name: str, notes: list[str]) -> tuple[Tensor, list[str]]:
    """Each row's class, with -1 for an empty cell, and the classes in sorted order."""
    text = one_line(sheet, name)
    found = np.unique(text[text != ""])
    classes, span = found.tolist(), f"lines {sheet.lines[0]} to {sheet.lines[-1]}"
    if are_numbers(found).all():
        classes.sort(key=float)
    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no label at all"
        raise ReprolibError(f"{sheet.path}, {span}: {name} has {has}. At least two are needed.")
    if len(classes) > max(20, (text != "").sum() / 2):
        raise ReprolibError(
            f"{sheet.path}, {span}: {name} has {len(classes):,} different values, most of them "
            "only once. It has to hold classes."
        )
    notes += [
        f"The label {each!r} is read as a class. To have a row predicted, leave its label empty."
        for each in classes
        if key(each) in PLACEHOLDERS
    ]
    if len(set(map(key, classes))) < len(classes):
        notes.append("Some labels differ only in case, and are read as different classes.")
    return torch.from_numpy(pd.Index(classes).get_indexer(text.tolist())), classes


def read_target(sheet: Sheet, name: str, notes: list[str]) -> tuple[Tensor, list[str]]:
    """Measurements, with NaN for an empty cell, unless the values are text or a few integers."""
    filled = sheet.text(name) != ""
    distinct = with_point(np.unique(sheet.text(name)[filled]))
    numbers = distinct[are_numbers(distinct)].astype(float)
    few = len(numbers) <= 2 or (len(numbers) <= 10 and (numbers == numbers.round()).all())
    if few or len(numbers) < len(distinct) / 2:
        return read_classes(sheet, name, notes)
    y = np.full(len(filled), np.nan)
    y[filled] = sheet.rows(filled).numbers([name], " Leave an unknown value empty.")[:, 0]
    return torch.from_numpy(y), []


def read_masks(sheet: Sheet, name: str) -> dict[str, Tensor]:
    """The split as torch-geometric's masks, or nothing if the sheet gives none."""
    if not sheet.has(name) or (sheet.text(name) == "").all():
        return {}
    part = np.array([PARTS.get(key(cell), -2) for cell in sheet.text(name)])
    sheet.refuse(part == -2, name, "is not train, val or test.")
    return {mask: torch.from_numpy(part == place) for place, mask in enumerate(MASKS)}
