"""One graph, from a table of nodes and a table of edges."""

from pathlib import Path

import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import RawData, Reading, read_ids, read_masks, some
from reprolib.datasets.user.edges import read_edges
from reprolib.datasets.user.features import describe, encode
from reprolib.datasets.user.table import key, read_table
from reprolib.datasets.user.targets import read_targets

TOTALS = {"total", "totals", "grand total", "sum"}


def read_graph(nodes: Path, edges: Path, reading: Reading) -> RawData:
    """Without features, a node need only be named by an edge."""
    raw, ids = _read_nodes(nodes, reading._replace(targets=reading.targets or ("label",)))
    data = raw.data
    ids, edge_index, weights = read_edges(edges, nodes, ids, reading, data.x is None, raw.notes)
    for name, column in data.to_dict().items():
        if name != "x":
            data[name] = _extended(column, len(ids))
    data.edge_index, data.edge_weight, data.num_nodes = edge_index, weights, len(ids)
    raw.ids = ids.tolist()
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
