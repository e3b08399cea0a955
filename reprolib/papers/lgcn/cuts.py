"""The sub-graphs that LGCN is trained and tested on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Generator, Tensor

from reprolib.graph import SparseMatrix
from reprolib.graph.sparse import rows_of
from reprolib.graph.subgraphs import among, grow
from reprolib.methods import LGCN
from reprolib.methods.lgcn import Operators
from reprolib.protocols.views import NodeGraph
from reprolib.training import Batches, Collate, Learner, Problem
from reprolib.training.objectives import Objective


class Cut(NamedTuple):
    """A sub-graph, with the rows of the nodes that it is there to classify."""

    features: Tensor | SparseMatrix
    operators: Operators
    rows: Tensor
    random: Generator


@dataclass
class Cuts:
    """Collates for a graph whose operator is the renormalised adjacency."""

    model: LGCN
    graph: NodeGraph
    random: Generator

    def whole(self, targets: Tensor) -> Cut:
        return Cut(self.graph.features, self._everywhere, targets, self.random)

    def grown(self, targets: Tensor, limit: int | None = None, rounds: int | None = None) -> Cut:
        features, a_hat = self.graph
        nodes = grow(a_hat, targets, limit, rounds, self.random)
        operators = self.model.operators(among(a_hat, nodes))
        first = torch.arange(len(targets))
        return Cut(rows_of(features, nodes), operators, first, self.random)

    @cached_property
    def _everywhere(self) -> Operators:
        return self.model.operators(self.graph.operator)


class CutLearner(Learner):
    """``trained_nodes`` is the size of the last step's sub-graph."""

    def __init__(
        self,
        model: LGCN,
        problem: Problem,
        collate: Collate,
        batches: Batches | None,
        objective: Objective | None = None,
    ) -> None:
        super().__init__(model, problem, collate, batches=batches, objective=objective)
        self.trained_nodes = 0

    def forward(self, *arguments: Any) -> Tensor:
        cut = Cut(*arguments)
        if self.training:
            self.trained_nodes = cut.features.shape[0]
        return self.model(cut.features, cut.operators, generator=cut.random)[cut.rows]
