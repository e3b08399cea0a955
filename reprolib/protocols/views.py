"""What a chain of convolutions is given, in order to score some nodes."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from torch import Generator, Tensor

from reprolib.graph import FourierBasis, SparseMatrix
from reprolib.graph.receptive_field import receptive_field
from reprolib.graph.sparse import rows_of
from reprolib.methods import ChebConv
from reprolib.methods.chain import ConvChain
from reprolib.training import Collate, Learner, Problem
from reprolib.training.batches import full_batch


class NodeGraph(NamedTuple):
    """A graph as training uses it. The operator is the adjacency matrix, or made from it."""

    features: Tensor | SparseMatrix
    operator: Any


class View(NamedTuple):
    """The arguments of ``ConvChain.activations``, and the rows of its output that are wanted."""

    features: Tensor | SparseMatrix
    operators: list[Any]
    keep: list[int]
    random: Generator | None
    rows: Tensor | None = None


@dataclass(frozen=True)
class Views:
    """Two ways to collate for a model's layers. Both give the same scores."""

    model: ConvChain
    graph: NodeGraph
    random: Generator | None

    @property
    def layers(self) -> int:
        return len(self.model.convs)

    def whole(self, nodes: Tensor) -> View:
        features, operator = self.graph
        keep = [features.shape[0]] * self.layers
        return View(features, [operator] * self.layers, keep, self.random, nodes)

    def field(self, nodes: Tensor) -> View:
        """Only the nodes' receptive field. A Fourier basis makes that the whole graph."""
        features, operator = self.graph
        if isinstance(operator, FourierBasis):
            return self.whole(nodes)
        if isinstance(conv := self.model.convs[0], ChebConv):
            field = receptive_field(operator, nodes, self.layers, reach=conv.degree)
            operators = field.operators
        else:
            field = receptive_field(operator, nodes, self.layers)
            operators = field.kept_rows()
        return View(rows_of(features, field.nodes), operators, field.keep, self.random)


def conv_learner(
    model: ConvChain, problem: Problem, collate: Collate, training_collate: Collate | None = None
) -> Learner:
    batches = full_batch(training_collate or collate, problem)
    return Learner(model, problem, collate, partial(_scores, model), batches=batches)


def _scores(model: ConvChain, *arguments: Any) -> Tensor:
    view = View(*arguments)
    scores = model.activations(view.features, view.operators, view.keep, view.random)[-1]
    return scores if view.rows is None else scores[view.rows]
