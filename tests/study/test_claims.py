import pandas as pd
import pytest

from reprolib import ReprolibError
from reprolib.benchmark.catalogue import experiments
from reprolib.study.claims import claimed_runs, judge, read_claims, select, verdict
from reprolib.study.experiment import to_frame
from reprolib.study.statistics import Interval
from reprolib.study.store import recorded_runs

RUNS = pd.DataFrame(
    {
        "dataset": "d",
        "hops": [2, 2, 3],
        "seed": [0, 1, 0],
        "accuracy": [80.0, 80.1, 80.0],
        "test_size": 100,
    }
)
CLAIM = {"experiment": "e", "dataset": "d", "settings": "hops=2", "metric": "accuracy"} | {
    "published": 80,
    "tolerance": 1,
    "direction": "higher",
    "not_comparable": "",
}


@pytest.mark.parametrize(
    ("mean", "reach", "direction", "expected"),
    [
        (80.5, 0.5, "higher", "reproduced"),
        (80.5, 0.6, "higher", "consistent"),
        (81.5, 0.6, "higher", "inconclusive"),
        (78.5, 0.6, "higher", "inconclusive"),
        (82, 0.5, "higher", "better"),
        (78, 0.5, "higher", "worse"),
        (82, 0.5, "lower", "worse"),
        (78, 0.5, "lower", "better"),
    ],
)
def test_the_verdict_rule(mean, reach, direction, expected):
    assert verdict(Interval(mean, mean - reach, mean + reach), 80, 1, direction) == expected


def test_judging_uses_the_claims_own_runs_and_declarations():
    claims = [CLAIM, CLAIM | {"not_comparable": "Other data."}, CLAIM | {"settings": "hops=3"}]
    judged = judge(pd.DataFrame(claims), {"e": RUNS})
    assert judged.verdict.tolist() == ["reproduced", "not comparable", "consistent"]
    assert judged.runs.tolist() == [2, 2, 1]
    assert judged.ci_low[2] == pytest.approx(70.82, abs=0.01)


def test_a_cross_validation_is_one_replicate_and_no_interval_leaves_its_range():
    folds = pd.DataFrame({"dataset": "d", "hops": 2, "split": "5-fold", "seed": range(15)})
    folds["accuracy"] = [60, 70, 80, 90, 100] * 3 + folds.seed // 5 / 10 - 0.1
    three, one = (judge(pd.DataFrame([CLAIM]), {"e": folds[:n]}).iloc[0] for n in (15, 5))
    assert (three.runs, three.replicates, three.verdict) == (15, 3, "reproduced")
    assert three.ci_high == pytest.approx(80 + 4.303 * 0.1 / 3**0.5, abs=1e-3)
    assert (three.provisional, one.provisional, one.replicates) == (False, True, 1)
    erratic = judge(
        pd.DataFrame([CLAIM]), {"e": RUNS.assign(hops=2, seed=[0, 1, 2], accuracy=[10, 10, 95])}
    )
    assert (erratic.ci_low[0], erratic.ci_high[0]) == (0, 100)


@pytest.mark.parametrize(("mean", "at_edge"), [(78.95, True), (78.3, False), (79.05, False)])
def test_an_inconclusive_mean_at_the_edge_of_its_band_is_marked(mean, at_edge):
    runs = RUNS.assign(hops=2, seed=[0, 1, 2], accuracy=[mean - 0.5, mean, mean + 0.5])
    assert judge(pd.DataFrame([CLAIM]), {"e": runs}).at_edge[0] == at_edge


@pytest.mark.parametrize("values", [{"dataset": "d"}, {"hops": 9}])
def test_a_selection_must_be_exactly_one_variant(values):
    with pytest.raises(ReprolibError, match="one variant"):
        select(RUNS, **values)


def test_claims_have_distinct_ids_and_the_tolerance_of_the_rule():
    claims = read_claims()
    assert claims.id.is_unique
    twice_the_error = 2 * pd.to_numeric(claims.standard_error).fillna(0)
    expected = ((100 - claims.published) / 4).clip(upper=1)
    expected[claims.metric == "mse"] = claims.published / 10
    expected[claims.metric.str.endswith("rmse")] = claims.published / 20
    expected[claims.metric == "correlation"] = 0.05
    expected = expected.clip(lower=twice_the_error)
    assert claims.tolerance.tolist() == pytest.approx(expected.tolist())


def test_a_result_for_cora_is_judged_only_on_its_papers_split():
    for claim in read_claims().query("dataset in ['cora', 'cora-linqs']").to_dict("records"):
        runs = claimed_runs(claim, to_frame(recorded_runs(experiments()[claim["experiment"]])))
        fixed = "planetoid-random" if "random splits" in claim["method"] else "planetoid"
        assert set(runs.split) == {"thirds" if claim["paper"] == "dcnn" else fixed}
