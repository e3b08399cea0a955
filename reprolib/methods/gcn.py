"""Graph convolutional networks (Kipf and Welling 2017, arXiv:1609.02907)."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import torch
from torch import Generator, Tensor, nn

from reprolib.errors import ReprolibError, unknown
from reprolib.graph import SparseMatrix, renormalized_adjacency, scaled_laplacian
from reprolib.graph.features import sparse_or_dense
from reprolib.graph.operators import identity_like, normalized_adjacency, prepared
from reprolib.methods.chain import ConvChain
from reprolib.methods.chebnet import ChebConv


class GCNConv(nn.Module):
    r"""The layer :math:`Z = \hat A X W`, the paper's equation 8. It has no bias.

    Takes ``x`` of shape ``(N, in_channels)``, dense or sparse, and returns ``(N, out_channels)``.
    In place of ``edge_index`` it accepts the prepared ``renormalized_adjacency(adjacency(...))``.
    As in the authors' code, a node that already has a self-loop gets a second one.
    """

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(in_channels, out_channels))
        self.reset_parameters()

    def reset_parameters(self, generator: Generator | None = None) -> None:
        nn.init.xavier_uniform_(self.weight, generator=generator)

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | SparseMatrix,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        x = sparse_or_dense(x)
        a_hat = prepared(renormalized_adjacency, x, edge_index, edge_weight)
        return a_hat @ (x @ self.weight)


class Rule(NamedTuple):
    """A row of the paper's Table 3. A degree of 0 means one weight matrix, as in ``GCNConv``."""

    operator: Callable[[SparseMatrix], SparseMatrix]
    degree: int = 0


Propagation = Literal[
    "chebyshev-3",
    "chebyshev-2",
    "first-order",
    "single-parameter",
    "renormalized",
    "neighbours-only",
    "mlp",
    "unnormalized",
]
RULES: dict[Propagation, Rule] = {
    "chebyshev-3": Rule(scaled_laplacian, 3),
    "chebyshev-2": Rule(scaled_laplacian, 2),
    "first-order": Rule(normalized_adjacency, 1),
    "single-parameter": Rule(lambda a: identity_like(a) + normalized_adjacency(a)),
    "renormalized": Rule(renormalized_adjacency),
    "neighbours-only": Rule(normalized_adjacency),
    "mlp": Rule(identity_like),
    "unnormalized": Rule(lambda a: a + identity_like(a)),
}


class GCN(ConvChain):
    r"""Class scores for nodes. The defaults give :math:`\hat A \, \text{ReLU}(\hat A X W_0) W_1`.

    Takes ``x`` of shape ``(N, F)`` and returns logits ``(N, C)``.

    Args:
        in_channels: :math:`F`, the number of features.
        out_channels: :math:`C`, the number of classes.
        hidden_channels: The width of the hidden layers.
        layers: The number of convolutions.
        dropout: The dropout rate on the inputs of the first and the last layer.
        propagation: ``renormalized``, or one of the rules that the paper compares it with:
            ``chebyshev-3``, ``chebyshev-2``, ``first-order``, ``single-parameter``,
            ``neighbours-only`` and ``mlp``; or ``unnormalized``, which is :math:`A + I`. The
            Chebyshev rules scale by the largest eigenvalue of all that they are given, so there a
            graph's output depends on its batch. :class:`ChebNet` does not have this fault.
        residual: Add a layer's input to its output wherever both are hidden.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hidden_channels: int = 16,
        layers: int = 2,
        dropout: float = 0.5,
        propagation: Propagation = "renormalized",
        residual: bool = False,
    ) -> None:
        if propagation not in RULES:
            raise unknown("propagation", propagation, RULES)
        if layers < 1:
            raise ReprolibError("A GCN needs at least one layer.")
        rule = RULES[propagation]
        conv = partial(ChebConv, degree=rule.degree) if rule.degree else GCNConv
        widths = [in_channels, *[hidden_channels] * (layers - 1), out_channels]
        super().__init__(conv, widths, dropout, residual)
        self.propagation = propagation

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | SparseMatrix,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        x = sparse_or_dense(x)
        operator = prepared(RULES[self.propagation].operator, x, edge_index, edge_weight)
        return self.on_all_nodes(x, operator)
