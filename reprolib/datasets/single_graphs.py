"""Readers of the named data sets that are one graph."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import scipy.sparse
import torch
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask, to_undirected

from reprolib.datasets.files import read_npz, read_pickle

PLANETOID_VALIDATION_NODES = 500
PPI_PARTS = {"train": "train_mask", "valid": "val_mask", "test": "test_mask"}


def cora_linqs(path: Path) -> Data:
    """LINQS Cora in its original row order, made undirected."""
    arrays = read_npz(path)
    subjects, y = np.unique(arrays["subject"], return_inverse=True)
    citations = torch.from_numpy(np.stack([arrays["citing"], arrays["cited"]])).long()
    return Data(
        x=torch.from_numpy(arrays["words"]).float(),
        edge_index=to_undirected(citations),
        y=torch.from_numpy(y),
        classes=subjects.tolist(),
    )


def planetoid(*files: Path) -> Data:
    """The citation networks as Yang, Cohen and Salakhutdinov (2016) packed and split them.

    torch-geometric's reader drops the self-loops, which the papers' code keeps, and gives class 0
    to the 15 Citeseer nodes that have no label.
    """
    part, test, edge_index = _planetoid_parts(files)
    num_nodes = len(part["graph"])
    described = np.concatenate([np.arange(len(part["ally"])), test])
    x = np.zeros((num_nodes, part["allx"].shape[1]), dtype=np.float32)
    x[described] = scipy.sparse.vstack([part["allx"], part["tx"]]).toarray()
    y = np.full(num_nodes, -1)
    y[described] = np.concatenate([part["ally"], part["ty"]]).argmax(axis=1)

    train = torch.arange(len(part["y"]))
    return Data(
        x=torch.from_numpy(x),
        edge_index=edge_index,
        y=torch.from_numpy(y),
        train_mask=index_to_mask(train, num_nodes),
        val_mask=index_to_mask(len(train) + torch.arange(PLANETOID_VALIDATION_NODES), num_nodes),
        test_mask=index_to_mask(torch.from_numpy(test), num_nodes),
    )


def nell(*files: Path) -> Data:
    """Planetoid's knowledge graph, with one label a class. Its validation labels are not to be had.

    Entities have words, and each relation node a column of its own, so ``x`` is a sparse tensor.
    """
    part, test, edge_index = _planetoid_parts(files)
    num_nodes, train = len(part["graph"]), np.arange(len(part["y"]))
    entities = np.concatenate([np.arange(part["allx"].shape[0]), test])
    relations = np.setdiff1d(np.arange(num_nodes), entities)
    words = scipy.sparse.vstack([part["allx"], part["tx"]])
    x = scipy.sparse.block_diag([words, scipy.sparse.eye(len(relations))], format="coo")
    entries = np.stack([np.concatenate([entities, relations])[x.row], x.col])
    y, known = np.full(num_nodes, -1), np.concatenate([train, test])
    # Half of the 210 columns of labels are never used.
    columns = np.concatenate([part["y"], part["ty"]]).argmax(axis=1)
    y[known] = np.unique(columns, return_inverse=True)[1]
    values = torch.from_numpy(x.data).float()
    return Data(
        x=torch.sparse_coo_tensor(
            torch.from_numpy(entries), values, x.shape, check_invariants=True
        ).coalesce(),
        edge_index=edge_index,
        y=torch.from_numpy(y),
        train_mask=index_to_mask(torch.from_numpy(train), num_nodes),
        test_mask=index_to_mask(torch.from_numpy(test), num_nodes),
    )


def _planetoid_parts(files: Sequence[Path]) -> tuple[dict[str, Any], np.ndarray, torch.Tensor]:
    """The pickles by their suffix, the test nodes and the edges."""
    by_part = {file.name.split(".", 2)[2]: file for file in files}
    test = np.loadtxt(by_part.pop("test.index"), dtype=np.int64)
    part = {name: read_pickle(file) for name, file in by_part.items()}
    links = [(node, other) for node, others in part["graph"].items() for other in others]
    return part, test, to_undirected(torch.tensor(links).T)


def heterophily(path: Path) -> Data:
    """Graphs whose neighbours often differ in class, as Platonov et al. (2023) packed them.

    The masks have a column for each of the ten published splits.
    """
    arrays = {name: torch.from_numpy(array) for name, array in read_npz(path).items()}
    return Data(
        x=arrays["node_features"].float(),
        edge_index=to_undirected(arrays["edges"].T.long()),
        y=arrays["node_labels"].long(),
        **{f"{part}_mask": arrays[f"{part}_masks"].T for part in ("train", "val", "test")},
    )


def signed(path: Path) -> Data:
    """The rating networks of Kumar et al. (2016), as SNAP distributes them.

    Each rating is a directed edge from rater to rated, with the sign as its class.
    """
    ratings = np.loadtxt(path, delimiter=",", usecols=(0, 1, 2), dtype=np.int64)
    users, ends = np.unique(ratings[:, :2], return_inverse=True)
    return Data(
        x=torch.ones(len(users), 1),
        edge_index=torch.from_numpy(ends).T.contiguous(),
        y=torch.from_numpy(ratings[:, 2] > 0).long(),
        classes=["distrust", "trust"],
    )


def ppi(archive: Path) -> Data:
    """GraphSAGE's protein networks as one graph, from the archive that DGL distributes.

    ``y`` has a column for each label, and NaN where they are unknown.
    """
    with ZipFile(archive) as files:
        x, y, tissue = (
            [torch.from_numpy(np.load(files.open(f"{part}_{table}.npy"))) for part in PPI_PARTS]
            for table in ("feats", "labels", "graph_id")
        )
        links = [_links(files.read(f"{part}_graph.json")) for part in PPI_PARTS]
    sizes = torch.tensor([len(rows) for rows in x])
    part_of_node, labels = torch.repeat_interleave(sizes), torch.cat(y).float()
    shifted = [ends + first for ends, first in zip(links, sizes.cumsum(0) - sizes, strict=True)]
    return Data(
        x=torch.cat(x).float(),
        edge_index=to_undirected(torch.cat(shifted).T),
        y=labels.masked_fill(labels < 0, torch.nan),
        graph=torch.cat(tissue).unique(return_inverse=True)[1],
        **{mask: part_of_node == part for part, mask in enumerate(PPI_PARTS.values())},
    )


def _links(text: bytes) -> torch.Tensor:
    ends = [(link["source"], link["target"]) for link in json.loads(text)["links"]]
    return torch.from_numpy(np.array(ends, dtype=np.int64))
