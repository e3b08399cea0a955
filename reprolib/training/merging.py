"""The arguments of several runs' networks, as ``vmap`` takes them.

What the runs share is kept once. The rest is stacked along a new first dimension. Receptive fields
differ in size, so each is padded with nodes that no operator reads.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import torch
from torch import Generator, Tensor
from torch.nn.utils.rnn import pad_sequence

from reprolib.graph import Patches, SparseMatrix
from reprolib.graph.dropout import Masks
from reprolib.graph.sparse import Pattern, along_diagonal
from reprolib.training.sending import Sender
from reprolib.training.structures import leaves, like

# From one run's slice of each stacked tensor to that run's value.
Unpack = Callable[[Sequence[Tensor]], Any]


@dataclass(frozen=True, eq=False)
class OwnPattern(Pattern):
    """One run's pattern under ``vmap``. A product uses all the runs' at once."""

    all_runs: Pattern

    def repeated(self, count: int) -> Pattern:
        return self.all_runs

    @property
    def widest(self) -> int:
        """A bound that holds for every run."""
        return len(self.rows)


class Merged:
    """Each run's value, with ``masks`` in the place of its generator.

    Attributes:
        stacked: What to map over, on the device.
        unpack: Gives a run's value back.
    """

    def __init__(self, by_run: Sequence[Any], masks: Masks, send: Sender) -> None:
        self._masks, self._send = masks, send
        self.stacked: list[Tensor] = []
        self.unpack = self._merge(by_run)

    def _merge(self, by_run: Sequence[Any]) -> Unpack:
        first = by_run[0]
        if is_shared(by_run):
            return _always(self._send(first))
        match first:
            case Generator():
                return _always(self._masks)
            case int():
                # A number of rows to keep, which grows with the padding.
                return _always(max(by_run))
            case Tensor():
                return self._stack(by_run)
            case SparseMatrix():
                pattern = self._patterns([each.pattern for each in by_run], spare_rows=0)
                values = self._stack([each.values for each in by_run])
                return lambda run: SparseMatrix(pattern(run), values(run))
            case Patches():
                # A padded pair gets a weight like any other, so it needs a row that is not kept.
                pattern = self._patterns([each.pattern for each in by_run], spare_rows=1)
                coordinates = self._stack([each.coordinates for each in by_run])
                return lambda run: Patches(pattern(run), coordinates(run))
        parts = [self._merge(part) for part in zip(*by_run, strict=True)]
        return lambda run: like(first, [part(run) for part in parts])

    def _stack(self, by_run: Sequence[Tensor], padding: int = 0) -> Unpack:
        stacked = pad_sequence(list(by_run), batch_first=True, padding_value=padding)
        self.stacked.append(self._send(stacked))
        return itemgetter(len(self.stacked) - 1)

    def _patterns(self, by_run: Sequence[Pattern], spare_rows: int) -> Unpack:
        """Padded entries go into the last row."""
        if is_shared(by_run):
            return _always(self._send(by_run[0]))
        heights, widths = zip(*(each.shape for each in by_run), strict=True)
        shape = max(heights) + spare_rows, max(widths)
        rows = self._stack([each.rows for each in by_run], padding=shape[0] - 1)
        columns = self._stack([each.columns for each in by_run])
        all_runs = Pattern(*along_diagonal(rows(self.stacked), columns(self.stacked), shape))
        return lambda run: OwnPattern(rows(run), columns(run), shape, all_runs)


def is_shared(by_run: Sequence[Any]) -> bool:
    """Whether these are all equal. A generator never is: each run draws from its own."""
    first, *others = (list(leaves(each)) for each in by_run)
    if any(isinstance(leaf, Generator) for leaf in first):
        return False
    return all(len(other) == len(first) and all(map(_equal, first, other)) for other in others)


def _equal(one: Any, other: Any) -> bool:
    return one is other or (torch.equal(one, other) if isinstance(one, Tensor) else one == other)


def _always(value: Any) -> Unpack:
    return lambda run: value
