"""ChebNet on nodes by GCN's recipe, and under the common protocol."""

from dataclasses import dataclass, replace
from functools import partial

import torch
from torch import Generator, nn

from reprolib.graph import SparseMatrix, scaled_laplacian
from reprolib.methods import ChebConv, ChebNet
from reprolib.protocol.graphs import HostedRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.nodes import FullBatchRecipe
from reprolib.training import Fitted, Learner, Problem


@dataclass(frozen=True)
class ChebNodeRecipe(FullBatchRecipe):
    degree: int = setting(2, "ours", "K", 1, 200, tries=(1, 2, 3))
    damped: bool = setting(False, "ours", "divide the coefficients of degree k by k")

    def model(self, features: int, classes: int) -> ChebNet:
        return ChebNet(features, classes, self.hidden, self.degree, self.dropout, self.damped)

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return scaled_laplacian(a)

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        """It also keeps the norm of each of the first layer's matrices."""
        sizes = torch.linalg.vector_norm(fitted.model.convs[0].coefficients(), dim=(0, 2)).tolist()
        return replace(
            super().score(fitted, problem), extras={"norms": [round(size, 3) for size in sizes]}
        )


@dataclass(frozen=True)
class ChebOnNodes(HiddenRecipe):
    degree: int = setting(2, "ours", "K", 1, 200, tries=(1, 2, 3))

    stackable = True
    own_network_takes = ("hidden", "dropout", "layers")

    def conv(self) -> nn.Module:
        return ChebConv(self.hidden, self.hidden, self.degree)

    def operator(self, problem: Problem, random: Generator) -> SparseMatrix:
        return scaled_laplacian(problem.prepared.operator, 2)

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        model = self.chain(partial(ChebConv, degree=self.degree), problem)
        return self.convolving(model, problem, random)


@dataclass(frozen=True)
class ChebOnGraphs(HostedRecipe):
    degree: int = setting(2, "ours", "K", 1, 200, tries=(1, 2, 3))

    def conv(self) -> nn.Module:
        return ChebConv(self.width, self.width, self.degree)

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return scaled_laplacian(a, 2)
