"""``reprolib train`` and ``reprolib.train`` on a user's data, from end to end."""

import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.utils import from_networkx

import reprolib
from reprolib.datasets import load
from reprolib.protocol.method import common_recipes

NODE_METHODS, GRAPH_METHODS = common_recipes("nodes"), common_recipes("graphs")
FILES = "--nodes nodes.csv --edges edges.csv"
LABELS = ["=1+1", "猫", "-1"]


@pytest.fixture(autouse=True)
def communities(tmp_path, monkeypatch):
    """Three planted groups. The features hint at the group, on very different scales."""
    monkeypatch.chdir(tmp_path)
    graph, group = nx.planted_partition_graph(3, 50, 0.2, 0.005, seed=0), torch.arange(150) // 50
    x = (torch.eye(3)[group] + 0.7 * torch.randn(150, 3)) * torch.tensor([1e-4, 1, 1e5])
    ids = [f"{n:03}" for n in range(149)] + ["@SUM(A1)"]
    labels = ["" if n % 10 == 9 else LABELS[group[n]] for n in range(150)]
    nodes = pd.DataFrame(x.numpy(), columns=list("abc")).assign(id=ids, label=labels)
    nodes.sample(frac=1, random_state=0).to_csv("nodes.csv", index=False)
    nodes[["id", "label"]].to_csv("bare.csv", index=False)
    edges = [(ids[a], ids[b]) for a, b in graph.edges]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv("edges.csv", index=False)
    return Data(x=x, edge_index=torch.tensor(list(graph.edges)).T, y=group)


def rings_and_stars():
    """The class is in the edges alone."""
    shapes = [make(n) for n in range(6, 16) for make in (nx.cycle_graph, nx.star_graph)] * 2
    graphs = [from_networkx(shape) for shape in shapes]
    for place, graph in enumerate(graphs):
        graph.y = torch.tensor([place % 2])
    return Batch.from_data_list(graphs)


def write_tu():
    data = rings_and_stars()
    tables = {"A": data.edge_index.T + 1, "graph_indicator": data.batch + 1}
    for name, rows in (tables | {"graph_labels": 2 * data.y - 1}).items():
        pd.DataFrame(rows.numpy()).to_csv(f"S_{name}.txt", header=False, index=False)


def rows(path="out.csv"):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("method", NODE_METHODS)
def test_each_method_for_nodes_beats_both_baselines(command, method):
    report = json.loads(command(f"train {method} {FILES} --seeds 1 --json")[1])
    majority, no_graph = (report["baselines"][name]["mean"] for name in ("majority", "no_graph"))
    assert report["ci_low"] < report["mean"] <= report["ci_high"]
    assert report["mean"] > max(80, no_graph)
    assert no_graph > majority == 33.3333


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_each_method_for_graphs_learns_their_shapes(method):
    result = reprolib.train(method, rings_and_stars(), seeds=1, min_steps=40)
    assert result.scores == [100]
    assert result.baselines["majority"] == [50]


def test_predictions_use_the_users_ids_and_labels_and_run_no_formula(command):
    status, output, notes = command(f"train gcn {FILES} --seeds 2 --predictions out.csv")
    assert status == 0
    assert all(text in output for text in ("95% interval", "majority class", "no graph"))
    assert "The features are 'a', 'b', 'c'" in notes
    predicted = {row["id"]: row for row in rows()}
    assert len(predicted) == 150
    unlabelled = [predicted[name]["prediction"] for name in ("009", "059", "'@SUM(A1)")]
    assert unlabelled == ["'=1+1", "猫", "-1"]
    assert all(1 / 3 < float(row["confidence"]) <= 1 for row in predicted.values())


def test_a_graph_without_features_is_learned_from_its_edges(command):
    line = "train graphsage --nodes bare.csv --edges edges.csv --seeds 1 --json"
    _, output, notes = command(line)
    report = json.loads(output)
    assert "no features" in notes
    assert report["mean"] > 90
    assert report["baselines"]["no_graph"]["mean"] == 33.3333


def test_a_tu_folder_gets_its_own_labels_back(command):
    write_tu()
    assert command("train gcn --tu . --seeds 1 --set min_steps=40 --predictions out.csv")[0] == 0
    assert [(row["id"], row["prediction"]) for row in rows()[:2]] == [("1", "-1"), ("2", "1")]


def test_molecules_are_predicted_in_the_targets_units_and_a_bad_row_keeps_its_place(command):
    chains = [f"{'C' * n},{1000 + 10 * n}" for n in range(1, 31)]
    Path("m.csv").write_text("\n".join(["smiles,heat", "C1CC,5", "CCCCCCCCCCCC,", *chains]))
    line = "train neural-fp --smiles m.csv --target heat --seeds 1 --set min_steps=100"
    _, output, notes = command(f"{line} --predictions out.csv --json")
    report, (bad, unknown, *others) = json.loads(output), rows()
    assert "line 2: 'C1CC'" in notes
    assert report["metric"] == "rmse"
    assert report["mean"] < report["baselines"]["majority"]["mean"] / 3
    assert (bad["id"], bad["prediction"], len(others)) == ("C1CC", "", 30)
    assert float(unknown["prediction"]) == pytest.approx(1120, abs=25)


