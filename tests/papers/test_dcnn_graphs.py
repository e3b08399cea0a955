import numpy as np
import pandas as pd
import pytest
import torch
from helpers import lively
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.papers.dcnn import graphs as dcnn_graphs
from reprolib.papers.dcnn.graph_baselines import GIN_GRAPHS
from reprolib.papers.dcnn.graph_plans import CELLS, FACTORIAL, OTHER_READOUTS, REPAIR, rank_repairs
from reprolib.papers.dcnn.graphs import DCNN_GRAPHS
from reprolib.study.experiment import to_frame
from reprolib.study.store import recorded_runs
from reprolib.training.loop import run


@pytest.mark.parametrize(
    "cell", [cell for cell in CELLS + OTHER_READOUTS if cell["optimiser"] == "adagrad"], ids=str
)
def test_the_training_shortcuts_give_the_models_outputs_and_gradients(cell):
    data, graphs = load("mutag"), torch.tensor([7, 3, 187])
    data.x = data.x.double()
    config = DCNN_GRAPHS("mutag", **cell)
    learner = config.build(config.problem_on(data, config.draw_split(data, 0)), 0)
    model = lively(learner.model)
    plain = model(data.x, data.edge_index, data.batch)[graphs]
    quick = learner.outputs(learner.examples(graphs))
    assert_close(quick, plain)
    assert_close(
        *(torch.autograd.grad(scores.sum(), model.parameters()) for scores in (quick, plain))
    )


@pytest.mark.parametrize("optimiser", ["adagrad", "converged"])
def test_changing_test_labels_changes_no_prediction(optimiser):
    config, data = (
        DCNN_GRAPHS("mutag", nonlinearity="network", optimiser=optimiser),
        load("mutag"),
    )
    split = config.draw_split(data, 1)
    before, _ = dcnn_graphs.predict(config, config.problem_on(data, split), 1)
    data.y[split.test] = 1 - data.y[split.test]
    assert torch.equal(dcnn_graphs.predict(config, config.problem_on(data, split), 1)[0], before)


def test_error_counts_add_up_to_the_accuracy():
    outcome = run(dcnn_graphs.DCNN_WITH_ERRORS("mutag", optimiser="converged"), 0, "cpu")
    confusion, tested, correct = (
        np.array(outcome.extras[key]) for key in ("confusion", "tested", "correct")
    )
    assert confusion.sum() == tested.sum() == 63
    assert confusion.trace() == correct.sum() == round(outcome.scores["accuracy"] * 0.63)


def test_attention_cannot_go_with_fixed_weights():
    with pytest.raises(ReprolibError, match="adagrad"):
        DCNN_GRAPHS("mutag", readout="attention", optimiser="converged")


def test_the_repair_is_the_smallest_change_near_the_best():
    runs = pd.DataFrame(CELLS).assign(dataset="d", features="labels", validation=50.0)
    summed, converged = runs.readout == "sum", runs.optimiser == "converged"
    runs.loc[summed & (runs.nonlinearity == "after") & converged, "validation"] = 69.5
    runs.loc[summed & (runs.nonlinearity == "network") & converged, "validation"] = 70
    runs.loc[summed & (runs.nonlinearity == "after") & ~converged, "validation"] = 68
    assert rank_repairs(runs).iloc[0].tolist() == ["sum", "after", "converged", 69.5, 2]


def test_the_books_repair_is_the_one_that_validation_chooses():
    runs = to_frame(recorded_runs(FACTORIAL)).drop(columns=["accuracy", "macro_f1"])
    assert rank_repairs(runs).iloc[0][list(REPAIR)].to_dict() == REPAIR


def test_gin_learns_and_a_seed_fixes_it():
    config = GIN_GRAPHS("mutag", batch_size=16, epochs=15)
    first, again = (run(config, 0, "cpu") for _ in range(2))
    assert first == again
    assert first.scores["validation"] > 80
