"""The table of nodes: their ids, labels, split and features."""

from pathlib import Path

import numpy as np
import pandas as pd
from torch_geometric.data import Data

from reprolib.datasets.user.amounts import amount
from reprolib.datasets.user.columns import RawData, Reading, option, read_ids, read_masks
from reprolib.datasets.user.features import describe, encode
from reprolib.datasets.user.table import Table, key, read_table
from reprolib.datasets.user.targets import read_targets
from reprolib.errors import unknown

SUMMARIES = ["", "total", "totals", "grand total", "subtotal", "sum", "mean", "average", "avg"]
# With fewer other rows, one may be their sum by chance.
FEWEST_ROWS = 10


def read_nodes(path: Path, reading: Reading) -> tuple[RawData, pd.Index]:
    """Every column that has no other part is a feature."""
    columns, features = reading.columns, list(reading.known or [])
    raw = RawData(path.stem, Data(), origin="graph", columns=columns)
    named = [columns.id, *reading.targets, *columns.renamed("split"), *reading.ignore]
    required = [*named, *reading.categorical]
    if not reading.trains:
        required = [columns.id, *(each.name for each in features)]
    table = _without_summaries(read_table(path, required, reading.encoding), reading, raw.notes)
    ids = read_ids(table, columns.id)
    if reading.trains:
        raw.data.y, raw.targets = read_targets(table, reading, raw.notes)
        raw.data.update(read_masks(table, columns.split))
        others = table.others(*named, columns.split)
        for name in reading.keep:
            if key(name) not in map(key, others) and name not in ids:
                raise unknown("feature to keep", name, others[:20])
        features = describe(table, others, reading, raw.notes)
    if features:
        raw.data.x, raw.features = encode(table, features, raw.notes, reading, raw.gaps), features
    return raw, ids


def _without_summaries(table: Table, reading: Reading, notes: list[str]) -> Table:
    """A spreadsheet's row of totals or means is told by its numbers, since a word can be a node."""
    ids = table.text(reading.columns.id)
    plain = np.strings.rstrip(np.strings.lower(ids), ":")
    named = np.logical_or.reduce([plain == each for each in SUMMARIES])
    kept, names = np.ones(len(ids), bool), table.others(reading.columns.id)
    for row in {*np.flatnonzero(named)[-FEWEST_ROWS:].tolist(), len(ids) - 1}:
        others = ~named & (np.arange(len(ids)) != row)
        if others.sum() < FEWEST_ROWS or ids[row] in reading.keep:
            continue
        if _summarises(table, names, row, others, named[row]):
            kept[row] = False
            undo = f" If it is a node, use {option('keep', ids[row])}." * bool(ids[row])
            where = f"{ids[row]!r} on line {table.lines[row]}"
            notes.append(f"Left out the row {where}, which sums up the others.{undo}")
    return table if kept.all() else table.rows(kept)


def _summarises(table: Table, names: list[str], row: int, others: np.ndarray, named: bool) -> bool:
    """Under a name such as Total, most of its numbers must fit. Under any other, all be sums."""
    fits, exceeds = list[bool](), False
    for name in names:
        if len(fits) == FEWEST_ROWS or (value := amount(table.text(name)[row])) is None:
            continue
        places, cells = pd.factorize(table.text(name)[others].astype(object))
        column = np.array(list(map(amount, cells)), dtype=float)[places]
        if not len(column := column[np.isfinite(column)]):
            continue
        is_sum = abs(value - column.sum()) <= 1e-3 * abs(column).sum()
        if not (named or is_sum):
            return False
        is_mean = value != 0 and abs(value - column.mean()) <= 0.02 * column.std()
        beyond = abs(value) > 2 * abs(column).max()
        fits.append(is_sum or is_mean or beyond)
        exceeds |= beyond
    return 2 * sum(fits) + exceeds > len(fits) and (named or exceeds)
