"""Chebyshev filters (Defferrard, Bresson and Vandergheynst 2016, arXiv:1606.09375)."""

from functools import partial

import torch
from torch import Generator, Tensor, nn
from torch.special import chebyshev_polynomial_t

from reprolib.errors import ReprolibError
from reprolib.graph import FourierBasis, SparseMatrix, scaled_laplacian
from reprolib.graph.chebyshev import chebyshev_sum, chebyshev_terms
from reprolib.graph.features import sparse_or_dense
from reprolib.graph.operators import prepared
from reprolib.methods.chain import ConvChain


class ChebConv(nn.Module):
    r"""The layer :math:`Z = \sum_{k=0}^K T_k(\tilde L) X W_k`. It has no bias.

    Takes ``x`` of shape ``(N, ..., in_channels)``, so a batch of signals on one graph goes in the
    middle. The graph must be undirected. :math:`\lambda_\max` is computed at every call, for each
    graph of ``batch``. In place of ``edge_index`` the layer accepts the prepared
    ``scaled_laplacian(...)``, or the ``fourier_basis`` of that.

    Args:
        in_channels: The number of features of the input.
        out_channels: The number of features of the output.
        degree: :math:`K`, at least 1. The paper and torch-geometric count terms, one more.
        damped: Divide :math:`W_k` by :math:`k`, after an experiment of He, Wei and Wen (2022).
    """

    def __init__(
        self, in_channels: int, out_channels: int, degree: int, damped: bool = False
    ) -> None:
        super().__init__()
        if degree < 1:
            raise ReprolibError(f"A Chebyshev filter needs a degree of at least 1, not {degree}.")
        self.degree, self.damped = degree, damped
        self.weight = nn.Parameter(torch.empty(in_channels, degree + 1, out_channels))
        self.reset_parameters()

    def reset_parameters(self, generator: Generator | None = None) -> None:
        for weight in self.weight.detach().unbind(dim=1):
            nn.init.xavier_uniform_(weight, generator=generator)

    def coefficients(self) -> Tensor:
        """:math:`W`, of shape ``(in_channels, K + 1, out_channels)``."""
        return self.weight / self._orders().clamp(min=1)[:, None] if self.damped else self.weight

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | SparseMatrix | FourierBasis,
        edge_weight: Tensor | None = None,
        batch: Tensor | None = None,
    ) -> Tensor:
        x, w = sparse_or_dense(x), self.coefficients()
        if isinstance(edge_index, FourierBasis):
            polynomials = chebyshev_polynomial_t(edge_index.values[:, None], self._orders())
            return edge_index.filter(x, torch.einsum("lk,iko->lio", polynomials, w))
        scaled = prepared(partial(scaled_laplacian, batch=batch), x, edge_index, edge_weight)
        # Propagate the input or the output, whichever is narrower.
        if isinstance(x, Tensor) and w.size(0) < w.size(2):
            return torch.einsum("k...i,iko->...o", chebyshev_terms(scaled, x, self.degree), w)
        return chebyshev_sum(scaled, (x @ w.flatten(1)).split(w.size(2), dim=-1))

    def _orders(self) -> Tensor:
        return torch.arange(self.degree + 1, dtype=self.weight.dtype, device=self.weight.device)


class ChebNet(ConvChain):
    """Class scores for nodes, from two :class:`ChebConv` layers. ``(N, F)`` gives ``(N, C)``.

    Args:
        in_channels: :math:`F`, the number of features.
        out_channels: :math:`C`, the number of classes.
        hidden_channels: The width of the hidden layer.
        degree: :math:`K`, in both layers.
        dropout: The dropout rate on both layers' inputs.
        damped: As in :class:`ChebConv`.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hidden_channels: int = 16,
        degree: int = 2,
        dropout: float = 0.5,
        damped: bool = False,
    ) -> None:
        conv = partial(ChebConv, degree=degree, damped=damped)
        super().__init__(conv, [in_channels, hidden_channels, out_channels], dropout)

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | SparseMatrix,
        edge_weight: Tensor | None = None,
        batch: Tensor | None = None,
    ) -> Tensor:
        x = sparse_or_dense(x)
        scaled = prepared(partial(scaled_laplacian, batch=batch), x, edge_index, edge_weight)
        return self.on_all_nodes(x, scaled)
