import json
import subprocess
import sys

import pytest
import torch

from reprolib.benchmark.catalogue import experiments
from reprolib.study.claims import read_claims, read_papers


def test_train_prints_the_documented_object(command):
    status, output, _ = command("train dcnn --dataset cora-linqs --seeds 2 --set epochs=3 --json")
    report = json.loads(output)
    assert status == 0
    assert " ".join(report) == (
        "method dataset protocol split metric scores mean ci_low ci_high epochs seconds task "
        "metrics targets baselines hyperparameters"
    )
    assert report["dataset"] == {
        "name": "cora-linqs",
        "graphs": 1,
        "nodes": 2708,
        "edges": 5278,
        "classes": 7,
    }
    assert (report["split"], report["metric"], report["epochs"]) == ("thirds", "accuracy", [3, 3])
    assert report["mean"] == pytest.approx(sum(report["scores"]) / 2)
    assert report["mean"] > 80


@pytest.mark.parametrize(
    ("dataset", "line"), [("MUTAG", "test accuracy"), ("mutag-bonds", "test auc")]
)
def test_train_picks_the_protocol_for_the_task(command, dataset, line):
    status, output, _ = command(
        f"train dcnn --dataset {dataset} --seeds 2 --split tenths --set epochs=2"
    )
    assert status == 0
    assert line in output
    assert "split tenths" in output


@pytest.mark.parametrize(
    ("line", "split", "nodes"),
    [
        ("gcn --dataset cora-linqs --set epochs=40", "planetoid-random", 2708),
        ("dgcn --dataset cora-linqs --set epochs=25", "planetoid-random", 2708),
        ("lgcn --dataset cora-linqs --set epochs=15", "planetoid-random", 2708),
        ("chebnet --dataset cora-linqs --set epochs=40", "planetoid-random", 2708),
        ("spectral-network --dataset cora-linqs --set epochs=40", "planetoid-random", 2708),
        ("chebnet --dataset mnist-5k --set network=gc10 --set epochs=1", "holdout", 784),
        ("spectral-network --dataset mnist-5k --set epochs=1", "standard", 400),
        ("monet --dataset cora-linqs --set epochs=40", "planetoid-random", 2708),
        ("graphsage --dataset cora-linqs --set epochs=8", "planetoid-random", 2708),
    ],
)
def test_the_methods_train_on_nodes_and_images(command, line, split, nodes):
    report = json.loads(command(f"train {line} --seeds 1 --json")[1])
    assert (report["split"], report["dataset"]["nodes"]) == (split, nodes)
    assert report["mean"] > 55


def test_too_few_splines_are_refused_before_the_graph_is_decomposed(command, monkeypatch):
    monkeypatch.delattr("reprolib.graph.fourier.fourier_basis")
    line = "train spectral-network --dataset cora-linqs --set splines=2"
    assert "at least 4 splines" in command(line)[0]


