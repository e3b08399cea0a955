import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import torch

from reprolib import ReprolibError
from reprolib.datasets.user.columns import Columns, Feature, Reading
from reprolib.datasets.user.graph import read_graph

NODES = "id,label,size,age\n007,cat,0.5,1\nNA,dog,1.25,2\n7,,-3,3\nd,cat,1e3,4\n"
EDGES = "source,target,weight\n007,NA,1.5\nNA,7,2\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(nodes=NODES, edges=EDGES, columns=None, **options):
        for name, content in {"nodes.csv": nodes, "edges.csv": edges}.items():
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_graph(
            Path("nodes.csv"), Path("edges.csv"), Reading(Columns(**columns or {}), **options)
        )

    return read


def contents(raw):
    data = raw.data
    tensors = data.x, data.y, data.edge_index, data.edge_weight
    return raw.ids, raw.targets[0].classes, *(tensor.tolist() for tensor in tensors)


CLEAN = (
    ["007", "NA", "7", "d"],
    ["cat", "dog"],
    [[0.5, 1], [1.25, 2], [-3, 3], [1000, 4]],
    [0, 1, -1, 0],
    [[0, 1], [1, 2]],
    [1.5, 2],
)


def header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


def european(text):
    return text.replace(",", ";").replace(".", ",")


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


