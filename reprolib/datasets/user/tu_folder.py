"""A set of graphs, from a folder in TU Dortmund's text format."""

from pathlib import Path

import numpy as np
import torch
from numpy.dtypes import StringDType
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import Feature, RawData, Reading, by_meaning
from reprolib.datasets.user.features import encode
from reprolib.datasets.user.numbers import read_numbers
from reprolib.datasets.user.table import UTF_8, Table, read_text
from reprolib.datasets.user.targets import read_targets
from reprolib.errors import ReprolibError

NUMBERING = "Nodes must be numbered through the whole set, and not from 1 in each graph."


def read_tu(folder: Path, reading: Reading) -> RawData:
    """A graph's id is its number. Without ``graph_labels``, the target is ``graph_attributes``."""
    files = TuFolder(folder, reading.encoding)
    indicator = files.table("graph_indicator", ["graph"])
    kept, batch = _numbered(indicator, "graph", 100 * len(indicator.lines)).unique(True, True)
    edges = files.table("A", ["source", "target"])
    edge_index = torch.stack([_numbered(edges, name, len(batch)) for name in edges.names])
    across = (batch[edge_index[0]] != batch[edge_index[1]]).numpy()
    edges.refuse(across, "target", f"is in another graph than the source. {NUMBERING}")

    data = Data(edge_index=edge_index, batch=batch, num_nodes=len(batch))
    raw, graphs = RawData(files.name, data, kept=kept, origin="tu"), int(kept[-1]) + 1
    if reading.trains:
        regression = files.has("graph_attributes") and (
            reading.task == "regression" or not files.has("graph_labels")
        )
        part, name = ("graph_attributes", "value") if regression else ("graph_labels", "label")
        table = files.table(part, [name])
        # Only a set that has empty graphs can be trusted to end in some.
        graphs = max(graphs, len(table.lines)) if len(kept) < graphs else graphs
        _require_rows(table, graphs, "graph")
        task = reading.task or ("regression" if regression else None)
        asked = reading._replace(targets=(name,), task=task)
        data.y, raw.targets = read_targets(table.rows(kept.numpy()), asked, raw.notes)
    raw.ids = [str(n + 1) for n in range(graphs)]
    if len(kept) < graphs:
        raw.notes.append(f"Left out {graphs - len(kept):,} graphs that have no node.")
    if 2 * (joined := len(batch[edge_index[0]].unique())) < len(kept):
        raw.notes.append(
            f"Warning: {len(kept) - joined:,} of the {len(kept):,} graphs have no edge. {NUMBERING}"
        )
    data.x = files.features("node", len(batch), reading, raw)
    data.edge_attr = files.features("edge", len(edges.lines), reading, raw)
    return raw


class TuFolder:
    """The files ``NAME_PART.txt`` of a user's set, or of a named one."""

    def __init__(self, folder: Path, encoding: str = UTF_8) -> None:
        if not folder.is_dir():
            raise ReprolibError(f"{folder} is not a folder. If it is an archive, unpack it first.")
        # An archive may unpack into a folder of its raw, and macOS adds hidden twins.
        found = sorted(folder.glob("[!.]*_A.txt")) or sorted(folder.glob("*/[!.]*_A.txt"))
        if len(found) != 1:
            raise ReprolibError(f"{folder} must hold one file NAME_A.txt, and has {len(found)}.")
        self.folder, self.name = found[0].parent, found[0].name.removesuffix("_A.txt")
        self.encoding = encoding

    def has(self, part: str) -> bool:
        return self._path(part).exists()

    def table(self, part: str, names: list[str] | None = None) -> Table:
        """The files have no header. Without ``names``, the first line sets the width."""
        path = self._path(part)
        text = read_text(path, self.encoding).split("\n")
        rows = np.strings.strip(np.array(text, StringDType()))
        lines = np.flatnonzero(rows != "") + 1
        rows = rows[lines - 1]
        widths = np.strings.count(rows, ",") + 1
        names = names or [f"{part} {n + 1}" for n in range(widths[0])]
        if (wrong := widths != len(names)).any():
            raise ReprolibError(
                f"{path}, line {lines[wrong][0]}: expected {len(names)} values separated by "
                f"commas, and found {widths[wrong][0]}."
            )
        cells = np.loadtxt(rows.tolist(), object, comments=None, delimiter=",", ndmin=2)
        return Table(path, names, np.strings.strip(cells.astype(StringDType())), lines)

    def features(self, kind: str, count: int, reading: Reading, raw: RawData) -> Tensor | None:
        """The labels, one-hot, beside the attributes."""
        parts = []
        for part in (f"{kind}_labels", f"{kind}_attributes"):
            features = [each for each in reading.known or [] if each.name.startswith(part)]
            if not (self.has(part) if reading.trains else features):
                continue
            table = self.table(part, [each.name for each in features])
            _require_rows(table, count, kind)
            if reading.trains and part.endswith("labels"):
                values = [sorted(by_meaning(column)[1]) for column in table.cells.T]
                features = list(map(Feature, table.names, values))
            elif reading.trains:
                features = [Feature(name, [], np.nan) for name in table.names]
            parts.append(encode(table, features, raw.notes))
            raw.features += features
        return torch.cat(parts, dim=1) if parts else None

    def _path(self, part: str) -> Path:
        return self.folder / f"{self.name}_{part}.txt"


def _require_rows(table: Table, count: int, kind: str) -> None:
    if len(table.lines) != count:
        raise ReprolibError(f"{table.path} has {len(table.lines):,} rows, for {count:,} {kind}s.")


def _numbered(table: Table, name: str, last: int) -> Tensor:
    """A column that counts from 1, as indices from 0."""
    values = read_numbers(table, [name])[:, 0]
    faulty = (values < 1) | (values > last) | (values != values.round())
    table.refuse(faulty, name, f"is not a whole number from 1 to {last:,}.")
    return torch.from_numpy(values).long() - 1
