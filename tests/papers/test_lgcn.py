import pytest
import torch

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.methods import LGCN
from reprolib.papers.lgcn.nadam import TensorFlowNadam, nadam
from reprolib.papers.lgcn.ppi import LGCN_PPI
from reprolib.papers.lgcn.protocols import LGCN_NODES
from reprolib.training.loop import run, train

CONFIG = LGCN_NODES("cora-linqs").override({"epochs": 12, "layers": 1})


def test_it_learns():
    assert run(CONFIG, 0, "cpu").scores["accuracy"] > 55


def test_the_optimiser_has_its_full_momentum_from_the_start():
    model = LGCN(3, 2)
    optimiser = nadam(0.1, 0, model)
    model.embed.weight.grad = torch.ones_like(model.embed.weight)
    optimiser.step()
    assert optimiser.state[model.embed.weight]["mu_product"].item() == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("optimiser", "steps"),
    [
        (nadam, [0.9 * 0.1 / 0.19 + 1, 0.9 * 0.19 / 0.271 + 0.1 / 0.19]),
        (TensorFlowNadam, [(0.9 * 0.1 + 0.1) / 0.1, (0.9 * 0.19 + 0.1) / 0.19]),
    ],
)
def test_steps_under_a_constant_gradient_by_hand(optimiser, steps):
    model = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(model.weight)
    descent = optimiser(1.0, 0, model)
    for _ in steps:
        model.weight.grad = torch.ones(1, 1)
        descent.step()
    assert model.weight.item() == pytest.approx(-sum(steps), rel=1e-5)


def test_a_diverging_run_says_so():
    with pytest.raises(ReprolibError, match="diverged"):
        run(CONFIG.override(layer="gcn", learning_rate=1e30), 0, "cpu")


def test_it_trains_on_ppi_without_reading_another_graph():
    config = LGCN_PPI("sample-labels", hidden=8, k=4, starts=20, limit=100, steps=3)
    data = load(config.dataset)
    data.x[~data.train_mask] = torch.nan
    problem = config.problem_on(data, config.draw_split(data, 0))
    learner = train(config, problem, 0).learner
    assert learner.predict(problem.split.train[:1]).isfinite().all()
    with pytest.raises(ReprolibError, match="not finite"):
        learner.predict(problem.split.test[:1])
