"""One graph, from a table of nodes, and a table or a bare list of edges."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from reprolib.datasets.user.columns import (
    RawData,
    Reading,
    meaning,
    some,
)
from reprolib.datasets.user.nodes import read_nodes
from reprolib.datasets.user.table import (
    DELIMITERS,
    Header,
    NoHeaderError,
    Table,
    as_number,
    from_cells,
    from_text,
    key,
    parse,
    read_file,
    read_numbers,
)

COMMENTS = re.compile(r"^[#%].*", re.MULTILINE)
# networkx ends a line with the edge's attributes.
ATTRIBUTES = re.compile(r"\{(?:'weight': ([^,}]*))?\}$", re.MULTILINE)


class Edges(NamedTuple):
    """``ids`` are the nodes that were given, and then those that only the edges name."""

    ids: pd.Index
    edge_index: Tensor
    weights: Tensor | None


def read_graph(nodes: Path, edges: Path, reading: Reading) -> RawData:
    """Without features, a node need only be named by an edge."""
    raw, ids = read_nodes(nodes, reading._replace(targets=reading.targets or ("label",)))
    data = raw.data
    ids, edge_index, weights = _read_edges(edges, nodes, ids, reading, data.x is None, raw.notes)
    for name, column in data.to_dict().items():
        if name != "x":
            data[name] = _extended(column, len(ids))
    data.edge_index, data.edge_weight, data.num_nodes = edge_index, weights, len(ids)
    raw.ids = ids.tolist()
    return raw


def _extended(column: Tensor, rows: int) -> Tensor:
    """Labels or a mask, with nothing for the further rows."""
    nothing = torch.nan if column.is_floating_point() else 0 if column.dtype == torch.bool else -1
    return torch.cat([column, column.new_full((rows - len(column), *column.shape[1:]), nothing)])


def _read_edges(
    path: Path, nodes: Path, ids: pd.Index, reading: Reading, adds_nodes: bool, notes: list[str]
) -> Edges:
    columns, content = reading.columns, read_file(path, reading.encoding)
    roles = [columns.source, columns.target, columns.weight]
    try:
        table = parse(path, content, [columns.source, columns.target, *columns.renamed("weight")])
    except NoHeaderError:
        if isinstance(content, str):
            bare = _bare_text(path, content, roles, ids, notes)
        else:
            bare = _bare_cells(path, content, roles, ids, notes)
        if not bare:
            raise
        table = bare
    if unread := table.others(*roles):
        notes.append(f"These columns of {path} are not used: {some(unread)}.")
    ends, listed = [], len(ids)
    for name in (columns.source, columns.target):
        named = pd.Index(table.text(name).tolist(), dtype=object)
        if len(new := named[ids.get_indexer(named) < 0].unique()):
            _refuse_respelt(table, name, new, ids[:listed], nodes)
            unknown = named.isin([""] if adds_nodes else new)
            table.refuse(unknown, name, f"is unknown: {nodes} has no such id.")
            ids = ids.append(new)
        ends.append(ids.get_indexer(named))
    if min(map(np.min, ends)) >= listed:
        raise table.fault(0, f"no edge names any id of {nodes}, such as {ids[0]!r}.")
    if len(ids) > listed:
        notes.append(f"{len(ids) - listed:,} nodes are named only in {path}, and have no label.")
    edge_index = torch.from_numpy(np.stack(ends))
    if table.lacks(columns.weight):
        return Edges(ids, edge_index, None)
    weights = read_numbers(table, [columns.weight])[:, 0]
    row = int((weights < 0).argmax())
    edge = f"from {ids[ends[0][row]]!r} to {ids[ends[1][row]]!r}"
    table.refuse(weights < 0, columns.weight, f"of the edge {edge} is negative.")
    return Edges(ids, edge_index, torch.from_numpy(weights))


def _bare_text(
    path: Path, text: str, roles: list[str], ids: pd.Index, notes: list[str]
) -> Table | None:
    """Two or three cells a line, as networkx and SNAP write them."""
    text = ATTRIBUTES.sub(r"\1", COMMENTS.sub("", text))
    line = text.lstrip().partition("\n")[0].strip()
    delimiter = next((mark for mark in DELIMITERS if mark in line), " ")
    first = [cell.strip('" ') for cell in line.split(delimiter) if cell]
    names = roles[: len(first)]
    if len(names) > 1 and list(map(key, first)) == list(map(key, names)):
        text = text.replace(line, "", 1)
    elif not _starts_bare_list(path, first, ids, notes):
        return None
    return from_text(path, text, Header(names, 0, delimiter))


def _bare_cells(
    path: Path, cells: np.ndarray, roles: list[str], ids: pd.Index, notes: list[str]
) -> Table | None:
    """Such a list, pasted into a workbook."""
    cells[[bool(COMMENTS.match(cell)) for cell in cells[:, 0]]] = ""
    cells[:, -1] = [ATTRIBUTES.sub(r"\1", cell) for cell in cells[:, -1]]
    first = [cell for cell in cells[(cells != "").any(axis=1).argmax()] if cell]
    if not _starts_bare_list(path, first, ids, notes):
        return None
    return from_cells(path, cells, Header(roles[: len(first)], 0))


def _starts_bare_list(path: Path, row: list[str], ids: pd.Index, notes: list[str]) -> bool:
    """Not if the row could be a header with other names."""
    bare = len(row) in (2, 3) and any(cell in ids or as_number(cell) is not None for cell in row)
    if bare and len(row) == 3:
        notes.append(f"{path} has no header, so its third column is read as the weights.")
    return bare


def _refuse_respelt(table: Table, name: str, new: pd.Index, ids: pd.Index, nodes: Path) -> None:
    """Ids are compared as text, so ``1.0`` is not ``1``."""
    spelling = {meaning(key(each)): each for each in ids}
    for cell in new:
        if listed := spelling.get(meaning(key(cell))):
            table.refuse(
                table.text(name) == cell,
                name,
                f"is unknown, but {nodes} has {listed!r}. Ids are compared as text, so write them "
                "alike in both files. Whole numbers often turn into decimals on export.",
            )
