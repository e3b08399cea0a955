"""The baseline for molecules, which needs no network."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.baselines.ecfp import ecfp_counts
from reprolib.baselines.forest import Trees
from reprolib.errors import ReprolibError
from reprolib.protocol.common import CommonRecipe, Predictor, Weights
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.tasks.graphs import FREESOLV
from reprolib.training import Problem
from reprolib.training.metrics import norms


@dataclass(frozen=True)
class Forest(CommonRecipe):
    """A random forest on counts of ECFP fragments. Several targets get a forest each."""

    radius: int = setting(2, "ours", "bonds from a fragment's centre", 0, 10, tries=(1, 2, 3))
    length: int = setting(2048, "ours", "places in the fingerprint", 16, 2**14)
    trees: int = setting(100, "ours", "trees", 1, 10_000)
    share: float = setting(
        0.1, "ours", "of the places that a branch looks at", 1e-4, 1, (0.03, 0.1, 0.3)
    )
    leaf: int = setting(1, "ours", "fewest molecules in a leaf", 1, tries=(1, 3))

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": FREESOLV, "trees": 3}

    def solve(self, problem: Problem, seed: int) -> Outcome:
        y, train = problem.data.y[problem.split.train], problem.split.train
        counts, weights = self._counts(problem.data), Weights()
        if y.is_floating_point():
            targets = y.view(len(y), -1).double().split(1, dim=1)
        else:
            targets = (one_hot(y, problem.outputs).double(),)
        for place, target in enumerate(targets):
            known = ~target[:, 0].isnan()
            # scikit-learn takes a tiny variance for none, so the unit must not matter.
            unit = target[known].abs().max().item() or 1
            examples = counts[train[known]], target[known] / unit
            trees = Trees.grown(*examples, self.trees, self.share, self.leaf, seed)
            scaled = trees._replace(value=unit * trees.value)
            weights |= {f"{place}.{name}": part for name, part in scaled._asdict().items()}
        every = Predictions(torch.arange(len(counts)), _by_forests(weights, counts))
        return Outcome({}, predictions=every, weights=weights)

    def predictor(self, problem: Problem) -> Predictor:
        counts = self._counts(problem.data)
        return lambda weights, _: _by_forests(weights, counts)

    def probe(self) -> list[float]:
        every = self.solve(self.problem(0, "cpu"), 0).predictions
        assert every
        return norms(every.values.T.numpy())

    def _counts(self, data: Data) -> Tensor:
        if "smiles" not in data:
            raise ReprolibError("forest needs molecules with their SMILES strings.")
        return ecfp_counts(list(data.smiles), self.radius, self.length)


def _by_forests(weights: Weights, counts: Tensor) -> Tensor:
    places = range(len(weights) // len(Trees._fields))
    forests = (Trees(*(weights[f"{place}.{name}"] for name in Trees._fields)) for place in places)
    return torch.cat([trees.predict(counts) for trees in forests], dim=1)