@pytest.mark.parametrize(
    "line",
    [
        "gcn --dataset cora-linqs --set max_epochs=20",
        "dcnn --dataset cora-linqs --set max_epochs=1",
        "dgcn --dataset cora-linqs --set epochs=10",
        "lgcn --dataset cora-linqs --set max_epochs=5",
        "monet --dataset cora-linqs --set epochs=30",
        "graphsage --dataset cora-linqs --set epochs=2",
        "dcnn --dataset mutag --set max_epochs=2",
        "agcn --dataset mutag --set steps=10",
    ],
)
def test_the_predictions_for_a_named_data_set_are_those_that_were_scored(command, line):
    report = json.loads(command(f"train {line} --seeds 1 --json --predictions out.csv")[1])
    data = load(report["dataset"]["name"])
    right = [str(data.classes[data.y[int(row["id"])]]) == row["prediction"] for row in rows()]
    assert 100 * sum(right) / len(right) == pytest.approx(report["mean"], abs=1e-3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gcn", "Give one kind of data"),
        ("gcn --nodes nodes.csv", "Give one kind of data"),
        (f"gcn {FILES} --dataset mutag", "Give one kind of data"),
        (f"gcn {FILES} --tu .", "Give one kind of data"),
        (f"gcn {FILES} --target label", "--label-column"),
        ("gcn --nodes absent.csv --edges edges.csv", "Cannot read absent.csv"),
        (f"patchy-san {FILES}", "one graph. These do: spectral-network, chebnet, gcn"),
        (f"gcn {FILES} --set hops=3", "Unknown setting 'hops'"),
        (f"gcn {FILES} --split given", "no split of its own"),
        (f"gcn {FILES} --split planetoid-random", "too few labelled examples"),
        (f"gcn {FILES} --predictions ./nodes.csv", "one of the input files"),
        (f"gcn {FILES} --predictions absent/out.csv", "a folder that exists"),
        (f"gcn {FILES} --set learning_rate=1e6", "diverged"),
        (f"graphsage {FILES} --set learning_rate=1e30", "diverged"),
        ("gcn --dataset mutag --set learning_rate=1e6", "diverged"),
        ("chebnet --dataset mnist-5k --predictions out.csv", "not for mnist-5k"),
    ],
)
def test_a_mistake_gets_a_message_and_loses_nothing(command, line, message):
    before = {path: path.read_bytes() for path in Path().glob("*.csv")}
    assert message in command(f"train {line}")[0]
    assert {path: path.read_bytes() for path in Path().glob("*.csv")} == before


def start(line, absent=(), **environment):
    script = f"import sys; sys.modules |= dict.fromkeys({absent}); import reprolib.__main__"
    return subprocess.Popen(
        [sys.executable, "-c", script, "train", *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def test_files_need_none_of_the_books_packages_and_ctrl_c_keeps_the_finished_runs():
    absent = ["jupyter_book", "papermill", "myst_nb", "pooch", "rdkit", "igraph", "matplotlib"]
    process = start(f"gcn {FILES} --seeds 30 --json --predictions out.csv", absent)
    next(line for line in process.stderr if "of 30 runs" in line)
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert 3 <= len(json.loads(output)["scores"]) < 30
    assert len(rows()) == 150


def test_stacking_keeps_the_scores_and_a_method_that_cannot_says_so(command, communities):
    line = f"{FILES} --seeds 3 --set epochs=10 --json"
    alone, stacked = (json.loads(command(f"train gcn {line} --stack {n}")[1]) for n in (1, 3))
    assert (stacked["scores"], stacked["baselines"]) == (alone["scores"], alone["baselines"])
    status, _, notes = command(f"train dcnn {line} --stack 3")
    assert status == 0
    assert "dcnn: 3 runs cannot be stacked" in notes
    result = reprolib.train("dcnn", communities, seeds=2, stack=2, epochs=1)
    assert "dcnn cannot be stacked" in result.notes[-1]


def test_the_hash_seed_changes_nothing(command):
    write_tu()
    line = "patchy-san --tu . --seeds 1 --set min_steps=0 --set epochs=2 --predictions {}.csv"
    other = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    start(line.format(1), PYTHONHASHSEED=other).communicate()
    command(f"train {line.format(2)}")
    assert rows("1.csv") == rows("2.csv")


def test_the_function_respects_masks_and_leaves_its_input_alone(communities):
    part = torch.arange(150) % 3
    communities.train_mask, communities.val_mask, communities.test_mask = (
        part == torch.arange(3)[:, None]
    )
    before, state = communities.clone(), torch.get_rng_state()
    result = reprolib.train("gcn", communities, seeds=1, hidden=8)
    right = (result.predictions == communities.y)[communities.test_mask]
    assert result.mean == pytest.approx(100 * right.float().mean().item())
    assert torch.equal(state, torch.get_rng_state())
    assert all(torch.equal(value, communities[name]) for name, value in before)


@pytest.mark.parametrize("method", NODE_METHODS)
def test_weights_are_used_or_the_user_is_told(communities, method):
    plain = reprolib.train(method, communities, seeds=1, epochs=5)
    communities.edge_weight = torch.rand(communities.num_edges)
    weighted = reprolib.train(method, communities, seeds=1, epochs=5)
    told = any("does not use" in note for note in weighted.notes)
    assert torch.equal(plain.probabilities, weighted.probabilities) == told
