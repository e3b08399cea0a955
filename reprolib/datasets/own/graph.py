"""One graph, from a table of nodes and a table of edges."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.own.columns import Columns, OwnData, read_classes, read_ids, read_masks
from reprolib.datasets.own.sheet import read_sheet


def read_graph(nodes: Path, edges: Path, columns: Columns) -> OwnData:
    """Every other column of ``nodes`` is a feature."""
    sheet = read_sheet(
        nodes, [columns.id, columns.label, *columns.renamed("split"), *columns.ignore]
    )
    ids, notes = read_ids(sheet, columns.id), list[str]()
    y, classes = read_classes(sheet, columns.label, notes)
    data = Data(y=y, num_nodes=len(ids), **read_masks(sheet, columns.split))
    if features := sheet.others(columns.id, columns.label, columns.split, *columns.ignore):
        hint = " To leave a column out of the features, use --ignore."
        data.x = torch.from_numpy(sheet.numbers(features, hint))
        more = f" and {len(features) - 6:,} more" if len(features) > 6 else ""
        notes.append(f"The features are {', '.join(map(repr, features[:6]))}{more}.")
    data.edge_index, data.edge_weight = _read_edges(edges, nodes, ids, columns, notes)
    return OwnData(nodes.stem, data, ids.tolist(), classes, notes)


def _read_edges(
    path: Path, nodes: Path, ids: pd.Index, columns: Columns, notes: list[str]
) -> tuple[Tensor, Tensor | None]:
    sheet, ends = read_sheet(path, [columns.source, columns.target, *columns.renamed("weight")]), []
    for name in (columns.source, columns.target):
        ends.append(ids.get_indexer(pd.Index(sheet.text(name).tolist(), dtype=object)))
        sheet.refuse(ends[-1] < 0, name, f"is unknown: {nodes} has no such id.")
    if unread := sheet.others(columns.source, columns.target, columns.weight):
        notes.append(f"These columns of {path} are not used: {', '.join(map(repr, unread))}.")
    edge_index = torch.from_numpy(np.stack(ends))
    if not sheet.has(columns.weight):
        return edge_index, None
    weights = sheet.numbers([columns.weight])[:, 0]
    row = int((weights < 0).argmax())
    edge = f"from {ids[ends[0][row]]!r} to {ids[ends[1][row]]!r}"
    sheet.refuse(weights < 0, columns.weight, f"of the edge {edge} is negative.")
    return edge_index, torch.from_numpy(weights)
