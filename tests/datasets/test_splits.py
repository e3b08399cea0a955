import pytest
import torch
from helpers import require
from torch_geometric.data import Data

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.datasets.splits import make_split

DATA = Data(y=torch.tensor([-1] * 5 + [0, 1] * 15))


@pytest.mark.parametrize(("name", "sizes"), [("thirds", [10, 10, 10]), ("tenths", [24, 3, 3])])
def test_random_splits_partition_the_labelled_examples(name, sizes):
    first, again, other = (make_split(name, DATA, seed) for seed in (0, 0, 1))
    assert [len(part) for part in first] == sizes
    assert sorted(torch.cat(first).tolist()) == list(range(5, 35))
    assert torch.equal(torch.cat(first), torch.cat(again))
    assert not torch.equal(torch.cat(first), torch.cat(other))


def test_the_split_in_order_tests_on_the_end_of_the_file():
    assert make_split("tenths-in-order", DATA, 3).test.tolist() == [32, 33, 34]


@pytest.mark.parametrize("name", ["planetoid-random", "planetoid-unbalanced"])
def test_splits_like_planetoids_have_its_sizes(name):
    cora = load("cora-linqs")
    split = make_split(name, cora, 0)
    assert [len(part) for part in split] == [140, 500, 1000]
    assert len(torch.cat(split).unique()) == 1640
    assert (cora.y[split.train].bincount() == 20).all() == (name == "planetoid-random")


@pytest.mark.parametrize(
    ("dataset", "name", "sizes"),
    [
        ("mnist", "standard", [60000, 0, 10000]),
        ("mnist", "holdout", [55000, 5000, 10000]),
        ("mnist-5k", "standard", [4000, 0, 1000]),
    ],
)
def test_images_keep_their_test_set(dataset, name, sizes):
    require(dataset)
    data = load(dataset)
    split = make_split(name, data, 0)
    assert [len(part) for part in split] == sizes
    assert torch.cat(split).sort().values.tolist() == list(range(len(data.y)))
    assert len(data.y[split.test].unique()) == 10


def test_a_published_split_that_does_not_exist_is_refused():
    with pytest.raises(ReprolibError, match="Planetoid"):
        make_split("planetoid", DATA, 0)
    with pytest.raises(ReprolibError, match="Errica"):
        make_split("errica", load("mutag"), 0, "mutag")


def test_erricas_folds_test_every_graph_once():
    require("enzymes", "errica-enzymes")
    folds = [make_split("errica", load("enzymes"), seed, "enzymes") for seed in range(10)]
    assert sorted(torch.cat([fold.test for fold in folds]).tolist()) == list(range(600))
    assert all(sorted(torch.cat(fold).tolist()) == list(range(600)) for fold in folds)
