"""Trees that scikit-learn grows, kept as plain arrays so that they can be saved."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import scipy.sparse
import torch
from sklearn.ensemble import RandomForestRegressor
from torch import Tensor

ROWS_AT_ONCE = 2000
# One tree's children, features, thresholds and values.
Nodes = tuple[np.ndarray, ...]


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
        grown = cls._joined([_nodes(each.tree_) for each in forest.estimators_])
        return grown._replace(feature=torch.from_numpy(used)[grown.feature])

    @classmethod
    def summed(cls, trees: Sequence[Any], weight: float, offset: float) -> Self:
        """So that their mean is ``offset`` plus ``weight`` times the sum of scikit-learn's."""
        leaf = np.zeros((1, 2), dtype=int), np.zeros(1, dtype=int), np.zeros(1), np.zeros((1, 1))
        joined = cls._joined([leaf, *map(_nodes, trees)])
        return joined._replace(value=offset + weight * len(joined.roots) * joined.value)

    @classmethod
    def _joined(cls, trees: Sequence[Nodes]) -> Self:
        children, *others = zip(*trees, strict=True)
        roots = np.cumsum([0, *map(len, children[:-1])])
        moved = [root + each for root, each in zip(roots, children, strict=True)]
        return cls(*map(torch.from_numpy, (roots, *map(np.concatenate, (moved, *others)))))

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
    forests = []
    for target in targets:
        known = ~target[:, 0].isnan()
        # scikit-learn takes a tiny variance for none, so the unit must not matter.
        unit = target[known].abs().max().item() or 1
        forest = Trees.grown(counts[known], target[known] / unit, trees, share, leaf, seed)
        forests.append(forest._replace(value=unit * forest.value))
    return named_parts(forests)


def named_parts(forests: Sequence[Trees]) -> dict[str, Tensor]:
    return {
        f"{place}.{name}": part
        for place, forest in enumerate(forests)
        for name, part in forest._asdict().items()
    }


def by_forests(weights: dict[str, Tensor], counts: Tensor) -> Tensor:
    places = range(sum(name.endswith(".roots") for name in weights))
    forests = (Trees(*(weights[f"{place}.{name}"] for name in Trees._fields)) for place in places)
    return torch.cat([trees.predict(counts) for trees in forests], dim=1)


def _nodes(tree: Any) -> Nodes:
    children = np.column_stack([tree.children_left, tree.children_right])
    children = np.where(children < 0, np.arange(tree.node_count)[:, None], children)
    return children, tree.feature.clip(0), tree.threshold, tree.value[..., 0]
