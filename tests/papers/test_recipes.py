"""What every recipe promises. A new one joins by having a short run."""

from copy import copy

import pytest
import torch
from helpers import brief_recipes
from torch.testing import assert_close

from reprolib.protocol.catalogue import experiments
from reprolib.study import short_runs
from reprolib.training.loop import train

RECIPES = brief_recipes()


@pytest.fixture(params=RECIPES.values(), ids=RECIPES.keys())
def recipe(request):
    return request.param


def test_every_way_to_run_has_a_short_run():
    def way(experiment):
        return experiment.run, experiment.settings_class

    covered = {way(each) for each in experiments().values() if short_runs.stored(each)}
    assert [name for name, each in experiments().items() if way(each) not in covered] == []


def test_neither_test_labels_nor_the_global_seed_change_a_weight(recipe):
    problem = recipe.problem(0, "cpu")
    honest = train(recipe, problem, 0)
    spoiled, test = copy(problem.data), problem.split.test
    spoiled.y = problem.data.y.index_copy(0, test, problem.data.y[test].roll(1, dims=0))
    torch.manual_seed(1)
    again = train(recipe, problem._replace(data=spoiled), 0)
    assert_close(again.model.state_dict(), honest.model.state_dict(), rtol=0, atol=0)
    assert again.history == honest.history
