"""One graph, from a table of nodes and a file of edges."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import (
    PLACEHOLDERS,
    Columns,
    RawData,
    Reading,
    read_ids,
    read_masks,
    some,
)
from reprolib.datasets.user.edge_table import read_edge_table
from reprolib.datasets.user.endpoints import match_ends, with_both_ends
from reprolib.datasets.user.features import describe, encode
from reprolib.datasets.user.table import Table, key, read_numbers, read_table
from reprolib.datasets.user.targets import read_targets

TOTALS = {"total", "totals", "grand total", "sum"}


def read_graph(nodes: Path, edges: Path, reading: Reading) -> RawData:
    """Without features, a node need only be named by an edge."""
    raw, listed = _read_nodes(nodes, reading._replace(targets=reading.targets or ("label",)))
    data, notes = raw.data, raw.notes
    table, columns, raw.directed = read_edge_table(edges, listed, reading, notes)
    names = [columns.source, columns.target]
    if unread := table.others(*names, columns.weight):
        notes.append(f"These columns of {edges} are not used: {some(unread)}.")
    table = with_both_ends(table, names, listed, notes)
    ids, ends = match_ends(table, names, listed, nodes, reading, data.x is not None, notes)
    for name, column in data.to_dict().items():
        if name != "x":
            data[name] = _extended(column, len(ids))
        elif others := len(ids) - len(listed):
            data.x = torch.cat([column, column.median(dim=0).values.expand(others, -1)])
    data.edge_index, data.edge_weight = torch.from_numpy(ends), _read_weights(table, columns, notes)
    data.num_nodes, raw.ids = len(ids), ids.tolist()
    return raw


def _read_nodes(path: Path, reading: Reading) -> tuple[RawData, pd.Index]:
    """Every column that has no other part is a feature."""
    columns, features = reading.columns, list(reading.known or [])
    raw = RawData(path.stem, Data(), origin="graph", columns=columns)
    if reading.trains:
        named = [columns.id, *reading.targets, *columns.renamed("split"), *reading.ignore]
        table = read_table(path, named, reading.encoding)
        ids = read_ids(table, columns.id)
        if key(ids[-1]) in TOTALS:
            raw.notes.append(f"Warning: the last row, {ids[-1]!r}, is read as a node. Is it a sum?")
        raw.data.y, raw.targets = read_targets(table, reading, raw.notes)
        raw.data.update(read_masks(table, columns.split))
        features = describe(table, table.others(*named, columns.split), raw.notes)
        if features:
            raw.notes.append(f"The features are {some([each.name for each in features])}.")
    else:
        table = read_table(path, [columns.id, *(each.name for each in features)], reading.encoding)
        ids = read_ids(table, columns.id)
    if features:
        raw.data.x, raw.features = encode(table, features, raw.notes), features
    return raw, ids


def _extended(column: Tensor, rows: int) -> Tensor:
    """Labels or a mask, with nothing for the further rows."""
    nothing = torch.nan if column.is_floating_point() else 0 if column.dtype == torch.bool else -1
    return torch.cat([column, column.new_full((rows - len(column), *column.shape[1:]), nothing)])


def _read_weights(table: Table, columns: Columns, notes: list[str]) -> Tensor | None:
    if table.lacks(columns.weight):
        return None
    gaps = dict.fromkeys(["", *PLACEHOLDERS], np.nan)
    weights = read_numbers(table, [columns.weight], words=gaps)[:, 0]
    row = int((weights < 0).argmax())
    edge = f"from {table.text(columns.source)[row]!r} to {table.text(columns.target)[row]!r}"
    table.refuse(weights < 0, columns.weight, f"of the edge {edge} is negative.")
    if (empty := np.isnan(weights)).all():
        return None
    if empty.any():
        weights[empty] = median = np.median(weights[~empty])
        notes.append(
            f"{empty.sum():,} edges of {table.path} have no weight, from line "
            f"{table.lines[empty.argmax()]}. They get the median, {median:g}."
        )
    return torch.from_numpy(weights)
