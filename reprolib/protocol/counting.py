"""Baselines for whole graphs that only count: their nodes, or their subtrees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import scipy.sparse
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch_geometric.data import Data

from reprolib.baselines.wl_kernel import subtree_features
from reprolib.errors import ReprolibError
from reprolib.protocol.common import CommonRecipe, Predictor, Weights
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training import Problem
from reprolib.training.metrics import class_scores, norms

INVERSE_PENALTIES = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)
# The rising names of some features, and a row of them for each graph.
Counts = tuple[np.ndarray, scipy.sparse.csr_array]


@dataclass(frozen=True)
class CountingRecipe(CommonRecipe):
    """Logistic regression, solved to convergence. A feature that training did not see is idle."""

    c: float = setting(100.0, "ours", "inverse L2 penalty", 1e-8, 1e6, tries=INVERSE_PENALTIES)

    needs_classes = True
    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": "mutag", "split": "random"}

    def counts(self, data: Data) -> Counts:
        raise NotImplementedError

    def solve(self, problem: Problem, seed: int) -> Outcome:
        y, train = problem.data.y, problem.split.train
        if len(y[train].unique()) < 2:
            raise ReprolibError("The training set has only one class.")
        names, rows = counts = self.counts(problem.data)
        seen = np.unique(rows[train.numpy()].indices)
        model = LogisticRegression(C=self.c, solver="newton-cg", tol=1e-9, max_iter=1000)
        model.fit(rows[train.numpy()][:, seen], y[train].numpy())
        # With two classes scikit-learn scores only the second, and the first stays at zero.
        scored = model.classes_[-len(model.coef_) :]
        slopes, biases = np.zeros((len(seen), problem.outputs)), np.full(problem.outputs, -np.inf)
        biases[model.classes_] = 0
        slopes[:, scored], biases[scored] = model.coef_.T, model.intercept_
        arrays = {"names": names[seen], "slopes": slopes, "biases": biases}
        weights = {key: torch.from_numpy(array) for key, array in arrays.items()}
        every = Predictions(torch.arange(len(y)), _probabilities(weights, counts))
        scores = class_scores(y, every.values.argmax(dim=1), problem.split)
        return Outcome(scores, predictions=every, weights=weights)

    def predictor(self, problem: Problem) -> Predictor:
        counts = self.counts(problem.data)
        return lambda weights, _: _probabilities(weights, counts)

    def probe(self) -> list[float]:
        every = self.solve(self.problem(0, "cpu"), 0).predictions
        assert every
        return norms(every.values.T.numpy())


@dataclass(frozen=True)
class SizeOnly(CountingRecipe):
    def counts(self, data: Data) -> Counts:
        sizes = data.batch.bincount().double().numpy()
        return np.zeros(1, dtype=np.int64), scipy.sparse.csr_array(sizes[:, None])


@dataclass(frozen=True)
class WlKernel(CountingRecipe):
    rounds: int = setting(3, "ours", "the depth of the subtrees", 1, 20, tries=(1, 2, 3, 4, 5))

    def counts(self, data: Data) -> Counts:
        return subtree_features(data, self.rounds)

    def caveats(self, data: Data) -> list[str]:
        if len(data.x.unique(dim=0)) < data.num_nodes / 2:
            return super().caveats(data)
        return [*super().caveats(data), "matches only equal features, and most nodes' are unique."]


def _probabilities(weights: Weights, counts: Counts) -> Tensor:
    names, rows = counts
    _, here, known = np.intersect1d(names, weights["names"].numpy(), return_indices=True)
    logits = torch.from_numpy(rows[:, here] @ weights["slopes"].numpy()[known]) + weights["biases"]
    return logits.softmax(dim=1).to(torch.get_default_dtype())
