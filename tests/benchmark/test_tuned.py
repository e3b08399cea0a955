"""The tuned comparison's plan and record, and a custom model among its rows."""

import json
from pathlib import Path
from statistics import mean

import pytest
from scipy import stats
from torch_geometric.nn import GCN, global_add_pool
from user_files import papers_on

import reprolib
from reprolib.benchmark import tuned
from reprolib.datasets import load
from reprolib.datasets.registry import SOURCES
from reprolib.metrics import METRICS
from reprolib.protocols.common import with_backbone
from reprolib.report.citation import cite
from reprolib.study import execution
from reprolib.study.experiment import RunSpec
from reprolib.study.store import recorded_runs

BRIEF = {"trials": 2, "epochs": 2, "min_steps": 0}


class Pooled(GCN):
    def __init__(self, in_channels, out_channels, hidden=8):
        super().__init__(in_channels, hidden, 1, out_channels)

    def forward(self, x, edge_index, batch):
        return global_add_pool(super().forward(x, edge_index), batch)


def recorded_scores(method):
    return [run.outcome.scores["accuracy"] for run in tuned.tuned_runs("mutag")[method]]


@pytest.mark.parametrize("dataset", tuned.DESIGNS)
def test_every_method_has_the_same_number_of_distinct_trials(dataset):
    counts = {len(set(own)) for own in tuned.trials(dataset).values()}
    assert counts == {24 if SOURCES[dataset].examples == "nodes" else 8}


def test_the_networks_for_nodes_try_the_same_values_of_the_shared_hyperparameters():
    shared = "learning_rate", "weight_decay", "hidden", "dropout", "layers", "residual", "norm"
    tried = {
        tuple(
            frozenset(each.values[name] for each in tuned.trials("cora")[method][1:])
            for name in shared
        )
        for method in [*papers_on("nodes"), "gat"]
    }
    assert len(tried) == 1


@pytest.mark.parametrize(
    ("method", "overrides", "own"),
    [
        ("gcn", {"layers": 5, "hidden": 64}, True),
        ("gcn", {"residual": True}, False),
        ("chebnet", {"degree": 3, "dropout": 0.2}, True),
        ("dgcn", {"layers": 3}, False),
        ("dcnn", {"hops": 3, "dropout": 0.5}, True),
        ("dcnn", {"layers": 2}, False),
        ("graphsage", {"dropout": 0.5, "layers": 3}, True),
        ("neural-fp", {}, False),
    ],
)
def test_a_method_keeps_its_papers_network_while_that_can_take_a_trial(method, overrides, own):
    protocol = papers_on("nodes")[method]
    config = protocol("sample-nodes", **with_backbone(protocol, overrides))
    model = config.build(config.problem(0, "cpu"), 0).model
    assert (type(model).__name__ != "NodeBackbone") == own


@pytest.mark.parametrize("dataset", tuned.DESIGNS)
def test_what_is_reported_was_the_best_on_the_first_validation_set(dataset):
    firsts = [run for run in recorded_runs(tuned.experiment(dataset)) if run.spec.seed == 0]
    direction = METRICS[tuned.DESIGNS[dataset].metric].sign
    for method, runs in tuned.tuned_runs(dataset).items():
        own = [run.outcome.scores for run in firsts if run.spec.config.protocol.method == method]
        best = max(direction * scores["validation"] for scores in own if scores)
        assert direction * runs[0].outcome.scores["validation"] == best
        assert all(run.outcome.scores for run in runs)


def test_the_record_is_what_compare_finds_by_training():
    found = reprolib.compare(
        "wl-kernel", load("mutag"), trials=8, seeds=10, split="10-fold", epochs=1, min_steps=0
    )
    (row,) = (row for row in found.rows if row["method"] == "wl-kernel")
    assert not row["recorded"]
    assert row["scores"] == pytest.approx(recorded_scores("wl-kernel"), abs=1e-3)


