"""A saved model, on its training data and on new data."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.data import Batch
from user_files import BRIEF, FILES, papers_on, rings_and_stars, rows, write_molecules, write_tu

import reprolib
from reprolib.registry import applicable

BARE = "--nodes bare.csv --edges edges.csv"
KEEP = "--seeds 2 --save m.model --predictions trained.csv"
# AGCN joins every pair of nodes, and the Spectral Network refuses another graph.
LOCAL = [name for name in applicable("nodes", False) if name not in ("agcn", "spectral-network")]
COUNTING = ["size-only", "wl-kernel"]


@pytest.fixture(autouse=True)
def without_baselines(monkeypatch):
    """They would take most of the time, and are not saved."""
    monkeypatch.setattr("reprolib.api._train_baselines", lambda *_: None)


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def assert_same_rows(new, old):
    """By id. A sum in another order can move a confidence's last digit."""
    new, old = (table(path).set_index("id") for path in (new, old))
    new = new.loc[old.index]
    assert new.prediction.equals(old.prediction)
    assert new.iloc[:, 1].astype(float).to_numpy() == pytest.approx(
        old.iloc[:, 1].astype(float).to_numpy(), abs=2e-4
    )


def grow(nodes):
    """A new component comes first, the rows and columns change places, and the labels go."""
    old = table(nodes).drop(columns="label")
    new = pd.DataFrame({"id": [f"new {n}" for n in range(40)]}).reindex(
        columns=old.columns, fill_value="9e5"
    )
    pd.concat([new, old[::-1]]).iloc[:, ::-1].to_csv(nodes, index=False)
    with Path("edges.csv").open("a") as edges:
        edges.writelines(f"new 0,new {n}\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("method", "network"),
    [(name, "") for name in applicable("nodes", False)]
    + [(name, "--set residual=true --set norm=true") for name in [*papers_on("nodes"), "mlp"]],
)
def test_nodes_get_the_predictions_that_train_wrote_and_keep_them_out_of_reach(
    command, method, network
):
    brief = "" if method == "label-propagation" else "--set epochs=5"
    assert command(f"train {method} {FILES} {brief} {network} {KEEP}")[0] == 0
    assert command(f"predict m.model {FILES} --predictions out.csv")[0] == 0
    assert Path("out.csv").read_bytes() == Path("trained.csv").read_bytes()
    grow("nodes.csv")
    status = command(f"predict m.model {FILES} --predictions out.csv")[0]
    if method == "spectral-network":
        assert "cannot transfer" in status
    else:
        assert len(rows()) == 190
    if method in LOCAL:
        assert_same_rows("out.csv", "trained.csv")


@pytest.mark.parametrize("method", ["gcn", "mlp"])
def test_so_do_those_without_features(command, method):
    command(f"train {method} {BARE} --set epochs=20 {KEEP}")
    grow("bare.csv")
    with Path("edges.csv").open("a") as edges:
        edges.writelines(f"joined,0{n}\n" for n in range(60, 66))
    command(f"predict m.model {BARE} --predictions joined.csv")
    Path("edges.csv").write_text(Path("edges.csv").read_text().partition("joined")[0])
    command(f"predict m.model {BARE} --predictions out.csv")
    assert_same_rows("out.csv", "trained.csv")
    assert method == "mlp" or rows("joined.csv")[-1]["prediction"] == "猫"


def test_the_spectral_network_takes_its_own_graph_in_any_order(command):
    command(f"train spectral-network {FILES} --set epochs=5 {KEEP}")
    table("nodes.csv")[::-1].to_csv("nodes.csv", index=False)
    command(f"predict m.model {FILES} --predictions out.csv")
    assert_same_rows("out.csv", "trained.csv")


@pytest.mark.parametrize("method", COUNTING)
def test_counts_mean_the_same_in_another_set_of_graphs(method):
    data = rings_and_stars()
    result = reprolib.train(method, data, seeds=2)
    result.save("m.model")
    some = Batch.from_data_list([data[7], data[2]])
    assert_close(reprolib.load("m.model").probabilities(some), result.probabilities[[7, 2]])
    assert (result.mean == 100) == (method == "wl-kernel")


