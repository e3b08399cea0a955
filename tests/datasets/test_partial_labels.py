import pytest
import torch
from torch_geometric.data import Data

from reprolib import ReprolibError
from reprolib.datasets.splits import make_split

Y = torch.tensor([0] * 10 + [1] * 20 + [-1] * 5 + [2])
ROWS = torch.arange(len(Y))


def test_a_random_split_is_stratified_and_trains_on_every_class():
    split = make_split("random", Data(y=Y), 0)
    assert [Y[part].bincount().tolist() for part in split] == [[6, 12, 1], [2, 4], [2, 4]]
    assert torch.cat(split).sort().values.tolist() == ROWS[Y >= 0].tolist()


def test_negative_regression_targets_are_labels_and_nan_is_not():
    y = torch.tensor([-1.0, -2, torch.nan, 3, -4])
    assert sorted(torch.cat(make_split("random", Data(y=y), 0)).tolist()) == [0, 1, 3, 4]


def test_a_missing_part_is_held_out_of_training_and_never_out_of_the_test_set():
    data = Data(y=Y, train_mask=ROWS % 2 == 0, test_mask=ROWS % 2 == 1)
    train, validation, test = make_split("given", data, 0)
    assert (len(train), len(validation)) == (12, 3)
    assert test.tolist() == ROWS[(ROWS % 2 == 1) & (Y >= 0)].tolist()


def test_seeds_go_round_the_columns_of_the_masks():
    part = (ROWS[:, None] + torch.arange(2)) % 3
    data = Data(y=Y, train_mask=part == 0, val_mask=part == 1, test_mask=part == 2)
    assert [int(make_split("given", data, seed).test[0]) for seed in range(3)] == [2, 1, 2]


def test_overlapping_masks_are_refused():
    with pytest.raises(ReprolibError, match="overlap"):
        make_split("given", Data(y=Y, train_mask=ROWS < 9, test_mask=ROWS > 7), 0)
