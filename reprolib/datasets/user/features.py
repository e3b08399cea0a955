"""Columns of numbers, truth values and categories, as a matrix."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from reprolib.datasets.user.columns import PLACEHOLDERS, Feature, by_meaning, places_among, some
from reprolib.datasets.user.table import GROUPED, Table, as_number, read_numbers

TRUTH = {"true": 1.0, "false": 0.0}
WORDS = TRUTH | dict.fromkeys({"", *PLACEHOLDERS}, math.nan)
MOST_CATEGORIES = 50
IGNORE = " To leave a column out of the features, use --ignore."
# The cells that decide whether a column holds numbers.
SAMPLE = 200


def describe(table: Table, names: Sequence[str], notes: list[str]) -> list[Feature]:
    """How to read these columns. One with no value at all is left out."""
    features, empty, truths = [], [], []
    for name in names:
        cells = _first_values(table.text(name))
        if not cells:
            empty.append(name)
        elif 2 * sum(map(_is_numeric, cells)) > len(cells):
            features.append(Feature(name, [], math.nan))
            truths += [name] * any(cell.lower() in TRUTH for cell in cells)
        else:
            features.append(Feature(name, _categories(table, name)))
            notes.append(f"{name!r} becomes an indicator for {some(features[-1].categories)}.")
    if truths:
        notes.append(f"True and False are read as 1 and 0 in {some(truths)}.")
    if empty:
        notes.append(f"These columns are empty, and are left out: {some(empty)}.")
    return features


def encode(table: Table, features: list[Feature], notes: list[str]) -> Tensor:
    """A ``fill`` that is still NaN is set to its column's median."""
    numeric = [place for place, feature in enumerate(features) if not feature.categories]
    values = read_numbers(table, [features[place].name for place in numeric], IGNORE, WORDS)
    columns, filled = {}, {}
    for place, column in zip(numeric, values.T, strict=True):
        if math.isnan(features[place].fill):
            features[place] = features[place]._replace(fill=float(np.nanmedian(column)))
        if (gaps := np.isnan(column)).any():
            column[gaps], filled[features[place].name] = features[place].fill, gaps.sum()
        columns[place] = column
    if filled:
        notes.append(
            "Empty cells are filled in with their column's median in the training file: "
            f"{sum(filled.values()):,} in {some(list(filled))}."
        )
    if len(numeric) < len(features):
        values = np.column_stack(
            [
                _indicators(table, feature, notes) if feature.categories else columns[place]
                for place, feature in enumerate(features)
            ]
        )
    return torch.from_numpy(values)


def _is_numeric(cell: str) -> bool:
    return cell.lower() in TRUTH or as_number(cell) is not None or bool(GROUPED.fullmatch(cell))


def _first_values(text: np.ndarray) -> set[str]:
    found: set[str] = set()
    for start in range(0, len(text), SAMPLE):
        cells = text[start : start + SAMPLE].tolist()
        if found := {cell for cell in cells if cell and cell.lower() not in PLACEHOLDERS}:
            break
    return found


def _categories(table: Table, name: str) -> list[str]:
    places, values = by_meaning(table.text(name))
    if len(values) > min(MOST_CATEGORIES, max(2, (places >= 0).sum() / 2)):
        raise table.fault(
            int((places >= 0).argmax()),
            f"{name} holds free text, and not a number or one of a few categories: it has "
            f"{len(values):,} different values, such as {some(values, 2)}.{IGNORE}",
        )
    return values


def _indicators(table: Table, feature: Feature, notes: list[str]) -> np.ndarray:
    cells, inverse = np.unique(table.text(feature.name), return_inverse=True)
    places = places_among(cells, feature.categories)
    if new := [cell for cell in cells[places < 0].tolist() if cell]:
        notes.append(f"{feature.name!r} has values that training did not see: {some(new)}.")
    return (places[inverse, None] == np.arange(len(feature.categories))).astype(float)