SAVED = {
    "clean": str,
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": european,
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs and decimal commas": lambda text: european(text).replace(";", "\t"),
    "quoted": quoted,
    "quoted decimal commas": lambda text: quoted(text).replace(".", ","),
    "header case": header(str.title),
    "padded": lambda text: text.replace(",", " ,  ").replace("\n", "\N{NBSP}\n "),
    "empty rows": lambda text: text.replace("\n", "\n\n,,,\n"),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "pandas' index": lambda text: "".join(
        f"{row - 1 if row else ''},{line}\n" for row, line in enumerate(text.splitlines())
    ),
    "title": lambda text: 'Export of "pets; May, 2024\n\n' + text,
    "all at once": lambda text: "\ufeffsep=;\r\n" + european(text).replace("\n", "\r\n;;\r\n"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_read_like_the_clean_ones(read, save):
    assert contents(read(save(NODES), save(EDGES))) == CLEAN


def test_nodes_are_matched_by_id_and_an_isolated_one_stays(read):
    raw = read("id,label\nc,x\na,y\nd,x\nb,y\n", "source,target\na,b\nb,c\n")
    assert raw.data.num_nodes == 4
    assert [[raw.ids[end] for end in edge] for edge in raw.data.edge_index.T] == [
        ["a", "b"],
        ["b", "c"],
    ]
    assert raw.data.x is None


def test_columns_can_be_renamed_and_ignored(read):
    nodes = NODES.replace("id,label", "Name,Kind").replace("\n", ",text\n")
    edges = EDGES.replace("source,target,weight", "from,to,w")
    names = {"id": "name", "source": "from", "target": "to", "weight": "w"}
    assert contents(read(nodes, edges, names, targets=("kind",), ignore=("text",))) == CLEAN
    with pytest.raises(ReprolibError, match="no column 'fold'"):
        read(columns={"split": "fold"})


def test_the_split_column_becomes_masks_and_is_no_feature(read):
    data = read("id,label,split\n007,a,Train\nNA,b,validation\n7,a,test\nd,b,\n").data
    masks = torch.stack([data.train_mask, data.val_mask, data.test_mask])
    assert torch.equal(masks, torch.eye(3, 4).bool())
    assert data.x is None


def test_numeric_labels_keep_their_spelling_and_sort_as_numbers(read):
    assert read("id,label\n007,10\nNA,-2\n7,02\n").targets[0].classes == ["-2", "02", "10"]


def test_what_might_surprise_is_noted(read):
    assert "'w'" in " ".join(read(edges=EDGES.replace("weight", "w")).notes)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("", "line 1: the file is empty"),
        ("\nid,label\n\n", "line 2: the file is empty"),
        (NODES + "\nNA,cat,1,1\n", "line 7: id 'NA' is a duplicate of the id on line 3"),
        ("title\n" + NODES + ",cat,1,1\n", "line 7: id '' is empty"),
        (NODES.replace("-3", "-inf"), "line 4: size '-inf' is not a finite number"),
        (NODES.replace("1e3", "1e999"), "line 5: size '1e999' is not a finite"),
        ("id;label;n\na;x;950\nb;y;1.000\n", "line 3: the point in n '1.000' is ambiguous"),
        ("id;label;n\na;x;950\nb;y;1,000\n", "line 3: the comma in n '1,000' is ambiguous"),
        (
            "id,label\n" + "".join(f"{n},{n % 150}\n" for n in range(900)),
            "lines .*--task regression",
        ),
        (NODES.replace("1.25", "big"), "line 3: size 'big' is not a number.*--ignore"),
        (NODES.replace("dog", "cat"), "lines 2 to 5: label has only one class, 'cat'"),
        ("id,label\na,\n", "lines 2 to 2: label has no label at all"),
        ("id,label\n" + "".join(f"{n},{n}\n" for n in range(30)), "lines 2 to 31: .*hold classes"),
        (NODES.replace("1.25", "1,25"), "line 3: this row has 5 cells and the header has 4"),
        (NODES.replace(",1.25", ""), "line 3: this row has 3 cells"),
        (NODES + NODES, "line 6: this row repeats the header"),
        (NODES.replace("dog", '"dog'), "line 3: a quotation mark"),
        (NODES.replace("dog", '"dog').replace("d,cat", 'd,cat"'), "line 3: a quotation mark"),
        (european(NODES).replace("-3", "1.25"), "line 4: size '1.25' is not .*Use one mark"),
        ('id,label,n\na,x,"1,200"\nb,y,7\n', "line 2: the comma in n '1,200' is ambiguous"),
        (NODES.replace("label", "class"), "line 1: there is no column 'label' among 'id', 'class'"),
        (NODES.replace(",", "|"), "line 1: .*commas, semicolons, tabs or spaces"),
        (NODES.replace("age", "Size"), "line 1: two columns are named 'Size'"),
        (",id,label\nu,a,x\nv,b,y\n", "line 1: column 1 has no name"),
        (
            "id,label,split\na,x,train\nb,y,later\n",
            "line 3: split 'later' is not train, val or test",
        ),
        (NODES.replace("dog", "bär").encode("cp1252"), "line 3: this is not UTF-8.*--encoding"),
        (NODES.encode("utf-16"), "line 1: this is not UTF-8"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_fault_in_the_nodes_is_named_with_its_line(read, nodes, message):
    with pytest.raises(ReprolibError, match=f"nodes.csv, {message}"):
        read(nodes)


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (EDGES + "7,z,1\n", "line 4: target 'z' is unknown: nodes.csv has no such id"),
        (EDGES + "07,d,1\n", "line 4: source '07' is unknown"),
        (EDGES + "7,d,-2\n", "line 4: weight '-2' of the edge from '7' to 'd' is negative"),
        (EDGES + "7,d,inf\n", "line 4: weight 'inf' is not a finite"),
        (EDGES + "7.0,d,1\n", "line 4: source '7.0' is unknown, but nodes.csv has '"),
        ("who,whom,when\nNA,7,1\n", "line 1: there is no column 'source' or 'target'"),
        ("# a list\nNA 7\nNA 7 1 2\n", "line 3: this row has 4 cells"),
    ],
)
def test_a_fault_in_the_edges_is_named_with_its_line(read, edges, message):
    with pytest.raises(ReprolibError, match=f"edges.csv, {message}"):
        read(edges=edges)


def test_a_pickle_is_refused_and_never_loaded(read):
    creates_a_folder = b"cos\nmkdir\n(Vunpickled\ntR."
    with pytest.raises(ReprolibError, match=r"nodes\.csv"):
        read(creates_a_folder)
    assert not Path("unpickled").exists()


@pytest.mark.parametrize(
    "edges",
    [
        "007,NA,1.5\nNA,7,2\n",
        "source target weight\n007 NA 1.5\nNA  7 2 \n",
        "# Undirected graph\n# FromNodeId\tToNodeId\n007\tNA\t1.5\nNA\t7\t2\n",
        "007 NA {'weight': 1.5}\nNA 7 {'weight': 2}\n",
    ],
)
def test_a_bare_list_of_edges_reads_like_the_table(read, edges):
    assert contents(read(edges=edges)) == CLEAN
    assert read(edges="007 NA {}\nNA 7 {}\n").data.edge_index.tolist() == CLEAN[4]


@pytest.mark.parametrize("suffix", [".csv.gz", ".xlsx", ".parquet"])
def test_other_formats_are_told_by_their_extension(tmp_path, suffix):
    nodes, edges = tmp_path / f"n{suffix}", tmp_path / f"e{suffix}"
    for path, text in (nodes, NODES), (edges, EDGES):
        texts = dict.fromkeys(["id", "source", "target"], str)
        table = pd.read_csv(io.StringIO(text), dtype=texts, keep_default_na=False)
        write = {".xlsx": table.to_excel, ".parquet": table.to_parquet}.get(suffix, table.to_csv)
        write(path)
    assert contents(read_graph(nodes, edges, Reading())) == CLEAN
    nodes.write_bytes(nodes.read_bytes()[:30])
    with pytest.raises(ReprolibError, match=f"Cannot read .*n{suffix}"):
        read_graph(nodes, edges, Reading())


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["b", "y", "big"]], "line 7: size 'big' is not a number"),
        ([["b", "y", 1, "stray"]], "line 7: this row has 4 cells and the header has 3"),
        ([["id", "label", "size"]], "line 7: this row repeats the header"),
    ],
)
def test_a_fault_in_a_workbook_is_named_with_its_row(tmp_path, rows, message):
    top = [["A title\nof two lines"], [], ["id", "label", "size"], ["a", "x", 1], [], ["c", "y", 2]]
    nodes = workbook(tmp_path / "n.xlsx", *top, *rows)
    with pytest.raises(ReprolibError, match=f"n.xlsx, {message}"):
        read_graph(nodes, nodes, Reading())


