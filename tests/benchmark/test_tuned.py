"""The plan and the record of the search on one split."""

from statistics import mean

import pytest
from user_files import papers_on

import reprolib
from reprolib.benchmark import designs, tuned
from reprolib.datasets.registry import SOURCES
from reprolib.metrics import METRICS
from reprolib.protocols.common import with_backbone
from reprolib.report.citation import cite
from reprolib.study import execution
from reprolib.study.experiment import RunSpec
from reprolib.study.store import recorded_runs


@pytest.mark.parametrize("dataset", tuned.DATASETS)
def test_every_method_has_the_same_number_of_distinct_trials(dataset):
    counts = {len(set(own)) for own in tuned.trials(dataset).values()}
    assert counts == {24 if SOURCES[dataset].examples == "nodes" else 8}


def test_it_stands_in_only_where_the_benchmark_has_no_record():
    assert not {*tuned.DATASETS} & {*designs.RECORDED}


def test_the_networks_for_nodes_try_the_same_values_of_the_shared_hyperparameters():
    shared = "learning_rate", "weight_decay", "hidden", "dropout", "layers", "residual", "norm"
    tried = {
        tuple(
            frozenset(each.values[name] for each in tuned.trials("minesweeper")[method][1:])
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


@pytest.mark.parametrize("dataset", tuned.DATASETS)
def test_what_is_reported_was_the_best_on_the_first_validation_set(dataset):
    firsts = [run for run in recorded_runs(tuned.experiment(dataset)) if run.spec.seed == 0]
    direction = METRICS[designs.DESIGNS[dataset].metric].sign
    for method, runs in tuned.tuned_runs(dataset).items():
        own = [run.outcome.scores for run in firsts if run.spec.config.protocol.method == method]
        best = max(direction * scores["validation"] for scores in own if scores)
        assert direction * runs[0].outcome.scores["validation"] == best
        assert all(run.outcome.scores for run in runs)


def test_a_refused_trial_has_no_scores():
    spec = RunSpec(tuned.trials("minesweeper")["agcn"][0].override(dataset="cora-linqs"), 0)
    outcome = execution.make_runs([spec], "cpu", is_search=True)[0].outcome
    assert outcome.scores == {}
    assert "limited to 2,000" in outcome.extras["failure"]


def test_the_repaired_dcnn_is_not_cited_as_its_papers():
    assert cite("tuned-mutag-dcnn").startswith("For repaired DCNN on MUTAG")
    assert cite("tuned-cora-dcnn").startswith("For DCNN on Cora")


def test_every_cell_can_be_cited():
    text, runs = cite("tuned-minesweeper-gcn"), tuned.tuned_runs("minesweeper")["gcn"]
    assert f" {mean(run.outcome.scores['auc'] for run in runs):.2f}%" in text
    assert "reproduce tuned_minesweeper" in text
    every = cite(*tuned.cells())
    assert all(f"cell {name};" in every for name in tuned.cells())
    with pytest.raises(reprolib.ReprolibError, match=r"Near it are: .*tuned-mutag-gcn"):
        cite("tuned-mutag-gnc")
