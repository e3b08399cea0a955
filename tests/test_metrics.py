from functools import partial

import pytest
import torch
from sklearn import metrics
from sklearn.feature_selection import r_regression

from reprolib import ReprolibError
from reprolib.datasets.splits import Split
from reprolib.metrics import METRICS, find_metric, micro_f1, rounded
from reprolib.training.fitted import class_scores

OF_DECISIONS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "macro_f1": partial(metrics.f1_score, average="macro"),
}
OF_NUMBERS = {
    "rmse": metrics.root_mean_squared_error,
    "standardised_rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mse": metrics.mean_squared_error,
    "correlation": lambda y, predicted: r_regression(predicted[:, None], y).item(),
}


def test_every_metric_is_set_against_scikit_learn():
    assert set(METRICS) == {*OF_DECISIONS, *OF_NUMBERS, "auc", "micro_f1"}


@pytest.fixture
def labels():
    """Probabilities and answers for two labels. The first 20 of the first are missing."""
    yes, answers = torch.rand(60, 2), torch.randint(2, (60, 2)).double()
    answers[:20, 0] = torch.nan
    return yes, answers


@pytest.mark.parametrize("name", [*OF_DECISIONS, "auc"])
@pytest.mark.parametrize("unlabelled", [0, 10])
def test_classes_with_tied_scores(name, unlabelled):
    values, y = torch.randn(60, 3).round().softmax(dim=1), torch.randint(5, (60,)) % 3
    y[:unlabelled] = -1
    if name == "auc":
        expected = metrics.roc_auc_score(y[y >= 0], values[y >= 0], multi_class="ovr")
    else:
        expected = OF_DECISIONS[name](y[y >= 0], values[y >= 0].argmax(dim=1))
    assert METRICS[name](values, y).item() == pytest.approx(100 * expected)


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("name", OF_DECISIONS)
def test_classes_that_are_only_predicted_only_true_or_neither(name):
    y, predicted = torch.tensor([[0, 0, 1, 1, 2, 0], [0, 3, 1, 0, 1, 0]])
    expected = 100 * OF_DECISIONS[name](y, predicted)
    assert METRICS[name](torch.eye(5)[predicted], y).item() == pytest.approx(expected)


@pytest.mark.parametrize("name", [*OF_DECISIONS, "auc"])
def test_labels_with_gaps_are_scored_one_by_one(name, labels):
    yes, answers = labels
    oracle, guess = OF_DECISIONS.get(name, metrics.roc_auc_score), yes
    if name in OF_DECISIONS:
        guess = yes > 0.5
    expected = [
        100 * oracle(answers[start:, n], guess[start:, n]) for n, start in enumerate((20, 0))
    ]
    assert METRICS[name].by_target(yes, answers).tolist() == pytest.approx(expected)
    assert METRICS[name](yes, answers).item() == pytest.approx(sum(expected) / 2)


def test_micro_f1_pools_the_labels_that_are_known(labels):
    yes, answers = labels
    complete = metrics.f1_score(answers[20:], yes[20:] > 0.5, average="micro")
    assert METRICS["micro_f1"](yes[20:], answers[20:]).item() == pytest.approx(100 * complete)
    known = ~answers.isnan()
    pooled = metrics.f1_score(answers[known], yes[known] > 0.5)
    assert METRICS["micro_f1"](yes, answers).item() == pytest.approx(100 * pooled)


@pytest.mark.parametrize("name", OF_NUMBERS)
def test_regression_targets_alone_and_with_gaps(name):
    y = torch.randn(60, 2).double()
    values = y + torch.randn_like(y)
    y[:20, 1] = torch.nan
    expected = [
        OF_NUMBERS[name](y[start:, n].numpy(), values[start:, n].numpy())
        for n, start in enumerate((0, 20))
    ]
    assert METRICS[name](values[:, :1], y[:, 0]).item() == pytest.approx(expected[0])
    assert METRICS[name].by_target(values, y).tolist() == pytest.approx(expected)


def test_errors_by_hand():
    values, y = torch.zeros(3, 2), torch.tensor([[3, 1], [-4, 1], [torch.nan, 1]])
    assert METRICS["rmse"].by_target(values, y).tolist() == pytest.approx([12.5**0.5, 1])
    assert METRICS["mae"].by_target(values, y).tolist() == [3.5, 1]


def test_class_scores_by_hand():
    y, predicted = torch.tensor([0, 1, 1, 0, 0, 0, 1]), torch.tensor([1, 1, 0, 0, 0, 0, 0])
    scores = class_scores(torch.eye(2)[predicted], y, Split(*torch.arange(7).split([1, 2, 4])))
    assert scores == pytest.approx({"accuracy": 75, "macro_f1": 100 * 3 / 7, "validation": 50})


def test_micro_f1_gives_nothing_for_absent_labels():
    truth = torch.tensor([[1.0, 0], [0, 0], [0, 0], [0, 1]])
    assert micro_f1(torch.zeros(4, 2), truth) == 0
    assert micro_f1(torch.ones(4, 2), truth).item() == pytest.approx(40)


def test_a_metric_is_found_by_its_title_and_only_for_its_tasks():
    assert find_metric("Macro-F1", "classification") == "macro_f1"
    with pytest.raises(ReprolibError, match="metric for regression"):
        find_metric("auc", "regression")


def test_a_small_score_keeps_its_digits():
    assert (rounded(81.234567), rounded(1.234567e-7)) == (81.2346, 1.2346e-7)
