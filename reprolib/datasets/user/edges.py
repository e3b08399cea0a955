"""A table of edges, or a bare list of them as networkx and SNAP write one."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from reprolib.datasets.user.columns import Columns, Reading, meaning, some
from reprolib.datasets.user.formats import read_text
from reprolib.datasets.user.numbers import as_number, read_numbers
from reprolib.datasets.user.table import DELIMITERS, NoHeaderError, Table, key, parse, parse_rows

COMMENTS = re.compile(r"^[#%].*", re.MULTILINE)
# networkx ends a line with the edge's attributes.
ATTRIBUTES = re.compile(r"\{(?:'weight': ([^,}]*))?\}$", re.MULTILINE)


class Edges(NamedTuple):
    """``ids`` are the nodes that were given, and then those that only the edges name."""

    ids: pd.Index
    edge_index: Tensor
    weights: Tensor | None


def read_edges(
    path: Path, nodes: Path, ids: pd.Index, reading: Reading, adds_nodes: bool, notes: list[str]
) -> Edges:
    columns, text = reading.columns, read_text(path, reading.encoding)
    try:
        table = parse(path, text, [columns.source, columns.target, *columns.renamed("weight")])
    except NoHeaderError:
        if not (bare := _bare_list(path, text, columns, ids, notes)):
            raise
        table = bare
    if unread := table.others(columns.source, columns.target, columns.weight):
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


def _bare_list(
    path: Path, text: str, columns: Columns, ids: pd.Index, notes: list[str]
) -> Table | None:
    """Two or three cells a line. ``None`` if the first could be a header with other names."""
    text = ATTRIBUTES.sub(r"\1", COMMENTS.sub("", text))
    first = text.lstrip().partition("\n")[0].strip()
    delimiter = next((mark for mark in DELIMITERS if mark in first), " ")
    cells = [cell.strip('" ') for cell in first.split(delimiter) if cell]
    names = [columns.source, columns.target, columns.weight][: len(cells)]
    if list(map(key, cells)) == list(map(key, names)):
        text = text.replace(first, "", 1)
    elif len(cells) != len(names) or not any(c in ids or as_number(c) is not None for c in cells):
        return None
    elif len(names) == 3:
        notes.append(f"{path} has no header, so its third column is read as the weights.")
    return parse_rows(path, text, names, delimiter) if len(names) > 1 else None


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
