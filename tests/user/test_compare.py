"""Tuning, the verdict, and a reader's own network."""

import json
from pathlib import Path

import pytest
import torch
from user_files import FILES, rings_and_stars, rows
from torch_geometric.nn import GCN, global_add_pool

import reprolib
from reprolib.protocol.controls import LabelPropagation, Mlp
from reprolib.protocol.tuning import candidates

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
    with open("made", "a") as made:
        made.write("x")
        if made.tell() == 3:
            raise KeyboardInterrupt
    return My_Net(in_channels, out_channels, 8)
"""
BRIEF = "--seeds 3 --trials 2 --set epochs=30"


def test_candidates_are_distinct_start_at_the_defaults_and_grow_with_the_budget():
    few, many = candidates(Mlp(""), 3), candidates(Mlp(""), 24, fixed=["hidden"])
    assert (few[0], few) == ({}, candidates(Mlp(""), 8)[:3])
    assert len({Mlp("").override(each) for each in many}) == 24
    assert not any("hidden" in each for each in many)
    assert len(candidates(LabelPropagation(""), 40)) == 25


def test_a_helpful_graph_is_found_and_the_winner_is_kept(command):
    line = f"compare gcn {FILES} {BRIEF} --seeds 3 --json --predictions out.csv --save m.model"
    found = json.loads(command(line)[1])
    (gcn, mlp), (test,) = found["rows"], found["differences"]
    assert (gcn["method"], mlp["method"], gcn["trials"], gcn["recorded"]) == (
        "gcn",
        "mlp",
        2,
        False,
    )
    assert test["ci_low"] < test["difference"] == pytest.approx(gcn["mean"] - mlp["mean"])
    assert found["graph_helps"]
    assert found["verdict"].startswith("Use gcn")
    changes = " ".join(f"--set {name}={value}" for name, value in gcn["settings"].items())
    again = command(f"train gcn {FILES} --seeds 3 {changes} --json --predictions again.csv")[1]
    assert (json.loads(again)["scores"], rows("again.csv")) == (gcn["scores"], rows())


def test_a_harmful_graph_is_found_for_a_measurement(communities):
    communities.x = torch.randn(150, 1)
    communities.y = 1e-9 * communities.x[:, 0]
    found = reprolib.compare(["gcn", "dgcn"], communities, trials=1, seeds=4, epochs=50)
    assert found.verdict.startswith("Use mlp")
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
    assert (
        "Use mine.py:My_Net" in command(f"compare mine.py:My_Net {FILES} {BRIEF} --latex t.tex")[1]
    )
    assert r"mine.py:My\_Net &" in Path("t.tex").read_text()


@pytest.mark.parametrize(
    ("verb", "edited", "made_again"),
    [
        ("train", None, 1),
        ("compare --trials 2", None, 2),
        ("train", "mine.py", 3),
        ("train", "helper.py", 3),
        ("train", "edges.csv", 3),
    ],
)
def test_an_interrupted_model_resumes_unless_its_code_or_data_changed(
    command, tmp_path, verb, edited, made_again
):
    Path("mine.py").write_text(MINE + COUNTED)
    Path("helper.py").touch()
    line = f"{verb} mine.py:make {FILES} --seeds 3 --set epochs=5 --predictions"
    assert command(f"{line} part.csv")[0] == 130
    if edited:
        with Path(edited).open("a") as file:
            file.write("000,100\n" if edited == "edges.csv" else "# An edit.\n")
    status, _, notes = command(f"{line} resumed.csv")
    assert (status, Path("made").read_text().count("x") - 3) == (0, made_again)
    assert ("resuming" in notes) == (edited is None)
    assert list((tmp_path / "cache" / "outside").glob("*/*")) == [] or edited == "edges.csv"
    command(f"{line} afresh.csv")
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
