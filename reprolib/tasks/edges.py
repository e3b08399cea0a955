"""Classifying edges: splitting them, and describing each without giving its label away."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from reprolib.datasets.splits import Split, make_split
from reprolib.training import generator

FOLDS = 10


def split_pairs(name: str, data: Data, seed: int) -> tuple[Split, Tensor]:
    """Split the edges so that both directions of a pair stay together.

    Also returns each edge's fold, which is -1 outside training.
    """
    low, high = data.edge_index.sort(dim=0).values
    _, pair = (low * data.num_nodes + high).unique(return_inverse=True)
    labels = scatter(data.y, pair, reduce="min")
    pairs = make_split(name, Data(y=labels), generator(seed, "split"))
    fold = torch.full_like(labels, -1)
    fold[pairs.train] = torch.arange(len(pairs.train)) % FOLDS
    return Split(*(torch.isin(pair, part).nonzero().flatten() for part in pairs)), fold[pair]


def cross_fitted(
    describe: Callable[[Tensor], Tensor], data: Data, fold: Tensor, hide_targets: bool
) -> Tensor:
    """Describe every edge from training labels, but never from those of its own fold."""
    labels = one_hot(data.y.clamp(min=0)).to(data.x)

    def given(visible: Tensor) -> Tensor:
        # The last column marks edges, whether or not their label shows.
        return describe(torch.cat([labels * visible[:, None], labels.new_ones(len(labels), 1)], 1))

    rows = given(fold >= 0)
    for hidden in range(FOLDS if hide_targets else 0):
        rows[fold == hidden] = given((fold >= 0) & (fold != hidden))[fold == hidden]
    return rows


def counts_at_ends(data: Data, directed: bool, edge_attr: Tensor) -> Tensor:
    """The baseline's features: each end's own, and the log counts of the labels on its edges."""
    sources, targets = data.edge_index
    given, received = (scatter(edge_attr, end, dim_size=data.num_nodes) for end in data.edge_index)
    counts = torch.cat([given, received], dim=1) if directed else given + received
    nodes = torch.cat([data.x, counts.log1p()], dim=1)
    ends = nodes[sources], nodes[targets]
    return torch.cat(ends if directed else (torch.minimum(*ends), torch.maximum(*ends)), dim=1)
