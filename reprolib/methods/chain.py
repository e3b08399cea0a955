"""The node classifier that the spectral methods share. Only its layers differ."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from torch import Generator, Tensor, nn

from reprolib.graph import SparseMatrix
from reprolib.graph.dropout import checked_rate, dropout


class ConvChain(nn.Module):
    """Convolutions with ReLU between them, and dropout on the first and the last one's input."""

    convs: Any  # A ModuleList would hide the layers' own methods from the type checker.

    def __init__(
        self,
        conv: Callable[[int, int], nn.Module],
        widths: Sequence[int],
        dropout: float,
        residual: bool = False,
    ) -> None:
        super().__init__()
        self.dropout, self.residual = checked_rate(dropout), residual
        self.convs = nn.ModuleList(conv(*width) for width in pairwise(widths))

    def reset_parameters(self, generator: Generator | None = None) -> None:
        for conv in self.convs:
            conv.reset_parameters(generator)

    def on_all_nodes(
        self, x: Tensor | SparseMatrix, operator: Any, generator: Generator | None = None
    ) -> Tensor:
        layers = len(self.convs)
        return self.activations(x, [operator] * layers, [x.shape[0]] * layers, generator)[-1]

    def activations(
        self,
        x: Tensor | SparseMatrix,
        operators: Sequence[Any],
        keep: Sequence[int],
        generator: Generator | None = None,
    ) -> list[Tensor]:
        """Every layer's output. Layer ``l`` has ``operators[l]`` and keeps ``keep[l]`` rows."""
        outputs: list[Tensor] = []
        last = len(self.convs) - 1
        for layer, conv in enumerate(self.convs):
            if self.training and layer in (0, last):
                x = dropout(x, self.dropout, generator)
            z = conv(x, operators[layer])
            # Even a slice of everything would cost a copy in the backward pass.
            if keep[layer] < len(z):
                z = z[: keep[layer]]
            if layer < last:
                z = z.relu()
            if self.residual and 0 < layer < last:
                z = z + outputs[-1][: keep[layer]]
            outputs.append(x := z)
        return outputs
