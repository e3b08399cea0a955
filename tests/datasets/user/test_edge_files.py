"""Every way to write one graph reads as that graph, and files that disagree are a stop."""

import random
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from reprolib import ReprolibError
from reprolib.datasets.edges import EdgeRules
from reprolib.datasets.user.columns import Columns, Reading
from reprolib.datasets.user.request import Request

NODES = "id,label\na,x\nb,y\nc,x\nd,y\n"
PATH = {("a", "b"): 1, ("b", "c"): 1, ("c", "d"): 1}
WEIGHTED = {("a", "b"): 1.5, ("b", "c"): 2, ("c", "d"): 4}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(edges, nodes=NODES, columns=None, targets=(), **rules):
    """Text is written to a file first."""
    files = {"nodes": nodes, "edges": edges}
    for name, given in files.items():
        if isinstance(given, str):
            files[name] = Path(f"{name}.txt")
            files[name].write_text(given, encoding="utf-8")
    reading = Reading(Columns(**columns or {}), targets, edges=EdgeRules(**rules))
    return Request(**files, reading=reading).as_dataset()


def pairs(dataset):
    data = dataset.data
    weights = [1] * data.num_edges if data.edge_weight is None else data.edge_weight.tolist()
    ends = [tuple(sorted(dataset.ids[end] for end in edge)) for edge in data.edge_index.T]
    return dict(zip(ends, weights, strict=True))


def labelled(ids):
    return "id,label\n" + "".join(f"{id},{'xy'[n % 2]}\n" for n, id in enumerate(ids))


def listed(rows, header="source,target"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


@pytest.mark.parametrize(
    "header",
    [
        *("from,to", "SRC,DST", "source_id,target_id", "user_id,friend_id", "node1,node2", "0,1"),
        *(":START_ID(User),:END_ID(User)", "#source,target", "# from,to", "A title\nFrom,To"),
    ],
)
@pytest.mark.parametrize("mark", ", \t")
def test_a_header_of_two_ends_needs_no_option(header, mark):
    assert pairs(read(listed(PATH, header).replace(",", mark))) == PATH


def test_a_separator_at_the_end_of_each_line_is_no_weight():
    for header in "", "user_id,friend_id":
        assert pairs(read(listed(PATH, header).lstrip().replace("\n", ",\n"))) == PATH


def test_the_header_says_which_end_is_the_source():
    data = read("to,kind,from\nb,k,a\n").data
    assert data.directed_index.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    "edges",
    [
        "p q score other\na  b 1.5 0\n b c 2 0 \nc d 4 0\n",
        '"p" "q" "score"\n"1" "a" "b" 1.5\n"2" "b" "c" 2\n"3" "c" "d" 4\n',
        "The score of p and q\n\n# p q score\na b 1.5\nb c 2\nc d 4\n",
    ],
)
def test_tables_may_be_separated_by_spaces(edges):
    columns = {"source": "p", "target": "q", "weight": "score"}
    assert pairs(read(edges, NODES.replace(",", " "), columns)) == WEIGHTED


def test_a_title_with_the_columns_names_is_no_header():
    assert pairs(read("# source to target\na b\nb c\nc d\n", "id and label\n" + NODES)) == PATH


@pytest.mark.parametrize("write", ["to_parquet", "to_csv", "to_excel"])
def test_columns_that_pandas_numbered_are_no_edge(write):
    path = Path({"to_parquet": "e.parquet", "to_csv": "e.csv", "to_excel": "e.xlsx"}[write])
    getattr(pd.DataFrame([(0, 2, 5), (1, 3, 7)]), write)(path)
    assert pairs(read(path, labelled(range(4)))) == {("0", "2"): 5, ("1", "3"): 7}


def test_a_first_edge_is_no_header():
    assert pairs(read("0 1 2\n1 2 3\n", labelled(range(3)))) == {("0", "1"): 2, ("1", "2"): 3}
    assert ("u", "v") in pairs(read("u v\nu a\na b\nb c\nc d\n"))
    assert len(pairs(read("a b\nfrom to\nb c\nc d\n"))) == 4


@pytest.mark.parametrize(
    ("nodes", "edges", "count"),
    [
        ("a #b c", "# A comment\n#b a {}\n#new c {}\n#a c {}\na c {}\n", 3),
        ("a b c", "#t1 a\n#t1 b\n#t2 c\n", 3),
        ("1 2 3", "#Nodes: 3\n% 3 3\n#1 3\n1 2\n2 3\n", 2),
    ],
)
def test_a_line_that_starts_with_an_id_is_no_comment(nodes, edges, count):
    assert len(pairs(read(edges, labelled(nodes.split())))) == count


@pytest.mark.parametrize("mark", ["NA", "", "nan", "NULL", "-1"])
def test_a_missing_end_is_no_node_unless_it_is_listed(mark):
    edges = listed([*PATH, ("a", mark), (mark, "d")])
    dataset = read(edges)
    assert (pairs(dataset), dataset.ids) == (PATH, list("abcd"))
    assert f"Left out 2 rows of edges.txt that have {mark!r}" in " ".join(dataset.notes)
    assert not mark or len(pairs(read(edges, f"{NODES}{mark},x\n"))) == 5


def test_an_empty_weight_is_the_median():
    dataset = read("source,target,weight\na,b,1\nb,c,\nc,d,5\n")
    assert pairs(dataset)["b", "c"] == 3
    assert "no weight, from line 3" in " ".join(dataset.notes)


