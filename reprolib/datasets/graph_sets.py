"""Readers of the named sets of graphs, by way of TU Dortmund's tables (Morris et al. 2020)."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data
from torch_geometric.utils import coalesce

from reprolib.datasets.files import read_npz, read_pickle
from reprolib.datasets.user.tu_folder import TuFolder

# The papers leave out the attributes that ENZYMES and PROTEINS have.
TU_PARTS = ("A", "graph_indicator", "graph_labels", "node_labels", "edge_labels")


def tu(archive: Path) -> Data:
    with TemporaryDirectory() as unpacked:
        unpack_archive(archive, unpacked)
        folder = TuFolder(Path(unpacked))
        cells = {part: folder.table(part).cells for part in TU_PARTS if folder.has(part)}
    return assemble({part: each.astype(np.int64).squeeze() for part, each in cells.items()})


def dgcnn(archive: Path) -> Data:
    """The text format of Zhang et al. (2018), which has a line for each graph and for each node.

    A graph's gives its size and class, and a node's its label, degree and neighbours.
    """
    with ZipFile(archive) as files:
        lines = iter(files.read(f"{archive.stem}/{archive.stem}.txt").splitlines())
    sizes, classes, rows = [], [], []
    for _ in range(int(next(lines))):
        size, label = map(int, next(lines).split())
        sizes.append(size)
        classes.append(label)
        rows += [np.fromstring(line, np.int32, sep=" ") for line in islice(lines, size)]
    graph = np.repeat(np.arange(len(sizes)), sizes)
    nodes = np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) - 2 for row in rows])
    firsts = (np.cumsum(sizes) - sizes).astype(np.int32)[graph]
    neighbours = np.concatenate([row[2:] for row in rows]) + firsts[nodes]
    tables = {
        "A": np.column_stack([nodes, neighbours]) + 1,
        "graph_indicator": graph + 1,
        "node_labels": np.array([row[0] for row in rows]),
        "graph_labels": np.array(classes),
    }
    return assemble(tables)


def ptc(path: Path) -> Data:
    """PTC as the DCNN authors' code has it: with its hydrogens, and without types of bonds."""
    content = read_pickle(path)
    graphs = content["graph"]
    nodes = [(graph, node) for graph in sorted(graphs) for node in sorted(graphs[graph])]
    # The tables of the TU format count from 1.
    number = {node: place for place, node in enumerate(nodes, start=1)}
    bonds = [
        (number[graph, node], number[graph, other])
        for graph, node in nodes
        for other in graphs[graph][node]["neighbors"]
    ]
    tables = {
        "A": bonds,
        "graph_indicator": [graph + 1 for graph, _ in nodes],
        "node_labels": [graphs[graph][node]["label"][0] for graph, node in nodes],
        "graph_labels": content["labels"].ravel(),
    }
    return assemble({name: np.array(table, dtype=np.int64) for name, table in tables.items()})


def mutag(path: Path) -> Data:
    return assemble(read_npz(path))


def mutag_bonds(path: Path) -> Data:
    """MUTAG's molecules as one graph, each bond listed once and labelled by its type."""
    molecules = mutag(path)
    once = molecules.edge_index[0] < molecules.edge_index[1]
    bond, classes = molecules.edge_label[once], ["aromatic", "single", "double"]
    # The one triple bond stays in the graph, without a label.
    y = bond.masked_fill(bond >= len(classes), -1)
    return Data(x=molecules.x, edge_index=molecules.edge_index[:, once], y=y, classes=classes)


def assemble(tables: Mapping[str, np.ndarray]) -> Data:
    """The disjoint union of the graphs, with one-hot node labels, or a constant 1, as features."""
    # Nodes are counted from the indicator, since an isolated node is in no edge.
    batch = torch.from_numpy(tables["graph_indicator"]).long() - 1
    node_labels = tables.get("node_labels", np.zeros(len(batch)))
    data = Data(
        x=one_hot(_codes(node_labels)).float(),
        batch=batch,
        y=_codes(tables["graph_labels"]),
        classes=np.unique(tables["graph_labels"]).tolist(),
    )
    # IMDB-BINARY lists every edge twice.
    listed = torch.from_numpy(tables["A"]).long().T - 1
    if "edge_labels" in tables:
        labels = _codes(tables["edge_labels"])
        data.edge_index, data.edge_label = coalesce(listed, labels, reduce="min")
    else:
        data.edge_index = coalesce(listed)
    return data


def _codes(labels: np.ndarray) -> Tensor:
    return torch.from_numpy(np.unique(labels, return_inverse=True)[1])
