"""A file of edges as a table: one with a header, a bare list, a graph file or a matrix."""

import io
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from numpy.dtypes import StringDType

from reprolib.datasets.user.columns import Columns, Reading, some
from reprolib.datasets.user.formats import extension, is_graph_file, read_graph_file
from reprolib.datasets.user.numbers import as_number
from reprolib.datasets.user.table import (
    DELIMITERS,
    Header,
    NoHeaderError,
    Table,
    as_cells,
    from_cells,
    from_text,
    key,
    parse,
    possible_headers,
    read_file,
    reading_of,
)
from reprolib.errors import ReprolibError

# Other names for the two ends, Neo4j's among them.
ENDS = [
    re.compile(rf"#? ?({words})[_ .]?(node)?[_ .]?(id)?|\w*:{end}_id(\(\w*\))?")
    for words, end in [
        ("source|from|src|start", "start"),
        ("target|to|dst|dest|destination|end", "end"),
    ]
]
MARKED = re.compile(r"^[#%].*", re.MULTILINE)
UNMARKED = re.compile(r"^(?![#%]) *\S.*", re.MULTILINE)
# networkx ends a line with the edge's attributes.
ATTRIBUTES = re.compile(r"\{(?:.*'weight': ([^,}\n]*))?.*\}$", re.MULTILINE)
# So many lines with a listed id are no comments.
FEWEST_MARKED = 3
Content = str | np.ndarray


class EdgeTable(NamedTuple):
    """``columns`` has the names that the table has. Only a graph file is declared ``directed``."""

    table: Table
    columns: Columns
    directed: bool = False


def read_edge_table(path: Path, ids: pd.Index, reading: Reading, notes: list[str]) -> EdgeTable:
    """The ``ids`` of the listed nodes tell an edge from a header or a comment."""
    columns = reading.columns
    if is_graph_file(path):
        return _of_graph_file(path, ids, columns)
    content = read_file(path, reading.encoding)
    if isinstance(content, str) and (
        extension(path) == ".mtx" or content.startswith("%%MatrixMarket")
    ):
        return _of_matrix(path, content, ids, reading, notes)
    try:
        return _with_header(path, content, columns)
    except NoHeaderError:
        found = _with_other_header(path, content, ids, columns)
        if not (found := found or _by_position(path, content, ids, columns, notes)):
            raise
        return found


def _with_header(path: Path, content: Content, columns: Columns) -> EdgeTable:
    required = [columns.source, columns.target, *columns.renamed("weight")]
    return EdgeTable(parse(path, content, required), columns)


def _with_other_header(
    path: Path, content: Content, ids: pd.Index, columns: Columns
) -> EdgeTable | None:
    """Only above the first edge, since "from" and "to" can be nodes as well."""
    headers = [] if columns.renamed("source", "target") else possible_headers(content)
    for header in takewhile(lambda each: not any(x in ids for x in each.names[:2]), headers):
        sources, targets = ([x for x in header.names if end.fullmatch(key(x))] for end in ENDS)
        if len(sources) == len(targets) == 1 and not _is_comment_above_list(header, columns):
            return _with_header(
                path, content, columns._replace(source=sources[0], target=targets[0])
            )
    return None


def _is_comment_above_list(header: Header, columns: Columns) -> bool:
    """Its third column is the weights, whatever it is called, and other comments may follow."""
    return header.names[0].startswith("#") and len(header.names) <= 3


def _by_position(
    path: Path, content: Content, ids: pd.Index, columns: Columns, notes: list[str]
) -> EdgeTable | None:
    """Two ids and perhaps a weight in each row, as networkx and SNAP write them."""
    if isinstance(content, str):
        content, first, delimiter = _plain_text(content, ids, notes)
    else:
        content, first = _plain_cells(content, ids, notes)
    names = [cell for cell in first if cell]
    if len(names) not in (2, 3):
        return None
    # What pandas calls columns that have no names.
    numbered = names == ["0", "1", "2"][: len(names)]
    if extension(path) != ".parquet" and (first[0] or not numbered):
        roles = [columns.source, columns.target, columns.weight][: len(first)]
        if isinstance(content, str):
            table = from_text(path, content, Header(roles, 0, delimiter))
        else:
            table = from_cells(path, content, Header(roles, 0))
        is_number = not numbered and any(as_number(cell) is not None for cell in names)
        if is_number or any(x in ids or (table.cells[1:, :2] == x).any() for x in names[:2]):
            if not table.lacks(columns.weight):
                notes.append(f"{path} has no header, so its third column is read as the weights.")
            return EdgeTable(table, columns)
    if numbered and names[2:]:
        columns = columns._replace(weight=names[2])
    ends = [name for name in names if key(name) != key(columns.weight)]
    if len(ends) != 2 or columns.renamed("source", "target"):
        return None
    notes.append(f"The columns {some(ends)} of {path} are read as the source and the target.")
    return _with_header(path, content, columns._replace(source=ends[0], target=ends[1]))


