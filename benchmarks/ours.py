"""reprolib's training, one epoch with validation at a time."""

import sys
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from benchmarks.timing import Epoch
from reprolib.datasets.splits import Split
from reprolib.datasets.task import Task
from reprolib.graph import SparseMatrix, adjacency, renormalized_adjacency
from reprolib.methods import GCN
from reprolib.protocols.views import Views, conv_learner
from reprolib.training import Config, Learner, Measure, Problem, TrainerConfig
from reprolib.training.loop import checks
from reprolib.training.rules import Errors
from reprolib.training.stacking import Member, stacked
from reprolib.training.trainer import adam


def endless(learner: Learner, trainer: TrainerConfig, validation: Measure | None = None) -> Epoch:
    """The loop that trains the record. Its stopping rule is asked, and not obeyed."""

    def never(errors: Errors, epoch: int) -> Tensor | None:
        stops = trainer.stop(errors, epoch) if trainer.stop else None
        return stops if stops is None else stops & False

    longer = replace(trainer, epochs=sys.maxsize, check_every=1, stop=never)
    return partial(next, checks(learner, longer, validation))


def epoch(config: Config, problem: Problem, learner: Learner | None = None) -> Epoch:
    """What ``reprolib train`` runs, if it validated after every epoch."""
    learner, held = learner or config.build(problem, 0), problem.split.validation
    validation = config.validation(learner, problem) or Measure(
        lambda learner, _: learner.outputs(learner.send(learner.examples(held))).sum(),
        learner.examples(held),
    )
    return endless(learner, config.trainer(problem), validation)


def stacked_epoch(config: Config, problem: Problem, seeds: int) -> Epoch:
    """The same for this many seeds at once, all on the one split."""
    if seeds == 1:
        return epoch(config, problem)
    members = [Member.of(config, problem._replace(device="cpu"), seed) for seed in range(seeds)]
    stack, validation, _ = stacked(members, problem.device)
    return endless(stack, config.trainer(problem), validation)


def whole_graph(config: Config, problem: Problem) -> Epoch:
    """The same without the cut to the receptive field."""
    model = config.build(problem, 0).model
    views = Views(model, problem.prepared, random=None)
    return epoch(config, problem, conv_learner(model, problem, views.whole))


def overridden(config: Config, problem: Problem, **overrides: str) -> Epoch:
    return epoch(config.override(overrides), problem)


def on_random_graph(nodes: int, device: str) -> Epoch:
    """Figure 2 of the GCN paper: 2N random edges, X = I, 32 units, and a loss on every node."""
    edge_index = to_undirected(torch.randint(nodes, (2, 2 * nodes)))
    a_hat = renormalized_adjacency(adjacency(edge_index, nodes))
    x, everyone = SparseMatrix.diagonal(torch.ones(nodes)), torch.arange(nodes)
    task, y = Task.of(everyone % 2)
    split = Split(everyone, everyone[:0], everyone[:0])
    problem = Problem(Data(x=x.values, y=y), split, task, device=device)
    model = GCN(nodes, 2, hidden_channels=32, dropout=0)
    return endless(Learner(model, problem, lambda _: (x, a_hat)), TrainerConfig(adam(0.01), 1))