def test_only_a_custom_model_trains_and_it_is_tested_against_every_recorded_method(monkeypatch):
    trained, run = [], execution.run_on
    monkeypatch.setattr(execution, "run_on", lambda *given: trained.append(given[0]) or run(*given))
    found = reprolib.compare(Pooled, "mutag", **BRIEF)
    rows = {row["method"]: row for row in found.rows}
    mine = rows.pop("Pooled")
    assert (len(trained), {each.split for each in trained}) == (11, {"10-fold"})
    assert (mine["recorded"], mine["trials"], found.best.scores) == (False, 2, mine["scores"])
    assert rows.keys() == tuned.trials("mutag").keys()
    for name, row in rows.items():
        assert (row["recorded"], row["trials"], row["scores"]) == (True, 8, recorded_scores(name))
    tests = {each["other"]: each for each in found.differences if each["method"] == "Pooled"}
    assert tests.keys() == rows.keys()
    gaps = [a - b for a, b in zip(mine["scores"], rows["gcn"]["scores"], strict=True)]
    reach = stats.t.ppf(0.975, 9) * stats.tstd(gaps) * (1 / 10 + 1 / 9) ** 0.5
    assert tests["gcn"]["ci_high"] == pytest.approx(mean(gaps) + reach)
    assert "Pooled is significantly ahead of no method" in found.verdict
    assert "had 8 trials, not 2" in " ".join(found.best.notes)


def test_a_custom_function_is_not_taken_for_the_method_of_its_name():
    def gin(in_channels, out_channels):
        return Pooled(in_channels, out_channels)

    found = reprolib.compare([gin, "gcn"], "mutag", seeds=2, **BRIEF | {"trials": 1})
    assert not next(row for row in found.rows if row["method"] == "gin")["recorded"]


@pytest.mark.parametrize(
    ("options", "recorded"),
    [
        ("", {"wl-kernel": True, "no-edges": True}),
        ("--set rounds=2", {"wl-kernel": False, "no-edges": True}),
        ("--metric auc --set epochs=1 --set min_steps=0", {"wl-kernel": False, "no-edges": False}),
        (
            "--split random --set epochs=1 --set min_steps=0",
            {"wl-kernel": False, "no-edges": False},
        ),
    ],
)
def test_the_record_serves_only_for_the_books_protocol(command, options, recorded):
    _, printed, notes = command(f"compare wl-kernel --dataset mutag --seeds 2 {options} --json")
    rows = json.loads(printed)["rows"]
    tabular = {} if recorded["no-edges"] else {"linear": False, "boosting": False}
    assert {row["method"]: row["recorded"] for row in rows} == recorded | tabular
    assert {len(row["scores"]) for row in rows} == {2}
    assert ("trains anew" in notes) == (not recorded["no-edges"])


def test_the_record_has_no_model_to_save(command, tmp_path):
    status, printed, _ = command(f"compare --dataset mutag --save {tmp_path}/m.model")
    assert "no weights" in status
    assert "From the book's record" in printed
    assert not Path(tmp_path, "m.model").exists()


def test_a_model_that_fails_among_recorded_recorded_methods_is_an_error():
    def broken(in_channels, out_channels):
        raise KeyError("mine")

    with pytest.raises(reprolib.ReprolibError, match="broken failed"):
        reprolib.compare(broken, "mutag", trials=1)


def test_a_refused_trial_has_no_scores():
    spec = RunSpec(tuned.trials("cora")["agcn"][0].override(dataset="cora-linqs"), 0)
    outcome = execution.make_runs([spec], "cpu", is_search=True)[0].outcome
    assert outcome.scores == {}
    assert "limited to 2,000" in outcome.extras["failure"]


def test_the_repaired_dcnn_is_not_cited_as_its_papers():
    assert cite("tuned-mutag-dcnn").startswith("For repaired DCNN on MUTAG")
    assert cite("tuned-cora-dcnn").startswith("For DCNN on Cora")


def test_every_cell_can_be_cited():
    text = cite("tuned-mutag-gcn")
    assert f"accuracy {mean(recorded_scores('gcn')):.2f}%" in text
    assert "reproduce tuned_mutag" in text
    assert all(name in cite(name) for name in tuned.cells())
    with pytest.raises(reprolib.ReprolibError, match=r"Near it are: .*tuned-mutag-gcn"):
        cite("tuned-mutag-gnc")
