"""DGCN's two losses."""

from collections.abc import Callable

import torch
from torch import Generator, Tensor

from reprolib.graph import SparseMatrix
from reprolib.methods import DGCN
from reprolib.methods.backbones import NodeBackbone
from reprolib.metrics import accuracy
from reprolib.training import Examples, Learner, Problem
from reprolib.training.batches import full_batch, with_rows
from reprolib.training.objectives import Classes, Objective


class SquaredError(Classes):
    """The authors' loss on the labelled nodes."""

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        truth = y[:, None] == torch.arange(self.outputs, device=y.device)
        return (output.softmax(dim=1) - truth.to(output)).square().sum(dim=1).mean()


class DualLearner(Learner):
    """The first of the ``operators`` is the local branch's. Without a second there is one loss.

    It leaves all nodes' logits in ``seen``: the ``noisy`` ones of the last step, which had
    dropout, and the ``clean`` ones of the last evaluation.
    """

    def __init__(
        self,
        model: DGCN | NodeBackbone,
        problem: Problem,
        operators: list[SparseMatrix],
        weight_at: Callable[[int], float],
        random: Generator,
        objective: Objective | None = None,
    ) -> None:
        features = problem.prepared.features
        batches = full_batch(with_rows(features, operators, random), problem)
        collate = with_rows(features, operators[:1], None)
        super().__init__(model, problem, collate, batches=batches, objective=objective)
        self.operators, self.weight_at = operators, weight_at

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        ((features, operators, random, nodes),) = batch.parts
        local, *partner = self.model.branches(features, operators, random)
        self.seen["noisy"] = local.detach()
        loss = self.objective.loss(local[nodes], batch.targets)
        if not partner:
            return loss
        return loss + self.weight_at(epoch - 1) * DGCN.disagreement(local, *partner)

    def forward(
        self,
        features: Tensor | SparseMatrix,
        operators: list[SparseMatrix],
        random: Generator | None,
        nodes: Tensor,
    ) -> Tensor:
        self.seen["clean"] = self.model(features, operators[0])
        return self.seen["clean"][nodes]


def accuracy_seen(which: str, learner: Learner, examples: Examples) -> Tensor:
    ((*_, nodes),) = examples.parts
    return accuracy(learner.seen[which][nodes], examples.targets)


def confidence(learner: Learner, examples: Examples) -> Tensor:
    return 100 * learner.seen["clean"].softmax(dim=1).amax(dim=1).mean().double()


def classes_in_use(learner: Learner, examples: Examples) -> Tensor:
    logits = learner.seen["clean"]
    chosen = logits.argmax(dim=1, keepdim=True) == torch.arange(
        logits.size(1), device=logits.device
    )
    return chosen.any(dim=0).sum()
