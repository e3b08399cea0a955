"""Training on sampled neighbourhoods, with labels and without."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Generator, Tensor

from reprolib.baselines.linear import sgd_logistic
from reprolib.graph import Block, Sampler
from reprolib.methods import GraphSAGE
from reprolib.methods.graphsage import proximity_loss
from reprolib.training import Batches, Examples, Learner, Problem
from reprolib.training.objectives import CompleteLabels

WALK_STEPS = 4
NEGATIVES = 20
# Consecutive nodes share most of their neighbours, so large batches save work.
EVALUATION_NODES = 4096

Draw = Callable[[Tensor, Sequence[int], Generator], tuple[Tensor, list[Block]]]


@dataclass(frozen=True)
class Sampling:
    """Collates by drawing ``sizes`` neighbours, layer by layer.

    Attributes:
        x: All nodes' features.
        whole: Draws in the graph at test time.
        known: Draws in the graph in training, which is that among the ``visible`` nodes.
        walker: Walks in that graph.
    """

    x: Tensor
    whole: Draw
    known: Draw
    walker: Sampler
    visible: Tensor
    sizes: list[int]
    random: Generator

    def in_whole(self, nodes: Tensor) -> tuple[Tensor, Tensor, list[Block]]:
        return self.x, *self.whole(nodes, self.sizes, self.random)

    def in_known(self, nodes: Tensor) -> tuple[Tensor, Tensor, list[Block]]:
        return self.x, *self.known(nodes, self.sizes, self.random)

    def walks(self, pairs: int, steps: int) -> Iterator[Examples]:
        """Batches of nodes, their partners on a walk, and negatives. They have no targets."""
        noise = self.visible * self.walker.degrees**0.75
        for _ in range(steps):
            starts = self.visible.float().multinomial(pairs, True, generator=self.random)
            walks = self.walker.walks(starts, WALK_STEPS, self.random)
            # The starts are in random order, so taking the lengths in turn picks them at random.
            turns = torch.arange(pairs)
            ends = walks[turns, 1 + turns % WALK_STEPS]
            starts, ends = starts[ends != starts], ends[ends != starts]
            if len(starts):
                negatives = noise.multinomial(NEGATIVES, True, generator=self.random)
                yield Examples([self.in_known(torch.cat([starts, ends, negatives]))], starts[:0])


class SupervisedSage(Learner):
    """Its ``outputs`` are embeddings, which it classifies."""

    def __init__(
        self, model: GraphSAGE, problem: Problem, sampling: Sampling, batches: Batches
    ) -> None:
        super().__init__(
            model,
            problem,
            sampling.in_whole,
            lambda x, inputs, blocks: model.embed(x.index_select(0, inputs), blocks),
            batches=batches,
            objective=None if problem.task.labels else CompleteLabels(problem.outputs),
            chunk=EVALUATION_NODES,
        )

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        return self.objective.loss(self.model.classify(self.outputs(batch)), batch.targets)

    @torch.no_grad()
    def predict(self, rows: Tensor) -> Tensor:
        classify = self.classifier
        return classify(super().predict(rows))

    @cached_property
    def classifier(self) -> Callable[[Tensor], Tensor]:
        return lambda embeddings: self.model.classify(self.send(embeddings)).cpu()


class UnsupervisedSage(SupervisedSage):
    def __init__(
        self, model: GraphSAGE, problem: Problem, sampling: Sampling, batches: Batches, seed: int
    ) -> None:
        super().__init__(model, problem, sampling, batches)
        self.sampling, self.labelled, self.seed = sampling, problem.split.train, seed

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        z = self.outputs(batch)
        nodes, near = z[:-NEGATIVES].chunk(2)
        return proximity_loss(nodes, near, negatives=z[-NEGATIVES:])

    @cached_property
    def classifier(self) -> Callable[[Tensor], Tensor]:
        """Fitted to the training nodes' embeddings, when the first prediction is asked for."""
        known = Examples.of(self.sampling.in_known, self.targets, self.labelled, self.chunk)
        embeddings = self.outputs(self.send(known)).cpu()
        weight, bias = sgd_logistic(embeddings, known.targets, self.seed)
        # The model's own last layer is idle, and so keeps this one for a saved model.
        for parameter, fitted in zip(self.model.classify.parameters(), (weight, bias), strict=True):
            parameter[: len(fitted)] = self.send(fitted)
        return lambda rows: rows @ weight.T + bias
