import numpy as np
import pytest
import torch

from reprolib.datasets.splits import Split
from reprolib.training.metrics import auc, class_scores, micro_f1, ranking_scores


def test_class_scores_by_hand():
    labels, predicted = torch.tensor([0, 1, 1, 0, 0, 0, 1]), torch.tensor([1, 1, 0, 0, 0, 0, 0])
    scores = class_scores(labels, predicted, Split(*torch.arange(7).split([1, 2, 4])))
    assert scores == pytest.approx({"accuracy": 75, "macro_f1": 100 * 3 / 7, "validation": 50})


def test_the_threshold_comes_from_validation_alone():
    labels, margin = np.array([0, 1] * 3), np.array([0, 1, 5, 6, 7, 8])
    scores = ranking_scores(labels, np.c_[0 * margin, margin], Split(*torch.arange(6).split(2)))
    assert scores["auc"] == 100
    assert scores["macro_f1"] == pytest.approx(100 / 3)


def test_micro_f1_gives_nothing_for_absent_labels():
    truth = [[1, 0], [0, 0], [0, 0], [0, 1]]
    assert micro_f1(truth, np.zeros((4, 2))) == 0
    assert micro_f1(truth, np.ones((4, 2))) == pytest.approx(40)


def test_scores_that_differ_only_by_rounding_tie():
    scores = np.array([[0, 0.3], [0, 0.3 + 1e-15]])
    assert auc(np.array([0, 1]), scores) == auc(np.array([1, 0]), scores) == 50
