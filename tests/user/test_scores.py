"""A number means what it says: baselines, rare classes, intervals and the verdict."""

import numpy as np
import pytest
import torch
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from torch_geometric.data import Data
from torch_geometric.utils import degree
from user_files import rings_and_stars

import reprolib
from benchmarks.coverage import METRIC_NAMES, SPLITS, coverage, draw
from reprolib.baselines.forest import Trees
from reprolib.benchmark import uncertainty
from reprolib.metrics import METRICS
from reprolib.seeds import generator


def table(nodes=200, columns=3):
    """Dense features, and edges that mean nothing."""
    random = torch.Generator().manual_seed(0)
    x, noise = torch.randn(nodes, columns + 1, generator=random).split(columns, dim=1)
    edges = torch.randint(nodes, (2, nodes), generator=random).unique(dim=1)
    return Data(x=x, edge_index=edges), noise[:, 0]


def linear_target():
    data, noise = table()
    data.y = data.x @ torch.tensor([5.0, -3.0, 2.0]) + 90 + noise
    return data


def test_on_a_linear_target_the_baseline_is_as_good_as_ridge_and_a_network_is_near():
    data = linear_target()
    result, x, y = reprolib.train("gcn", data, seeds=2), data.x.numpy(), data.y.numpy()
    errors = [Ridge().fit(x[a], y[a]).predict(x[b]) - y[b] for a, _, b in result.splits]
    ridge = np.mean([np.sqrt(np.mean(each**2)) for each in errors])
    baseline = result.report()["baselines"]["no_graph"]
    assert baseline["mean"] == pytest.approx(ridge, rel=0.1)
    assert result.mean < 2 * ridge


def test_boosting_finds_what_no_line_does():
    data, _ = table(400)
    data.y = (data.x[:, 0].abs() > 0.7).long()
    linear, boosting = (reprolib.train(name, data, seeds=1).mean for name in ("linear", "boosting"))
    assert linear < 70 < 95 < boosting


def test_saved_trees_predict_as_scikit_learns():
    data = linear_target()
    model = GradientBoostingRegressor(n_estimators=7).fit(data.x.numpy(), data.y.double().numpy())
    grown = [each.tree_ for each in model.estimators_[:, 0]]
    trees = Trees.summed(grown, model.learning_rate, data.y.double().mean().item())
    np.testing.assert_allclose(trees.predict(data.x)[:, 0], model.predict(data.x.numpy()))


@pytest.mark.parametrize("method", ["linear", "boosting", "degree"])
@pytest.mark.parametrize("kind", ["classes", "number", "labels", "graphs"])
def test_a_saved_tabular_baseline_predicts_alike(method, kind, tmp_path):
    data, noise = table(80)
    some = (data.x[:, :2] > 0).float().where(noise[:, None] < 1, torch.nan)
    data.y = {"classes": data.x.argmax(dim=1), "number": 1e-9 * (data.x[:, 0] + noise / 9)}.get(
        kind, some
    )
    data = rings_and_stars() if kind == "graphs" else data
    result = reprolib.compare(method, data, seeds=1, trials=1, epochs=1).benchmark.results
    result = next(each for each in result if each.method.name == method)
    result.save(tmp_path / "m")
    assert reprolib.load(tmp_path / "m").predict(data).equal(result.predictions)
    assert result.beats_guessing or (method == "degree") != (kind == "graphs")


def test_without_features_a_baseline_sees_the_degree():
    data, _ = table()
    data.x, data.y = None, (degree(data.edge_index.flatten(), 200) > 2).long()
    baselines = reprolib.train("gcn", data, seeds=1, epochs=5).baselines
    assert baselines["degree"][0] > 95 and baselines["no_graph"] == baselines["majority"]


def test_a_table_gets_no_dropout_and_a_bag_of_words_keeps_it():
    def values(data, **overrides):
        found = reprolib.train("gcn", data, seeds=1, epochs=1, **overrides).hyperparameters
        return found["dropout"], found["residual"], found["backbone"]

    words, noise = table(60, 200)
    words.x, words.y = (words.x > 1.5).float(), (noise > 0).long()
    assert values(words) == (0.5, False, "paper")
    assert values(linear_target()) == (0, True, "shared")
    assert values(linear_target(), backbone="paper", dropout=0.5) == (0.5, False, "paper")


