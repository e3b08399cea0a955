"""``verify`` notices changes that the three steps of a step check do not reach."""

import pytest
import torch

from reprolib.benchmark.catalogue import experiments
from reprolib.datasets import load
from reprolib.papers.lgcn import protocols as lgcn
from reprolib.papers.monet import protocols as monet
from reprolib.protocols import planetoid
from reprolib.study import run_checks
from reprolib.training import Patience, Window
from reprolib.training.rules import Errors


def last_of_a_tie_wins(errors, epoch, running, rank=Errors.rank):
    rank(errors, epoch, running)
    errors.best_epoch = errors.record_epoch
    return errors.record_epoch == epoch


@pytest.mark.parametrize(
    ("name", "owner", "attribute", "altered"),
    [
        ("monet_table", monet, "MILESTONES", [1500, 2501]),
        ("dgcn_table", Errors, "rank", last_of_a_tie_wins),
        ("lgcn_table", lgcn, "Patience", lambda epochs, tie_restarts: Patience(epochs)),
        ("lgcn_table", lgcn, "Patience", lambda epochs, **tie: Patience(epochs - 1, **tie)),
        ("gcn_propagation", planetoid, "Window", lambda size, earliest: Window(size)),
    ],
    ids=["milestone", "tie that is kept", "tie that restarts", "patience", "earliest stop"],
)
def test_a_changed_rule_moves_a_run_check(monkeypatch, name, owner, attribute, altered):
    monkeypatch.setattr(owner, attribute, altered)
    assert run_checks.drift(experiments()[name])


def test_unchanged_code_moves_nothing_and_leaves_the_precision_alone():
    assert run_checks.drift(experiments()["lgcn_table"]) == []
    assert torch.get_default_dtype() == torch.float32


def test_a_sample_does_not_depend_on_what_was_loaded_before():
    rounded = load("mnist-5k").x
    with run_checks.double_precision():
        exact = load("sample-images").x
    assert torch.equal(exact, (255 * rounded[: len(exact)].double()).round() / 255)
