"""Labels and typed cells have one reading, or reading stops with an option for each."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from user_files import BRIEF, FILES, rows, write_tu

from reprolib import ReprolibError
from reprolib.datasets.user.columns import Reading
from reprolib.datasets.user.nodes import read_nodes


def read(label=("a", "b"), count=60, options=None, separator=",", **columns):
    """Each column's cells are repeated to fill the rows."""
    cells = {name: np.resize(each, count) for name, each in {"label": label, **columns}.items()}
    pd.DataFrame(cells).rename_axis("id").to_csv("table.csv", sep=separator)
    return read_nodes(Path("table.csv"), Reading(**{"targets": ("label",)} | (options or {})))[0]


def classes(labels, **options):
    return read(labels, options=options).targets[0].classes


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("-1 1", "-1 1"),
        ("-1 0", "-1 0"),
        ("-2 -1 0 1 2", "-2 -1 0 1 2"),
        ("0 0.0 1 1.00", "0 1"),
        ("0 1 NA ? unknown", "0 1"),
        ("a b #N/A NaN", "a b"),
        ("fraud none", "fraud none"),
        ("A A- B+ B-", "A A- B+ B-"),
        ("True TRUE false False", "false TRUE"),
        ("1.1 1.2 2.1", "1.1 1.2 2.1"),
        ("1st 2nd 3rd 4th", "1st 2nd 3rd 4th"),
        (" ".join(map(str, range(12))), " ".join(map(str, range(12)))),
    ],
)
def test_labels_with_one_reading_are_read(labels, expected):
    assert [each.lower() for each in classes(labels.split())] == expected.lower().split()


@pytest.mark.parametrize(
    ("others", "mark"),
    [
        *(("a b", mark) for mark in ("NA", "Unknown", "none", "?", "-", "-1")),
        *(("0 1", mark) for mark in ("-1", "-1.0", "-999", "99", "none")),
    ],
)
def test_a_possible_mark_stops_and_each_reading_has_an_option(others, mark):
    labels, quoted = [*others.split(), mark], re.escape(shlex.quote(mark))
    with pytest.raises(ReprolibError, match=f"line 4: .*--unlabelled {quoted}.*--keep-label"):
        classes(labels)
    assert classes(labels, unlabelled=(mark,)) == others.split()
    assert set(classes(labels, keep_labels=(mark,))) == set(labels)


@pytest.mark.parametrize("mark", ["-1", "-999", "9999", "-"])
def test_so_does_one_in_a_regression_target(mark):
    values = [*(f"{20 + n / 7:.2f}" for n in range(29)), mark]
    with pytest.raises(ReprolibError, match="--unlabelled"):
        read(values)
    assert read(values, options={"unlabelled": (mark,)}).data.y.isnan().sum() == 2


def test_several_targets_with_a_mark_for_untested_have_two_classes():
    given = {"label": [0, 1, -1], "other": [1, 0, 0, -1]}
    options = {"targets": ("label", "other")}
    with pytest.raises(ReprolibError, match="--unlabelled -1"):
        read(**given, options=options)
    raw = read(**given, options=options | {"unlabelled": ("-1",)})
    assert [each.classes for each in raw.targets] == [["0", "1"]] * 2


@pytest.mark.parametrize(
    "labels",
    [
        ["cat", "Cat", "dog"],
        ["cat", "cat.", "dog"],
        ["cat", "\uff43at", "dog"],
        ["big cat", "big_cat", "dog"],
        ["1.1", "1.10", "1.2"],
        ["1", "01", "2"],
    ],
)
def test_spellings_that_may_be_one_label_stop(labels):
    with pytest.raises(ReprolibError, match=r"--spellings merge.*--spellings distinct"):
        classes(labels)
    assert len(classes(labels, spellings="merge")) == 2
    assert set(classes(labels, spellings="distinct")) == set(labels)


@pytest.mark.parametrize("values", [range(20, 45), range(18, 30), [*[0, 1, 2] * 9, *range(12)]])
def test_many_whole_numbers_may_be_quantities(values):
    with pytest.raises(ReprolibError, match=r"--task regression.*--task classification"):
        classes(list(values))
    assert classes(list(values), task="regression") == []
    assert len(classes(list(values), task="classification")) == len(set(values))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["$15", "-$2.50", "$1,200.25"], [15, -2.5, 1200.25]),
        (["4,007.61", "1,200", "3"], [4007.61, 1200, 3]),
        (["1.200,5 €", "1 300,5 €", "2.400 €"], [1200.5, 1300.5, 2400]),
        (["1,234,567", "12,34,567", "1'000"], [1234567, 1234567, 1000]),
        (["70 kg", "81kg", "\N{MINUS SIGN}3 kg"], [70, 81, -3]),
        (["1", "NA", "3"], [1, 2, 3]),
    ],
)
def test_typed_numbers_are_numbers(cells, values):
    assert read(x=cells).data.x[:3, 0].tolist() == values


def test_a_typed_target_is_a_regression_target():
    raw = read([f"${1000 + 7.3 * n:,.2f}" for n in range(60)])
    assert raw.data.y[:2].tolist() == [1000, 1007.3]


