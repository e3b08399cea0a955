"""From a config and several seeds to their scores, with the runs trained in stacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from reprolib.training import loop
from reprolib.training.callbacks import Watch
from reprolib.training.fitted import Fitted, Outcome
from reprolib.training.footprint import runs_that_fit
from reprolib.training.learner import Learner, Measure
from reprolib.training.problem import Problem
from reprolib.training.protocol import Config
from reprolib.training.stack import Stack


class Member(NamedTuple):
    """One seed's run, ready to train on the CPU. Its only callbacks are watches."""

    seed: int
    problem: Problem
    learner: Learner
    validation: Measure | None
    watches: dict[str, Any]

    @classmethod
    def of(cls, config: Config, problem: Problem, seed: int) -> Self:
        learner = config.build(problem, seed)
        watches = config.protocol.callbacks(config, learner, problem)
        return cls(seed, problem, learner, config.validation(learner, problem), watches)

    @property
    def measures(self) -> list[Measure]:
        watched = [watch.measure for watch in self.watches.values()]
        return [self.validation, *watched] if self.validation else watched


def run_together(
    config: Config, problem_of: Callable[[int], Problem], seeds: Sequence[int], device: str
) -> list[Outcome]:
    """``problem_of`` gives a seed's problem, on the CPU."""
    outcomes = {}
    for members in stacks(config, problem_of, seeds, device):
        for member, fitted in zip(members, train_together(config, members, device), strict=True):
            outcomes[member.seed] = loop.scored(config, fitted, member.problem)
        members.clear()
    return [outcomes[seed] for seed in seeds]


def stacks(
    config: Config, problem_of: Callable[[int], Problem], seeds: Sequence[int], device: str
) -> Iterator[list[Member]]:
    """As many members at a time as memory allows. Only splits of the same sizes go together."""
    waiting: dict[tuple[int, ...], list[Member]] = defaultdict(list)
    room = 0
    for seed in seeds:
        member = Member.of(config, problem_of(seed), seed)
        room = room or runs_that_fit(member.learner, member.measures, device)
        waiting[tuple(map(len, member.problem.split))].append(member)
        if sum(map(len, waiting.values())) >= room:
            yield waiting.pop(max(waiting, key=lambda sizes: len(waiting[sizes])))
    yield from waiting.values()


def train_together(config: Config, members: Sequence[Member], device: str) -> list[Fitted]:
    stack, validation, watches = stacked(members, device)
    histories = loop.fit(stack, config.trainer(members[0].problem), validation, watches.values())
    stack.hand_back()
    return [
        Fitted(member.learner, history, {name: each.values(run) for name, each in watches.items()})
        for run, (member, history) in enumerate(zip(members, histories, strict=True))
    ]


def stacked(
    members: Sequence[Member], device: str
) -> tuple[Stack, Measure | None, dict[str, Watch]]:
    """What ``fit`` takes for one run, for all of these."""
    first = members[0]
    stack = Stack([each.learner for each in members], first.problem._replace(device=device))
    validation = first.validation and stack.measure_of([each.validation for each in members])
    watches = {
        name: Watch(stack.measure_of([each.watches[name].measure for each in members]), watch.when)
        for name, watch in first.watches.items()
    }
    return stack, validation, watches