@pytest.mark.parametrize("method", [m for m in applicable("graphs", True) if m not in COUNTING])
def test_a_molecule_is_predicted_alike_in_the_training_file_and_in_another(command, method):
    write_molecules()
    brief = "--set trees=5" if method == "forest" else BRIEF
    assert command(f"train {method} --smiles m.csv --target heat {brief} {KEEP}")[0] == 0
    command("predict m.model --smiles m.csv --predictions out.csv")
    assert Path("out.csv").read_bytes() == Path("trained.csv").read_bytes()
    first = rows()[0]
    Path("new.csv").write_text(f"SMILES\nC\nnot one\n{first['id']}\n")
    command("predict m.model --smiles new.csv --predictions out.csv")
    assert [bool(row["prediction"]) for row in rows()] == [True, False, True]
    expected = pytest.approx(float(first["prediction"]), rel=1e-4)
    assert float(rows()[2]["prediction"]) == expected
    assert reprolib.load("m.model").predict([first["id"]]).item() == expected


def test_a_tu_folder_needs_no_labels_and_keeps_its_categories(command):
    write_tu()
    kinds = [f"{n % 3}\n" for n in range(rings_and_stars().num_nodes)]
    Path("S_node_labels.txt").write_text("".join(kinds))
    command(f"train gcn --tu . {BRIEF} {KEEP}")
    Path("S_graph_labels.txt").unlink()
    Path("S_node_labels.txt").write_text("".join(["-5\n", *kinds[1:]]))
    assert "did not see: '-5'" in command("predict m.model --tu . --predictions out.csv")[2]
    assert rows()[1:] == rows("trained.csv")[1:]


def test_from_python_with_degrees_that_training_did_not_see():
    data = rings_and_stars()
    small = Batch.from_data_list(data[:12])
    result = reprolib.train("gcn", small, seeds=2, epochs=2, min_steps=0)
    result.save("m.model")
    model = reprolib.load("m.model")
    assert model.predict(small).equal(result.predictions)
    assert_close(model.probabilities(data)[:12], result.probabilities)
    assert torch.load("m.model", weights_only=True)["format"] == 2


def test_mistakes_at_predicting_get_a_message(command):
    command(f"train gcn {FILES} --set epochs=1 {KEEP}")
    saved, content = Path("m.model").read_bytes(), torch.load("m.model")
    with zipfile.ZipFile("m.model") as archive:
        start = saved.index(archive.read(max(archive.infolist(), key=lambda part: part.file_size)))
    Path("flipped").write_bytes(saved[:start] + bytes([saved[start] ^ 1]) + saved[start + 1 :])
    Path("cut").write_bytes(saved[:2000])
    torch.save(content | {"format": 3}, "newer")
    torch.save({"format": 1}, "other")
    Path("mine.py").write_text("open('ran', 'w')")
    torch.save(content | {"method": "mine.py:Net"}, "named")
    table("nodes.csv").drop(columns="b").to_csv("less.csv", index=False)
    for line, message in [
        ("m.model --nodes less.csv --edges edges.csv", "there is no column 'b'"),
        ("m.model --smiles nodes.csv", "as in training: --nodes and --edges"),
        *(
            (f"{name} {FILES}", f"{name} is damaged")
            for name in ("flipped", "cut", "other", "bare.csv")
        ),
        (f"newer {FILES}", "needs a newer reprolib"),
        (f"named {FILES}", "Unknown method"),
        (f"absent {FILES}", "Cannot read absent"),
    ]:
        assert message in command(f"predict {line} --predictions out.csv")[0]
    assert "input files" in command(f"predict m.model {FILES} --predictions m.model")[0]
    line = f"predict m.model {FILES} --method mine.py:Net --predictions mine.py"
    assert "input files" in command(line)[0]
    assert not Path("out.csv").exists()
    assert not Path("ran").exists()