def test_a_workbook_whose_cells_were_never_split_is_refused(tmp_path):
    nodes = workbook(tmp_path / "n.xlsx", ["id;label"], ["a;x"], ["b;y"])
    with pytest.raises(ReprolibError, match=r"among 'id;label'.*must each have a column"):
        read_graph(nodes, nodes, Reading())


def test_a_workbook_may_hold_a_bare_list_of_edges(tmp_path):
    (tmp_path / "n.csv").write_text(NODES)
    edges = workbook(tmp_path / "e.xlsx", ["# A comment"], ["007", "NA", 1.5], ["NA", 7, 2])
    assert contents(read_graph(tmp_path / "n.csv", edges, Reading())) == CLEAN


def test_typed_cells_of_a_parquet_file_read_as_they_would_be_written(tmp_path):
    columns = {
        "id": [2**60 + 1, 2, 3],
        "label": pd.array([1, None, 2], dtype="Int64"),
        "size": pd.array([0.1, 0.1, None], dtype="Float32"),
        "flag": [True, False, True],
        "bits": [b"\xff", b"\x00", None],
    }
    pd.DataFrame(columns).set_index("id").to_parquet(tmp_path / "n.parquet")
    (tmp_path / "e.txt").write_text("2 3\n")
    raw = read_graph(tmp_path / "n.parquet", tmp_path / "e.txt", Reading(ignore=("bits",)))
    assert raw.ids == [str(2**60 + 1), "2", "3"]
    assert (raw.targets[0].classes, raw.data.y.tolist()) == (["1", "2"], [0, -1, 1])
    assert raw.data.x.tolist() == [[0.1, 1], [0.1, 0], [0.1, 1]]


def test_an_encoding_can_be_named(read):
    raw = read(NODES.replace("dog", "bär").encode("cp1252"), encoding="cp1252")
    assert raw.targets[0].classes == ["bär", "cat"]


def test_truth_values_categories_and_gaps_become_numbers_and_a_model_keeps_the_rule(read):
    nodes = (
        "id,label,flag,town,size,none\n007,a,True,x,1,\nNA,b,FALSE,y,,\n7,a,true,,NA,\nd,b,,x,4,\n"
    )
    raw = read(nodes)
    assert raw.data.x.tolist() == [[1, 1, 0, 1], [0, 0, 1, 2.5], [1, 0, 0, 2.5], [1, 1, 0, 4]]
    assert raw.features[1:] == [Feature("town", ["x", "y"]), Feature("size", [], 2.5)]
    assert all(text in " ".join(raw.notes) for text in ("1 and 0", "indicator", "3 in", "'none'"))
    later = read("size,town,id,flag\n,y,007,0\n9,z,NA,1\n9,x,7,1\n", known=raw.features)
    assert later.data.x.tolist() == [[0, 0, 1, 2.5], [1, 0, 0, 9], [1, 1, 0, 9]]


@pytest.mark.parametrize(
    ("labels", "options", "classes", "y"),
    [
        ("0 0.0 1.00 1", {}, ["0", "1"], [0, 0, 1, 1]),
        ("e\u0301 \u00e9 a a", {}, ["a", "\u00e9"], [1, 1, 0, 0]),
        ("0 -1.0 1 Unknown", {"unlabelled": ("-1", "unknown")}, ["0", "1"], [0, -1, 1, -1]),
        ("1 2 3 4", {"task": "regression"}, [], [1, 2, 3, 4]),
    ],
)
def test_labels_are_compared_by_their_meaning(read, labels, options, classes, y):
    pairs = zip(CLEAN[0], labels.split(), strict=True)
    raw = read("id,label\n" + "".join(f"{id},{label}\n" for id, label in pairs), **options)
    assert (raw.targets[0].classes, raw.data.y.tolist()) == (classes, y)


def test_without_features_a_node_need_only_be_in_an_edge(read):
    raw = read("id,label,split\na,x,train\nb,y,test\n", "source,target\nc,a\nb,d\n")
    assert (raw.ids, raw.data.y.tolist()) == (list("abcd"), [0, 1, -1, -1])
    assert raw.data.test_mask.tolist() == [False, True, False, False]
    for edges, message in ("1.0 2\n", "but nodes.csv has '1'"), ("5 6\n", "no edge names any id"):
        with pytest.raises(ReprolibError, match=message):
            read("id,label\n1,x\n2,y\n", edges)
