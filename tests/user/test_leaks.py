"""Identifiers and copies of the label are left out, and honest features are not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data
from user_files import FILES, rings_and_stars, rows

import reprolib
from reprolib.datasets.dataset import Dataset
from reprolib.datasets.user.columns import RawData, Reading
from reprolib.datasets.user.request import Request

N = 240
ROW = np.arange(N)
CLASS = ROW // 80
CHAIN = torch.arange(N).unfold(0, 2, 1).T
RANDOM = np.random.default_rng(0)
NOISE, VALUE = RANDOM.normal(size=N), RANDOM.normal(50, 10, N).round(2)
HIDDEN = ROW % 10 == 9


def dataset(label, keep=(), order=slice(None), **columns):
    table = pd.DataFrame({"label": label, "noise": NOISE, **columns})
    table.loc[HIDDEN, "label"] = None
    table.iloc[:, order].to_csv("nodes.csv", index_label="id")
    pd.DataFrame(CHAIN.T, columns=["source", "target"]).to_csv("edges.csv", index=False)
    files = {"nodes": Path("nodes.csv"), "edges": Path("edges.csv")}
    return Request(**files, reading=Reading(keep=keep)).as_dataset()


def used(*args, **kwargs):
    return {each.name for each in dataset(*args, **kwargs).layout.features} - {"noise"}


def of_tensors(y, *columns, **parts):
    x = torch.tensor(np.column_stack(columns))
    return Dataset.of(RawData("data", Data(x=x, y=torch.tensor(y), edge_index=CHAIN, **parts)))


TREES = np.array(["ash", "elm", "oak"])[CLASS]
LEAKS = {
    "code": (TREES, np.array([7, 2, 5])[CLASS]),
    "other words": (TREES, np.array(["x", "y", "z"])[CLASS]),
    "finer words": (TREES, [f"kind {row // 8}" for row in ROW]),
    "gaps": (TREES, np.where(ROW % 7 == 0, np.nan, CLASS)),
    "a typo": (TREES, np.where(ROW == 3, 2, CLASS)),
    "filled for one class": (TREES == "ash", np.where(CLASS == 0, VALUE, np.nan)),
    "only beside a label": (TREES, np.where(HIDDEN, np.nan, CLASS + NOISE)),
    "row number": (TREES, ROW + 1),
    "ids with gaps": (TREES, RANDOM.integers(1, 30, N).cumsum()),
    "row number before shuffling": (TREES[(mixed := RANDOM.permutation(N))], mixed),
    "another unit": (VALUE, VALUE * -1.8 + 32),
    "logarithm": (VALUE, np.log(VALUE)),
    "rounded": (VALUE, VALUE.round()),
}
HONEST = {
    "separates the classes": (TREES, (3 * CLASS + 0.3 * NOISE).round(1)),
    "right 19 times in 20": (TREES, np.where(ROW % 20 == 0, (CLASS + 1) % 3, CLASS)),
    "marks one class of three": (TREES, CLASS == 0),
    "unique count": (TREES, RANDOM.choice(10**5, N, replace=False)),
    "unique count that separates": (TREES, RANDOM.choice(900, N, replace=False) + 1000 * CLASS),
    "a rank": (TREES, RANDOM.permutation(N)),
    "the file's order": (TREES[mixed], RANDOM.integers(1, 30, N).cumsum()),
    "close to the target": (VALUE, VALUE + 0.2 * NOISE),
    "two groups of the target": (VALUE + 100 * (CLASS == 0), CLASS == 0),
    "finer than the target": ((VALUE / 2).round() + 0.5, VALUE),
    "flags a rare class and as many others": (ROW < 8, ROW < 16),
}


@pytest.mark.parametrize(("label", "column"), LEAKS.values(), ids=LEAKS)
def test_a_leak_is_left_out_by_name_unless_it_is_kept(label, column):
    found = dataset(label.astype(object), column=column)
    assert found.data.x.size(1) == 1
    assert any("Left out 'column'" in note and "--keep column" in note for note in found.notes)
    assert used(label.astype(object), ("Column",), column=column) == {"column"}


@pytest.mark.parametrize(("label", "column"), HONEST.values(), ids=HONEST)
def test_an_honest_feature_is_used(label, column):
    assert used(label.astype(object), column=column) == {"column"}


def test_a_one_hot_copy_and_a_column_named_as_an_id_are_left_out():
    columns = {f"is_{n}": (n == CLASS) * 1 for n in range(3)}
    assert used(TREES, **columns, customer_id=HONEST["unique count"][1]) == set()


@pytest.mark.parametrize("seed", range(4))
def test_units_and_the_order_of_columns_change_nothing(seed):
    random = np.random.default_rng(seed)
    honest = {"strong": HONEST["separates the classes"][1], "count": HONEST["unique count"][1]}
    columns = honest | {"code": LEAKS["code"][1], "number": ROW}
    before = dataset(TREES, **columns)
    scale, shift = 10.0 ** random.integers(-3, 4), random.integers(100)
    columns = {name: each * scale + shift for name, each in columns.items()}
    after = dataset(TREES, order=random.permutation(6), **columns)
    names = [each.name for each in after.layout.features]
    assert sorted(names) == ["count", "noise", "strong"]
    assert after.data.y.equal(before.data.y)
    x = after.data.x[:, [names.index(name) for name in honest]]
    torch.testing.assert_close(x, before.data.x[:, 1:] * scale + shift)


def test_a_given_test_set_has_no_say():
    test_mask = torch.tensor(ROW % 4 == 0)
    for y in CLASS, np.where(test_mask, 0, CLASS):
        assert of_tensors(y, NOISE, CLASS, test_mask=test_mask).layout.used == (True, False)


def test_no_column_of_a_wide_random_table_is_left_out():
    x = np.column_stack([RANDOM.random((N, 3000)) < 0.03, RANDOM.normal(size=(N, 1000))])
    for y in CLASS, (ROW < 6) * 1, VALUE:
        assert of_tensors(y, x).data.x.size(1) == 4000


def test_a_model_of_a_data_leaves_the_same_columns_out():
    x = torch.tensor(np.column_stack([CLASS, NOISE, ROW]))
    data = Data(x=x, y=torch.tensor(CLASS), edge_index=CHAIN)
    result = reprolib.train("mlp", data, seeds=1, epochs=3)
    assert all(f"keep=[{place}]" in " ".join(result.notes) for place in (0, 2))
    assert data.x is x
    result.save("m.model")
    model, other = reprolib.load("m.model"), data.clone()
    other.x[:, [0, 2]] = 0
    assert model.probabilities(other).equal(model.probabilities(data))
    with pytest.raises(reprolib.ReprolibError, match="needs 3 columns"):
        model.predict(Data(x=x[:, 1:2], edge_index=CHAIN))
    assert reprolib.train("mlp", data, seeds=1, epochs=3, keep=[0]).dataset.data.x.size(1) == 2


def test_a_graphs_label_on_each_of_its_nodes_is_left_out():
    graphs = rings_and_stars()
    graphs.x = graphs.y[graphs.batch, None].float()
    result = reprolib.train("gcn", graphs, seeds=1, epochs=1, min_steps=0)
    assert result.dataset.data.x is None
    assert len(result.model.predict(graphs)) == len(graphs.y)


def test_new_files_need_not_have_a_column_that_was_left_out(command):
    dataset(TREES, code=CLASS)
    line = f"train gcn {FILES} --seeds 1 --set epochs=3 --save m.model --predictions out.csv"
    assert "Left out 'code'" in command(line)[2]
    before = rows()
    dataset(TREES)
    assert command(f"predict m.model {FILES} --predictions out.csv")[0] == 0
    assert rows() == before


def test_a_named_data_set_keeps_every_column():
    data = Data(x=torch.tensor(CLASS)[:, None], y=torch.tensor(CLASS), edge_index=CHAIN)
    assert Dataset.of(RawData("named", data), examples="nodes").data.x.size(1) == 1
