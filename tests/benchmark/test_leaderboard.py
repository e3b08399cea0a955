"""The benchmark's record, and a custom model among its rows."""

import json
import math
from pathlib import Path
from statistics import mean

import pandas as pd
import pytest
from helpers import require
from scipy import stats
from torch_geometric.nn import GCN, global_add_pool

import reprolib
from reprolib.benchmark import designs, leaderboard
from reprolib.benchmark.result import Result
from reprolib.datasets import load
from reprolib.metrics import METRICS
from reprolib.registry import books_method
from reprolib.report.citation import cite
from reprolib.study import execution
from reprolib.study.experiment import RunSpec

BRIEF = {"trials": 2, "epochs": 2, "min_steps": 0}


def recorded_scores(method):
    return list(leaderboard.scores("mutag")[method])


@pytest.mark.parametrize("name", designs.DESIGNS)
def test_a_planned_search_is_the_one_that_compare_makes(name):
    design = designs.DESIGNS[name]
    require(*designs.searches(name)["gcn"].sources)
    data, trials = reprolib.read(design.dataset), designs.TRIALS[design.examples]
    made = Result(
        books_method("gcn"), data, "common", {"split": design.split}, design.metric, trials
    )
    assert made.config == designs.searches(name)["gcn"]
    assert designs.find(design.dataset, design.split) == name


@pytest.mark.parametrize("name", designs.DESIGNS)
def test_every_split_has_the_whole_budget_and_tests_its_best_on_validation(name):
    trials = reprolib.trials(designs.experiment(name).name)
    by_split = trials.groupby(["method", "seed"])
    assert set(by_split.size()) == {designs.TRIALS[designs.DESIGNS[name].examples]}
    assert "pruned" not in set(by_split.state.first())
    ended = trials.query("state != 'pruned'").groupby(["method", "seed"]).validation
    best = ended.max() if METRICS[designs.DESIGNS[name].metric].sign > 0 else ended.min()
    runs = reprolib.runs(designs.experiment(name).name).set_index(["method", "seed"])
    assert list(runs.validation[best.index]) == pytest.approx(list(best), abs=1e-3)


@pytest.mark.parametrize("name", designs.DESIGNS)
def test_a_cell_has_the_interval_that_compare_and_cite_give(name):
    design = designs.DESIGNS[name]
    require(design.dataset)
    rows = reprolib.compare("gcn", design.dataset, split=design.split).rows
    (row,) = (row for row in rows if row["method"] == "gcn")
    cell = reprolib.leaderboard().set_index("id").loc[f"tuned-{name}-gcn"]
    assert list(cell[["mean", "ci_low", "ci_high"]]) == pytest.approx(
        [row["mean"], row["ci_low"], row["ci_high"]]
    )
    spec = METRICS[design.metric].format
    assert f"{cell.ci_low:{spec}} to {cell.ci_high:{spec}}" in cite(cell.name)
    assert len(row["chosen"]) == cite(cell.name).count("Split ") == design.runs


def test_every_cell_with_a_score_can_be_cited():
    ids = reprolib.leaderboard().query("runs > 0").id
    every = cite(*ids)
    assert all(f"cell {name};" in every for name in ids)
    with pytest.raises(reprolib.ReprolibError, match=r"Near it are: .*tuned-mutag-gcn"):
        cite("tuned-mutag-gnc")


def test_the_repaired_dcnn_is_not_cited_as_its_papers():
    assert cite("tuned-mutag-dcnn").startswith("For repaired DCNN on MUTAG")
    assert cite("tuned-cora-dcnn").startswith("For DCNN on Cora")


def test_a_refused_search_has_no_scores():
    spec = RunSpec(designs.searches("cora")["agcn"].override(dataset="cora-linqs"), 0)
    outcome = execution.make_runs([spec], "cpu", is_search=True)[0].outcome
    assert outcome.scores == {}
    assert "limited to 2,000" in outcome.extras["failure"]


def test_a_cell_without_a_score_says_why():
    assert "limited to 2,000" in reprolib.leaderboard().set_index("id").note["tuned-cora-agcn"]
    with pytest.raises(reprolib.ReprolibError, match="has no score"):
        cite("tuned-cora-agcn")


def test_the_planned_tests_tell_equal_from_undecided(monkeypatch):
    noise = pd.Series([-1.0, 1] * 5)
    table = {"gcn": 80 + noise, "mlp": 60 + noise, "sgc": 80 + 1.1 * noise, "gat": 80 + 5 * noise}
    monkeypatch.setattr(leaderboard, "scores", lambda name: pd.DataFrame(table))
    monkeypatch.setattr(leaderboard, "overlap", lambda name: 0.2)
    tests = leaderboard.contrasts(["cora"], "gcn")
    assert dict(tests.verdict) == {"MLP": "worse", "SGC": "the same", "GAT": "undecided"}
    reach = stats.t.ppf(0.975, 9) * stats.tstd(4 * noise) * (1 / 10 + 1 / 4) ** 0.5
    assert tests.difference["GAT"].high == pytest.approx(reach)
    both = leaderboard.contrasts(["cora", "citeseer"], "gcn").difference["GAT"]
    assert both.high == pytest.approx(
        reach / math.sqrt(2) * stats.t.ppf(0.975, 18) / stats.t.ppf(0.975, 9)
    )
    ranks = leaderboard.ranks("cora")
    assert (ranks["mlp"].low, ranks["gat"].low, ranks["gat"].high) == (4, 1, 3)


class Pooled(GCN):
    def __init__(self, in_channels, out_channels, hidden=8):
        super().__init__(in_channels, hidden, 1, out_channels)

    def forward(self, x, edge_index, batch):
        return global_add_pool(super().forward(x, edge_index), batch)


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
    assert (len(trained), {each.split for each in trained}) == (10, {"10-fold"})
    assert (mine["recorded"], mine["trials"], found.best.scores) == (False, 2, mine["scores"])
    assert rows.keys() == designs.searches("mutag").keys()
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


def test_a_model_that_fails_among_recorded_methods_is_an_error():
    def broken(in_channels, out_channels):
        raise KeyError("mine")

    with pytest.raises(reprolib.ReprolibError, match="broken failed"):
        reprolib.compare(broken, "mutag", trials=1)
