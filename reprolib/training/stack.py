"""Several runs as one learner. Their weights are stacked, and ``vmap`` runs the layers on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch.func import functional_call, vmap

from reprolib.graph.dropout import Masks, as_mask
from reprolib.training.batches import Examples, fixed
from reprolib.training.learner import Learner, Measure
from reprolib.training.merging import Merged
from reprolib.training.narrow import WideKernels
from reprolib.training.problem import Problem
from reprolib.training.sending import Sender
from reprolib.training.structures import leaves

ON_THE_CPU = Sender(torch.device("cpu"))


@dataclass(frozen=True, eq=False)
class StackedExamples(Examples):
    """The first run's examples, with all the runs' merged."""

    merged: Merged


class Stack(Learner):
    """Its loss and its measures have an entry for each run, which is what that run gives alone.

    Args:
        members: Each run's learner, on the CPU. All have one fixed batch, and splits of one size.
        problem: Any of theirs, with the device that the stack trains on.
    """

    def __init__(self, members: Sequence[Learner], problem: Problem) -> None:
        first, batches = members[0], [only_batch(member) for member in members]
        each_weight = zip(*(member.parameters() for member in members), strict=True)
        weights = nn.ParameterList(torch.stack(by_run).detach() for by_run in each_weight)
        super().__init__(weights, problem, first.collate, batches=list, objective=first.objective)
        # Merging sends each thing once, and leaves the loop nothing to send.
        self._send_once, self.send = self.send, ON_THE_CPU
        self.runs, self.members = (len(members),), list(members)
        self._unused_masks = unused = list[Tensor]()
        self._masks = Masks.given_by(lambda like, rate: unused.pop(0))
        self._dropout = _Dropout(members, batches, self._send_once, weights[0])
        self._call_first = _Caller(first).with_weights
        self.batches = fixed([self._merged(batches)])

    def measure_of(self, by_run: Sequence[Any]) -> Measure:
        """From the same measure of each member."""
        return Measure(by_run[0].function, self._merged([each.examples for each in by_run]))

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        return self._of_each_run(
            lambda learner, examples: learner.loss(examples, epoch), batch, self._dropout.draw()
        )

    @torch.no_grad()
    def measure(self, measure: Measure) -> Tensor:
        return self._of_each_run(*measure, masks=[])

    @torch.no_grad()
    def hand_back(self) -> None:
        """Leave each member as ``fit`` would have."""
        weights = [each.cpu() for each in self.model]
        for run, member in enumerate(self.members):
            for weight, stacked in zip(member.parameters(), weights, strict=True):
                weight.copy_(stacked[run])
            member.eval().seen = {}

    def _merged(self, by_run: Sequence[Examples]) -> StackedExamples:
        values = [(each.parts, each.targets) for each in by_run]
        merged = Merged(values, self._masks, self._send_once)
        return StackedExamples(by_run[0].parts, by_run[0].targets, merged)

    def _of_each_run(
        self, function: Callable[[Any, Examples], Tensor], examples: Examples, masks: list[Tensor]
    ) -> Tensor:
        assert isinstance(examples, StackedExamples)
        first, merged = self.members[0].train(self.training), examples.merged

        def of_one_run(
            weights: list[Tensor], data: list[Tensor], masks: list[Tensor], seen: dict[str, Tensor]
        ) -> tuple[Tensor, dict[str, Tensor]]:
            self._unused_masks[:], first.seen = masks, seen
            return self._call_first(weights, function, Examples(*merged.unpack(data))), first.seen

        results, self.seen = vmap(of_one_run)(list(self.model), merged.stacked, masks, self.seen)
        return results


class _Caller(nn.Module):
    """Applies any function to a learner, with other weights in the place of its own."""

    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self.learner = learner
        self.names = [name for name, _ in self.named_parameters()]

    def with_weights(self, weights: list[Tensor], *arguments: Any) -> Tensor:
        # With tying, PyTorch would swap MoNet's shared kernels twice, and not swap them back.
        named = dict(zip(self.names, weights, strict=True))
        return functional_call(self, named, arguments, tie_weights=False)

    def forward(self, function: Callable[[Any, Examples], Tensor], examples: Examples) -> Tensor:
        with WideKernels():
            return function(self.learner, examples)


class _Dropout:
    """Draws a step's masks beforehand: for each run, the numbers that it would draw alone."""

    def __init__(
        self, members: Sequence[Learner], batches: Sequence[Examples], send: Sender, like: Tensor
    ) -> None:
        generators = [
            send(next((leaf for leaf in leaves(batch) if isinstance(leaf, Generator)), None))
            for batch in batches
        ]
        self._tables: list[tuple[Tensor, float]] = []
        self._draws: list[tuple[Tensor, Generator | None]] = []
        for requests in zip(*map(_requests, members, batches), strict=True):
            shapes, rates = zip(*requests, strict=True)
            table = like.new_zeros(len(members), *max(shapes))
            unpadded = (row[: shape[0]] for row, shape in zip(table, shapes, strict=True))
            self._tables.append((table, rates[0]))
            self._draws += zip(unpadded, generators, strict=True)

    def draw(self) -> list[Tensor]:
        for place, generator in self._draws:
            place.uniform_(generator=generator)
        return [as_mask(table, rate) for table, rate in self._tables]


def only_batch(learner: Learner) -> Examples:
    (batch,) = learner.batches()
    return batch


def with_masks(batch: Examples, take: Callable[[Tensor, float], Tensor]) -> Examples:
    """For a rehearsal, which must not advance the run's generator."""
    merged = Merged([(batch.parts, batch.targets)], Masks.given_by(take), ON_THE_CPU)
    return Examples(*merged.unpack([]))


@torch.no_grad()
def _requests(learner: Learner, batch: Examples) -> list[tuple[torch.Size, float]]:
    """The shape and the dropout rate of each mask that a step asks for."""
    asked = []

    def note(like: Tensor, rate: float) -> Tensor:
        asked.append((like.shape, rate))
        return torch.ones_like(like)

    learner.train().loss(with_masks(batch, note), 1)
    return asked