@pytest.mark.parametrize(
    ("line", "split", "metric", "low", "high"),
    [
        ("neural-fp --dataset freesolv --set steps=150", "5-fold", "rmse", 0.5, 2.5),
        ("agcn --dataset freesolv --set steps=60", "5-fold", "rmse", 0.5, 2.5),
        ("agcn --dataset mutag --set steps=60", "5-fold", "accuracy", 70, 100),
        ("patchy-san --dataset mutag --set epochs=30", "10-fold", "accuracy", 70, 100),
    ],
)
def test_the_methods_for_whole_graphs_learn(command, line, split, metric, low, high):
    report = json.loads(command(f"train {line} --seeds 1 --json")[1])
    assert (report["split"], report["metric"]) == (split, metric)
    assert low < report["mean"] <= high


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train dcn --dataset mutag", "Unknown method 'dcn'. Choose from: "),
        ("train dcnn --dataset mutagen", "Unknown data set"),
        ("train dgcn --dataset freesolv", "graphs or molecules. These do: chebnet, gcn"),
        ("train dcnn --dataset mutag --set hop=3", "Unknown hyperparameter 'hop'"),
        ("train dcnn --dataset mutag --set hops", "KEY=VALUE"),
        ("train dcnn --dataset mutag --set hops=-1", "between 0 and 50"),
        ("train dcnn --dataset mutag --set hops=2.5", "whole number"),
        ("train dcnn --dataset mutag --set learning_rate=nan", "learning_rate must be"),
        ("train dcnn --dataset mutag --set dataset=nci1", "--dataset"),
        ("train dcnn --dataset mutag --split halves", "Unknown split"),
        ("train dcnn --dataset mutag --device tpu", "Unknown device"),
        ("train dcnn --dataset cora-linqs --split planetoid", "Planetoid split"),
        ("train patchy-san --dataset cora-linqs", "does not train on the nodes of one graph"),
        ("train agcn --dataset cora-linqs", "agcn is limited to 2,000"),
        ("train neural-fp --dataset freesolv --split holdout", "no validation set"),
        ("train gcn --dataset mnist-5k", "by their paper's: spectral-network, chebnet, monet"),
        ("compare --dataset mutag-bonds", "for nodes, graphs and molecules"),
        ("train spectral-network --dataset mutag", "does not train on sets of graphs"),
        ("train gcn --dataset cora-linqs --set propagation=gat", "Unknown propagation"),
        ("train chebnet --dataset mnist-5k --metric auc", "only by accuracy"),
        ("reproduce dcnn_hop", "Unknown experiment"),
        ("reproduce --record", "Name an experiment"),
        ("book dcn", "Unknown chapter"),
        ("book dcnn -p seed 5", "Unknown parameter 'seed'. Choose from: dataset, max_hops,"),
        ("book dcnn -p max_hops 3 -p seeds 0", "seeds must be between 1 and 100"),
        ("book dcnn -p seeds", "takes a name and a value"),
        ("book dcnn -p seeds 1 -p seeds 2", "seeds is given twice"),
        ("book dcnn --out here --out=there", "--out takes one value"),
        ("book dcnn -p retrain maybe", "true or false"),
        ("book graph_signals -p max_hops 3", "Unknown parameter"),
    ],
)
def test_a_mistake_gets_a_message(command, line, message):
    assert message in command(line)[0]


def test_book_takes_its_parameters_in_pairs(command, monkeypatch):
    calls = []
    monkeypatch.setattr("reprolib.book.build.build", lambda *given: calls.append(given[:2]))
    line = "book -p max_hops 8 dcnn --parameter seeds 2 -p columns id=name -p unlabelled --jobs"
    assert command(f"{line} --jobs 1 --jobs 1")[0] == 0
    values = {"max_hops": 8, "seeds": 2, "columns": "id=name", "unlabelled": "--jobs"}
    assert calls == [(["dcnn"], values)]


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_asking_for_a_missing_gpu_is_explained(command):
    assert "finds no CUDA GPU" in command("train dcnn --dataset mutag --device cuda")[0]


def test_claims_are_judged_without_opening_a_data_set(command, monkeypatch):
    monkeypatch.setattr("reprolib.datasets.registry._read", None)
    claims = json.loads(command("claims --json")[1])
    assert [claim["id"] for claim in claims] == read_claims().id.tolist()
    assert " ".join(claims[0]) == (
        "id paper method dataset metric published evidence tolerance "
        "mean ci_low ci_high runs verdict difference direction headline replicates provisional"
    )
    assert all(claim["ci_low"] <= claim["mean"] <= claim["ci_high"] for claim in claims)
    assert all(c["difference"] == pytest.approx(c["mean"] - c["published"]) for c in claims)
    assert sorted(c["paper"] for c in claims if c["headline"]) == sorted(read_papers().index)
    assert claims[0]["id"] in command("claims")[1]


def test_reproduce_lists_experiments_and_sets_new_runs_beside_the_record(command, two_steps):
    listing = command("reproduce")[1]
    assert all(name in listing for name in experiments())
    status, output, _ = command("reproduce dcnn_range --seeds 1 --retrain")
    assert status == 0
    assert "recorded" in output
    assert "dataset=coloured-paths hops=10 distance=10" in output


def test_reproduce_shows_each_data_set_by_its_own_score(command):
    status, output, _ = command("reproduce agcn_table")
    assert status == 0
    assert ["rmse" in line for line in output.splitlines() if "=esol" in line] == [True, True]
    assert ["auc" in line for line in output.splitlines() if "=tox21" in line] == [True, True]


def test_help_does_not_import_torch():
    script = "import sys; sys.modules['torch'] = None; from reprolib.cli import main; main()"
    assert "reproduce" in subprocess.check_output(
        [sys.executable, "-c", script, "--help"], text=True
    )
