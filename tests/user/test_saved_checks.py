"""A saved model notices changed code, changed units and another graph, and matches rows by id."""

from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data
from user_files import FILES, rings_and_stars, rows

import reprolib
from reprolib import paths
from reprolib.errors import ReprolibError
from reprolib.models.training_graph import TrainingGraph
from reprolib.models.units import check_units, units_of

RELEASED = Path(__file__).parents[1] / "released"
BARE = "--nodes bare.csv --edges edges.csv"
KEEP = "--seeds 2 --save m.model --predictions trained.csv"
PREDICT = f"predict m.model --method mine.py:Net {FILES} --predictions out.csv"
MINE = """\
import torch
import torch.nn.functional as F
from torch_geometric.nn import GCNConv, global_mean_pool


class Net(torch.nn.Module):
    def __init__(self, in_channels, out_channels, width=8):
        super().__init__()
        self.first, self.second = GCNConv(in_channels, width), GCNConv(width, out_channels)
        pass

    def forward(self, x, edge_index, batch=None):
        h = self.second(F.leaky_relu(self.first(x, edge_index), 0.1), edge_index)
        return h if batch is None else global_mean_pool(h, batch)
"""


@pytest.fixture(autouse=True)
def without_baselines(monkeypatch):
    monkeypatch.setattr("reprolib.api._train_baselines", lambda *_: None)


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def by_id(path):
    return {row["id"]: row["prediction"] for row in rows(path)}


@pytest.mark.parametrize("examples", ["nodes", "graphs"])
def test_changed_code_is_a_stop_and_a_rename_is_none(communities, examples):
    data, brief = (
        (communities, {}) if examples == "nodes" else (rings_and_stars(), {"min_steps": 0})
    )
    Path("mine.py").write_text(MINE)
    result = reprolib.train("mine.py:Net", data, seeds=1, epochs=5, **brief)
    result.save("m.model")
    for old, new in [
        ("pass", "pass  # A comment."),
        ("first", "conv1"),
        ("width", "units"),
        ("h = ", "h = 1.0 * "),
    ]:
        Path("other.py").write_text(MINE.replace(old, new).replace("Net", "Renamed"))
        model = reprolib.load("m.model", "other.py:Renamed")
        assert model.probabilities(data).equal(result.probabilities)
    for old, new in [
        ("h = ", "h = -"),
        ("0.1", "0.2"),
        ("channels, width)", "channels, width, add_self_loops=False)"),
        ("channels, width)", "channels, width, bias=False)"),
        ("first(x", "first(x.T"),
    ]:
        Path("mine.py").write_text(MINE.replace(old, new))
        with pytest.raises(ReprolibError, match="has changed since"):
            reprolib.load("m.model", "mine.py:Net")


@pytest.mark.parametrize(
    ("own", "used"),
    [
        ("torch.nn.Embedding(150, in_channels)", "self.own.weight"),
        ("torch.nn.Embedding(999, in_channels)", "x + self.own(torch.arange(len(x)))"),
    ],
)
def test_weights_for_each_node_follow_its_id(command, own, used):
    code = MINE.replace("pass", f"self.own = {own}").replace("first(x", f"first({used}")
    Path("mine.py").write_text(code)
    assert command(f"train mine.py:Net {FILES} --set epochs=10 {KEEP}")[0] == 0
    table("nodes.csv").sort_values("id").to_csv("nodes.csv", index=False)
    assert command(PREDICT)[0] == 0
    assert by_id("out.csv") == by_id("trained.csv")
    Path("mine.py").write_text(code.replace("h = ", "h = -"))
    assert "has changed since" in command(PREDICT)[0]
    Path("mine.py").write_text(code)
    with Path("nodes.csv").open("a") as nodes:
        nodes.write("0,0,0,new,\n")
    assert "weights for each of the 150 nodes" in command(PREDICT)[0]


def test_a_model_that_goes_by_the_order_of_rows_keeps_it_and_still_transfers(command):
    """Each node takes the features of its first neighbour."""
    first = (
        "edge_index[0].new_zeros(len(x)).scatter_reduce(0, *edge_index, 'amin', include_self=False)"
    )
    Path("mine.py").write_text(MINE.replace("first(x", f"first(x[{first}]"))
    command(f"train mine.py:Net {FILES} --set epochs=10 {KEEP}")
    table("nodes.csv")[::-1].to_csv("nodes.csv", index=False)
    assert command(PREDICT)[0] == 0
    assert table("out.csv")[::-1].to_numpy().tolist() == table("trained.csv").to_numpy().tolist()
    ("new" + table("edges.csv")).to_csv("edges.csv", index=False)
    table("nodes.csv").assign(id=lambda t: "new" + t.id).to_csv("nodes.csv", index=False)
    assert command(PREDICT)[0] == 0


