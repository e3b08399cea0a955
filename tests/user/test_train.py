"""``reprolib train`` and ``reprolib.train`` on a user's data, from end to end."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data
from user_files import BRIEF, FILES, papers_on, rings_and_stars, rows, write_molecules, write_tu

import reprolib
from reprolib.allocation import QUICK_START

NODE_METHODS, GRAPH_METHODS = papers_on("nodes"), papers_on("graphs")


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


def test_the_majority_class_is_found_though_the_training_set_is_balanced():
    y = torch.tensor([0, 0, 1, 1] + [0, 1, 1, 1] * 10)
    rows = torch.arange(len(y))
    masks = {"train_mask": rows < 4, "val_mask": (rows >= 4) & (rows < 24), "test_mask": rows >= 24}
    data = Data(x=torch.rand(len(y), 2), edge_index=torch.stack([rows, rows.roll(1)]), y=y, **masks)
    assert reprolib.train("gcn", data, seeds=1, epochs=2).baselines["majority"] == [75]


def test_predictions_use_the_users_ids_and_labels_and_run_no_formula(command):
    status, output, notes = command(f"train gcn {FILES} --seeds 2 --predictions out.csv")
    assert status == 0
    assert all(text in output for text in ("95% interval", "majority class", "no graph"))
    assert "The features are 'a', 'b', 'c'" in notes
    predicted = {row["id"]: row for row in rows()}
    assert len(predicted) == 150
    unlabelled = [predicted[name]["prediction"] for name in ("009", "059", "'@SUM(A1)")]
    assert unlabelled == ["'=1+1", "猫", "-2"]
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
    ("line", "message"),
    [
        ("gcn", "Give one kind of data"),
        ("gcn --nodes nodes.csv", "Give one kind of data"),
        (f"gcn {FILES} --dataset mutag", "Give one kind of data"),
        (f"gcn {FILES} --tu .", "Give one kind of data"),
        (f"gcn {FILES} --target label", "--label-column"),
        ("gcn --nodes absent.csv --edges edges.csv", "Cannot read absent.csv"),
        (f"patchy-san {FILES}", "one graph. These do: spectral-network, chebnet, gcn"),
        (f"gcn {FILES} --nodes bare.csv", "--nodes takes one value"),
        (f"gcn {FILES} --set hidden=8 --set hidden=16", "hidden is given twice"),
        (f"gcn {FILES} --set width=16", "Unknown hyperparameter 'width'"),
        (f"gcn {FILES} --set backbone=paper --set norm=true", "Use backbone=shared"),
        (f"agcn {FILES} --set backbone=paper", "Unknown backbone"),
        (f"mlp {FILES} --protocol paper", "has no paper's protocol"),
        (f"gcn {FILES} --protocol mine", "Unknown protocol"),
        (f"gcn {FILES} --label-column absent --label-column label", "no column 'absent'"),
        (f"gcn {FILES} --metric rmse", "Unknown metric for classification"),
        (f"gcn {FILES} --task ranking", "Unknown task"),
        (f"gcn {FILES} --split scaffold", "for molecules"),
        (f"gcn {FILES} --encoding klingon", "unknown encoding"),
        (f"gcn {FILES} --save out --predictions out", "same name"),
        (f"dgcn {FILES} --label-column a --ignore label", "only for one column of classes"),
        (f"gcn {FILES} --set hops=3", "Unknown hyperparameter 'hops'"),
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
    script = (
        f"import sys; sys.modules |= dict.fromkeys({absent}); import reprolib.study.execution as e;"
        "e.QUIET_SECONDS = 0; import reprolib.__main__"
    )
    return subprocess.Popen(
        [sys.executable, "-c", f"{QUICK_START}; {script}", "train", *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def test_files_need_none_of_the_books_packages_and_ctrl_c_keeps_the_finished_runs():
    absent = ["jupyter_book", "papermill", "myst_nb", "pooch", "rdkit", "igraph", "matplotlib"]
    process = start(f"gcn {FILES} --seeds 30 --json --predictions out.csv", absent)
    next(line for line in process.stderr if "3 of 30 runs" in line)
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


@pytest.mark.parametrize("data", [FILES, "--dataset cora-linqs"])
def test_a_network_that_cannot_fit_is_refused_before_it_is_made(command, monkeypatch, data):
    monkeypatch.setattr("reprolib.training.memory.memory", lambda: 16e9)
    assert "are 16 GB" in command(f"train gcn {data} --set hidden=4096 --set layers=100")[0]


def test_the_backbone_chooses_the_network_and_one_that_is_implied_is_reported(communities):
    paper, shared, implied, named = (
        reprolib.train("gcn", communities, seeds=1, epochs=1, hidden=np.int64(8), **overrides)
        for overrides in (
            {"residual": False},
            {"backbone": "shared"},
            {"norm": True},
            {"norm": True, "backbone": "shared"},
        )
    )
    assert [each.hyperparameters["backbone"] for each in (paper, implied)] == ["paper", "shared"]
    assert ["embed.weight" in each.model.runs[0].weights for each in (paper, shared)] == [
        False,
        True,
    ]
    assert implied.probabilities.equal(named.probabilities)
    assert "in the shared backbone" in implied.notes[-1]


def test_a_result_does_not_follow_later_changes_to_the_data(communities):
    expected = reprolib.train("gcn", communities, seeds=1, epochs=5).probabilities
    result = reprolib.train("gcn", communities, seeds=1, epochs=5)
    communities.x.zero_()
    assert result.probabilities.equal(expected)


def test_arrays_and_lists_give_the_result_of_tensors(communities):
    communities.test_mask, communities.edge_weight = (
        torch.arange(150) % 3 == 0,
        torch.rand(communities.num_edges),
    )
    expected = reprolib.train("gcn", communities, seeds=1, epochs=5)
    plain = Data(**{name: value.numpy() for name, value in communities}, colour="red")
    plain.test_mask, plain.edge_attr = plain.test_mask.tolist(), torch.ones(communities.num_edges)
    plain.y = plain.y.copy()
    plain.y[::3] = np.roll(plain.y[::3], 20)
    result = reprolib.train("gcn", plain, seeds=1, epochs=5)
    assert result.probabilities.equal(expected.probabilities)
    assert result.scores != expected.scores
    assert "not used: 'colour'" in " ".join(result.notes)
    assert "does not use edge_attr" in " ".join(result.notes)


def test_far_apart_labels_are_a_class_each(communities):
    communities.y *= 50_000
    result = reprolib.train("gcn", communities, seeds=1, epochs=30)
    assert result.probabilities.shape == (150, 3)
    assert (result.predictions == communities.y).float().mean() > 0.8


def test_the_metric_chooses_the_epoch_and_guessing_is_called_so(communities):
    communities.y = (torch.randperm(150) < 15).long()
    by = {
        name: reprolib.train("gcn", communities, seeds=3, stack=3, epochs=40, metric=name)
        for name in ("accuracy", "AUC")
    }
    assert by["AUC"].scores == by["AUC"].metrics["auc"] != by["accuracy"].metrics["auc"]
    assert (
        by["AUC"].baselines["majority"] == by["accuracy"].metrics["balanced_accuracy"] == [50] * 3
    )
    assert "Nothing was learned" in " ".join(by["accuracy"].notes)
    alone = reprolib.train("gcn", communities, seeds=3, epochs=40, metric="auc")
    assert alone.scores == pytest.approx(by["AUC"].scores)


@pytest.mark.parametrize("method", sorted(NODE_METHODS.keys() - {"dgcn"} | {"mlp"}))
def test_nodes_can_have_a_regression_target(communities, method):
    communities.y = 1e-9 * (communities.x[:, 1].double() + 3 * communities.y)
    communities.y[::10] = torch.nan
    result = reprolib.train(method, communities, seeds=1, epochs=40, learning_rate=0.03)
    assert 0 < result.mean < 0.9 * result.baselines["majority"][0]
    assert result.predictions.mean() == pytest.approx(3.3e-9, rel=0.3)


@pytest.mark.parametrize(
    ("targets", "metric", "columns"),
    [
        ("--target long --target ether", "auc", ["long_prediction", "long_confidence"]),
        ("--target kd --target heat", "rmse", ["kd_prediction", "kd_plus_minus"]),
    ],
)
def test_several_targets_are_all_learned(command, targets, metric, columns):
    write_molecules()
    line = f"train gcn --smiles m.csv {targets} --seeds 1 --set min_steps=60 --predictions out.csv"
    report = json.loads(command(f"{line} --json")[1])
    assert (report["metric"], list(rows()[0])[1:3], len(rows()[0])) == (metric, columns, 5)
    first, second = report["targets"].values()
    forest = report["baselines"]["forest"]["mean"]
    if metric == "auc":
        assert min(first, second, forest) > 80
    else:
        assert (0 < first < 1e-9, second < 10, forest < 5) == (True, True, True)


def test_what_could_mislead_is_warned_of(command):
    nodes = pd.read_csv("nodes.csv", dtype=str, keep_default_na=False)
    part = np.where(nodes.label == "猫", "val", "train")
    part[::4], part[1::4], part[2] = "test", "train", ""
    nodes.assign(phone=np.arange(150) * 7919 + 10**9, split=part).to_csv("nodes.csv", index=False)
    line = f"train gcn {FILES} --seeds 1 --set epochs=1"
    given, drawn = command(line)[2], command(f"{line} --split random")[2]
    assert "Left out 'phone': it looks like an identifier" in given
    assert "'猫' is 100% of the validation set" in given
    assert [text in drawn for text in ("classes shift", "in no part")] == [False, False]
    assert "in no part of the given split" in given


def test_a_failed_write_leaves_the_earlier_files_and_is_named(command):
    line = f"train gcn {FILES} --seeds 1 --set epochs=1"
    command(f"{line} --predictions out.csv --save out.model")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        errors = [
            command(f"{line} {flag}")[0] for flag in ("--predictions out.csv", "--save out.model")
        ]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert ["Cannot write out.csv" in errors[0], "Cannot write out.model" in errors[1]] == [
        True,
        True,
    ]
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_a_cache_that_cannot_be_written_changes_no_score(command, monkeypatch):
    write_molecules()
    line = f"train patchy-san --smiles m.csv --target heat --seeds 1 {BRIEF} --json"
    expected = json.loads(command(line)[1])["scores"]
    monkeypatch.setenv("REPROLIB_CACHE", "nodes.csv/cache")
    assert json.loads(command(line)[1])["scores"] == expected
