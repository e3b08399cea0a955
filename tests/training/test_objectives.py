import math

import pytest
import torch
from sklearn.metrics import roc_auc_score

from reprolib.datasets.task import Task
from reprolib.training.objectives import objective_for, scales_of


def objective_of(y):
    task, y = Task.of(y)
    return objective_for(task, scales_of(task, y))


def test_errors_are_reported_in_original_and_standardised_units():
    objective = objective_of(torch.tensor([8.0, 10, 12]))
    scores = objective.scores(torch.tensor([[0.0], [1]]), torch.tensor([13.0, 9]))
    assert scores == pytest.approx({"rmse": 3, "mse": 9, "standardised_rmse": 1.5})


def test_a_missing_label_has_no_loss_and_no_gradient():
    y, output = torch.tensor([[1, math.nan], [0, 1]]), torch.zeros(2, 2, requires_grad=True)
    loss = objective_of(y).loss(output, y)
    loss.backward()
    assert loss.item() == pytest.approx(math.log(2))
    assert (output.grad == 0).tolist() == [[False, True], [False, False]]


def test_auc_is_scikit_learns_over_the_measured_labels_of_tasks_with_both_answers():
    y, output = torch.randint(2, (60, 3)).float(), torch.randn(60, 3).round()
    y[:20, 0], y[:, 2] = math.nan, 1
    areas = roc_auc_score(y[20:, 0], output[20:, 0]), roc_auc_score(y[:, 1], output[:, 1])
    assert objective_of(y).scores(output, y)["auc"] == pytest.approx(50 * sum(areas))


def test_among_equally_accurate_epochs_the_loss_decides():
    y = torch.tensor([0, 1])
    outputs = [
        [[5.0, 0], [0, 5]],
        [[0.1, 0], [0, 0.1]],
        [[9.0, 0], [0.001, 0]],
        [[9.0, 0], [90, 0]],
    ]
    errors = [objective_of(y).error(torch.tensor(each), y).item() for each in outputs]
    assert errors[0] < errors[1] < errors[2] < errors[3]