@pytest.mark.parametrize(
    ("cells", "message", "readings"),
    [
        (["1", "3", "none"], "--missing none.*--zero none", {"missing": 2, "zero": 0}),
        (["1", "3", "-"], "--missing -.*--zero -", {"missing": 2, "zero": 0}),
        (["1", "3", "few"], "--missing TEXT.*--zero TEXT", {"missing": 2, "zero": 0}),
        (["1", "3", "-999"], "--missing -999.*--keep x", {"missing": 2}),
        (["10%", "30%", "0.2"], "not in the unit of '10%'", {}),
    ],
)
def test_a_doubtful_cell_stops_and_a_model_keeps_its_reading(cells, message, readings):
    with pytest.raises(ReprolibError, match=f"line 4: x .*{message}"):
        read(x=cells)
    assert read(x=cells, options={"categorical": ("x",)}).data.x.size(1) == 3
    for name, value in readings.items():
        raw = read(x=cells, options={name: (cells[2],)})
        later = read(x=cells, options={"known": raw.features})
        assert raw.data.x[2, 0] == later.data.x[2, 0] == value


def test_the_decimal_mark_can_be_named():
    with pytest.raises(ReprolibError, match=r"--decimal , .*--decimal \."):
        read(x=["1,200", "7"])
    for mark, value in {",": 1.2, ".": 1200}.items():
        assert read(x=["1,200", "7"], options={"decimal": mark}).data.x[0, 0] == value


def test_new_data_in_another_written_unit_stops():
    with pytest.raises(ReprolibError, match="'150 lb' is not in the unit of training"):
        read(x=["150 lb"], options={"known": read(x=["70 kg", "80 kg"]).features})


@pytest.mark.parametrize(
    "date", ["2024-03-{:02}", "{}/3/2024", "{} Mar 2024", "March {}, 2024", "2024-03-{:02} 10:30"]
)
def test_dates_and_names_are_left_out_by_name_and_sixty_countries_are_not(date):
    columns = {
        "joined": [date.format(day) for day in range(1, 9)],
        "name": [f"person {n}" for n in range(100)],
        "country": [f"land {n}" for n in range(60)],
    }
    raw = read(count=100, **columns)
    assert ([each.name for each in raw.features], raw.data.x.size(1)) == (["country"], 60)
    assert re.search("dates, and are left out: 'joined'.*left out: 'name'", " ".join(raw.notes))
    assert read(count=100, options={"categorical": ("joined",)}, **columns).data.x.size(1) == 68


def test_dev_is_the_validation_set():
    assert read(split=["train", "Dev", "test"]).data.val_mask[:3].tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("name", "how", "first", "left_out"),
    [
        ("Total", "sum", False, True),
        ("Total", "sum", True, True),
        ("Summe", "sum", False, True),
        ("", "sum", False, True),
        ("Average", "mean", False, True),
        ("total", "min", False, False),
    ],
)
def test_a_row_that_sums_up_the_others_is_left_out(name, how, first, left_out):
    table = pd.DataFrame(np.random.default_rng(0).normal(9, 2, (40, 3)), columns=["label", *"uv"])
    parts = [table, table.agg(how).to_frame(name).T]
    pd.concat(parts[:: -1 if first else 1]).round(2).to_csv("table.csv", index_label="id")
    raw, ids = read_nodes(Path("table.csv"), Reading(targets=("label",)))
    assert (len(ids), "Left out the row" in raw.notes[0]) == (41 - left_out, left_out)
    if name:
        assert (
            len(read_nodes(Path("table.csv"), Reading(targets=("label",), keep=(name,)))[1]) == 41
        )


def test_predict_obeys_a_column_option_that_names_the_default(command):
    Path("m.csv").write_text(
        "key,mol,y\n" + "".join(f"k{n},{'C' * n},{n}.5\n" for n in range(1, 21))
    )
    names = "--smiles-column mol --id-column key --target y"
    assert command(f"train gcn --smiles m.csv {names} --seeds 1 {BRIEF} --save m.model")[0] == 0
    Path("new.csv").write_text("id,smiles\nmine,CCO\n")
    line = "predict m.model --smiles new.csv --predictions out.csv"
    assert "no column 'mol'" in command(line)[0]
    assert command(f"{line} --smiles-column smiles --id-column id")[0] == 0
    assert rows()[0]["id"] == "mine"
    assert "no column 'code'" in command(f"{line} --smiles-column smiles --id-column code")[0]


def test_a_trailing_comma_in_tu_attributes_is_named(command):
    write_tu()
    (indicator,) = Path().glob("*_graph_indicator.txt")
    name = indicator.name.replace("graph_indicator", "node_attributes")
    Path(name).write_text("0.5, 1,\n" * len(indicator.read_text().split()))
    assert f"{name}, line 1" in command("train gcn --tu .")[0]


def test_the_options_reach_the_reader(command):
    Path("nodes.csv").write_text(Path("nodes.csv").read_text().replace("猫", "NA"))
    line = f"train mlp {FILES} --seeds 1 --set epochs=2"
    assert "--keep-label NA" in command(line)[0]
    status, _, notes = command(f"{line} --keep-label NA")
    assert status == 0
    assert notes.startswith("Read 150 nodes, of which 135 have a label.")
    assert "Unknown feature to keep" in command(f"{line} --keep-label NA --keep absent")[0]
