"""Which nodes the ends of the edges are. The two files must agree on that."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from reprolib.datasets.user.columns import PLACEHOLDERS, Reading, meaning, some
from reprolib.datasets.user.edge_table import ENDS
from reprolib.datasets.user.table import Table, key
from reprolib.errors import ReprolibError

NO_NODE = {"", "-1", "unknown", "missing", *PLACEHOLDERS}
# What a spreadsheet makes of SEPT7, or of a long number.
CONVERTED = re.compile(r"\d+-[a-z]{3}(-\d+)?|[a-z]{3}-\d\d|\d+[-/]\d+[-/]\d+.*|\d[.,]\d+e\+\d+")
ID_SPACE = re.compile(r".*_id\((.+)\)")
MOST_WITHOUT_EDGE = 0.2
# The largest id of one kind of node, as a share of the other's.
SHORTER_RANGE = 0.8
KINDS = "Use --bipartite to keep their ids apart, or --no-bipartite if they are the same nodes."


def with_both_ends(table: Table, names: list[str], ids: pd.Index, notes: list[str]) -> Table:
    """A join leaves NA for a node that has no partner. That is no node, unless it is listed."""
    cells = _cells(table, names)
    distinct = pd.unique(cells.ravel())
    marks = [cell for cell in distinct if key(cell) in NO_NODE and cell not in ids]
    if "-1" in marks and "-2" in distinct:
        marks.remove("-1")
    if not marks:
        return table
    lacks = pd.Index(cells[0]).isin(marks) | pd.Index(cells[1]).isin(marks)
    if lacks.all():
        raise table.fault(0, f"no row has both ends of an edge: one is always {some(marks)}.")
    notes.append(
        f"Left out {lacks.sum():,} rows of {table.path} that have {some(marks)} for an end, from "
        f"line {table.lines[lacks.argmax()]}. If that is a node, list it with the others."
    )
    return table.rows(~lacks)


def match_ends(
    table: Table,
    names: list[str],
    ids: pd.Index,
    nodes: Path,
    reading: Reading,
    has_features: bool,
    notes: list[str],
) -> tuple[pd.Index, np.ndarray]:
    """The listed ids and then the others, and the places of the edges' ends among them."""
    cells, rules, own = _cells(table, names), reading.edges, [0, 1]
    shares_ids = pd.Index(cells[0]).isin(cells[1]).any()
    if rules.bipartite is None and shares_ids:
        _refuse_two_kinds(table, names, cells, notes)
    if rules.bipartite and (shares_ids or not pd.Index(cells.ravel()).isin(ids).all()):
        own = [int(key(names[1]) == key(reading.columns.id))]
        prefix = ("target:", "source:")[own[0]]
        cells[1 - own[0]] = prefix + cells[1 - own[0]]
        filled = " They get the median of each feature." * has_features
        notes.append(
            f"The nodes of {nodes} are those in {names[own[0]]!r}. The others have ids such as "
            f"{cells[1 - own[0], 0]!r}.{filled}"
        )
    named = pd.Index(cells[own].ravel(), dtype=object).unique()
    if len(unknown := named[~named.isin(ids)]):
        for end in own:
            _refuse_respelt(table, names[end], unknown, ids, nodes)
            if has_features:
                problem = f"is unknown: {nodes} has no such id."
                table.refuse(pd.Index(cells[end]).isin(unknown), names[end], problem)
        if len(unknown) == len(named):
            raise table.fault(0, f"no edge names any id of {nodes}, such as {ids[0]!r}.")
        if not rules.keep_unlisted:
            _refuse_lost(table.path, nodes, unknown, ids[~ids.isin(named)], len(ids))
    every = ids.append(pd.Index(cells.ravel(), dtype=object)).unique()
    if new := every[len(ids) :].tolist():
        notes.append(
            f"{len(new):,} nodes are named only in {table.path}, and have no label: {some(new, 3)}."
        )
    return every, every.get_indexer(pd.Index(cells.ravel(), dtype=object)).reshape(2, -1)


def _cells(table: Table, names: list[str]) -> np.ndarray:
    return np.array([table.text(name).tolist() for name in names], dtype=object)


def _refuse_two_kinds(table: Table, names: list[str], cells: np.ndarray, notes: list[str]) -> None:
    """Two names alone prove nothing, since a user's friend is a user."""
    both = f"{names[0]!r} and {names[1]!r}"
    if len({found[1] for name in names if (found := ID_SPACE.fullmatch(key(name)))}) == 2:
        raise ReprolibError(f"{table.path}: {both} declare two kinds of node. {KINDS}")
    stems = {re.sub(r"\d+|(?<=[_ .])[ab]$", "", key(name)) for name in names}
    if len(stems) == 1 or ENDS[0].fullmatch(key(names[0])):
        return
    if all(cell.isdecimal() for cell in pd.unique(cells.ravel())):
        # Where each kind is numbered by itself, the two ends of a row are equal by chance.
        sent, received = (pd.Series(end).value_counts() for end in cells)
        loops, by_chance = (cells[0] == cells[1]).sum(), (sent * received).sum() / cells.shape[1]
        last = [max(map(int, end.index)) for end in (sent, received)]
        if loops >= max(2, by_chance / 3) and min(last) < SHORTER_RANGE * max(last):
            raise ReprolibError(
                f"{table.path}: {both} look like two kinds of node, each numbered by itself. They "
                f"go up to {last[0]} and {last[1]}, and {loops:,} rows have one id twice. {KINDS}"
            )
    notes.append(f"An id is the same node in {both}. If they are two kinds, use --bipartite.")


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


def _refuse_lost(edges: Path, nodes: Path, unknown: pd.Index, lost: pd.Index, listed: int) -> None:
    """An id that was changed in one file leaves a listed node with no edge.

    Many unlabelled nodes beside a few isolated ones are no sign of that.
    """
    dates = [x for x in unknown if CONVERTED.fullmatch(key(x))]
    suspects = dates if 0 < len(dates) <= 2 * len(lost) else unknown.tolist()
    if len(suspects) <= 2 * len(lost) or len(lost) > MOST_WITHOUT_EDGE * listed:
        raise ReprolibError(
            f"The files disagree. {edges} names {len(unknown):,} ids that {nodes} lacks, such as "
            f"{some(suspects[:6])}, while {len(lost):,} listed nodes have no edge: "
            f"{some(lost.tolist())}. If they are the same nodes, write their ids alike: a "
            "spreadsheet turns some into dates or numbers. If they are others, use --keep-unlisted."
        )