def test_another_unit_is_a_stop_that_names_the_column(command, communities):
    command(f"train gcn {FILES} --set epochs=1 {KEEP}")
    line, nodes = f"predict m.model {FILES} --predictions out.csv", table("nodes.csv")
    nodes.assign(b=nodes.b.astype(float) * 1000).to_csv("nodes.csv", index=False)
    assert "'b' seems to be in another unit" in command(line)[0]
    assert not Path("out.csv").exists()
    assert command(f"{line} --allow-shift")[0] == 0
    communities.edge_weight = 1 + torch.rand(communities.num_edges)
    model = reprolib.train("gcn", communities, seeds=1, epochs=1).model
    for part, name in [("edge_weight", "edge_weight"), ("x", "column 0 of x")]:
        communities[part] = communities[part] / 100
        with pytest.raises(ReprolibError, match=f"'{name}' seems .* smaller"):
            model.predict(communities)
    model.predict(communities, allow_shift=True)


def columns(count):
    """Centred, narrow, heavy-tailed, small counts, rare indicators, and years."""
    normal = torch.randn(count, 3)
    return torch.column_stack(
        [
            *(normal[:, 0], 70 + 10 * normal[:, 1], (2 * normal[:, 2]).exp()),
            *(torch.poisson(torch.ones(count)), torch.rand(count) < 0.1),
            torch.randint(2010, 2020, (count,)),
        ]
    )


def is_stopped(units, x):
    try:
        check_units(units, Data(x=x, y=x[:, 0]), [])
    except ReprolibError:
        return True
    return False


def test_only_a_changed_unit_is_taken_for_one():
    units = units_of(Data(x=(x := columns(300))))
    assert not any(is_stopped(units, columns(n)) for n in (1, 2, 3, 5, 20, 1000) for _ in range(50))
    assert not is_stopped(units, torch.cat([columns(9), 1e9 * columns(1)]))
    assert not is_stopped(units, torch.cat([x, 1000 * columns(3000)]))
    assert not is_stopped(units, x + 30 * torch.eye(6)[5])
    changes = [(column, factor) for column in range(6) for factor in (0.001, 100)]
    for column, factor in [*changes, (0, 10), (1, 2.2)]:
        assert is_stopped(units, columns(200) * torch.where(torch.arange(6) == column, factor, 1))


@pytest.mark.parametrize("method", ["gcn --set epochs=1", "label-propagation"])
def test_a_model_that_knows_nodes_refuses_an_unrelated_graph(command, method):
    command(f"train {method} {BARE} {KEEP}")
    line, edges = f"predict m.model {BARE} --predictions out.csv", table("edges.csv")
    other = edges.assign(target=edges.target.sample(frac=1, random_state=0).to_numpy())
    for related in (pd.concat([edges, other]), edges[::3]):
        related.to_csv("edges.csv", index=False)
        assert command(line)[0] == 0
    other.to_csv("edges.csv", index=False)
    assert "another graph" in command(line)[0]
    assert command(f"{line} --allow-shift")[0] == 0


@pytest.mark.parametrize(("nodes", "density"), [(30, 0.1), (60, 0.6), (2000, 0.003)])
def test_the_sketch_tells_growth_from_chance(nodes, density):
    one, other = (
        torch.tensor(list(nx.fast_gnp_random_graph(nodes, density, seed).edges)).T
        for seed in (0, 1)
    )
    graph, same = TrainingGraph.of(None, Data(edge_index=one, num_nodes=nodes)), torch.arange(nodes)
    assert len(graph.sketch) <= 256
    assert graph.is_related(same, torch.cat([one, other], dim=1))
    assert not graph.is_related(same, other)


def test_format_1_has_the_checks_that_its_content_allows(command):
    edges, nodes = paths.DATA / "example/edges.csv", pd.read_csv(RELEASED / "featured.csv")
    name = torch.load(path := RELEASED / "models/featured_gcn.model")["features"][0]["name"]
    nodes.assign(**{name: nodes[name] * 1000}).to_csv("nodes.csv", index=False)
    line = "--predictions out.csv --nodes nodes.csv --edges"
    assert f"{name!r} seems" in command(f"predict '{path}' {line} '{edges}'")[0]
    bare = f"predict '{RELEASED}/models/bare_gcn.model' {line}"
    assert "edges differ" not in command(f"{bare} '{edges}'")[2]
    pd.read_csv(edges)[1:].to_csv("edges.csv", index=False)
    assert "edges differ" in command(f"{bare} edges.csv")[2]
