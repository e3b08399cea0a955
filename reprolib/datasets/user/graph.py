"""One graph, from a table of nodes and a table of edges."""

from pathlib import Path

import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import RawData, Reading, read_ids, read_masks, some
from reprolib.datasets.user.edges import read_edges
from reprolib.datasets.user.features import describe, encode
from reprolib.datasets.user.sheet import key, read_sheet
from reprolib.datasets.user.targets import read_targets

TOTALS = {"total", "totals", "grand total", "sum"}


def read_graph(nodes: Path, edges: Path, reading: Reading) -> RawData:
    """Without features, a node need only be named by an edge."""
    own, ids = _read_nodes(nodes, reading._replace(targets=reading.targets or ("label",)))
    data = own.data
    ids, edge_index, weights = read_edges(edges, nodes, ids, reading, data.x is None, own.notes)
    for name, column in data.to_dict().items():
        if name != "x":
            data[name] = _extended(column, len(ids))
    data.edge_index, data.edge_weight, data.num_nodes = edge_index, weights, len(ids)
    own.ids = ids.tolist()
    return own


def _read_nodes(path: Path, reading: Reading) -> tuple[RawData, pd.Index]:
    """Every column that has no other part is a feature."""
    columns, features = reading.columns, list(reading.known or [])
    own = RawData(path.stem, Data(), origin="graph", columns=columns)
    if reading.trains:
        named = [columns.id, *reading.targets, *columns.renamed("split"), *reading.ignore]
        sheet = read_sheet(path, named, reading.encoding)
        ids = read_ids(sheet, columns.id)
        if key(ids[-1]) in TOTALS:
            own.notes.append(f"Warning: the last row, {ids[-1]!r}, is read as a node. Is it a sum?")
        own.data.y, own.targets = read_targets(sheet, reading, own.notes)
        own.data.update(read_masks(sheet, columns.split))
        features = describe(sheet, sheet.others(*named, columns.split), own.notes)
        if features:
            own.notes.append(f"The features are {some([each.name for each in features])}.")
    else:
        sheet = read_sheet(path, [columns.id, *(each.name for each in features)], reading.encoding)
        ids = read_ids(sheet, columns.id)
    if features:
        own.data.x, own.features = encode(sheet, features, own.notes), features
    return own, ids


def _extended(column: Tensor, rows: int) -> Tensor:
    """Labels or a mask, with nothing for the further rows."""
    nothing = torch.nan if column.is_floating_point() else 0 if column.dtype == torch.bool else -1
    return torch.cat([column, column.new_full((rows - len(column), *column.shape[1:]), nothing)])