def test_ids_that_changed_in_one_file_are_a_stop_and_unlabelled_nodes_are_not():
    ring = [(f"g{n}", f"g{(n + 1) % 30}") for n in range(30)]
    nodes = labelled([*(one for one, _ in ring), "SEPT7"])
    unlabelled = [(one, f"u{one}") for one, _ in ring]
    assert read(listed(ring + unlabelled), nodes).data.num_nodes == 61
    for edges in [*ring, ("g0", "Septin7")], [*ring, *unlabelled, ("g0", "7-Sep")]:
        with pytest.raises(ReprolibError, match=f"{edges[-1][1]}.*'SEPT7'.*--keep-unlisted"):
            read(listed(edges), nodes)
        assert edges[-1][1] in read(listed(edges), nodes, keep_unlisted=True).ids


def test_two_kinds_of_node_keep_their_ids_apart():
    draw, nodes = random.Random(0), labelled(range(1, 61))
    rows = sorted({(user, draw.randint(1, 30)) for user in range(1, 61) for _ in range(8)})
    for header in "user_id,film_id", ":START_ID(User),:END_ID(Film)":
        with pytest.raises(ReprolibError, match=r"two kinds.*--bipartite.*--no-bipartite"):
            read(listed(rows, header), nodes)
        counts = read(listed(rows, header), nodes, bipartite=True).counts()
        assert (counts["nodes"], counts["edges"]) == (90, len(rows))
        assert read(listed(rows, header), nodes, bipartite=False).data.num_nodes == 60
    friends = [(one, other) for one, other in rows if one != other]
    assert read(listed(friends, "user_id,friend_id"), nodes).data.num_nodes == 60


def test_the_listed_kind_may_be_the_targets_and_have_features():
    nodes = "film,label,year\n1,x,1990\n2,y,2000\n3,x,2020\n"
    dataset = read("user,film\n1,1\n1,2\n1,3\n", nodes, {"id": "film"}, bipartite=True)
    assert dataset.ids == ["1", "2", "3", "source:1"]
    assert dataset.data.x[:, 0].tolist() == [1990, 2000, 2020, 2000]


def attributed(kind=nx.Graph):
    graph = kind()
    for n, name in enumerate("dcbä"):
        graph.add_node(name, side="xy"[n % 2], size=n / 2, rank=n // 2)
    graph.add_weighted_edges_from([("ä", "b", 1.5), ("b", "c", 2), ("c", "d", 4)])
    return graph


def by_igraph(graph, path):
    converted = igraph.Graph.from_networkx(graph, vertex_attr_hashable="name")
    converted.write(str(path))


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        *[("g.graphml", nx.write_graphml), ("g.gml", nx.write_gml)],
        *[("g.graphml", by_igraph), ("g.gml", by_igraph)],
    ],
)
def test_a_graph_file_is_read_alone_or_as_the_edges(name, write, kind):
    write(attributed(kind), path := Path(name))
    expected = {("b", "ä"): 1.5, ("b", "c"): 2, ("c", "d"): 4}
    alone = read(path, None, targets=("side",))
    assert pairs(alone) == pairs(read(path, NODES.replace("\na", "\nä"))) == expected
    assert (alone.data.y.tolist(), alone.is_directed) == ([0, 1, 0, 1], kind is nx.DiGraph)
    assert sorted(each.name for each in alone.layout.features) == ["rank", "size"]


@pytest.mark.parametrize("symmetry", ["general", "symmetric"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_matrix_is_numbered_as_the_nodes_are(first, symmetry):
    matrix = scipy.sparse.coo_array(np.array([[0, 2.5, 0], [2.5, 0, 1], [0, 1, 0]]))
    scipy.io.mmwrite("a.mtx", matrix, symmetry=symmetry)
    a, b, c = map(str, range(first, first + 3))
    assert pairs(read(Path("a.mtx"), labelled([c, a, b]))) == {(a, b): 2.5, (b, c): 1}
    for ids, message in ("12", "List node 0 or node 3"), ("abc", "numbers of its rows"):
        with pytest.raises(ReprolibError, match=f"Matrix Market.*{message}"):
            read(Path("a.mtx"), labelled(ids))


def test_a_matrix_that_is_not_square_has_two_kinds_of_node():
    text = "%%MatrixMarket matrix coordinate pattern general\n2 3 3\n1 1\n1 3\n2 2\n"
    with pytest.raises(ReprolibError, match=r"not square.*--bipartite"):
        read(text, labelled("12"))
    data = read(text, labelled("12"), bipartite=True).data
    assert (data.num_nodes, data.edge_weight) == (5, None)


@pytest.mark.parametrize(
    ("name", "named"),
    [
        *[("e.npz", "NumPy"), ("e.json.gz", "JSON"), ("e.pkl", "pickle"), ("e.GEXF", "GEXF")],
        *[("e.xls", "Excel"), ("e.csv.zip", "archive"), ("e.graphml", "Cannot read")],
    ],
)
def test_a_format_that_is_not_read_is_named(name, named):
    Path(name).write_text("a b\n")
    for edges, nodes in (Path(name), NODES), ("a b\n", Path(name)), (Path(name), None):
        with pytest.raises(ReprolibError, match=named):
            read(edges, nodes)


@pytest.mark.parametrize("seed", range(5))
def test_neither_the_order_of_rows_nor_the_names_of_ids_change_the_graph(seed):
    draw = random.Random(seed)
    rows = [(*draw.sample(range(12), 2), draw.random()) for _ in range(300)]
    found = []
    for spell in "n{}", "#{}", "%{}", "{}", "00{}":
        draw.shuffle(rows)
        names = [spell.format(n) for n in draw.sample(range(12), 12)]
        nodes = labelled(draw.sample(names[:9], 9))
        dataset = read("".join(f"{names[a]} {names[b]} {w}\n" for a, b, w in rows), nodes)
        joined = {frozenset(map(names.index, ends)): w for ends, w in pairs(dataset).items()}
        found.append((joined, dataset.is_directed))
    assert all(each == found[0] for each in found)
