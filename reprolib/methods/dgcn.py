"""Dual graph convolutional networks (Zhuang and Ma 2018, doi:10.1145/3178876.3186116)."""

from collections.abc import Sequence

from torch import Generator, Tensor, nn

from reprolib.graph import SparseMatrix, adjacency, ppmi_operator, renormalized_adjacency
from reprolib.graph.dropout import checked_rate, dropout
from reprolib.graph.features import operator_type, sparse_or_dense
from reprolib.graph.operators import prepared
from reprolib.methods.gcn import GCNConv


class DGCNConv(nn.Module):
    r"""One weight matrix under both operators: :math:`(\hat A X W, \hat Q X' W)`.

    Takes ``x`` of shape ``(N, in_channels)``, or the pair that another such layer returned, and
    returns the local and the global branch. Train on the first, and add
    :meth:`DGCN.disagreement` of the last layer's pair to the loss.

    Args:
        in_channels: The number of features.
        out_channels: The number of outputs.
        steps: Steps in a random walk. The walks ignore the edges' weights.
        cached: Keep the operators of the first call, for training on one graph. Otherwise every
            call draws new walks, and their counts are pooled over a batch.
    """

    def __init__(
        self, in_channels: int, out_channels: int, steps: int = 1, cached: bool = False
    ) -> None:
        super().__init__()
        self.conv, self.steps, self.cached = GCNConv(in_channels, out_channels), steps, cached
        self._operators: list[SparseMatrix] = []

    def reset_parameters(self, generator: Generator | None = None) -> None:
        self.conv.reset_parameters(generator)
        self._operators = []

    def forward(
        self,
        x: Tensor | tuple[Tensor, Tensor],
        edge_index: Tensor,
        edge_weight: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        local, other = map(sparse_or_dense, x if isinstance(x, Sequence) else (x, x))
        if not (self.cached and self._operators):
            a = adjacency(edge_index, local.shape[0], edge_weight, operator_type(local))
            self._operators = [renormalized_adjacency(a), ppmi_operator(a, self.steps)]
        a_hat, q_hat = self._operators
        return self.conv(local, a_hat), self.conv(other, q_hat)


class DGCN(nn.Module):
    r"""One two-layer GCN, to be trained on two operators at once.

    Takes ``x`` of shape ``(N, F)`` and returns the logits ``(N, C)`` of the local branch, whose
    operator is :math:`\hat A`. The second branch only shapes the weights: to train, give
    :meth:`branches` both operators and add its outputs' :meth:`disagreement` to the loss.

    Args:
        in_channels: :math:`F`, the number of features.
        out_channels: :math:`C`, the number of classes.
        hidden_channels: The width of the hidden layer.
        dropout: The dropout rate on the hidden layer. Each branch draws its own mask.
        as_released: As in the authors' code, do not make up for the dropped units, and pass the
            logits through a ReLU.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        hidden_channels: int = 32,
        dropout: float = 0.1,
        as_released: bool = False,
    ) -> None:
        super().__init__()
        self.first = GCNConv(in_channels, hidden_channels)
        self.second = GCNConv(hidden_channels, out_channels)
        self.dropout, self.as_released = checked_rate(dropout), as_released

    def reset_parameters(self, generator: Generator | None = None) -> None:
        self.first.reset_parameters(generator)
        self.second.reset_parameters(generator)

    def forward(
        self,
        x: Tensor | SparseMatrix,
        edge_index: Tensor | SparseMatrix,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        return self.branches(x, [prepared(renormalized_adjacency, x, edge_index, edge_weight)])[0]

    def branches(
        self,
        x: Tensor | SparseMatrix,
        operators: Sequence[SparseMatrix],
        generator: Generator | None = None,
    ) -> list[Tensor]:
        """The logits under each operator, with the same weights."""
        mixed, logits = sparse_or_dense(x) @ self.first.weight, []
        for operator in operators:
            hidden = dropout((operator @ mixed).relu(), self.dropout * self.training, generator)
            z = self.second(hidden, operator)
            logits.append((1 - self.dropout) * z.relu() if self.as_released else z)
        return logits

    @staticmethod
    def disagreement(first: Tensor, second: Tensor) -> Tensor:
        """The squared distance between two branches' probabilities, averaged over the nodes."""
        # Softmax is several times as fast along a leading dimension when there are few classes.
        return (first.T.softmax(dim=0) - second.T.softmax(dim=0)).square().sum() / len(first)
