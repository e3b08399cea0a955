"""GraphSAGE by its paper's recipe, and under the common protocol."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from statistics import mean
from typing import Any, ClassVar, Literal, Self

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import pad
from torch_geometric.utils import index_to_mask

from reprolib.datasets.registry import SOURCES
from reprolib.datasets.splits import GraphwiseSplit, NodeSplit, shuffled
from reprolib.graph import Block, Sampler, SparseMatrix, adjacency, sample_blocks
from reprolib.graph.dropout import dropout
from reprolib.methods import GraphSAGE, SAGEConv
from reprolib.methods.graphsage import Aggregator
from reprolib.papers.graphsage.learners import (
    Draw,
    Sampling,
    SupervisedSage,
    UnsupervisedSage,
    objective_of,
)
from reprolib.papers.graphsage.lists import FixedLists
from reprolib.protocol.common import DROPOUTS, WIDTHS
from reprolib.protocol.graphs import HostedRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.tasks.labels import small_labelled_graph
from reprolib.tasks.nodes import CORA, NodeRecipe
from reprolib.training import (
    Callback,
    Examples,
    Fitted,
    Learner,
    Problem,
    Recipe,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import minibatches, with_rows
from reprolib.training.callbacks import Stopwatch
from reprolib.training.trainer import adam

SageSplit = Literal[GraphwiseSplit, NodeSplit]

CLIP = 5


@dataclass(frozen=True)
class SageRecipe(Recipe):
    split: SageSplit = setting("by-graph", "paper", "how nodes are split")
    aggregator: Aggregator = setting("mean", "paper", "how neighbours are combined")
    hidden: int = setting(256, "paper", "width of each layer", 2)
    layers: int = setting(2, "paper", "layers", 1, 4)
    near: int = setting(10, "paper", "neighbours that a target draws", 1)
    far: int = setting(25, "paper", "neighbours drawn in each earlier layer", 1)
    sampler: Literal["afresh", "lists"] = setting(
        "afresh", "paper", "new draws for each layer, or the fixed lists of the authors' code"
    )
    list_length: int = setting(128, "paper", "neighbours in a fixed list", 1, 1024)
    as_released: bool = setting(True, "authors' code", "their layer, and not Algorithm 1's")
    inductive: bool = setting(True, "paper", "hide validation and test nodes in training")
    supervised: bool = setting(True, "paper", "train on the labels, or on random walks")
    batch_size: int = setting(512, "paper", "nodes, or pairs of nodes, in a step", 1)
    learning_rate: float = setting(0.01, "authors' code", "Adam's rate", 1e-10)
    epochs: int = setting(10, "paper", "epochs with labels; the last weights are tested", 1)
    steps: int = setting(170, "ours", "steps without labels", 0)

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": CORA}

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        if SOURCES[name].task == "labels":
            return cls(name)
        # All the labelled nodes of a citation network fit in one batch, so an epoch is one step.
        return cls(name, NodeRecipe.for_dataset(name).split, epochs=30)

    def sampling(self, problem: Problem, seed: int) -> Sampling:
        data, (_, validation, test), *_ = problem
        whole = known = adjacency(data.edge_index, data.num_nodes)
        visible = torch.ones(data.num_nodes, dtype=torch.bool)
        if self.inductive:
            hidden = index_to_mask(torch.cat([validation, test]), data.num_nodes)
            visible = data.train_mask if "graph" in data else ~hidden
            among_visible = data.edge_index[:, visible[data.edge_index].all(dim=0)]
            known = adjacency(among_visible, data.num_nodes)
        sizes = [self.far] * (self.layers - 1) + [self.near]
        x, random = data.x, generator(seed, "training")
        if self.sampler == "lists":
            x = pad(x, (0, 0, 0, 1))
        in_whole, in_known = self._draws(whole, x, random), self._draws(known, x, random)
        return Sampling(x, in_whole, in_known, Sampler(known), visible, sizes, random)

    def build(self, problem: Problem, seed: int) -> Learner:
        outputs, sampling = objective_of(problem.data.y).outputs, self.sampling(problem, seed)
        model = GraphSAGE(
            problem.num_features,
            outputs,
            self.hidden,
            self.layers,
            self.aggregator,
            self.as_released,
        )
        model.reset_parameters(generator(seed, "weights"))
        if self.supervised:
            batches = minibatches(sampling.in_known, problem, self.batch_size, sampling.random)
            return SupervisedSage(model, problem, sampling, batches)
        walks = partial(sampling.walks, self.batch_size, self.steps)
        return UnsupervisedSage(model, problem, sampling, walks, seed)

    def trainer(self, problem: Problem) -> TrainerConfig:
        """Without labels, all the steps are one epoch."""
        return TrainerConfig(
            adam(self.learning_rate), self.epochs if self.supervised else 1, clip=CLIP
        )

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        # Processor time, which another process on the same core does not lengthen.
        return {"step_ms": Stopwatch(time.process_time)}

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        labels, (_, validation, test) = problem.data.y, problem.split
        logits = fitted.learner.predict(test)
        scores = fitted.learner.objective.scores(logits, labels[test])
        extras = {"test_size": len(test), "step_ms": round(mean(fitted.observed["step_ms"]), 1)}
        return Outcome(
            scores | {"validation": fitted.score(validation)},
            self.epochs if self.supervised else 0,
            extras,
            Predictions.of(logits, test) if labels.dim() == 1 else None,
        )

    def probe(self) -> list[float]:
        problem = self.problem_on(*small_labelled_graph(self.dataset))
        return trace(replace(self, batch_size=8, steps=3), problem, epochs=1, most_steps=3)

    def _draws(self, a: SparseMatrix, x: Tensor, random: Generator) -> Draw:
        if self.sampler == "lists":
            return FixedLists(a, x, self.list_length, random).blocks
        return partial(sample_blocks, Sampler(a))


@dataclass(frozen=True)
class SageOnNodes(HiddenRecipe):
    hidden: int = setting(64, "ours", "units in a hidden layer", 2, 4096, tries=WIDTHS)
    dropout: float = setting(
        0.0, "ours", "rate, on the features and the embeddings", 0, 0.99, DROPOUTS
    )
    batch_size: int = setting(4096, "ours", "most training nodes in a step, when it samples", 1)

    reads_weights = False
    own_network_takes = ("hidden", "dropout", "layers")

    def conv(self) -> nn.Module:
        return SAGEConv(self.hidden, self.hidden)

    def operator(self, problem: Problem, random: Generator) -> Block:
        return Block.whole(Sampler(problem.prepared.operator))

    def own_learner(self, problem: Problem, random: Generator) -> Learner:
        x, labels = problem.data.x, problem.data.y
        model = GraphSAGE(problem.num_features, problem.outputs, self.hidden, self.layers)
        sampler, sizes = Sampler(problem.prepared.operator), [25] * (self.layers - 1) + [10]
        everywhere = [Block.whole(sampler)] * self.layers

        def logits(
            x: Tensor,
            inputs: Tensor | None,
            blocks: list[Block],
            random: Generator,
            rows: Tensor | None,
        ) -> Tensor:
            rate = self.dropout * model.training
            x = dropout(x if inputs is None else x.index_select(0, inputs), rate, random)
            scores = model.classify(dropout(model.embed(x, blocks), rate, random))
            return scores if rows is None else scores[rows]

        def one_sample() -> list[Examples]:
            nodes = shuffled(problem.split.train, random)[: self.batch_size]
            inputs, blocks = sample_blocks(sampler, nodes, sizes, random)
            return [Examples([(x, inputs, blocks, random, None)], labels[nodes])]

        collate = with_rows(x, None, everywhere, random)
        return Learner(model, problem, collate, logits, batches=one_sample)


@dataclass(frozen=True)
class SageOnGraphs(HostedRecipe):
    def conv(self) -> nn.Module:
        return SAGEConv(self.width, self.width)

    def operator(self, a: SparseMatrix) -> Block:
        return Block.whole(Sampler(a))
