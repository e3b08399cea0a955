import pytest
import torch
from torch.testing import assert_close

from reprolib.datasets import load
from reprolib.papers.dcnn.hinge import hinge_loss
from reprolib.papers.dcnn.nodes import DCNN_NODES
from reprolib.training.loop import train

CONFIG = DCNN_NODES("sample-nodes", epochs=1, batch_size=200)


def test_hinge_loss_by_hand():
    scores = torch.tensor([[1.0, -1.0, -0.5], [0.2, 0.5, 0.4]])
    assert hinge_loss(scores, torch.tensor([0, 0])).item() == pytest.approx((0 + 1.3) / 2)


def test_a_step_is_adagrad_with_epsilon_under_the_root():
    data, split, *_ = problem = CONFIG.problem(0, "cpu")
    model = CONFIG.build(problem, 0).model
    loss = hinge_loss(model(data.x, data.edge_index)[split.train], data.y[split.train])
    (gradient,) = torch.autograd.grad(loss, model.conv.weight)
    expected = model.conv.weight - 0.05 * gradient / (gradient**2 + 1e-6).sqrt()
    assert_close(train(CONFIG, problem, 0).model.conv.weight, expected)


@pytest.mark.parametrize("validation_step", [False, True])
def test_validation_labels_reach_the_weights_only_on_request(validation_step):
    config, data = CONFIG.override({"validation_step": validation_step}), load(CONFIG.dataset)
    split = config.draw_split(data, 0)
    before = train(config, config.problem_on(data, split), 0).model.conv.weight
    data.y[split.validation] = 0
    after = train(config, config.problem_on(data, split), 0).model.conv.weight
    assert torch.equal(before, after) != validation_step
