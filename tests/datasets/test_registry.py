import shutil
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from helpers import require
from torch_geometric.io import read_planetoid_data
from torch_geometric.utils import coalesce, is_undirected, remove_self_loops

import reprolib
from reprolib import ReprolibError, paths
from reprolib.datasets import graph_sets, load
from reprolib.datasets.dataset import named_dataset
from reprolib.datasets.files import files_of
from reprolib.datasets.registry import SOURCES


# The papers count citations, some of which repeat a pair, so their edge counts are a little higher.
@pytest.mark.parametrize(
    ("name", "nodes", "edges", "features", "classes"),
    [
        ("cora-linqs", 2708, 5278, 1433, 7),
        ("cora", 2708, 5278, 1433, 7),
        ("citeseer", 3327, 4552, 3703, 6),
        ("pubmed", 19717, 44324, 500, 3),
        ("chameleon-filtered", 890, 8854, 2325, 5),
        ("actor", 7600, 26659, 932, 5),
        ("squirrel-filtered", 2223, 46998, 2089, 5),
        ("minesweeper", 10000, 39402, 7, 2),
        ("tolokers", 11758, 519000, 10, 2),
    ],
)
def test_single_graphs_have_the_published_counts(name, nodes, edges, features, classes):
    require(name)
    assert named_dataset(name).counts() == {
        "name": name,
        "graphs": 1,
        "nodes": nodes,
        "edges": edges,
        "classes": classes,
    }
    assert load(name).num_features == features
    assert is_undirected(load(name).edge_index)


def test_bundled_cora_has_the_published_citations_and_subjects():
    assert len(np.load(paths.DATA / "bundled" / "cora-linqs.npz")["cited"]) == 5429
    assert load("cora-linqs").y.bincount().tolist() == [298, 418, 818, 426, 217, 180, 351]


@pytest.mark.parametrize(
    ("name", "mean_nodes", "mean_edges", "features", "class_sizes"),
    [
        ("mutag", 17.93, 19.79, 7, [63, 125]),
        ("ptc", 25.56, 25.96, 19, [192, 152]),
        ("ptc-mr", 14.29, 14.69, 18, [192, 152]),
        ("nci1", 29.87, 32.30, 37, [2053, 2057]),
        ("nci109", 29.68, 32.13, 38, [2048, 2079]),
        ("enzymes", 32.63, 62.14, 3, [100] * 6),
        ("proteins", 39.06, 72.82, 3, [663, 450]),
        ("imdb-binary", 19.77, 96.53, 1, [500, 500]),
        ("imdb-multi", 13.0, 65.94, 1, [500] * 3),
        ("dd", 284.32, 715.66, 82, [691, 487]),
        ("reddit-binary", 429.63, 497.75, 1, [1000, 1000]),
    ],
)
def test_graph_sets_have_the_published_counts(name, mean_nodes, mean_edges, features, class_sizes):
    require(name)
    data = load(name)
    assert data.y.bincount().tolist() == class_sizes
    assert round(data.num_nodes / len(data.y), 2) == mean_nodes
    assert name != "enzymes" or data.num_nodes == 19_580
    assert round(data.num_edges / 2 / len(data.y), 2) == mean_edges
    assert data.num_features == features


@pytest.mark.parametrize(
    ("name", "users", "signs"),
    [("bitcoin-alpha", 3783, [1536, 22650]), ("bitcoin-otc", 5881, [3563, 32029])],
)
def test_signed_networks_have_the_published_counts(name, users, signs):
    require(name)
    assert (load(name).num_nodes, load(name).y.bincount().tolist()) == (users, signs)


def test_nell_has_the_published_counts_and_a_feature_for_each_relation():
    require("nell")
    data = load("nell")
    assert (data.x.shape, data.num_edges) == ((65755, 5414 + 55864), 2 * 125_775)
    assert (data.y[data.train_mask].bincount().tolist(), data.test_mask.sum()) == ([1] * 105, 969)
    rows, columns = data.x.indices()
    relations = rows[columns >= 5414]
    assert len(relations.unique()) == len(relations) == 55864
    assert (data.y[relations] == -1).all() and not torch.isin(rows[columns < 5414], relations).any()


