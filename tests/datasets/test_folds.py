import pytest
import torch
from torch_geometric.data import Data

from reprolib.datasets.splits import FOLDS, make_split

CLASSES = torch.tensor([0] * 70 + [1] * 30)


def fold(name, y, seed):
    return make_split(name, Data(y=y), seed)


@pytest.mark.parametrize("y", [CLASSES, torch.arange(100.0), torch.ones(100, 3)])
@pytest.mark.parametrize("name", ["5-fold", "5-fold-in-order", "10-fold"])
def test_every_graph_is_tested_once_and_never_in_two_parts(name, y):
    folds = [fold(name, y, seed) for seed in range(FOLDS[name])]
    assert sorted(torch.cat([each.test for each in folds]).tolist()) == list(range(100))
    assert all(sorted(torch.cat(each).tolist()) == list(range(100)) for each in folds)
    assert all(len(each.validation) == 10 for each in folds)


def test_classes_are_stratified_and_each_round_draws_anew():
    assert [CLASSES[part].sum() for part in fold("10-fold", CLASSES, 3)] == [24, 3, 3]
    assert not torch.equal(fold("10-fold", CLASSES, 3).test, fold("10-fold", CLASSES, 13).test)


def test_folds_in_order_are_contiguous():
    assert fold("5-fold-in-order", torch.arange(100.0), 1).test.tolist() == list(range(20, 40))
