"""LGCN on citation networks by its authors' recipe, and under the common protocol."""

import time
from dataclasses import dataclass, replace
from functools import partial
from statistics import median_high
from typing import Literal, Self

import torch
from torch import Generator, nn

from reprolib.datasets.splits import Split
from reprolib.graph import NeighbourLists, SparseMatrix, renormalized_adjacency
from reprolib.methods import LGCN, LGCNConv
from reprolib.methods.lgcn import Layer, keep_statistics
from reprolib.papers.lgcn.cuts import CutLearner, Cuts
from reprolib.papers.lgcn.nadam import TensorFlowNadam, nadam
from reprolib.protocol.common import DEPTHS
from reprolib.protocol.graphs import HostedRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.tasks.nodes import NodeRecipe, small_graph
from reprolib.tasks.views import NodeGraph
from reprolib.training import (
    Callback,
    Examples,
    Fitted,
    Learner,
    Measure,
    Patience,
    Problem,
    TrainerConfig,
    Watch,
    generator,
    trace,
)
from reprolib.training.batches import full_batch
from reprolib.training.callbacks import Stopwatch
from reprolib.training.learner import negative_accuracy, percent_correct
from reprolib.training.loop import fit
from reprolib.training.metrics import percent_right

Subgraph = Literal["one-hop", "algorithm-1", "whole"]


@dataclass(frozen=True)
class LgcnRecipe(NodeRecipe):
    hidden: int = setting(32, "paper", "channels of the first layer", 1)
    layers: int = setting(2, "paper", "LGCLs; 1 on Citeseer and Pubmed", 0, 20)
    growth: int = setting(8, "paper", "channels that an LGCL adds", 1)
    k: int = setting(8, "paper", "values selected for each feature", 1, 128)
    layer: Layer = setting("lgcl", "paper", "LGCLs, or GCN layers in their place")
    nonnegative: bool = setting(True, "authors' code", "select no negative value")
    dropout: float = setting(0.84, "authors' code", "rate before each layer and filter", 0, 0.99)
    subgraph: Subgraph = setting("one-hop", "authors' code", "what is trained on")
    limit: int = setting(2000, "paper", "most nodes that Algorithm 1 takes", 1)
    learning_rate: float = setting(0.1, "paper", "the rate of Adam with Nesterov momentum", 1e-8)
    optimiser: Literal["pytorch", "tensorflow"] = setting("pytorch", "ours", "whose version of it")
    weight_decay: float = setting(5e-4, "paper", "L2 penalty on all parameters", 0)
    max_epochs: int = setting(1000, "paper", "most epochs", 1)
    patience: int = setting(150, "authors' code", "epochs to wait below the best validation", 0)

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        layers = 1 if name in ("citeseer", "pubmed") else 2
        return super().for_dataset(name).changed({"layers": layers})

    def operator(self, a: SparseMatrix) -> SparseMatrix:
        return renormalized_adjacency(a)

    def build(self, problem: Problem, seed: int) -> Learner:
        model = LGCN(
            problem.num_features,
            problem.outputs,
            self.hidden,
            self.layers,
            self.growth,
            self.k,
            self.dropout,
            self.layer,
            self.nonnegative,
        )
        model.reset_parameters(generator(seed, "weights"))
        cuts = Cuts(model, problem.prepared, generator(seed, "training"))
        collate = cuts.whole if self.subgraph == "whole" else partial(cuts.grown, rounds=1)

        def grown_anew() -> list[Examples]:
            return [
                Examples.of(
                    partial(cuts.grown, limit=self.limit), problem.data.y, problem.split.train
                )
            ]

        batches = grown_anew if self.subgraph == "algorithm-1" else None
        return CutLearner(model, problem, collate, batches)

    def trainer(self, problem: Problem) -> TrainerConfig:
        # The authors' code stops once it has waited longer than its patience.
        stop = Patience(self.patience + 1, tie_restarts=True)
        optimiser = nadam if self.optimiser == "pytorch" else TensorFlowNadam
        return TrainerConfig(
            partial(optimiser, self.learning_rate, self.weight_decay),
            self.max_epochs,
            stop=stop,
            keep="best",
        )

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        test = Measure(percent_correct, learner.examples(problem.split.test))
        return {"test": Watch(test, when="record"), "step_ms": Stopwatch(time.perf_counter)}

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        """``authors_rule`` is the best test score of the epochs at the validation record."""
        assert isinstance(fitted.learner, CutLearner)
        test = problem.split.test
        logits = fitted.learner.predict(test)
        scores = {
            "accuracy": percent_right(logits, problem.data.y[test]).item(),
            "validation": -fitted.history.lowest_error,
            "authors_rule": max(fitted.observed["test"]),
        }
        extras = {
            "nodes": fitted.learner.trained_nodes,
            "step_ms": round(median_high(fitted.observed["step_ms"]), 2),
        }
        return Outcome(scores, fitted.history.epochs, extras, Predictions.of(logits, test))

    def probe(self) -> list[float]:
        data, split = small_graph(self.dataset)
        problem = self.problem_on(data, Split(*(part[:40] for part in split)))
        return trace(replace(self, limit=300), problem, epochs=3)


def run_watching_test(recipe: LgcnRecipe, seed: int, device: str) -> Outcome:
    """What one revision of the authors' code prints. The test set also decides when to stop."""
    problem = recipe.problem(seed, device)
    learner = recipe.build(problem, seed)
    trainer = replace(recipe.trainer(problem), stop=Patience(recipe.patience + 1))
    (history,) = fit(
        learner, trainer, Measure(negative_accuracy, learner.examples(problem.split.test))
    )
    return Outcome({"best_test": -history.lowest_error}, history.epochs)


@dataclass(frozen=True)
class LgcnOnNodes(HiddenRecipe):
    layers: int = setting(1, "paper", "LGCLs", 0, 20, tries=DEPTHS)
    k: int = setting(8, "paper", "values selected for each feature", 1, 128, tries=(4, 8))

    own_network_takes = ("hidden", "dropout", "layers")

    def conv(self) -> nn.Module:
        return LGCNConv(self.hidden, self.hidden, self.k, nonnegative=True)

    def operator(self, problem: Problem, random: Generator) -> NeighbourLists:
        return NeighbourLists(problem.prepared.operator, self.k)

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        model = LGCN(
            problem.num_features,
            problem.outputs,
            self.hidden,
            self.layers,
            k=self.k,
            dropout=self.dropout,
        )
        features, a = problem.prepared
        cuts = Cuts(model, NodeGraph(features, renormalized_adjacency(a)), random)
        return CutLearner(
            model, problem, cuts.whole, full_batch(partial(cuts.grown, rounds=2), problem)
        )

    def settle(self, learner: Learner) -> None:
        if self.in_own_network:
            features, operators, *_ = learner.send(learner.collate(torch.arange(1)))
            keep_statistics(learner.model, features, operators)


@dataclass(frozen=True)
class LgcnOnGraphs(HostedRecipe):
    k: int = setting(4, "ours", "values selected for each feature", 1, 128, tries=(2, 4))

    def conv(self) -> nn.Module:
        return LGCNConv(self.width, self.width, self.k, nonnegative=True)

    def operator(self, a: SparseMatrix) -> NeighbourLists:
        return NeighbourLists(a, self.k)
