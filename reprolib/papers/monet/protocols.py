"""MoNet on citation networks beside GCN and DCNN, by its paper's protocol."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from torch import Generator, Tensor
from torch.optim.lr_scheduler import MultiStepLR

from reprolib.graph import Patches, renormalized_adjacency
from reprolib.graph.operators import identity_like
from reprolib.graph.patches import between
from reprolib.graph.receptive_field import receptive_field
from reprolib.graph.sparse import rows_of
from reprolib.methods import DCNN, GCN, MoNet
from reprolib.methods.chain import ConvChain
from reprolib.metrics import accuracy
from reprolib.protocols.planetoid import SEMI_SUPERVISED, first_layer_adam, planetoid_split
from reprolib.protocols.views import NodeGraph, View, Views, conv_learner
from reprolib.training import (
    Callback,
    Config,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Predictions,
    Problem,
    TrainerConfig,
    Watch,
    generator,
)
from reprolib.training.learner import percent_correct

MODELS = ("monet", "gcn", "dcnn")
MILESTONES = [1500, 2500]
HYPERPARAMETERS = {
    "model": Hyperparameter("monet", "paper", "MoNet, or a baseline trained alike", choices=MODELS),
    "hidden": Hyperparameter(16, "ours", "units in the hidden layer", 1),
    "kernels": Hyperparameter(2, "ours", "J", 1, 100),
    "dimensions": Hyperparameter(2, "paper", "learned coordinates; 3 on Pubmed", 1, 100),
    "hops": Hyperparameter(2, "ours", "those of the DCNN baseline", 0, 100),
    "normalized": Hyperparameter(True, "authors' code", "each kernel sums to one over a patch"),
    "dropout": Hyperparameter(0.5, "ours", "dropout rate on each layer's input", 0, 0.99),
    "learning_rate": Hyperparameter(0.1, "paper", "for Adam, cut tenfold at 1,500 and 2,500", 1e-8),
    "weight_decay": Hyperparameter(1e-2, "paper", "L2 penalty on the first layer", 0),
    "epochs": Hyperparameter(3000, "paper", "epochs; 1,000 on Pubmed", 1),
    "check_every": Hyperparameter(25, "ours", "epochs between looks at the validation set", 1),
}


@dataclass(frozen=True)
class PatchViews(Views):
    """For MoNet's two layers. The graph's operator is its adjacency, with self-loops."""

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


def _defaults_for(name: str) -> dict[str, Any]:
    pubmed = {"dimensions": 3, "epochs": 1000, "weight_decay": 5e-2}
    return planetoid_split(name) | (pubmed if name == "pubmed" else {})


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    weights, random = generator(seed, "weights"), generator(seed, "training")
    sizes, (features, a) = (problem.num_features, problem.outputs), problem.prepared
    if config.model == "dcnn":
        dcnn = DCNN(*sizes, config.hops)
        dcnn.reset_parameters(weights)
        diffused = dcnn.diffuse(problem.data.x, problem.data.edge_index)
        return Learner(dcnn, problem, lambda nodes: (diffused[nodes],), dcnn.classify)
    if config.model == "gcn":
        model: ConvChain = GCN(*sizes, config.hidden, dropout=config.dropout)
        views = Views(model, NodeGraph(features, renormalized_adjacency(a)), random)
    else:
        kernels = config.kernels, config.dimensions
        model = MoNet(*sizes, config.hidden, *kernels, config.dropout, config.normalized)
        views = patch_views(model, problem.prepared, random)
    model.reset_parameters(weights)
    return conv_learner(model, problem, views.field)


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    optimiser = partial(first_layer_adam, config.learning_rate, config.weight_decay)
    scheduler = partial(MultiStepLR, milestones=MILESTONES)
    return TrainerConfig(optimiser, config.epochs, scheduler, config.check_every, keep="best")


def _callbacks(config: Config, learner: Learner, problem: Problem) -> dict[str, Callback]:
    return {"test": Watch(Measure(percent_correct, learner.examples(problem.split.test)), "end")}


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    test = problem.split.test
    logits = fitted.learner.predict(test)
    scores = {
        "accuracy": accuracy(logits, problem.data.y[test]).item(),
        "validation": -fitted.history.lowest_error,
        "last": fitted.observed["test"][-1],
    }
    return Outcome(scores, config.epochs, {}, Predictions.of(logits, test))


MONET_NODES = SEMI_SUPERVISED.but(
    HYPERPARAMETERS,
    defaults_for=_defaults_for,
    build=_build,
    trainer=_trainer,
    callbacks=_callbacks,
    # Each of DCNN's runs holds a diffused copy of all the features.
    stacks=lambda config: config.model != "dcnn",
    score=_score,
)
