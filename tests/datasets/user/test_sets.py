import shutil

import pytest

from reprolib import ReprolibError
from reprolib.datasets import graph_sets
from reprolib.datasets.user.columns import Reading
from reprolib.datasets.user.smiles import read_smiles
from reprolib.datasets.user.tu_folder import read_tu

TU = {"A": "1, 2\n", "graph_indicator": "1\n1\n1\n2\n", "graph_labels": "1\n-1\n"}


@pytest.fixture
def tu(tmp_path):
    def read(**tables):
        for name, text in (TU | tables).items():
            if text is not None:
                (tmp_path / f"MY_SET_{name}.txt").write_bytes(text.encode())
        return read_tu(tmp_path, Reading())

    return read


@pytest.fixture
def smiles(tmp_path):
    def read(text):
        (tmp_path / "m.csv").write_text(text)
        return read_smiles(tmp_path / "m.csv", Reading(targets=("y",)))

    return read


def test_isolated_nodes_are_not_dropped(tu):
    raw = tu(A="\ufeff1,2\r\n\r\n")
    assert (raw.name, raw.ids, raw.data.batch.bincount().tolist()) == ("MY_SET", ["1", "2"], [3, 1])


def test_an_archive_holds_the_same_graphs_as_its_folder(tu, tmp_path, tmp_path_factory):
    data = tu(A="1, 2\n2, 1\n", node_labels="5\n7\n5\n5").data
    archive = shutil.make_archive(tmp_path_factory.mktemp("archive") / "set", "zip", tmp_path)
    named = graph_sets.tu(archive)
    for key in ("x", "edge_index", "batch", "y"):
        assert named[key].tolist() == data[key].tolist()


@pytest.mark.parametrize(
    ("labels", "classes", "y"),
    [("1 -1 1", ["-1", "1"], [1, 0, 1]), ("1 2 6", ["1", "2", "6"], [0, 1, 2])],
)
def test_classes_are_sorted_and_keep_their_values(tu, labels, classes, y):
    raw = tu(graph_indicator="1\n1\n2\n3\n", graph_labels=labels.replace(" ", "\n"))
    assert (raw.targets[0].classes, raw.data.y.tolist()) == (classes, y)


def test_labels_and_attributes_become_features_and_regression_targets(tu):
    tables = {"node_labels": "5\n7\n5\n5", "node_attributes": "0.5, 1\n" * 4}
    raw = tu(**tables, graph_labels=None, graph_attributes="1.5\n-2")
    assert raw.data.x[:2].tolist() == [[1, 0, 0.5, 1], [0, 1, 0.5, 1]]
    assert (raw.targets[0].classes, raw.data.y.tolist()) == ([], [1.5, -2])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"A": "1, 2\n0, 1\n"}, "_A.txt, line 2: source '0' is not a whole number from 1 to 4"),
        ({"A": "1, 2\n\n3, 4\n"}, "_A.txt, line 3: target '4' is in another graph"),
        ({"A": "1 2\n"}, "_A.txt, line 1: expected 2 values"),
        ({"A": None}, "must hold one file NAME_A.txt, and has 0"),
        ({"graph_labels": None}, "Cannot read .*_graph_labels.txt"),
        ({"graph_labels": "1\n2\n3\n"}, "has 3 rows, for 2 graphs"),
        ({"graph_labels": "1\n1\n"}, "only one class"),
        ({"node_attributes": "1\n2\ninf\n4\n"}, "line 3: node_attributes 1 'inf' is not a finite"),
    ],
)
def test_a_fault_in_a_tu_folder_is_named(tu, tables, message):
    with pytest.raises(ReprolibError, match=message):
        tu(**tables)


def test_bad_smiles_are_named_and_counted_and_targets_stay_aligned(smiles):
    raw = smiles("SMILES;Y\nC1CC;1,5\nCCO;2,5\n;3,5\nC;4,5\nCC;\nN;5,5\n")
    assert raw.data.y.nan_to_num(-1).tolist() == [2.5, 4.5, -1, 5.5]
    assert raw.data.batch.bincount().tolist() == [3, 1, 2, 1]
    assert [raw.ids[row] for row in raw.kept] == ["CCO", "C", "CC", "N"]
    assert "Left out 2 rows" in raw.notes[0]
    assert raw.notes[0].endswith("line 2: 'C1CC'\n  line 4: ''")


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ("toxic safe safe", ["safe", "toxic"]),
        ("1.0 0.0 1.0", ["0.0", "1.0"]),
        ("3 1 2", ["1", "2", "3"]),
        ("0.1 0.2 0.3", []),
    ],
)
def test_a_target_is_classes_if_it_is_text_or_a_few_integers(smiles, values, classes):
    assert smiles("smiles,y\n" + "".join(f"C,{y}\n" for y in values.split())).targets == [
        ("y", classes)
    ]


@pytest.mark.parametrize(
    "values", ["0.1 0.2 0.3 >100", "1 2 2 <0.5 >10", "5_nM 6 7 70_nM", "0.1 0.2 0.3 high"]
)
def test_text_among_regression_targets_is_an_error_and_not_a_class(smiles, values):
    cells = [value.replace("_", " ") for value in values.split()]
    with pytest.raises(ReprolibError, match=f"'{cells[-1]}'"):
        smiles("smiles,y\n" + "".join(f"C,{y}\n" for y in cells))


def test_a_string_is_never_cut_short(smiles):
    raw = smiles("smiles,y\nCC CCO,1\nNO DATA,1\nCCOé,1\nCCO |$;;$|,1\nCC,2\n")
    assert raw.kept.tolist() == [3, 4]


def test_empty_graphs_are_counted_and_left_out(tu):
    raw = tu(graph_indicator="1\n1\n1\n3\n", graph_labels="1\n5\n2\n5\n")
    assert (raw.kept.tolist(), raw.targets[0].classes, len(raw.ids)) == ([0, 2], ["1", "2"], 4)
    assert "Left out 2 graphs" in " ".join(raw.notes)


def test_nodes_that_are_numbered_in_each_graph_are_warned_of(tu):
    raw = tu(A="1,2\n" * 3, graph_indicator="1\n1\n2\n2\n3\n3\n", graph_labels="1\n2\n1\n")
    assert "2 of the 3 graphs have no edge. Nodes must be numbered" in raw.notes[-1]
