"""Which of the readers a user's options ask for."""

from pathlib import Path
from typing import NamedTuple

from reprolib.datasets.own.columns import Columns, OwnData
from reprolib.datasets.own.graph import read_graph
from reprolib.datasets.own.smiles import read_smiles
from reprolib.datasets.own.tu_folder import read_tu
from reprolib.errors import ReprolibError

ONE_KIND = (
    "Give one kind of data: --dataset NAME, --nodes FILE with --edges FILE, --tu DIR, "
    "or --smiles FILE with --target COLUMN."
)


class Files(NamedTuple):
    nodes: Path | None = None
    edges: Path | None = None
    tu: Path | None = None
    smiles: Path | None = None
    target: str | None = None
    columns: Columns = Columns()

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.nodes, self.edges, self.tu, self.smiles) if path]

    def read(self) -> OwnData:
        nodes, edges, tu, smiles, target, columns = self
        if target and not smiles:
            raise ReprolibError(
                "--target goes with --smiles. For a graph, use --label-column or --target-column."
            )
        if nodes and edges and len(self.paths) == 2:
            return read_graph(nodes, edges, columns)
        if tu and len(self.paths) == 1:
            return read_tu(tu)
        if smiles and target and len(self.paths) == 1:
            return read_smiles(smiles, target, columns)
        raise ReprolibError(ONE_KIND)