def _plain_text(text: str, ids: pd.Index, notes: list[str]) -> tuple[str, list[str], str]:
    """Without comments and attributes. With it come its first row and its delimiter."""
    text = ATTRIBUTES.sub(r"\1", text)
    sample = found[0] if (found := UNMARKED.search(text)) else text.rstrip().rpartition("\n")[2]
    delimiter = next((mark for mark in DELIMITERS if mark in sample.strip()), " ")

    def cells(line: str) -> list[str]:
        parts = line.split() if delimiter == " " else line.rstrip().split(delimiter)
        return [part.strip('" ') for part in parts] or [""]

    lines = MARKED.findall(text)
    edges = {
        x for x, y in zip(lines, _are_edges(list(map(cells, lines)), ids, notes), strict=True) if y
    }
    text = MARKED.sub(lambda line: line[0] * (line[0] in edges), text)
    return text, cells(text.lstrip().partition("\n")[0]), delimiter


def _plain_cells(
    cells: np.ndarray, ids: pd.Index, notes: list[str]
) -> tuple[np.ndarray, list[str]]:
    """Likewise, for such a list in a workbook."""
    cells[:, -1] = [ATTRIBUTES.sub(r"\1", cell) for cell in cells[:, -1]]
    marked = np.flatnonzero([bool(MARKED.match(cell)) for cell in cells[:, 0]])
    cells[marked[~np.array(_are_edges(cells[marked].tolist(), ids, notes), dtype=bool)]] = ""
    return cells, cells[(cells != "").any(axis=1).argmax()].tolist()


def _are_edges(rows: Sequence[list[str]], ids: pd.Index, notes: list[str]) -> list[bool]:
    """Of rows that start with # or %, as a comment does, and as a hashtag does."""

    def could_be(first: str, *others: str) -> bool:
        fits = len(others) in (1, 2) and all(as_number(cell) is not None for cell in others[1:])
        is_name = not (
            first[1:2].strip() == "" or first[1:] in ids or ENDS[0].fullmatch(key(first))
        )
        return first in ids or (fits and is_name)

    possible = [could_be(*filter(None, row)) for row in rows]
    likely = [row for row, each in zip(rows, possible, strict=True) if each]
    if (
        any(row[0] in ids for row in likely)
        or sum(row[1] in ids for row in likely) >= FEWEST_MARKED
    ):
        return possible
    if likely:
        notes.append(f"These are read as comments: {some([' '.join(row) for row in likely])}.")
    return [False] * len(rows)


def _of_graph_file(path: Path, ids: pd.Index, columns: Columns) -> EdgeTable:
    with reading_of(path):
        graph = read_graph_file(path)
    ends, rows = graph.ends, np.arange(graph.ends.shape[1])
    if not graph.directed:
        # Which end comes first means nothing, and the two orders add up as repeats do.
        back = rows[ends[0] != ends[1]]
        ends, rows = np.hstack([ends, ends[::-1, back]]), np.concatenate([rows, back])
    names = np.array(max(graph.names, key=lambda each: ids.isin(each).sum()), StringDType())
    cells = {name: np.array(each, StringDType())[rows] for name, each in graph.edges.items()}
    return _of_columns(path, names[ends], cells, columns)._replace(directed=graph.directed)


def _of_matrix(
    path: Path, text: str, ids: pd.Index, reading: Reading, notes: list[str]
) -> EdgeTable:
    """The format counts from 1, and SciPy from 0. The listed ids must show which they follow."""
    with reading_of(path):
        matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(text.encode())))
    size, what = matrix.shape[0], f"{path} is a Matrix Market file"
    if size != matrix.shape[1] and not reading.edges.bipartite:
        raise ReprolibError(
            f"{what} of shape {matrix.shape}, which is not square. If its rows and its columns are "
            "two kinds of node, use --bipartite."
        )
    fits = [ids.isin(np.arange(first, size + first).astype(str)).all() for first in (0, 1)]
    if sum(fits) != 1:
        raise ReprolibError(
            f"{what}, so the nodes' ids must be the numbers of its rows, from 0 to {size - 1} or "
            f"from 1 to {size}. " + f"List node 0 or node {size}, to show which." * all(fits)
        )
    first = fits.index(True)
    notes.append(f"{what}. Its first row is node {first}, as the nodes are listed.")
    is_pattern = "pattern" in text.partition("\n")[0].lower()
    weights = {} if is_pattern else {reading.columns.weight: matrix.data.astype(str)}
    return _of_columns(
        path, (np.stack(matrix.coords) + first).astype(str), weights, reading.columns
    )


def _of_columns(
    path: Path, ends: np.ndarray, others: dict[str, np.ndarray], columns: Columns
) -> EdgeTable:
    if not ends.size:
        raise ReprolibError(f"{path} has no edge.")
    cells = as_cells({"source": ends[0], "target": ends[1], **others})
    return _with_header(path, cells, columns._replace(source="source", target="target"))
