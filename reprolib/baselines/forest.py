"""A random forest that scikit-learn grows, kept as plain arrays so that it can be saved."""

from typing import NamedTuple, Self

import numpy as np
import scipy.sparse
import torch
from sklearn.ensemble import RandomForestRegressor
from torch import Tensor

ROWS_AT_ONCE = 2000


class Trees(NamedTuple):
    """The nodes of all trees. A leaf is its own child on both sides."""

    roots: Tensor
    children: Tensor
    feature: Tensor
    threshold: Tensor
    value: Tensor

    @classmethod
    def grown(cls, x: Tensor, y: Tensor, trees: int, share: float, leaf: int, seed: int) -> Self:
        """``y`` has a column for each output. On indicators, squared error is Gini's impurity."""
        forest = RandomForestRegressor(
            trees, max_features=share, min_samples_leaf=leaf, random_state=seed
        )
        # Most places of a long fingerprint are empty in a small set, and slow every branch.
        used = x.any(dim=0).nonzero().flatten().numpy() if x.any() else np.arange(1)
        forest.fit(scipy.sparse.csc_matrix(x.numpy()[:, used]), y.squeeze(1).numpy())
        grown = [each.tree_ for each in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in grown[:-1]])
        parts = []
        for root, tree in zip(roots, grown, strict=True):
            children = np.column_stack([tree.children_left, tree.children_right])
            children = np.where(children < 0, np.arange(tree.node_count)[:, None], children)
            parts.append(
                (root + children, used[tree.feature.clip(0)], tree.threshold, tree.value[..., 0])
            )
        return cls(*map(torch.from_numpy, (roots, *map(np.concatenate, zip(*parts, strict=True)))))

    def predict(self, x: Tensor) -> Tensor:
        return torch.cat(
            [self.value[self._leaves(part)].mean(dim=1) for part in x.split(ROWS_AT_ONCE)]
        )

    def _leaves(self, x: Tensor) -> Tensor:
        nodes = self.roots.expand(len(x), -1)
        # No path is longer than this, whatever a damaged file says.
        for _ in range(len(self.children)):
            right = x.gather(1, self.feature[nodes]) > self.threshold[nodes]
            before, nodes = nodes, self.children[nodes, right.long()]
            if nodes.equal(before):
                break
        return nodes


def grow_forests(
    counts: Tensor, y: Tensor, outputs: int, trees: int, share: float, leaf: int, seed: int
) -> dict[str, Tensor]:
    """One for a column of classes, or one for each of any other targets."""
    if y.is_floating_point():
        targets = y.view(len(y), -1).double().split(1, dim=1)
    else:
        targets = (torch.nn.functional.one_hot(y, outputs).double(),)
    weights: dict[str, Tensor] = {}
    for place, target in enumerate(targets):
        known = ~target[:, 0].isnan()
        # scikit-learn takes a tiny variance for none, so the unit must not matter.
        unit = target[known].abs().max().item() or 1
        forest = Trees.grown(counts[known], target[known] / unit, trees, share, leaf, seed)
        scaled = forest._replace(value=unit * forest.value)
        weights |= {f"{place}.{name}": part for name, part in scaled._asdict().items()}
    return weights


def by_forests(weights: dict[str, Tensor], counts: Tensor) -> Tensor:
    places = range(len(weights) // len(Trees._fields))
    forests = (Trees(*(weights[f"{place}.{name}"] for name in Trees._fields)) for place in places)
    return torch.cat([trees.predict(counts) for trees in forests], dim=1)
