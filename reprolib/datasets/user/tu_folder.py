"""A set of graphs, from a folder in TU Dortmund's text format."""

from pathlib import Path

import numpy as np
import torch
from numpy.dtypes import StringDType
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import Feature, RawData, Reading, by_meaning
from reprolib.datasets.user.features import encode
from reprolib.datasets.user.formats import read_text
from reprolib.datasets.user.numbers import read_numbers
from reprolib.datasets.user.sheet import Sheet
from reprolib.datasets.user.targets import read_targets
from reprolib.errors import ReprolibError

NUMBERING = "Nodes must be numbered through the whole set, and not from 1 in each graph."


def read_tu(folder: Path, reading: Reading) -> RawData:
    """A graph's id is its number. Without ``graph_labels``, ``graph_attributes`` is measured."""
    files = _Files(folder, reading.encoding)
    indicator = files.sheet("graph_indicator", ["graph"])
    kept, batch = _numbered(indicator, "graph", 100 * len(indicator.lines)).unique(True, True)
    edges = files.sheet("A", ["source", "target"])
    edge_index = torch.stack([_numbered(edges, name, len(batch)) for name in edges.names])
    across = (batch[edge_index[0]] != batch[edge_index[1]]).numpy()
    edges.refuse(across, "target", f"is in another graph than the source. {NUMBERING}")

    data = Data(edge_index=edge_index, batch=batch, num_nodes=len(batch))
    own, graphs = RawData(files.name, data, kept=kept, origin="tu"), int(kept[-1]) + 1
    if reading.trains:
        measured = files.has("graph_attributes") and (
            reading.task == "regression" or not files.has("graph_labels")
        )
        table, name = ("graph_attributes", "value") if measured else ("graph_labels", "label")
        sheet = files.sheet(table, [name])
        # Only a set that has empty graphs can be trusted to end in some.
        graphs = max(graphs, len(sheet.lines)) if len(kept) < graphs else graphs
        _require_rows(sheet, graphs, "graph")
        task = reading.task or ("regression" if measured else None)
        asked = reading._replace(targets=(name,), task=task)
        data.y, own.targets = read_targets(sheet.rows(kept.numpy()), asked, own.notes)
    own.ids = [str(n + 1) for n in range(graphs)]
    if len(kept) < graphs:
        own.notes.append(f"Left out {graphs - len(kept):,} graphs that have no node.")
    if 2 * (joined := len(batch[edge_index[0]].unique())) < len(kept):
        own.notes.append(
            f"Warning: {len(kept) - joined:,} of the {len(kept):,} graphs have no edge. {NUMBERING}"
        )
    data.x = files.features("node", len(batch), reading, own)
    data.edge_attr = files.features("edge", len(edges.lines), reading, own)
    return own


class _Files:
    def __init__(self, folder: Path, encoding: str) -> None:
        if not folder.is_dir():
            raise ReprolibError(f"{folder} is not a folder. If it is an archive, unpack it first.")
        # An archive may unpack into a folder of its own, and macOS adds hidden twins.
        found = sorted(folder.glob("[!.]*_A.txt")) or sorted(folder.glob("*/[!.]*_A.txt"))
        if len(found) != 1:
            raise ReprolibError(f"{folder} must hold one file NAME_A.txt, and has {len(found)}.")
        self.folder, self.name = found[0].parent, found[0].name.removesuffix("_A.txt")
        self.encoding = encoding

    def has(self, table: str) -> bool:
        return self._path(table).exists()

    def sheet(self, table: str, names: list[str] | None = None) -> Sheet:
        """The files have no header. Without ``names``, the first line sets the width."""
        path = self._path(table)
        text = enumerate(read_text(path, self.encoding).split("\n"), start=1)
        rows = {line: row.split(",") for line, row in text if row.strip()}
        names = names or [f"{table} {n + 1}" for n in range(len(next(iter(rows.values()))))]
        for line, row in rows.items():
            if len(row) != len(names):
                raise ReprolibError(
                    f"{path}, line {line}: expected {len(names)} values separated by commas, "
                    f"and found {len(row)}."
                )
        cells = np.strings.strip(np.array(list(rows.values()), StringDType()))
        return Sheet(path, names, cells, np.array(list(rows)))

    def features(self, kind: str, count: int, reading: Reading, own: RawData) -> Tensor | None:
        """The labels, one-hot, beside the attributes."""
        parts = []
        for table in (f"{kind}_labels", f"{kind}_attributes"):
            features = [each for each in reading.known or [] if each.name.startswith(table)]
            if not (self.has(table) if reading.trains else features):
                continue
            sheet = self.sheet(table, [each.name for each in features])
            _require_rows(sheet, count, kind)
            if reading.trains and table.endswith("labels"):
                values = [sorted(by_meaning(column)[1]) for column in sheet.cells.T]
                features = list(map(Feature, sheet.names, values))
            elif reading.trains:
                features = [Feature(name, [], np.nan) for name in sheet.names]
            parts.append(encode(sheet, features, own.notes))
            own.features += features
        return torch.cat(parts, dim=1) if parts else None

    def _path(self, table: str) -> Path:
        return self.folder / f"{self.name}_{table}.txt"


def _require_rows(sheet: Sheet, count: int, kind: str) -> None:
    if len(sheet.lines) != count:
        raise ReprolibError(f"{sheet.path} has {len(sheet.lines):,} rows, for {count:,} {kind}s.")


def _numbered(sheet: Sheet, name: str, last: int) -> Tensor:
    """A column that counts from 1, as indices from 0."""
    values = read_numbers(sheet, [name])[:, 0]
    faulty = (values < 1) | (values > last) | (values != values.round())
    sheet.refuse(faulty, name, f"is not a whole number from 1 to {last:,}.")
    return torch.from_numpy(values).long() - 1
