"""Columns that identify a row or give its label away. They flatter a score, and predict nothing.

A column that only predicts well is never one of them, even if it separates the classes. Each test
first looks at a few rows of all columns at once, and then at all rows of the few that are left.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.splits import labelled
from reprolib.datasets.task import Task
from reprolib.datasets.user.columns import Feature, RawData, option, some
from reprolib.datasets.user.table import key
from reprolib.errors import ReprolibError, unknown

# With fewer rows, or fewer outside the commonest class, a column may fit by chance.
FEWEST_ROWS, FEWEST_OTHERS = 20, 5
SAMPLE = 200
# A copy may be wrong this often, for each mistake that guessing the commonest class makes.
TYPOS = 0.02
ID_NAME = re.compile(r"(.*[\W_])?(?i:id|idx|uid|row)|(?i:index)|.*[a-z]I[dD]")
Found = Iterator[tuple[int, str]]


def leave_out_leaks(
    data: Data, raw: RawData, task: Task, keep: Sequence[str | int], notes: list[str]
) -> tuple[list[Feature], tuple[bool, ...]]:
    """Takes them out of ``data.x``. Returns the ``features`` and ``used`` of a ``Layout``."""
    if data.x is None or "smiles" in data:
        return raw.features, ()
    # A TU set lists its edges' features after its nodes'.
    widths = np.array([len(each.categories) or 1 for each in raw.features] or [1] * data.x.size(1))
    widths = widths[widths.cumsum() <= data.x.size(1)]
    features = raw.features[: len(widths)]
    names = [each.name for each in features] or list(map(str, range(len(widths))))
    kept = {key(str(each)) for each in keep}
    if raw.origin != "graph" and (absent := kept - set(map(key, names))):
        raise unknown("column to keep", min(absent), names[:20])
    found = dict(_leaks(_matrix(data.x, features, raw.gaps), features, data, task))
    found = {place: why for place, why in sorted(found.items()) if key(names[place]) not in kept}
    for why in dict.fromkeys(found.values()):
        left = [names[place] for place in found if found[place] == why]
        numbers = f"[{', '.join(left)}]"
        what = some(left, 20) if features else f"the columns {numbers} of x"
        undo = option("keep", *left[:20]) if features else f"keep={numbers}"
        notes.append(f"Left out {what}: {why}. If that is wrong, use {undo}.")
    if not found:
        return raw.features, ()
    used = tuple(np.repeat([place not in found for place in range(len(widths))], widths).tolist())
    data.x = select_columns(data.x, used)
    # A table's columns are found by name, so a new one need not have those that were left out.
    if raw.origin == "graph":
        return [each for place, each in enumerate(features) if place not in found], ()
    return raw.features, used


def select_columns(x: Tensor | None, used: Sequence[bool]) -> Tensor | None:
    if not used or not any(used):
        return None if used else x
    if x is None or x.size(1) != len(used):
        found = 0 if x is None else x.size(1)
        raise ReprolibError(
            f"The model needs {len(used)} columns in x, not {found}. Give it also those that "
            "training left out."
        )
    return x[:, torch.tensor(used)]


def _matrix(x: Tensor, features: list[Feature], gaps: dict[str, np.ndarray]) -> np.ndarray:
    """One column a feature, with a number for each category, and NaN where a cell was empty."""
    values = (x if x.element_size() > 2 else x.float()).numpy()
    if not gaps and not any(each.categories for each in features):
        return values
    columns, start = [], 0
    for each in features:
        block = values[:, start : (start := start + (len(each.categories) or 1))]
        empty = ~block.any(axis=1) if each.categories else gaps.get(each.name, False)
        columns.append(np.where(empty, np.nan, block.argmax(1) if each.categories else block[:, 0]))
    return np.stack(columns).T


def _leaks(x: np.ndarray, features: list[Feature], data: Data, task: Task) -> Found:
    """Where several reasons hold, the last is given."""
    if "batch" in data:
        # Only a column that is the same throughout each graph can be a copy of its label.
        batch = data.batch.numpy()
        first = x[np.searchsorted(batch, np.arange(len(data.y)))]
        x = np.where((x == first[batch]).all(axis=0), first, 0)
    is_text = np.zeros(x.shape[1], bool)
    is_text[: len(features)] = [bool(each.categories) for each in features]
    yield from _empty_without_label(x, labelled(data.y).numpy())
    distinct = _distinct_columns(x)
    # A given test set has no say in what is trained.
    tested = data.get("test_mask", torch.zeros(len(data.y), dtype=torch.bool))
    seen = ~tested.view(len(data.y), -1)[:, 0]
    for target in data.y.view(len(data.y), -1).T:
        rows = (labelled(target) & seen).nonzero()[:, 0].numpy()
        if len(rows) < FEWEST_ROWS:
            continue
        values, y = np.unique(target.double().numpy()[rows], return_inverse=True)
        has_classes = task.kind != "regression" or len(values) <= FEWEST_ROWS
        copies = _class_copies(x, rows, y, is_text) if has_classes else _number_copies(x, rows, y)
        yield from ((place, "it gives the label away") for place in copies)
        for place in distinct:
            name = features[place].name if features else ""
            if not is_text[place] and _identifies(x[:, place], name, rows, y, has_classes):
                yield place, "it looks like an identifier or a row number"


def _empty_without_label(x: np.ndarray, known: np.ndarray) -> Found:
    """Such a column was recorded with the label. If most are so, those rows have no features."""
    if (~known).sum() >= FEWEST_OTHERS and known.sum() >= FEWEST_ROWS:
        places = np.flatnonzero(np.isnan(x[known.argmin()]))
        empty = np.isnan(x[:, places])
        places = places[empty[~known].all(axis=0) & (empty[known].mean(axis=0) < 0.1)]
        if 2 * len(places) <= x.shape[1]:
            yield from ((place, "it is empty in every row to predict") for place in places)


def _class_copies(x: np.ndarray, rows: np.ndarray, y: np.ndarray, is_text: np.ndarray) -> list[int]:
    sizes = np.bincount(y)
    if (mistakes := len(y) - sizes.max()) < FEWEST_OTHERS or len(y) < 4 * len(sizes):
        return []
    members = [_spread(each, 25) for each in np.split(rows[y.argsort()], sizes.cumsum()[:-1])]
    sample = x[np.concatenate(members)]
    labels = np.arange(len(sizes)).repeat(list(map(len, members)))
    # In a copy, rows that have one value have one class. Shuffling mixes the classes within ties.
    mixed = np.random.default_rng(0).permutation(len(sample))
    order = mixed[sample[mixed].argsort(axis=0, kind="stable")]
    steps = np.diff(np.take_along_axis(sample, order, axis=0), axis=0)
    pure = ((steps == 0) & (np.diff(labels[order], axis=0) != 0)).mean(axis=0) < 0.15
    # A number with more values than this is a measurement, however well it separates the classes.
    most = np.where(is_text, len(y) // 4, 3 * len(sizes))
    likely = np.flatnonzero(pure & ((steps > 0).sum(axis=0) < most)).tolist()
    found = [place for place in likely if _decides(x[rows, place], y, most[place])]
    # A column that is filled in for one class only.
    gappy = np.flatnonzero(np.isnan(sample).any(axis=0) & (len(sizes) == 2)).tolist()
    found += [place for place in gappy if _decides(np.isnan(x[rows, place]), y, 2)]
    # Several columns, such as a one-hot code, that each follow from the class and together fix it.
    usual = np.stack([np.sort(x[each], axis=0)[len(each) // 2] for each in members])
    agrees = (sample == usual[labels]).mean(axis=0) > 0.9
    parts = [
        place
        for place in np.flatnonzero(agrees & (usual != usual[0]).any(axis=0)).tolist()
        if place not in found and (x[rows, place] != usual[y, place]).sum() <= TYPOS * mistakes
    ]
    return found + parts * bool(parts and len(np.unique(usual[:, parts], axis=0)) == len(sizes))


def _decides(column: np.ndarray, y: np.ndarray, most: int) -> bool:
    """Whether a table from its values to the classes is almost always right."""
    codes, values = pd.factorize(column)
    codes, y = codes[codes >= 0], y[codes >= 0]
    if len(y) < FEWEST_ROWS or len(values) > min(most, len(y) / 4):
        return False
    right = csr_array((np.ones(len(y)), (codes, y))).max(axis=1).sum()
    mistakes = len(y) - np.bincount(y).max()
    return bool(mistakes >= FEWEST_OTHERS and len(y) - right <= TYPOS * mistakes)


def _number_copies(x: np.ndarray, rows: np.ndarray, y: np.ndarray) -> Iterator[int]:
    """Monotone functions of the target: it in another unit, its logarithm, or it rounded."""
    steps = np.diff(x[_spread(rows[np.unique(y, return_index=True)[1]], SAMPLE)], axis=0)
    ups, downs = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    for place in np.flatnonzero(np.minimum(ups, downs) < 0.1 * np.maximum(ups, downs)).tolist():
        column = x[rows, place] * (1 if ups[place] > downs[place] else -1)
        order = np.lexsort((column, y))
        order = order[~np.isnan(column[order])]
        steps, same_target = np.diff(column[order]), np.diff(y[order]) == 0
        wrong = ((steps < 0) | ((steps > 0) & same_target)).sum()
        if (rises := (steps > 0).sum()) >= FEWEST_ROWS and wrong <= TYPOS * rises:
            yield place


def _distinct_columns(x: np.ndarray) -> np.ndarray:
    """Those that may number the rows. Measurements are neither whole nor evenly spaced."""
    sample = _spread(x, SAMPLE)
    steps = np.diff(np.sort(sample, axis=0), axis=0)
    places = np.flatnonzero((steps > 0).all(axis=0))
    multiples = steps[:, places] / steps[:, places].min(axis=0)
    on_grid = (abs(multiples - multiples.round()) < 0.05).all(axis=0)
    return places[on_grid | (sample[:, places] % 1 == 0).all(axis=0)]


def _identifies(
    column: np.ndarray, name: str, rows: np.ndarray, y: np.ndarray, has_classes: bool
) -> bool:
    """To be unique is not enough, since a count may be."""
    steps, gaps = np.diff(column), np.diff(np.sort(column))
    if not (gaps > 0).all():
        return False
    if ID_NAME.fullmatch(name) or np.allclose(steps, steps[0], rtol=0.01, atol=0):
        return True
    # Otherwise it does harm only as the order of a file that is, or was, sorted by class.
    changes = np.count_nonzero(np.diff(y[column[rows].argsort()]))
    mistakes = len(y) - np.bincount(y).max()
    in_blocks = mistakes >= FEWEST_OTHERS and changes <= y.max() + 2 * TYPOS * mistakes
    in_order, evenly = (steps > 0).all() or (steps < 0).all(), gaps.mean() < 1.5 * gaps.min()
    return bool(has_classes and in_blocks and (in_order or evenly))


def _spread(values: np.ndarray, most: int) -> np.ndarray:
    return values[:: (len(values) - 1) // most + 1]
