"""One graph, from a table of nodes and a file of edges."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from reprolib.datasets.user.columns import (
    PLACEHOLDERS,
    Columns,
    RawData,
    Reading,
    some,
)
from reprolib.datasets.user.edge_table import read_edge_table
from reprolib.datasets.user.endpoints import match_ends, with_both_ends
from reprolib.datasets.user.nodes import read_nodes
from reprolib.datasets.user.numbers import read_numbers
from reprolib.datasets.user.table import Table


def read_graph(nodes: Path, edges: Path, reading: Reading) -> RawData:
    """Without features, a node need only be named by an edge."""
    raw, listed = read_nodes(nodes, reading._replace(targets=reading.targets or ("label",)))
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
    data.edge_index = torch.from_numpy(ends)
    data.edge_weight = _read_weights(table, columns, reading.decimal, notes)
    data.num_nodes, raw.ids = len(ids), ids.tolist()
    return raw


def _extended(column: Tensor, rows: int) -> Tensor:
    """Labels or a mask, with nothing for the further rows."""
    nothing = torch.nan if column.is_floating_point() else 0 if column.dtype == torch.bool else -1
    return torch.cat([column, column.new_full((rows - len(column), *column.shape[1:]), nothing)])


def _read_weights(table: Table, columns: Columns, decimal: str, notes: list[str]) -> Tensor | None:
    if table.lacks(columns.weight):
        return None
    gaps = dict.fromkeys(["", *PLACEHOLDERS], np.nan)
    weights = read_numbers(table, [columns.weight], words=gaps, decimal=decimal)[:, 0]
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
