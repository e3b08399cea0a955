from copy import deepcopy
from dataclasses import replace
from functools import partial

import pytest
import torch
from pretend_gpu import DEVICE, pretend_gpu
from torch.testing import assert_close
from torch_geometric.data import Data

from reprolib import ReprolibError
from reprolib.datasets.splits import Split
from reprolib.datasets.task import Task
from reprolib.training import Learner, Measure, Patience, Problem, TrainerConfig, Watch, Window
from reprolib.training.batches import Examples, fixed, minibatches, with_rows
from reprolib.training.loop import checks, fit
from reprolib.training.trainer import falling_to

X, Y = torch.linspace(-1, 1, 18).view(6, 3).double(), torch.arange(6) % 2
PROBLEM = Problem(Data(x=X, y=Y), Split(*[torch.arange(6)] * 3), Task.of(Y)[0])
DESCENT = TrainerConfig(lambda model: torch.optim.SGD(model.parameters(), 1), epochs=6)


class Counter(Learner):
    """Its one weight counts the steps."""

    def __init__(self, losses=(), device="cpu"):
        super().__init__(
            torch.nn.Linear(1, 1, bias=False), PROBLEM._replace(device=device), with_rows()
        )
        self.model.weight.data.zero_()
        self.losses = dict(enumerate(losses, start=1))

    def loss(self, batch, epoch):
        return (
            self.model.weight.detach().sum() - self.model.weight.sum() + self.losses.get(epoch, 0)
        )

    @property
    def steps(self):
        return self.model.weight.item()


def by_step(values):
    """The last value holds for any further steps."""

    def look_up(learner, table):
        step = learner.model.weight.view(1).long().clamp(max=len(values))
        return table.index_select(0, step)[0]

    return Measure(look_up, torch.tensor([0.0, *values]))


@pytest.fixture(params=["cpu", DEVICE])
def device(request):
    """On a GPU the loop learns of a stop some epochs late, which must change nothing."""
    with pretend_gpu():
        yield request.param


@pytest.mark.parametrize(
    ("rules", "errors", "epochs", "kept"),
    [
        ({}, [3, 2, 2, 4, 1, 5], 6, 6),
        ({"keep": "best"}, [3, 2, 2, 4, 1, 5], 6, 5),
        ({"keep": "best"}, [3, 2, 2, 4, 2, 5], 6, 2),
        ({"keep": "best", "check_every": 4}, [0, 0, 0, 4, 0, 3], 6, 6),
        ({"keep": "best", "stop": Patience(2)}, [3, 2, 2, 4, 1, 5], 4, 2),
        ({"keep": "best", "stop": Patience(2, tie_restarts=True)}, [3, 2, 2, 4, 3, 1], 5, 2),
        ({"stop": Window(3)}, [1, 2, 3, 1.9, 2.4, 0], 5, 5),
        ({"stop": Window(1)}, [1, 1, 0, 0, 0, 0], 2, 2),
        ({"stop": Window(1, earliest=3)}, [1, 2, 1, 1, 0, 0], 4, 4),
    ],
)
def test_when_it_stops_and_which_weights_it_keeps(rules, errors, epochs, kept, device):
    learner = Counter(device=device)
    (history,) = fit(learner, replace(DESCENT, **rules), by_step(errors))
    assert (history.epochs, learner.steps, learner.training) == (epochs, kept, False)


@pytest.mark.parametrize(
    ("when", "seen"), [("check", [90, 78, 85, 82]), ("record", [90, 78, 82]), ("end", [82])]
)
def test_a_watch_sees_test_scores_and_changes_no_choice(when, seen, device):
    learner, watch = Counter(device=device), Watch(by_step([90, 78, 85, 82]), when)
    (history,) = fit(
        learner, replace(DESCENT, epochs=4, keep="best"), by_step([3, 1, 2, 1]), [watch]
    )
    assert (watch.values(), history.best_epoch, history.lowest_error) == (seen, 2, 1)


def test_a_gpu_is_read_every_tenth_epoch_and_nothing_after_the_stop_counts():
    trainer, errors = replace(DESCENT, epochs=100, stop=Window(1)), by_step(range(0, -23, -1))
    with pretend_gpu() as device:
        learner, watch = Counter([0] * 25 + [float("nan")], DEVICE), Watch(errors)
        waits = [len(device.waits) for _ in checks(Counter(device=DEVICE), trainer, errors)]
        (history,) = fit(learner, trainer, errors, [watch])
        assert (history.epochs, learner.steps, len(watch.values())) == (24, 24, 24)
    assert len(waits) == 30
    assert [epoch for epoch in range(1, 30) if waits[epoch] > waits[epoch - 1]] == [10, 20]


def test_a_clipped_gradient_and_a_validation_step():
    learner = Counter()
    fit(learner, replace(DESCENT, clip=0.25, validation_step=True), by_step([]))
    assert learner.steps == 2 * 6 * 0.25


@pytest.mark.parametrize("losses", [[1, float("nan")], [2, 1, 2500]])
def test_divergence_is_reported(losses):
    fit(Counter([2, 1, 1999]), replace(DESCENT, loss_limit=1000))
    with pytest.raises(ReprolibError, match="diverged"):
        fit(Counter(losses), replace(DESCENT, loss_limit=1000))


def test_momentum_and_a_falling_learning_rate_against_plain_arithmetic():
    model = torch.nn.Linear(3, 2).double()
    plain, collate = deepcopy(model), lambda rows: (X[rows],)
    batches = minibatches(collate, PROBLEM, 6, torch.Generator())
    optimiser = partial(torch.optim.SGD, lr=0.1, momentum=0.9)
    trainer = TrainerConfig(lambda model: optimiser(model.parameters()), 3, falling_to(1 / 8, 3))
    fit(Learner(model, PROBLEM, collate, batches=batches), trainer)
    velocities = [torch.zeros_like(weight) for weight in plain.parameters()]
    for rate in (0.1, 0.05, 0.025):
        loss = torch.nn.functional.cross_entropy(plain(X), Y)
        slopes = torch.autograd.grad(loss, plain.parameters())
        for weight, velocity, slope in zip(plain.parameters(), velocities, slopes, strict=True):
            weight.data -= rate * velocity.mul_(0.9).add_(slope)
    assert_close(list(model.parameters()), list(plain.parameters()))


@pytest.mark.parametrize("fresh", [True, False])
def test_fresh_statistics_are_those_of_the_kept_weights_on_the_training_batches(fresh):
    model = torch.nn.Sequential(
        torch.nn.Linear(3, 2), torch.nn.Dropout(0.5), torch.nn.BatchNorm1d(2)
    ).double()
    halves = [Examples([(X[rows],)], Y[rows]) for rows in torch.arange(6).split(3)]
    learner = Learner(model, PROBLEM, lambda rows: (X[rows],), batches=fixed(halves))
    errors = iter(torch.tensor([3.0, 2, 1, 4, 5, 6]))
    trainer = replace(DESCENT, keep="best", fresh_statistics=fresh)
    fit(learner, trainer, Measure(lambda *_: next(errors), None))
    inputs, norm = model[0](X).view(2, 3, 2), model[2]
    expected = torch.stack([inputs.mean(dim=1), inputs.var(dim=1)]).mean(dim=1)
    assert torch.allclose(torch.stack([norm.running_mean, norm.running_var]), expected) == fresh
    assert (norm.momentum, norm.training) == (0.1, False)
    assert_close(learner.predict(torch.arange(6))[:1], learner.predict(torch.arange(1)))
