"""The networks of ChebNet's Table 2. Each takes documents as the rows of a sparse matrix."""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from reprolib.graph import SparseMatrix
from reprolib.graph.chebyshev import chebyshev_terms

MAPS = 32
# For a minibatch, the maps of this many words stay in a CPU's cache.
CACHED = 20


class GC32(nn.Module):
    """32 Chebyshev filters, each with a bias and a ReLU, and a linear layer on all their outputs.

    ``weight`` has the words in blocks: ``(blocks, classes, maps, words in a block)``.
    """

    def __init__(self, words: int, classes: int, degree: int) -> None:
        super().__init__()
        self.degree, block = degree, math.gcd(words, CACHED)
        self.filters = nn.Linear(degree + 1, MAPS)
        self.weight = nn.Parameter(torch.empty(words // block, classes, MAPS, block))
        self.bias = nn.Parameter(torch.empty(classes))

    def forward(self, documents: SparseMatrix, scaled: SparseMatrix | None) -> Tensor:
        if scaled is None:
            return self._without_edges(documents)
        terms = chebyshev_terms(scaled, documents.T.to_dense(), self.degree)
        # A row of ones adds the bias within the product.
        terms = pad(terms.view(len(terms), len(self.weight), -1), (0, 0, 0, 0, 0, 1), value=1)
        filters = torch.column_stack([self.filters.weight, self.filters.bias])
        return _FilterAndScore.apply(terms, filters, self.weight.flatten(2)).T + self.bias

    def _without_edges(self, documents: SparseMatrix) -> Tensor:
        """The scaled Laplacian is zero, so only a document's own words differ from the bias."""
        x, (rows, words) = (
            documents.values[:, None],
            (documents.pattern.rows, documents.pattern.columns),
        )
        terms = chebyshev_terms(x.new_zeros(1, 1), x.T, self.degree)[:, 0].T
        idle, block = self.filters.bias.relu(), self.weight.size(3)
        weights = self.weight[words // block, :, :, words % block]
        changes = (weights * (self.filters(terms).relu() - idle)[:, None]).sum(dim=2)
        empty = self.weight.sum(dim=0).sum(dim=2) @ idle + self.bias
        return empty.expand(documents.shape[0], -1).index_add(0, rows, changes)


class _FilterAndScore(torch.autograd.Function):
    """The sum over the blocks of ``weight @ (filters @ terms).relu()``.

    All words' maps would take 128 MB. Making each block's twice is quicker than storing them.
    """

    @staticmethod
    def forward(ctx: Any, terms: Tensor, filters: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(terms, filters, weight)
        _, classes, width = weight.shape
        scores = weight.new_zeros(classes, MAPS * terms.size(2) // width)
        for t, w in zip(terms.unbind(dim=1), weight, strict=True):
            scores.addmm_(w, (filters @ t).relu_().view(width, -1))
        return scores

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor) -> tuple[None, Tensor, Tensor]:
        (terms, filters, weight), to_scores = ctx.saved_tensors, upstream[0].contiguous()
        to_filters, to_weight = filters.new_zeros(filters.T.shape), torch.empty_like(weight)
        for t, w, to_w in zip(terms.unbind(dim=1), weight, to_weight, strict=True):
            maps = (filters @ t).relu_().view(w.size(1), -1)
            torch.mm(to_scores, maps.T, out=to_w)
            to_filters.addmm_(t, (w.T @ to_scores).mul_(maps.sign_()).view(MAPS, -1).T)
        return None, to_filters.T, to_weight


class DenseNetwork(nn.Module):
    """Dense layers of these widths, of which the first skips the words that a document lacks."""

    def __init__(self, widths: list[int]) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(widths[:2]))
        self.bias = nn.Parameter(torch.empty(widths[1]))
        self.others = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths[1:]))

    def forward(self, documents: SparseMatrix) -> Tensor:
        x = documents @ self.weight + self.bias
        for layer in self.others:
            x = layer(x.relu())
        return x
