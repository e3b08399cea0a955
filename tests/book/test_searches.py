"""What the chapter on tuning computes from the record."""

from itertools import combinations, permutations
from statistics import mean

import pandas as pd
import pytest

from reprolib.benchmark import tuned
from reprolib.book import searches


def test_the_expected_score_is_the_mean_over_all_searches_of_that_size():
    trials = [(3, 70.0), (5, 60.0), (5, 90.0), (1, 99.0), (4, 10.0)]
    found = searches.expected_scores(pd.DataFrame(trials, columns=["merit", "score"]))
    for budget in range(1, 6):
        orders = (order for some in combinations(trials, budget) for order in permutations(some))
        winners = [max(order, key=lambda trial: trial[0])[1] for order in orders]
        assert found[budget] == pytest.approx(mean(winners))


@pytest.mark.parametrize("dataset", tuned.DESIGNS)
def test_the_chosen_trial_has_the_most_merit_on_the_first_split(dataset):
    firsts = searches.all_runs(dataset).query("seed == 0").sort_values("trial")
    winners = firsts.loc[firsts.groupby("method").merit.idxmax()].set_index("method").trial
    assert searches.best_runs(dataset).groupby("method").trial.first().equals(winners)


def test_the_space_names_the_methods_that_alone_have_a_hyperparameter():
    rows = searches.space_table("cora").to_numpy().tolist()
    assert ["residual", "no, yes", "shared"] in rows
    assert ["heads", "1, 4", "GAT"] in rows
    assert ["alpha", "24 from 0.2 to 0.995", "label propagation"] in rows
