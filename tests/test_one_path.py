"""One question has one answer, whoever asks it and whichever files are asked for."""

import json
import re

import pandas as pd
import pytest
import torch
from helpers import require

import reprolib
from reprolib import paths
from reprolib.datasets import load
from reprolib.datasets.splits import SPLIT_NAMES
from reprolib.registry import applicable, baselines_for, paper_methods

CLUB = " ".join(f"--{name} '{paths.DATA}/example/{name}.csv'" for name in ("nodes", "edges"))
# Each paper's protocols for nodes and graphs, briefly.
BY_PAPER = [
    "gcn --dataset cora-linqs --set epochs=10",
    "chebnet --dataset cora-linqs --set epochs=5",
    "dcnn --dataset cora-linqs --set epochs=1",
    "dgcn --dataset cora-linqs --set epochs=5",
    "monet --dataset cora-linqs --set epochs=5",
    "dcnn --dataset mutag --set epochs=2",
    "dcnn --dataset mutag --set optimiser=converged --set nonlinearity=network",
    "agcn --dataset mutag --set steps=5",
    "neural-fp --dataset mutag --set steps=10",
    "patchy-san --dataset mutag --set epochs=2 --set edges=true",
    "patchy-san --dataset mutag --set epochs=2 --set features=degree",
    f"spectral-network {CLUB} --protocol paper --set frequencies=10 --set epochs=10",
    f"gcn {CLUB} --protocol paper --set epochs=10",
]
# These are scored on a sample of each neighbourhood, or on a sub-graph.
SAMPLING = [
    "lgcn --dataset cora-linqs --set epochs=20",
    "graphsage --dataset cora-linqs --set epochs=5 --set hidden=32",
    "graphsage --dataset cora-linqs --set supervised=false --set steps=3 --set hidden=32",
]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch, few_trees):
    monkeypatch.chdir(tmp_path)


def report(command, line):
    status, printed, _ = command(f"{line} --json")
    assert status == 0
    return json.loads(printed)


@pytest.mark.parametrize(
    "line", [*BY_PAPER, *SAMPLING, "gcn --dataset cora-linqs --protocol common --set epochs=5"]
)
def test_outputs_change_no_score_and_the_saved_model_predicts_what_train_wrote(command, line):
    plain = report(command, f"train {line} --seeds 2")
    kept = report(command, f"train {line} --seeds 2 --save m.model --predictions trained.csv")
    assert kept | {"seconds": 0} == plain | {"seconds": 0}
    assert kept["protocol"] == ("common" if "common" in line else "paper")
    data = CLUB if CLUB in line else re.search(r"--dataset \S+", line)[0]
    assert command(f"predict m.model {data} --predictions out.csv")[0] == 0
    assert pd.read_csv("out.csv").equals(pd.read_csv("trained.csv"))


@pytest.mark.parametrize("line", [each for each in BY_PAPER + SAMPLING if CLUB not in each])
def test_a_papers_saved_model_is_the_one_that_was_scored(command, line):
    found = report(command, f"train {line} --seeds 1 --save m.model")
    data, model = load(found["dataset"]["name"]), reprolib.load("m.model")
    test = model.config.draw_split(data, 0).test
    right = 100 * (model.predict(data) == data.y)[test].double().mean().item()
    assert right == pytest.approx(found["mean"], abs=4 if line in SAMPLING else 1e-3)


def test_a_papers_model_of_named_molecules_predicts_for_a_file_of_others(command, tmp_path):
    command(
        "train neural-fp --dataset freesolv --seeds 1 --set steps=20 --save m --predictions all.csv"
    )
    (tmp_path / "new.csv").write_text(f"smiles\n{load('freesolv').smiles[7]}\n")
    assert command("predict m --smiles new.csv --predictions out.csv")[0] == 0
    new, old = pd.read_csv("out.csv").iloc[0], pd.read_csv("all.csv").iloc[7]
    assert new.prediction == pytest.approx(old.prediction, abs=1e-4)
    assert new.plus_minus == old.plus_minus > 0


@pytest.mark.parametrize("protocol", [None, "paper", "common"])
def test_python_gives_what_the_command_gives_by_name_and_for_the_same_data(command, protocol):
    option = f"--protocol {protocol}" if protocol else ""
    printed = report(command, f"train gcn --dataset cora-linqs --seeds 2 --set epochs=8 {option}")
    result = reprolib.train("gcn", "cora-linqs", protocol=protocol, seeds=2, epochs=8)
    assert result.report() | {"seconds": 0} == printed | {"seconds": 0}
    assert result.protocol == (protocol or "paper")
    given = reprolib.train("gcn", load("cora-linqs"), protocol=result.protocol, seeds=2, epochs=8)
    assert (given.scores, given.interval) == (result.scores, result.interval)


def test_train_makes_the_books_runs_and_gives_them_the_claims_interval():
    claim = reprolib.claims().set_index("id").loc["dcnn-mutag-2hop"]
    result = reprolib.train("dcnn", "mutag", seeds=int(claim.runs))
    # Another processor may round a few of these runs differently.
    assert [result.mean, *result.interval] == pytest.approx(
        [claim["mean"], claim.ci_low, claim.ci_high], abs=0.3
    )


SPLITS_FOR = {
    "scaffold": "freesolv",
    "errica": "enzymes",
    "planetoid": "cora",
    "given": "cora",
    "by-graph": "ppi",
}


@pytest.mark.parametrize("split", sorted(set(SPLIT_NAMES) - {"standard", "holdout", "nell-500"}))
def test_every_split_serves_both_protocols_and_compare_alike(split, monkeypatch):
    # Boosting would fit a model for each of PPI's 121 labels.
    monkeypatch.setattr(
        "reprolib.benchmark.comparing.baselines_for",
        lambda dataset: {"no_graph": baselines_for(dataset)["no_graph"][:1]},
    )
    # No interval is looked at, and a report has one for each metric.
    monkeypatch.setattr("reprolib.benchmark.uncertainty.MOST_RESAMPLES", 2)
    require(
        dataset := SPLITS_FOR.get(split, "cora-linqs"), *["errica-enzymes"] * (split == "errica")
    )
    on_graphs = split in ("scaffold", "errica")
    method, brief = ("agcn", {"min_steps": 0}) if on_graphs else ("graphsage", {})
    small = {"split": split, "seeds": 1, "hidden": 2}
    once = {"steps" if on_graphs else "epochs": 1}
    paper = reprolib.train(method, dataset, baselines=False, **small, **once)
    compared = reprolib.compare("gcn", dataset, trials=1, epochs=1, **small, **brief).best
    assert (paper.protocol, compared.protocol) == ("paper", "common")
    assert paper.report()["split"] == compared.report()["split"] == split
    assert all(map(torch.equal, paper.splits[0], compared.splits[0]))


def test_one_hyperparameter_has_one_name():
    protocols = [each for method in paper_methods() for each in (*method.paper, *method.common)]
    protocols += [*applicable("nodes").values(), *applicable("graphs", molecules=True).values()]
    names = {name for each in protocols for name in each.hyperparameters}
    assert {"epochs", "hidden", "layers", "weight_decay"} <= names
    assert not names & {"max_epochs", "width", "depth", "penalty", "lr", "normalised"}
