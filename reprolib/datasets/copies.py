"""Which graphs of a set are copies of one another, and splits that keep those on one side."""

from itertools import islice

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.caching import on_disk
from reprolib.datasets.molecule_groups import parents
from reprolib.datasets.splits import Split, make_split
from reprolib.errors import ReprolibError
from reprolib.graph.fields import coloured_graphs
from reprolib.graph.labelling import ranking
from reprolib.graph.refinement import row_hashes, subtree_hashes

# A set with no more different graphs than this may be a made-up one, which is meant to repeat them.
FEW_SHAPES = 20
EDGE_FEATURES = ("edge_attr", "edge_weight", "edge_label")


def copies(data: Data) -> Tensor | None:
    """A number for each graph that its copies share, in order of appearance. ``None`` if no two do.

    Molecules are copies if they have one parent, and other graphs if they are isomorphic with
    equal features.
    """
    if "smiles" in data:
        same = parents(data.smiles).numpy()
    else:
        x = torch.zeros(data.num_nodes, 1) if data.x is None else data.x
        columns = [torch.zeros(data.num_edges), *(data[n] for n in EDGE_FEATURES if n in data)]
        graphs = x, data.edge_index, torch.column_stack(columns), data.batch
        same = on_disk(_isomorphism_classes)(*(each.numpy() for each in graphs))
    groups, distinct = pd.factorize(same)
    return torch.from_numpy(groups) if len(distinct) < len(groups) else None


def split_without_leaks(name: str, data: Data, seed: int) -> Split:
    """No example has a copy in another part, unless the set has too few shapes for that."""
    if (groups := copies(data)) is None:
        return make_split(name, data, seed)
    try:
        return make_split(name, data, seed, groups=groups)
    except ReprolibError as error:
        plain, different = make_split(name, data, seed), len(groups.unique())
        if "smiles" not in data and different <= FEW_SHAPES:
            return plain
        raise ReprolibError(
            f"{error} Copies count once, and one that is trained on cannot validate or test. "
            f"Of the {len(groups):,} examples, {different:,} are different."
        ) from None


def _isomorphism_classes(
    x: np.ndarray, edge_index: np.ndarray, edge_attr: np.ndarray, batch: np.ndarray
) -> np.ndarray:
    """For each graph, the first that is isomorphic to it."""
    rounds = subtree_hashes(row_hashes(x.astype(np.float32)), edge_index)
    hashes = np.zeros(batch.max() + 1, np.uint64)
    np.add.at(hashes, batch, next(islice(rounds, 3, None)))
    # Hashes tell most graphs apart quickly, but not a hexagon from two triangles.
    alike, firsts = pd.Index(hashes).duplicated(keep=False), np.arange(len(hashes))
    if not alike.any():
        return firsts
    whole = Data(*map(torch.from_numpy, (x, edge_index, edge_attr)), batch=torch.from_numpy(batch))
    part, seen = whole.subgraph(torch.from_numpy(alike[batch])), dict[str, int]()
    graphs = coloured_graphs(
        part.x, part.edge_index, part.edge_attr, part.batch.unique(True, True)[1]
    )
    for place, (_, graph) in zip(np.flatnonzero(alike).tolist(), graphs, strict=True):
        neighbours, colours = graph.induced(ranking(graph, "wl-attributes"))
        form = repr((colours, [sorted(each.items()) for each in neighbours]))
        firsts[place] = seen.setdefault(form, place)
    return firsts
