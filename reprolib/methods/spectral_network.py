"""Spectral networks (Bruna, Zaremba, Szlam and LeCun 2014, arXiv:1312.6203)."""

from typing import get_args

import torch
from torch import Generator, Tensor, nn

from reprolib.errors import ReprolibError, unknown
from reprolib.graph import (
    FourierBasis,
    SparseMatrix,
    adjacency,
    fourier_basis,
    laplacian,
    normalized_laplacian,
)
from reprolib.graph.features import sparse_or_dense
from reprolib.graph.fourier import Axis
from reprolib.methods.chain import ConvChain


def require_filter(frequencies: int, splines: int) -> None:
    if frequencies < 1 or (splines != 0 and splines < 4):
        raise ReprolibError("A spectral filter needs a frequency, and 0 or at least 4 splines.")


class SpectralConv(nn.Module):
    r"""The layer :math:`z_j = U \sum_i \diag(g_{ij})\, U^\top x_i`. It has no bias.

    Takes ``x`` of shape ``(N, ..., in_channels)``, so a batch of signals on one graph goes in the
    middle. The graph must be undirected, and is decomposed at every call. To do that once, pass
    ``layer.basis(...)`` in place of ``edge_index``.

    By design the weights belong to one graph with one numbering. A graph's output changes when
    others are batched with it and, if an eigenvalue repeats, when its nodes are renumbered.

    Args:
        in_channels: The number of features of the input.
        out_channels: The number of features of the output.
        frequencies: :math:`N_f`, how many of the lowest frequencies are kept.
        splines: :math:`q`, at least 4, for smooth multipliers :math:`g = \Phi \alpha`. With 0,
            every frequency has a free one.
        axis: Whether splines run along the eigenvalues' ``index``, as in the paper, or along the
            ``eigenvalue`` itself, as in the ChebNet authors' code.
        normalized: Use the normalised Laplacian. The paper uses the combinatorial one.
        one_zero: Give the frequency zero one multiplier, though each component has it. In the
            paper each takes up a frequency, so that many small components leave the rest none.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        frequencies: int,
        splines: int = 0,
        axis: Axis = "index",
        normalized: bool = False,
        one_zero: bool = True,
    ) -> None:
        super().__init__()
        require_filter(frequencies, splines)
        if axis not in get_args(Axis):
            raise unknown("axis", axis, get_args(Axis))
        self.frequencies, self.splines, self.axis = frequencies, splines, axis
        self.laplacian, self.one_zero = normalized_laplacian if normalized else laplacian, one_zero
        self.weight = nn.Parameter(torch.empty(splines or frequencies, in_channels, out_channels))
        self.reset_parameters()

    def reset_parameters(self, generator: Generator | None = None) -> None:
        bound = (6 / (self.weight.size(1) + self.weight.size(2))) ** 0.5
        nn.init.uniform_(self.weight, -bound, bound, generator=generator)

    def basis(
        self, edge_index: Tensor | FourierBasis, num_nodes: int, edge_weight: Tensor | None = None
    ) -> FourierBasis:
        """:math:`U` and its eigenvalues."""
        if isinstance(edge_index, FourierBasis):
            return edge_index.lowest(self.frequencies)
        a = adjacency(edge_index, num_nodes, edge_weight, torch.float64)
        basis = fourier_basis(self.laplacian(a), count=self.frequencies, one_zero=self.one_zero)
        return basis.to(self.weight)

    def multipliers(self, basis: FourierBasis) -> Tensor:
        """:math:`g`, of shape ``(frequencies, in_channels, out_channels)``."""
        if self.splines:
            return torch.tensordot(basis.splines(self.splines, self.axis), self.weight, dims=1)
        return self.weight[: len(basis.values)]

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | FourierBasis,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        x = sparse_or_dense(x)
        basis = self.basis(edge_index, x.shape[0], edge_weight)
        if self.splines:
            return basis.filter(x, self.weight, basis.splines(self.splines, self.axis))
        return basis.filter(x, self.multipliers(basis))


class SpectralNetwork(ConvChain):
    """Class scores for nodes, from two :class:`SpectralConv` layers. ``(N, F)`` gives ``(N, C)``.

    Args:
        in_channels: :math:`F`, the number of features.
        out_channels: :math:`C`, the number of classes.
        hidden_channels: The width of the hidden layer.
        frequencies: As in :class:`SpectralConv`, and so are the next two.
        splines: The number of splines, or 0 for free multipliers.
        normalized: Use the normalised Laplacian.
        dropout: The dropout rate on both layers' inputs.
        one_zero: As in :class:`SpectralConv`.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hidden_channels: int = 16,
        frequencies: int = 300,
        splines: int = 4,
        normalized: bool = False,
        dropout: float = 0.5,
        one_zero: bool = True,
    ) -> None:
        def conv(inputs: int, outputs: int) -> SpectralConv:
            return SpectralConv(
                inputs, outputs, frequencies, splines, "index", normalized, one_zero
            )

        super().__init__(conv, [in_channels, hidden_channels, out_channels], dropout)

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | FourierBasis,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        x = sparse_or_dense(x)
        return self.on_all_nodes(x, self.convs[0].basis(edge_index, x.shape[0], edge_weight))
