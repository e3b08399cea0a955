"""Tuning, the verdict, and a custom model."""

import json
import re
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import GCN, global_add_pool
from user_files import FILES, rings_and_stars, rows

import reprolib

MINE = """\
import torch
import torch.nn.functional as F
from torch_geometric.nn import GCNConv


class My_Net(torch.nn.Module):
    space = {"slope": [0.0, 0.2]}

    def __init__(self, in_channels, out_channels, hidden, dropout=0.5, slope=0.0):
        super().__init__()
        self.first, self.second = GCNConv(-1, hidden), GCNConv(hidden, out_channels)
        self.dropout, self.slope = dropout, slope

    def forward(self, x, edge_index):
        h = F.leaky_relu(self.first(x, edge_index), self.slope)
        return self.second(F.dropout(h, self.dropout, self.training), edge_index)
"""
COUNTED = """

def make(in_channels, out_channels):
    network, steps = My_Net(in_channels, out_channels, 8), []

    def count(gradient):
        steps.append(gradient)
        if len(steps) == 2:  # Only a run takes a second step.
            with open("made", "a") as made:
                made.write("x")
                if made.tell() == 3:
                    raise KeyboardInterrupt

    network.second.bias.register_hook(count)
    return network
"""
BRIEF = "--seeds 3 --trials 2 --set epochs=30"


def test_an_interruption_replaces_no_file(command):
    Path("mine.py").write_text(MINE + COUNTED)
    Path("m.model").write_text("a good model")
    line = f"compare mine.py:make {FILES} {BRIEF} --save m.model --predictions out.csv"
    status, _, notes = command(line)
    assert (status, Path("m.model").read_text(), len(rows())) == (130, "a good model", 150)
    assert "m.model is left as it was" in notes


def test_the_books_methods_resume_too(command, monkeypatch):
    line = f"train gcn {FILES} --seeds 2 --set epochs=5 --json"
    with monkeypatch.context() as patch:
        patch.setattr("reprolib.api._train_baselines", Mock(side_effect=KeyboardInterrupt))
        status, first, _ = command(line)
    _, second, notes = command(line)
    assert (status, "resuming, with 2 runs" in notes) == (130, True)
    assert json.loads(first)["metrics"] == json.loads(second)["metrics"]
    assert "resuming" not in command(line)[2]


def test_a_helpful_graph_is_found_and_the_winner_is_kept(command):
    line = f"compare gcn {FILES} {BRIEF} --seeds 3 --json --predictions out.csv --save m.model"
    found = json.loads(command(line)[1])
    (gcn, baseline, *others), test = found["rows"], found["differences"][0]
    assert (gcn["method"], gcn["trials"], gcn["recorded"]) == ("gcn", 2, False)
    assert {row["method"] for row in (baseline, *others)} == {"mlp", "linear", "boosting"}
    assert test["ci_low"] < test["difference"] == pytest.approx(gcn["mean"] - baseline["mean"])
    assert found["graph_helps"]
    assert found["verdict"].startswith("Use gcn")
    for seed, chosen in enumerate(gcn["chosen"]):
        changes = " ".join(f"--set {name}={value}" for name, value in chosen.items())
        again = command(f"train gcn {FILES} --seeds {seed + 1} {changes} --json")[1]
        assert json.loads(again)["scores"][seed] == gcn["scores"][seed]
    command(f"predict m.model {FILES} --predictions again.csv")
    assert rows("again.csv") == rows()


def test_a_saved_winner_has_each_splits_own_network(communities):
    best = reprolib.compare("gcn", communities, trials=6, seeds=3, epochs=20).benchmark.results
    (result,) = (each for each in best if each.method.name == "gcn")
    assert len({str(each) for each in result.chosen}) == 3
    result.save("m.model")
    each_run = torch.stack([run.outcome.predictions.values for run in result.runs])
    assert_close(reprolib.load("m.model").probabilities(communities), each_run.mean(dim=0))


def test_several_data_sets_make_one_table(command):
    data = "--dataset mutag --dataset freesolv --split random"
    line = f"compare gin {data} --seeds 2 --trials 2 --set epochs=1 --set min_steps=0"
    status, printed, _ = command(f"{line} --json --latex t.tex --all-trials all.csv")
    assert (status, [each["metric"] for each in json.loads(printed)]) == (0, ["accuracy", "rmse"])
    table = Path("t.tex").read_text()
    assert re.search(r"Method & MUTAG, accuracy .* & FreeSolv, RMSE", table)
    assert (table.count(r"\textbf"), table.count("GIN &")) == (2, 1)
    assert sum(row["method"] == "gin" for row in rows("all.csv")) == 2 * 2 * 2
    assert "for one data set" in command(f"{line} --save m.model")[0]
    assert "given twice" in command(f"train gin {data}")[0]