def test_what_a_comparison_chose_gives_train_the_same_network():
    data = linear_target()
    comparison = reprolib.compare("gcn", data, seeds=1, trials=1, epochs=5, dropout=0.5)
    row = next(each for each in comparison.rows if each["method"] == "gcn")
    assert reprolib.train("gcn", data, seeds=1, **row["settings"]).scores == row["scores"]


def test_a_rare_class_sets_the_metric_and_is_flagged(tmp_path):
    data, noise = table(800)
    data.y = (data.x[:, 0] + noise > 2.4).long()
    result = reprolib.train("linear", data, seeds=3)
    flagged = result.predictions == 1
    assert result.metric == "auc" and flagged[data.y == 1].float().mean() > 0.7
    assert flagged[data.y == 0].float().mean() < 0.3
    assert np.mean(result.metrics["balanced_accuracy"]) > 65
    assert (result.predictions_table().prediction == "1").tolist() == flagged.tolist()
    result.save(tmp_path / "m")
    assert reprolib.load(tmp_path / "m").predict(data).equal(result.predictions)
    likeliest = reprolib.train("linear", data, seeds=3, metric="accuracy")
    assert likeliest.predictions.equal(likeliest.probabilities.argmax(dim=1))


def test_test_labels_have_no_say_in_a_threshold():
    data, noise = table(400)
    data.y, part = (data.x[:, 0] + noise > 1.8).long(), torch.arange(400) % 4
    data.train_mask, data.val_mask, data.test_mask = part < 2, part == 2, part == 3
    before = reprolib.train("linear", data, seeds=1).thresholds
    data.y[data.test_mask] = data.y[data.test_mask].flip(0)
    assert reprolib.train("linear", data, seeds=1).thresholds[0].equal(before[0])


@pytest.mark.parametrize("protocol", ["common", "paper"])
def test_forty_test_rows_allow_no_narrow_interval(protocol):
    data, part = linear_target(), torch.arange(200) % 5
    data.train_mask, data.val_mask, data.test_mask = part < 3, part == 3, part == 4
    if protocol == "common":
        result = reprolib.train("linear", data, seeds=2)
        assert (
            0.75 < result.interval[0] / result.mean < 0.85 < 1.2 < result.interval[1] / result.mean
        )
    else:
        data.y = (data.y > 90).long()
        low, high = reprolib.train("gcn", data, protocol="paper", seeds=5, epochs=20).interval
        assert high - low > 15


@pytest.mark.parametrize("metric", METRIC_NAMES)
@pytest.mark.parametrize("examples", [3, 40])
def test_resamples_that_are_scored_together_score_as_each_does_alone(metric, examples, monkeypatch):
    monkeypatch.setattr(uncertainty, "VALUES_AT_ONCE", 1000)
    y = draw(examples, metric, torch.Generator().manual_seed(0)).y
    values, rows = torch.rand(examples, 2).round(decimals=1), 2 * torch.randperm(examples)
    random, alone = generator(0, "data"), []
    for _ in range(uncertainty.MOST_RESAMPLES):
        copies = torch.poisson(torch.ones(rows.max() + 1), random).long()[rows]
        alone.append(METRICS[metric](*(each.repeat_interleave(copies, 0) for each in (values, y))))
    together = uncertainty.resampled_means([uncertainty.Tested(rows, values, y)], metric)
    np.testing.assert_allclose(together, alone, rtol=1e-6)


@pytest.mark.parametrize("metric", METRIC_NAMES)
def test_about_95_of_100_intervals_hold_the_truth(metric):
    assert np.mean([coverage(metric, split, trials=15) for split in SPLITS]) > 85


def test_nothing_is_recommended_for_noise():
    data, noise = table()
    data.y = (noise > 0).long()
    comparison = reprolib.compare("gcn", data, trials=1, seeds=3, epochs=20)
    assert comparison.verdict.startswith("Nothing was learned")
    assert comparison.report()["best"] is None and comparison.graph_helps is None


def test_random_edges_do_not_beat_the_best_without_edges():
    comparison = reprolib.compare("gcn", linear_target(), trials=1, seeds=3, epochs=50)
    assert comparison.verdict.startswith("Use linear") and not comparison.graph_helps
    assert comparison.differences[0]["other"] == "linear"
