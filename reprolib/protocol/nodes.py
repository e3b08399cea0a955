"""The common protocol for the nodes of one graph: Adam, and the weights best on validation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.graph.features import quicker_form
from reprolib.methods.backbones import NodeBackbone
from reprolib.methods.chain import ConvChain
from reprolib.protocol.common import DEPTHS, DROPOUTS, WIDTHS, CommonRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.nodes import CORA, adjacency_of, small_graph
from reprolib.tasks.views import NodeGraph, Views, conv_learner
from reprolib.training import Fitted, Learner, Patience, Problem, TrainerConfig, generator, trace
from reprolib.training.batches import with_rows
from reprolib.training.metrics import class_scores
from reprolib.training.seeds import seeded_weights
from reprolib.training.trainer import BLOWN_UP, adam

CHECK_EVERY = 5


@dataclass(frozen=True)
class CommonNodeRecipe(CommonRecipe):
    """A method adds its learner. What is prepared for it is the features and the adjacency."""

    learning_rate: float = setting(0.01, "ours", "Adam's rate", 1e-8, tries=(0.003, 0.01, 0.03))
    weight_decay: float = setting(
        5e-4, "ours", "L2 penalty on all parameters", 0, tries=(0.0, 5e-5, 5e-4, 5e-3)
    )
    epochs: int = setting(200, "ours", "steps; validation picks one of every fifth", 1)
    patience: int = setting(
        0, "ours", "stop this long after the best step; 0 for never", 0, tries=(50,)
    )

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": CORA, "split": "random", "epochs": 3}

    def learner(self, problem: Problem, random: Generator) -> Learner:
        """It may draw its first weights from the global generator."""
        raise NotImplementedError

    def prepare(self, data: Data) -> NodeGraph:
        return NodeGraph(quicker_form(data.x), adjacency_of(data))

    def build(self, problem: Problem, seed: int) -> Learner:
        with seeded_weights(seed):
            return self.learner(problem, generator(seed, "training"))

    def trainer(self, problem: Problem) -> TrainerConfig:
        return TrainerConfig(
            adam(self.learning_rate, self.weight_decay),
            self.epochs,
            check_every=CHECK_EVERY,
            stop=Patience(self.patience) if self.patience else None,
            keep="best",
            loss_limit=BLOWN_UP,
            fresh_statistics=True,
        )

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        y, (_, validation, test) = problem.data.y, problem.split
        every = fitted.predict(torch.arange(len(y)))
        if y.is_floating_point():
            scores = fitted.scores(test) | {"validation": fitted.score(validation)}
        else:
            scores = class_scores(y, every.values.argmax(dim=1), problem.split)
        extras = {"best_epoch": fitted.history.best_epoch, "parameters": fitted.parameters}
        return Outcome(scores, fitted.history.epochs, extras, every, self.weights(fitted.learner))

    def probe(self) -> list[float]:
        return trace(self, small_problem(self))


@dataclass(frozen=True)
class HiddenRecipe(CommonNodeRecipe):
    """A method keeps its paper's network for as long as that can take the settings.

    Otherwise its layer goes into one network that all methods share.

    Attributes:
        own_network_takes: Those of the settings below that the paper's network has, if it has one.
    """

    hidden: int = setting(32, "ours", "units in a hidden layer", 2, 4096, tries=WIDTHS)
    dropout: float = setting(
        0.5, "ours", "rate, wherever the network has dropout", 0, 0.99, tries=DROPOUTS
    )
    layers: int = setting(2, "ours", "convolutions", 1, 100, tries=DEPTHS)
    residual: bool = setting(
        False, "ours", "add a linear map of a layer's input to its output", tries=(False, True)
    )
    norm: bool = setting(False, "ours", "batch normalisation after a layer", tries=(False, True))

    reads_weights = True
    own_network_takes: ClassVar[tuple[str, ...] | None] = None

    def conv(self) -> nn.Module:
        raise NotImplementedError

    def operator(self, problem: Problem, random: Generator) -> Any:
        raise NotImplementedError

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        raise NotImplementedError

    @property
    def in_own_network(self) -> bool:
        changed = self.departures().keys() & {"hidden", "dropout", "layers", "residual", "norm"}
        return self.own_network_takes is not None and changed <= set(self.own_network_takes)

    @property
    def stacks(self) -> bool:
        """Batch normalisation changes its statistics in place, which a stack cannot follow."""
        return self.stackable and not self.norm

    def learner(self, problem: Problem, random: Generator) -> Learner:
        if self.in_own_network:
            return self.own_learner(problem, random)
        model = self.host(problem)

        def logits(x: Any, operator: Any, random: Generator, nodes: Tensor) -> Tensor:
            return model(x, operator, random)[nodes]

        collate = with_rows(problem.prepared.features, self.operator(problem, random), random)
        return Learner(model, problem, collate, logits)

    def host(self, problem: Problem) -> NodeBackbone:
        convs = [self.conv() for _ in range(self.layers)]
        sizes = problem.num_features, self.hidden, problem.outputs
        return NodeBackbone(convs, *sizes, self.dropout, self.residual, self.norm)

    def chain(self, conv: Callable[[int, int], nn.Module], problem: Problem) -> ConvChain:
        widths = [problem.num_features, *[self.hidden] * (self.layers - 1), problem.outputs]
        return ConvChain(conv, widths, self.dropout)

    def convolving(self, model: ConvChain, problem: Problem, random: Generator) -> Learner:
        """For a chain of convolutions, which trains on its receptive field."""
        graph = NodeGraph(problem.prepared.features, self.operator(problem, random))
        views = Views(model, graph, random)
        return conv_learner(model, problem, views.whole, training_collate=views.field)


def small_problem(recipe: CommonRecipe) -> Problem:
    """What a probe trains on."""
    data = small_graph(recipe.dataset)[0].subgraph(torch.arange(400))
    return recipe.problem_on(data, recipe.draw_split(data, 0))