def test_nell_trains_and_predicts_by_a_papers_protocol_and_refuses_the_others(tmp_path):
    require("nell")
    result = reprolib.train("gcn", "nell", seeds=1, epochs=2, hidden=4, device="cpu")
    result.save(tmp_path / "nell.model")
    data = load("nell")
    right = result.predictions[data.test_mask] == data.y[data.test_mask]
    assert 100 * right.double().mean().item() == pytest.approx(result.mean, abs=0.11)
    for method, protocol in [("gcn", "common"), ("lgcn", "paper")]:
        with pytest.raises(ReprolibError, match="too many features"):
            reprolib.train(method, "nell", protocol=protocol)
    with pytest.raises(ReprolibError, match="no validation set"):
        reprolib.train("gcn", "nell", window=10, hidden=4)


def test_20news_gives_naive_bayes_its_published_score():
    require("20news")
    result = reprolib.train("chebnet", "20news", network="naive-bayes", seeds=1)
    assert [len(part) for part in result.splits[0]] == [10168, 0, 7071]
    assert result.mean == pytest.approx(68.51, abs=0.1)
    assert result.report()["dataset"]["nodes"] == 10_000


def test_dgcnns_format_by_hand(tmp_path):
    with ZipFile(tmp_path / "toy.zip", "w") as archive:
        archive.writestr("toy/toy.txt", "2\n3 2\n7 1 1\n7 1 0\n4 0\n2 0\n4 1 1\n7 1 0\n")
    data = graph_sets.dgcnn(tmp_path / "toy.zip")
    assert data.edge_index.tolist() == [[0, 1, 3, 4], [1, 0, 4, 3]]
    assert (data.batch.tolist(), data.y.tolist()) == ([0, 0, 0, 1, 1], [1, 0])
    assert data.x.argmax(dim=1).tolist() == [1, 1, 0, 0, 1]


def test_mnist_has_the_published_digits():
    require("mnist")
    digits = load("mnist")
    assert (digits.x.shape, digits.x.max()) == ((70000, 784), 1)
    assert digits.x[:60000].mean().item() == pytest.approx(0.1307, abs=1e-4)
    assert digits.y[digits.test_mask][:5].tolist() == [7, 2, 1, 0, 4]


def test_the_other_bundled_sets():
    molecules, digits, bonds = load("freesolv"), load("mnist-5k"), load("mutag-bonds")
    assert len(molecules.smiles) == 642
    assert molecules.y.mean().item() == pytest.approx(-3.803, abs=1e-3)
    assert (digits.x.shape, digits.x.max(), digits.y.bincount().tolist()) == (
        (5000, 784),
        1,
        [500] * 10,
    )
    assert (bonds.num_edges, (bonds.y == -1).sum()) == (3721, 1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "unlabelled"), [("cora", 0), ("citeseer", 15)])
def test_planetoid_reader_agrees_with_torch_geometric(name, unlabelled, tmp_path):
    require(name)
    for file in files_of(name):
        shutil.copy(file.fetch(), tmp_path)
    ours, theirs = load(name), read_planetoid_data(str(tmp_path), name)
    for key in ("x", "train_mask", "val_mask", "test_mask"):
        assert torch.equal(ours[key], theirs[key])
    assert torch.equal(remove_self_loops(ours.edge_index)[0], coalesce(theirs.edge_index))
    assert (ours.y != theirs.y).sum() == (ours.y == -1).sum() == unlabelled


def test_tu_keeps_isolated_nodes_and_sorts_its_labels():
    tables = {
        "A": [[1, 2], [2, 1], [1, 2]],
        "graph_indicator": [1, 1, 1, 2],
        "graph_labels": [1, -1],
    }
    data = graph_sets.assemble({name: np.array(rows) for name, rows in tables.items()})
    assert data.batch.bincount().tolist() == [3, 1]
    assert (data.num_edges, data.y.tolist(), data.classes) == (2, [1, 0], [-1, 1])


def test_every_source_has_pinned_files():
    for name in SOURCES:
        assert files_of(name)
        assert all(len(file.sha256) == 64 for file in files_of(name))


def test_changing_a_loaded_set_does_not_change_the_next():
    load("MUTAG").x.zero_()
    assert load("mutag").x.sum() == 3371


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ReprolibError, match=r"'kora'.*cora-linqs"):
        load("kora")