def test_a_harmful_graph_is_found_for_a_regression_target(communities):
    communities.x = torch.randn(150, 1)
    communities.y = 1e-9 * communities.x[:, 0]
    found = reprolib.compare(["gcn", "dgcn"], communities, trials=1, seeds=4, epochs=50, keep=[0])
    assert found.verdict.startswith("Use linear")
    assert "The graph does not help" in found.verdict
    assert found.differences[0]["difference"] > 0
    assert "dgcn is left out" in found.best.notes[-1]


def test_test_labels_choose_nothing(communities):
    communities.test_mask = torch.arange(150) % 3 == 0
    honest = reprolib.compare("gcn", communities, trials=3, seeds=1, epochs=10)
    communities.y[::3] = communities.y[::3].roll(20)
    spoiled = reprolib.compare("gcn", communities, trials=3, seeds=1, epochs=10)
    assert spoiled.best.probabilities.equal(honest.best.probabilities)
    assert spoiled.best.mean != honest.best.mean


def test_an_ordinary_model_is_fixed_by_its_seed_saved_and_compared(command):
    Path("mine.py").write_text(MINE)
    line = f"train mine.py:My_Net {FILES} --seeds 2 --set epochs=10 --set slope=0.1"
    command(f"{line} --predictions one.csv --save m.model")
    torch.manual_seed(5)
    command(f"{line} --predictions two.csv --jobs 2")
    predict = f"predict m.model {FILES} --predictions out.csv"
    assert "Name it again" in command(predict)[0]
    command(f"{predict} --method mine.py:My_Net")
    assert rows("one.csv") == rows("two.csv") == rows()
    printed = command(f"compare mine.py:My_Net {FILES} {BRIEF} --latex t.tex")[1]
    assert "Use mine.py:My_Net" in printed
    assert re.search(r"mine.py:My_Net minus \w+ +\+[\d.]+ \[.*\] +[<\d]", printed)
    assert r"My\_Net & \textbf" in Path("t.tex").read_text()


@pytest.mark.parametrize(
    ("verb", "edited", "made_again"),
    [
        ("train", None, 1),
        ("compare --trials 2", None, 4),
        ("train", "mine.py", 3),
        ("train", "helper.py", 3),
        ("train", "edges.csv", 3),
    ],
)
def test_an_interrupted_model_resumes_unless_its_code_or_data_changed(
    command, tmp_path, few_trees, verb, edited, made_again
):
    Path("mine.py").write_text(MINE + COUNTED)
    Path("helper.py").touch()
    line = f"{verb} mine.py:make {FILES} --seeds 3 --set epochs=5"
    assert command(line)[0] == 130
    if edited:
        with Path(edited).open("a") as file:
            file.write("000,100\n" if edited == "edges.csv" else "# An edit.\n")
    status, _, notes = command(f"{line} --predictions resumed.csv")
    assert (status, Path("made").read_text().count("x") - 3) == (0, made_again)
    assert ("resuming" in notes) == (edited is None)
    assert len(list((tmp_path / "cache" / "runs").iterdir())) == bool(edited)
    command(f"{line} --predictions afresh.csv")
    assert rows("resumed.csv") == rows("afresh.csv")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("first(x, ", "first(x.T, ", "mine.py, line 15:\n  h = F.leaky_relu"),
        ("import torch\n", "import absent\n", "line 1:\n  import absent\nModuleNotFoundError"),
        (
            "hidden, out_channels",
            "hidden, 7",
            "here of shape (150, 3), and returned shape (150, 7)",
        ),
        ("hidden, dropout", "hidden, size, dropout", "'size' of mine.py:My_Net needs a default"),
        ("class My_Net", "class Other", "has no class or function 'My_Net'"),
    ],
)
def test_a_failing_model_gets_a_short_message(command, old, new, message):
    Path("mine.py").write_text(MINE.replace(old, new))
    assert message in command(f"train mine.py:My_Net {FILES} --seeds 1")[0]


def test_a_function_makes_a_model_for_graphs():
    class Pooled(GCN):
        def forward(self, x, edge_index, batch):
            return global_add_pool(super().forward(x, edge_index), batch)

    def make(in_channels, out_channels, hidden=8):
        return Pooled(in_channels, hidden, 2, out_channels)

    result = reprolib.train(make, rings_and_stars(), seeds=1, min_steps=60, learning_rate=0.03)
    result.save("m.model")
    assert result.scores == [100]
    assert reprolib.load("m.model", make).predict(rings_and_stars()).equal(result.predictions)
