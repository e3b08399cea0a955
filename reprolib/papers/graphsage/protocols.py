"""GraphSAGE by its paper's protocol, and its baselines on PPI."""

import time
from functools import partial
from statistics import mean
from typing import Any, get_args

import torch
from torch import Generator, Tensor
from torch.nn.functional import pad
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.baselines.linear import sgd_logistic
from reprolib.datasets.splits import Split
from reprolib.graph import Sampler, SparseMatrix, adjacency, sample_blocks
from reprolib.methods import GraphSAGE
from reprolib.methods.graphsage import Aggregator
from reprolib.metrics import micro_f1
from reprolib.papers.graphsage.learners import Draw, Sampling, SupervisedSage, UnsupervisedSage
from reprolib.papers.graphsage.lists import FixedLists
from reprolib.protocols.common import ignores_weights
from reprolib.protocols.planetoid import (
    CORA,
    planetoid_split,
    require_complete_labels,
    small_multi_label_graph,
)
from reprolib.training import (
    Config,
    Fitted,
    Hyperparameter,
    Learner,
    Outcome,
    Predictions,
    Problem,
    Protocol,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import minibatches
from reprolib.training.callbacks import Stopwatch
from reprolib.training.loop import norms
from reprolib.training.protocol import split_by
from reprolib.training.trainer import adam

CLIP = 5
AGGREGATORS = get_args(Aggregator)
BASELINES = ("random", "coin", "all-positive", "features")
HYPERPARAMETERS = {
    "split": split_by("by-graph", "paper"),
    "aggregator": Hyperparameter(
        "mean", "paper", "how neighbours are combined", choices=AGGREGATORS
    ),
    "hidden": Hyperparameter(256, "paper", "width of each layer", 2),
    "layers": Hyperparameter(2, "paper", "layers", 1, 4),
    "near": Hyperparameter(10, "paper", "neighbours that a target draws", 1),
    "far": Hyperparameter(25, "paper", "neighbours drawn in each earlier layer", 1),
    "sampler": Hyperparameter(
        "afresh", "paper", "new draws, or the authors' fixed lists", choices=("afresh", "lists")
    ),
    "list_length": Hyperparameter(128, "paper", "neighbours in a fixed list", 1, 1024),
    "as_released": Hyperparameter(True, "authors' code", "their layer, and not Algorithm 1's"),
    "inductive": Hyperparameter(True, "paper", "hide validation and test nodes in training"),
    "supervised": Hyperparameter(True, "paper", "train on the labels, or on random walks"),
    "batch_size": Hyperparameter(512, "paper", "nodes, or pairs of nodes, in a step", 1),
    "learning_rate": Hyperparameter(0.01, "authors' code", "for Adam", 1e-10),
    "epochs": Hyperparameter(10, "paper", "epochs with labels; the last weights are tested", 1),
    "steps": Hyperparameter(170, "ours", "steps without labels", 0),
}


def _defaults_for(name: str) -> dict[str, Any]:
    """All the labelled nodes of a citation network fit in one batch, so an epoch is one step."""
    return {} if name == "ppi" else planetoid_split(name) | {"epochs": 30}


def sampling_for(config: Config, problem: Problem, seed: int) -> Sampling:
    data, (_, validation, test), *_ = problem
    whole = known = adjacency(data.edge_index, data.num_nodes)
    visible = torch.ones(data.num_nodes, dtype=torch.bool)
    if config.inductive:
        hidden = index_to_mask(torch.cat([validation, test]), data.num_nodes)
        visible = data.get("train_mask", ~hidden) if "graph" in data else ~hidden
        among_visible = data.edge_index[:, visible[data.edge_index].all(dim=0)]
        known = adjacency(among_visible, data.num_nodes)
    sizes = [config.far] * (config.layers - 1) + [config.near]
    x, random = data.x, generator(seed, "training")
    if config.sampler == "lists":
        x = pad(x, (0, 0, 0, 1))
    in_whole, in_known = _draws(config, whole, x, random), _draws(config, known, x, random)
    return Sampling(x, in_whole, in_known, Sampler(known), visible, sizes, random)


def _draws(config: Config, a: SparseMatrix, x: Tensor, random: Generator) -> Draw:
    if config.sampler == "lists":
        return FixedLists(a, x, config.list_length, random).blocks
    return partial(sample_blocks, Sampler(a))


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    sampling = sampling_for(config, problem, seed)
    shape = problem.num_features, problem.outputs, config.hidden, config.layers
    model = GraphSAGE(*shape, config.aggregator, config.as_released)
    model.reset_parameters(generator(seed, "weights"))
    if config.supervised:
        batches = minibatches(sampling.in_known, problem, config.batch_size, sampling.random)
        return SupervisedSage(model, problem, sampling, batches)
    walks = partial(sampling.walks, config.batch_size, config.steps)
    return UnsupervisedSage(model, problem, sampling, walks, seed)


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    """Without labels, all the steps are one epoch."""
    epochs = config.epochs if config.supervised else 1
    return TrainerConfig(adam(config.learning_rate), epochs, clip=CLIP)


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    labels, (_, validation, test) = problem.data.y, problem.split
    logits = fitted.learner.predict(test)
    scores = fitted.learner.objective.scores(logits, labels[test])
    extras = {"test_size": len(test), "step_ms": round(mean(fitted.observed["step_ms"]), 1)}
    return Outcome(
        scores | {"validation": fitted.score(validation)},
        config.epochs if config.supervised else 0,
        extras,
        Predictions(test, fitted.learner.objective.predict(logits)),
    )


def _step_check(config: Config) -> list[float]:
    problem = config.problem_on(*small_multi_label_graph(config.dataset))
    return trace(config.override(batch_size=8, steps=3), problem, epochs=1, most_steps=3)


SAGE_NODES = Protocol(
    hyperparameters=HYPERPARAMETERS,
    tasks=("classification", "multi-label"),
    defaults_for=_defaults_for,
    check_data=require_complete_labels,
    caveats=ignores_weights,
    build=_build,
    trainer=_trainer,
    # Processor time, which another process on the same core does not lengthen.
    callbacks=lambda *_: {"step_ms": Stopwatch(time.process_time)},
    score=_score,
    # Without labels, the classifier that was fitted afterwards is among the saved weights.
    resolve=lambda config, data: {"supervised": True},
    step_check=_step_check,
    step_overrides={"dataset": CORA},
)


def margins(config: Config, data: Data, split: Split, seed: int) -> Tensor:
    """For the test nodes, positive where a baseline predicts a label. None uses the graph."""
    if config.baseline == "features":
        weight, bias = sgd_logistic(data.x[split.train], data.y[split.train], seed)
        return data.x[split.test] @ weight.T + bias
    chances = {"random": data.y[split.train].mean(dim=0), "coin": 0.5, "all-positive": 1}
    draws = torch.rand(data.y[split.test].shape, generator=generator(seed, "training"))
    return chances[config.baseline] - draws


def _baseline(config: Config, problem: Problem, seed: int) -> Outcome:
    """``repeated`` is the share of test nodes whose whole row of labels a training node has."""
    data, split, *_ = problem
    known, rows = (
        [row.tobytes() for row in data.y[part].bool().numpy()] for part in (split.train, split.test)
    )
    guesses = (margins(config, data, split, seed) > 0).float()
    scores = {
        "micro_f1": micro_f1(guesses, data.y[split.test]).item(),
        "repeated": 100 * sum(map(set(known).__contains__, rows)) / len(rows),
    }
    unlabelled = data.num_nodes - sum(map(len, split))
    return Outcome(scores, extras={"nodes": data.num_nodes, "unlabelled": unlabelled})


def _baseline_check(config: Config) -> list[float]:
    return norms([margins(config, *small_multi_label_graph(config.dataset), 0).numpy()])


PPI_BASELINE = Protocol(
    hyperparameters={
        "split": split_by("by-graph", "paper"),
        "baseline": Hyperparameter(
            "features", "paper", "what predicts the labels", choices=BASELINES
        ),
    },
    solve=_baseline,
    step_check=_baseline_check,
    step_overrides={"dataset": CORA},
)
