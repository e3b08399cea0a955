"""GraphSAGE's protein networks, in the archive that DGL distributes."""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import torch
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

PARTS = {"train": "train_mask", "valid": "val_mask", "test": "test_mask"}


def read(archive: Path) -> Data:
    """All tissues as one graph. ``y`` has a column a label, and NaN where they are unknown."""
    with ZipFile(archive) as files:
        x, y, tissue = (
            [torch.from_numpy(np.load(files.open(f"{part}_{table}.npy"))) for part in PARTS]
            for table in ("feats", "labels", "graph_id")
        )
        links = [_links(files.read(f"{part}_graph.json")) for part in PARTS]
    sizes = torch.tensor([len(rows) for rows in x])
    part_of_node, labels = torch.repeat_interleave(sizes), torch.cat(y).float()
    shifted = [ends + first for ends, first in zip(links, sizes.cumsum(0) - sizes, strict=True)]
    return Data(
        x=torch.cat(x).float(),
        edge_index=to_undirected(torch.cat(shifted).T),
        y=labels.masked_fill(labels < 0, torch.nan),
        graph=torch.cat(tissue).unique(return_inverse=True)[1],
        **{mask: part_of_node == part for part, mask in enumerate(PARTS.values())},
    )


def _links(text: bytes) -> torch.Tensor:
    ends = [(link["source"], link["target"]) for link in json.loads(text)["links"]]
    return torch.from_numpy(np.array(ends, dtype=np.int64))
