"""LGCN on citation networks, by the protocol of its authors' code."""

import time
from dataclasses import replace
from functools import partial
from statistics import median_high
from typing import Any, get_args

import torch

from reprolib.datasets.splits import Split
from reprolib.graph import renormalized_adjacency
from reprolib.methods import LGCN
from reprolib.methods.lgcn import Layer, keep_statistics
from reprolib.metrics import accuracy
from reprolib.papers.lgcn.cuts import CutLearner, Cuts
from reprolib.papers.lgcn.nadam import TensorFlowNadam, nadam
from reprolib.protocols.planetoid import (
    SEMI_SUPERVISED,
    planetoid_split,
    small_graph,
    with_operator,
)
from reprolib.training import (
    Callback,
    Config,
    Examples,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Patience,
    Predictions,
    Problem,
    TrainerConfig,
    Watch,
    generator,
    trace,
)
from reprolib.training.callbacks import Stopwatch
from reprolib.training.learner import negative_accuracy, percent_correct
from reprolib.training.loop import fit

SUBGRAPHS = ("one-hop", "algorithm-1", "whole")
OPTIMISERS: dict[str, Any] = {"pytorch": nadam, "tensorflow": TensorFlowNadam}
LAYER = Hyperparameter(
    "lgcl", "paper", "LGCLs, or GCN layers in their place", choices=get_args(Layer)
)
HYPERPARAMETERS = {
    "hidden": Hyperparameter(32, "paper", "channels of the first layer", 1),
    "layers": Hyperparameter(2, "paper", "LGCLs; 1 on Citeseer and Pubmed", 0, 20),
    "growth": Hyperparameter(8, "paper", "channels that an LGCL adds", 1),
    "k": Hyperparameter(8, "paper", "values selected for each feature", 1, 128),
    "layer": LAYER,
    "nonnegative": Hyperparameter(True, "authors' code", "select no negative value"),
    "dropout": Hyperparameter(
        0.84, "authors' code", "dropout rate before each layer and filter", 0, 0.99
    ),
    "subgraph": Hyperparameter("one-hop", "authors' code", "what is trained on", choices=SUBGRAPHS),
    "limit": Hyperparameter(2000, "paper", "most nodes that Algorithm 1 takes", 1),
    "learning_rate": Hyperparameter(0.1, "paper", "for Adam with Nesterov momentum", 1e-8),
    "optimiser": Hyperparameter(
        "pytorch", "ours", "whose version of it", choices=tuple(OPTIMISERS)
    ),
    "weight_decay": Hyperparameter(5e-4, "paper", "L2 penalty on all parameters", 0),
    "epochs": Hyperparameter(1000, "paper", "most epochs", 1),
    "patience": Hyperparameter(150, "authors' code", "epochs to wait below the best validation", 0),
}


def _defaults_for(name: str) -> dict[str, Any]:
    return planetoid_split(name) | {"layers": 1 if name in ("citeseer", "pubmed") else 2}


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    shape = problem.num_features, problem.outputs, config.hidden, config.layers, config.growth
    model = LGCN(*shape, config.k, config.dropout, config.layer, config.nonnegative)
    model.reset_parameters(generator(seed, "weights"))
    cuts = Cuts(model, problem.prepared, generator(seed, "training"))
    collate = cuts.whole if config.subgraph == "whole" else partial(cuts.grown, rounds=1)

    def grown_anew() -> list[Examples]:
        limited = partial(cuts.grown, limit=config.limit)
        return [Examples.of(limited, problem.data.y, problem.split.train)]

    batches = grown_anew if config.subgraph == "algorithm-1" else None
    return CutLearner(model, problem, collate, batches)


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    # The authors' code stops once it has waited longer than its patience.
    stop = Patience(config.patience + 1, tie_restarts=True)
    optimiser = partial(OPTIMISERS[config.optimiser], config.learning_rate, config.weight_decay)
    return TrainerConfig(optimiser, config.epochs, stop=stop, keep="best")


def _callbacks(config: Config, learner: Learner, problem: Problem) -> dict[str, Callback]:
    test = Measure(percent_correct, learner.examples(problem.split.test))
    return {"test": Watch(test, when="record"), "step_ms": Stopwatch(time.perf_counter)}


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    """``authors_rule`` is the best test score of the epochs at the validation record."""
    assert isinstance(fitted.learner, CutLearner)
    test = problem.split.test
    logits = fitted.learner.predict(test)
    scores = {
        "accuracy": accuracy(logits, problem.data.y[test]).item(),
        "validation": -fitted.history.lowest_error,
        "authors_rule": max(fitted.observed["test"]),
    }
    extras = {
        "nodes": fitted.learner.trained_nodes,
        "step_ms": round(median_high(fitted.observed["step_ms"]), 2),
    }
    return Outcome(scores, fitted.history.epochs, extras, Predictions.of(logits, test))


def keep_whole_graphs_statistics(config: Config, learner: Learner) -> None:
    if isinstance(learner.model, LGCN):
        features, operators, *_ = learner.send(learner.collate(torch.arange(len(learner.targets))))
        keep_statistics(learner.model, features, operators)


def _step_check(config: Config) -> list[float]:
    data, split = small_graph(config.dataset)
    problem = config.problem_on(data, Split(*(part[:40] for part in split)))
    return trace(config.override(limit=300), problem, epochs=3)


LGCN_NODES = SEMI_SUPERVISED.but(
    HYPERPARAMETERS,
    defaults_for=_defaults_for,
    prepare=with_operator(lambda config, a: renormalized_adjacency(a)),
    build=_build,
    trainer=_trainer,
    callbacks=_callbacks,
    score=_score,
    settle=keep_whole_graphs_statistics,
    step_check=_step_check,
)


def _watch_test(config: Config, problem: Problem, seed: int) -> Outcome:
    """What one revision of the authors' code prints. The test set also decides when to stop."""
    learner = _build(config, problem, seed)
    trainer = replace(_trainer(config, problem), stop=Patience(config.patience + 1))
    test = Measure(negative_accuracy, learner.examples(problem.split.test))
    (history,) = fit(learner, trainer, test)
    return Outcome({"best_test": -history.lowest_error}, history.epochs)


LGCN_WATCHING_TEST = LGCN_NODES.but(solve=_watch_test)
