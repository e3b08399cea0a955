"""GCN by its paper's recipe, and under the common protocol."""

from dataclasses import dataclass

from torch import Generator, nn

from reprolib.graph import SparseMatrix, renormalized_adjacency
from reprolib.methods import GCN, GCNConv
from reprolib.methods.gcn import RULES, Propagation
from reprolib.protocol.graphs import HostedRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.settings import setting
from reprolib.tasks.nodes import FullBatchRecipe
from reprolib.training import Learner, Problem


@dataclass(frozen=True)
class GcnRecipe(FullBatchRecipe):
    propagation: Propagation = setting("renormalized", "paper", "the row of Table 3")
    layers: int = setting(2, "paper", "convolutions", 1, 100)
    residual: bool = setting(False, "paper", "residual connections between hidden layers")

    def model(self, features: int, classes: int) -> GCN:
        return GCN(
            features,
            classes,
            self.hidden,
            self.layers,
            self.dropout,
            self.propagation,
            self.residual,
        )

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return RULES[self.propagation].operator(a)


@dataclass(frozen=True)
class GcnOnNodes(HiddenRecipe):
    stackable = True
    own_network_takes = ("hidden", "dropout", "layers")

    def conv(self) -> nn.Module:
        return GCNConv(self.hidden, self.hidden)

    def operator(self, problem: Problem, random: Generator) -> SparseMatrix:
        return renormalized_adjacency(problem.prepared.operator)

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        model = GCN(problem.num_features, problem.outputs, self.hidden, self.layers, self.dropout)
        return self.convolving(model, problem, random)


@dataclass(frozen=True)
class GcnOnGraphs(HostedRecipe):
    def conv(self) -> nn.Module:
        return GCNConv(self.width, self.width)

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return renormalized_adjacency(a)
