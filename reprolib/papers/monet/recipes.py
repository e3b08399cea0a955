"""MoNet on citation networks beside GCN and DCNN, and under the common protocol."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, Self

from torch import Generator, Tensor, nn
from torch.optim.lr_scheduler import MultiStepLR

from reprolib.graph import Patches, SparseMatrix, degree_patches, renormalized_adjacency
from reprolib.graph.operators import identity_like
from reprolib.graph.patches import between
from reprolib.graph.receptive_field import receptive_field
from reprolib.graph.sparse import rows_of
from reprolib.methods import DCNN, GCN, MoNet, PatchConv
from reprolib.methods.chain import ConvChain
from reprolib.methods.monet import degree_kernels
from reprolib.protocol.graphs import HostedRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.tasks.nodes import NodeRecipe, first_layer_adam
from reprolib.tasks.views import NodeGraph, View, Views, conv_learner
from reprolib.training import (
    Callback,
    Fitted,
    Learner,
    Measure,
    Problem,
    TrainerConfig,
    Watch,
    generator,
)
from reprolib.training.learner import percent_correct
from reprolib.training.metrics import percent_right

Model = Literal["monet", "gcn", "dcnn"]

MILESTONES = [1500, 2500]


@dataclass(frozen=True)
class PatchViews(Views):
    """For MoNet's two layers. The graph's operator is its adjacency, with a loop at every node."""

    def whole(self, nodes: Tensor) -> View:
        return super().whole(nodes)._replace(operators=[self._everywhere] * self.layers)

    def field(self, nodes: Tensor) -> View:
        features, closed = self.graph
        field = receptive_field(closed, nodes, self.layers)
        roots = closed.row_sums().rsqrt()[field.nodes]
        patches = [between(operator.pattern, roots) for operator in field.kept_rows()]
        return View(rows_of(features, field.nodes), patches, field.keep, self.random)

    @cached_property
    def _everywhere(self) -> Patches:
        closed = self.graph.operator
        return between(closed.pattern, closed.row_sums().rsqrt())


def patch_views(model: ConvChain, graph: NodeGraph, random: Generator) -> PatchViews:
    features, a = graph
    return PatchViews(model, NodeGraph(features, a + identity_like(a)), random)


@dataclass(frozen=True)
class MonetRecipe(NodeRecipe):
    model: Model = setting("monet", "paper", "MoNet, or a baseline on its schedule")
    hidden: int = setting(16, "ours", "units in the hidden layer", 1)
    kernels: int = setting(2, "ours", "J", 1, 100)
    dimensions: int = setting(2, "paper", "learned coordinates; 3 on Pubmed", 1, 100)
    hops: int = setting(2, "ours", "those of the DCNN baseline", 0, 100)
    normalized: bool = setting(True, "authors' code", "each kernel sums to one over a patch")
    dropout: float = setting(0.5, "ours", "rate on each layer's input", 0, 0.99)
    learning_rate: float = setting(
        0.1, "paper", "Adam's rate, cut tenfold at 1,500 and 2,500", 1e-8
    )
    weight_decay: float = setting(1e-2, "paper", "L2 penalty on the first layer", 0)
    epochs: int = setting(3000, "paper", "epochs; 1,000 on Pubmed", 1)
    check_every: int = setting(25, "ours", "epochs between looks at the validation set", 1)

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        pubmed = {"dimensions": 3, "epochs": 1000, "weight_decay": 5e-2}
        return super().for_dataset(name).changed(pubmed if name == "pubmed" else {})

    @property
    def stacks(self) -> bool:
        """Each of DCNN's runs holds a diffused copy of all the features."""
        return self.model != "dcnn"

    def build(self, problem: Problem, seed: int) -> Learner:
        build = {"monet": self._monet, "gcn": self._gcn, "dcnn": self._dcnn}[self.model]
        return build(problem, generator(seed, "weights"), generator(seed, "training"))

    def trainer(self, problem: Problem) -> TrainerConfig:
        optimiser = partial(first_layer_adam, self.learning_rate, self.weight_decay)
        rates = partial(MultiStepLR, milestones=MILESTONES)
        return TrainerConfig(optimiser, self.epochs, rates, self.check_every, keep="best")

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        return {
            "test": Watch(Measure(percent_correct, learner.examples(problem.split.test)), "end")
        }

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        test = problem.split.test
        logits = fitted.learner.predict(test)
        scores = {
            "accuracy": percent_right(logits, problem.data.y[test]).item(),
            "validation": -fitted.history.lowest_error,
            "last": fitted.observed["test"][-1],
        }
        return Outcome(scores, self.epochs, {}, Predictions.of(logits, test))

    def _monet(self, problem: Problem, weights: Generator, random: Generator) -> Learner:
        model = MoNet(
            problem.num_features,
            problem.outputs,
            self.hidden,
            self.kernels,
            self.dimensions,
            self.dropout,
            self.normalized,
        )
        model.reset_parameters(weights)
        return conv_learner(model, problem, patch_views(model, problem.prepared, random).field)

    def _gcn(self, problem: Problem, weights: Generator, random: Generator) -> Learner:
        model = GCN(problem.num_features, problem.outputs, self.hidden, dropout=self.dropout)
        model.reset_parameters(weights)
        features, a = problem.prepared
        views = Views(model, NodeGraph(features, renormalized_adjacency(a)), random)
        return conv_learner(model, problem, views.field)

    def _dcnn(self, problem: Problem, weights: Generator, random: Generator) -> Learner:
        model = DCNN(problem.num_features, problem.outputs, self.hops)
        model.reset_parameters(weights)
        diffused = model.diffuse(problem.data.x, problem.data.edge_index)
        return Learner(model, problem, lambda nodes: (diffused[nodes],), model.classify)


@dataclass(frozen=True)
class MonetOnNodes(HiddenRecipe):
    kernels: int = setting(2, "ours", "J", 1, 100, tries=(2, 3))

    stackable = True
    own_network_takes = ("hidden", "dropout", "layers")

    def conv(self) -> nn.Module:
        return PatchConv(self.hidden, self.hidden, degree_kernels(self.kernels), self.kernels, True)

    def operator(self, problem: Problem, random: Generator) -> Patches:
        return degree_patches(problem.prepared.operator)

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        shared = degree_kernels(self.kernels)
        conv = partial(PatchConv, weigh=shared, kernels=self.kernels, normalized=True)
        model = self.chain(conv, problem)
        views = patch_views(model, problem.prepared, random)
        return conv_learner(model, problem, views.whole, training_collate=views.field)


@dataclass(frozen=True)
class MonetOnGraphs(HostedRecipe):
    kernels: int = setting(2, "ours", "J", 1, 100, tries=(2, 3))

    def conv(self) -> nn.Module:
        return PatchConv(self.width, self.width, degree_kernels(self.kernels), self.kernels, True)

    def operator(self, a: SparseMatrix) -> Any:
        return degree_patches(a)
