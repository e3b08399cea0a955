"""Examples as a network takes them, and the ways to deal them out in an epoch."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from torch import Generator, Tensor

from reprolib.datasets.splits import shuffled
from reprolib.training.problem import Problem

# From the rows of some examples to the network's arguments. No weights are involved.
Collate = Callable[[Tensor], tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Examples:
    """The network's arguments, in parts that it takes one at a time, and the right answers."""

    parts: list[tuple[Any, ...]]
    targets: Tensor

    @classmethod
    def of(cls, collate: Collate, targets: Tensor, rows: Tensor, chunk: int | None = None) -> Self:
        return cls([collate(part) for part in chunks(rows, chunk)], targets[rows])


# Each call gives the batches of one epoch.
Batches = Callable[[], Iterable[Examples]]


def chunks(rows: Tensor, size: int | None) -> tuple[Tensor, ...]:
    return rows.split(size) if size else (rows,)


def with_rows(*shared: Any) -> Collate:
    """Collates for a network that looks its examples up itself. The rows come last."""
    return lambda rows: (*shared, rows)


def fixed(batches: Iterable[Examples]) -> Batches:
    """The same batches in every epoch, prepared once."""
    return list(batches).copy


def full_batch(collate: Collate, problem: Problem, chunk: int | None = None) -> Batches:
    return fixed([Examples.of(collate, problem.data.y, problem.split.train, chunk)])


def minibatches(collate: Collate, problem: Problem, size: int, order: Generator) -> Batches:
    """The training examples in a new order for every epoch."""

    def epoch() -> Iterator[Examples]:
        for rows in shuffled(problem.split.train, order).split(size):
            yield Examples.of(collate, problem.data.y, rows)

    return epoch
