"""A set of graphs, from a folder in TU Dortmund's text format."""

from pathlib import Path

import numpy as np
import torch
from numpy.dtypes import StringDType
from torch import Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.datasets.own.columns import OwnData, read_classes
from reprolib.datasets.own.sheet import Sheet, read_text
from reprolib.errors import ReprolibError


def read_tu(folder: Path) -> OwnData:
    """A graph's id is its number. Without ``graph_labels``, ``graph_attributes`` is measured."""
    files = _Files(folder)
    indicator = files.sheet("graph_indicator", ["graph"])
    batch = _numbered(indicator, "graph", len(indicator.lines))
    sizes, notes = batch.bincount(), list[str]()
    if (sizes == 0).any():
        raise ReprolibError(f"{indicator.path}: no node is in graph {int(sizes.argmin()) + 1}.")

    edges = files.sheet("A", ["source", "target"])
    edge_index = torch.stack([_numbered(edges, name, len(batch)) for name in edges.names])
    across = (batch[edge_index[0]] != batch[edge_index[1]]).numpy()
    edges.refuse(across, "target", "is in another graph than the source.")

    if files.has("graph_attributes") and not files.has("graph_labels"):
        y, classes = (
            _values(files.sheet("graph_attributes", ["value"], len(sizes)))[:, 0],
            list[str](),
        )
    else:
        y, classes = read_classes(
            files.sheet("graph_labels", ["label"], len(sizes)), "label", notes
        )
    data = Data(edge_index=edge_index, batch=batch, y=y, num_nodes=len(batch))
    data.x = files.features("node", len(batch))
    data.edge_attr = files.features("edge", len(edges.lines))
    return OwnData(files.name, data, [str(n + 1) for n in range(len(sizes))], classes, notes)


class _Files:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ReprolibError(f"{folder} is not a folder. If it is an archive, unpack it first.")
        # An archive may unpack into a folder of its own, and macOS adds hidden twins.
        found = sorted(folder.glob("[!.]*_A.txt")) or sorted(folder.glob("*/[!.]*_A.txt"))
        if len(found) != 1:
            raise ReprolibError(f"{folder} must hold one file NAME_A.txt, and has {len(found)}.")
        self.folder, self.name = found[0].parent, found[0].name.removesuffix("_A.txt")

    def has(self, table: str) -> bool:
        return self._path(table).exists()

    def sheet(self, table: str, names: list[str] | None = None, count: int | None = None) -> Sheet:
        """The files have no header. Without ``names``, the first line sets the width."""
        path = self._path(table)
        text = enumerate(read_text(path).split("\n"), start=1)
        rows = {line: row.split(",") for line, row in text if row.strip()}
        names = names or [f"value {n + 1}" for n in range(len(next(iter(rows.values()))))]
        for line, row in rows.items():
            if len(row) != len(names):
                raise ReprolibError(
                    f"{path}, line {line}: expected {len(names)} values separated by commas, "
                    f"and found {len(row)}."
                )
        if count is not None and len(rows) != count:
            kind = table.partition("_")[0]
            raise ReprolibError(f"{path} has {len(rows):,} rows, for {count:,} {kind}s.")
        cells = np.strings.strip(np.array(list(rows.values()), StringDType()))
        return Sheet(path, names, cells, np.array(list(rows)))

    def features(self, kind: str, count: int) -> Tensor | None:
        """The labels, one-hot, beside the attributes."""
        parts = []
        if self.has(f"{kind}_labels"):
            for labels in self.sheet(f"{kind}_labels", count=count).cells.T:
                parts.append(one_hot(torch.from_numpy(np.unique_inverse(labels)[1])).double())
        if self.has(f"{kind}_attributes"):
            parts.append(_values(self.sheet(f"{kind}_attributes", count=count)))
        return torch.cat(parts, dim=1) if parts else None

    def _path(self, table: str) -> Path:
        return self.folder / f"{self.name}_{table}.txt"


def _values(sheet: Sheet) -> Tensor:
    return torch.from_numpy(sheet.numbers(sheet.names))


def _numbered(sheet: Sheet, name: str, last: int) -> Tensor:
    """A column that counts from 1, as indices from 0."""
    values = sheet.numbers([name])[:, 0]
    faulty = (values < 1) | (values > last) | (values != values.round())
    sheet.refuse(faulty, name, f"is not a whole number from 1 to {last:,}.")
    return torch.from_numpy(values).long() - 1
