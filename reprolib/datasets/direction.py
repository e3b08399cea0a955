"""Whether the direction of the edges is meant, or is only how the list was written."""

from itertools import chain

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import norm
from torch.nn.functional import one_hot
from torch_geometric.data import Data

HOW_TO_KEEP = "Only --directed keeps their direction, for dcnn on nodes and for custom models."
# Of a z-test: for all comparisons together, and for the degrees alone.
PLAIN, SUSPECT = 1e-4, 1e-2
COLUMNS_AT_ONCE = 64


def is_directed(data: Data, declared: bool, notes: list[str]) -> bool:
    """Of validated data. An undirected list names every edge once, or every edge both ways."""
    if "directed_index" not in data:
        return False
    senders, receivers = data.directed_index[:, data.directed_index.diff(dim=0)[0] != 0].numpy()
    a = csr_array((np.ones(len(senders)), (senders, receivers)), shape=(data.num_nodes,) * 2)
    mutual = a.multiply(a.T).nnz // 2
    one_way = a.nnz - 2 * mutual
    if declared:
        reason = "the file says so"
    elif not one_way:
        reason = "some pairs have another value each way, of which the largest is used"
    elif mutual:
        reason = f"{mutual:,} pairs are listed both ways, and {one_way:,} one way only"
    elif "batch" in data or (p := _p_values(a, data)).min() * p.size > PLAIN:
        return False
    elif p[:, 0].min() < SUSPECT and _follows_an_order(a):
        notes.append(
            "The edges all follow one order of the nodes, which goes with the label, but may only "
            f"be the order in which they were written. {HOW_TO_KEEP}"
        )
        return False
    else:
        reason = "a node's label goes with which way its edges point"
    notes.append(f"The edges are directed: {reason}. {HOW_TO_KEEP}")
    return True


def _p_values(a: csr_array, data: Data) -> np.ndarray:
    """Whether the labels go with what a node's senders have and its receivers lack.

    A row is a class or a target. The columns are their number, their labels and their features.
    The null hypothesis is that a coin turned every edge.
    """
    y = data.y.view(len(data.y), -1)
    if not y.is_floating_point():
        y = one_hot(data.y.clamp(min=0).unique(return_inverse=True)[1]).where(y >= 0, torch.nan)
    known, labels = ~y.isnan().all(dim=1).numpy(), (y - y.nanmean(dim=0)).nan_to_num().numpy()
    # Where the labelled nodes only send, as users do to films, a sender is any neighbour.
    if not (a.sum(axis=0)[known].any() and a.sum(axis=1)[known].any()):
        return np.ones((1, 1))
    lead, spread = (a - a.T) @ labels, (a + a.T) @ labels**2
    blocks = [] if data.x is None else data.x.split(COLUMNS_AT_ONCE, dim=1)
    features = ((x.double() - x.double().mean(dim=0)).numpy() for x in blocks)
    traits = chain([np.ones((len(labels), 1)), labels], features)
    z = [abs(lead.T @ each) / np.sqrt(spread.T @ each**2 + 1e-300) for each in traits]
    return 2 * norm.sf(np.hstack(z))


def _follows_an_order(a: csr_array) -> bool:
    """As a list does that puts the smaller id first: it has paths, but no cycle."""
    passes_on = (a.sum(axis=0) * a.sum(axis=1)).any()
    return passes_on and connected_components(a, connection="strong")[0] == a.shape[0]
