import pytest
import torch

from reprolib.baselines.ecfp import ecfp_counts
from reprolib.datasets.molecules import from_smiles
from reprolib.datasets.splits import Split
from reprolib.papers.agcn.protocols import (
    AGCN_GRAPHS,
    CHARGES_ALONE,
    NEURAL_FP_ALIKE,
    padding_waste,
)
from reprolib.papers.neural_fp.plans import SMALL
from reprolib.papers.neural_fp.protocols import FINGERPRINT_BASELINE, NEURAL_FP_GRAPHS
from reprolib.papers.neural_fp.readings import tanimoto_distance, telling_fragments
from reprolib.papers.patchy_san import protocols as patchy_san
from reprolib.papers.patchy_san.protocols import PATCHY_GRAPHS
from reprolib.training.loop import run, train

CONFIGS = [
    NEURAL_FP_GRAPHS("freesolv", steps=10),
    AGCN_GRAPHS("freesolv", steps=16),
    NEURAL_FP_ALIKE("freesolv", steps=16),
    PATCHY_GRAPHS("freesolv", epochs=2, size=3, edges=True),
]
each_config = pytest.mark.parametrize(
    "config", CONFIGS, ids=["neural-fp", "agcn", "neural-fp-alike", "patchy-san"]
)


def learner_on(config, smiles):
    data, every = from_smiles(smiles, torch.zeros(len(smiles))), torch.arange(len(smiles))
    problem = config.problem_on(data, Split(every, every, every))
    return config.build(problem, 0).eval(), problem.data


@each_config
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("graphs", [[0], [1], [2], [0, 1, 2]])
def test_odd_molecules_get_finite_outputs_and_gradients(config, graphs):
    learner, _ = learner_on(config, ["C", "[Na+].[Cl-]", "FS(F)(F)(F)(F)F"])
    output = learner.outputs(learner.examples(torch.tensor(graphs)))
    output.sum().backward()
    assert output.shape == (len(graphs), 1) and output.isfinite().all()
    assert all(weight.grad.isfinite().all() for weight in learner.parameters())


def test_the_reported_score_is_the_test_curve_at_validations_epoch():
    outcome = run(PATCHY_GRAPHS("mutag", epochs=12), 1, "cpu")
    correct, extras = outcome.extras["correct"], outcome.extras
    assert len(correct) == 12 and len(set(correct)) > 1
    chosen = correct[extras["best_epoch"] - 1] / extras["test_size"]
    assert outcome.scores["accuracy"] == pytest.approx(100 * chosen)


def test_fields_are_built_once_for_each_layout(monkeypatch):
    config = PATCHY_GRAPHS("mutag", roots=2)
    first = patchy_san.fields_of(config, config.load())
    monkeypatch.setattr(patchy_san, "field_nodes", None)
    assert torch.equal(patchy_san.fields_of(config, config.load()).nodes, first.nodes)
    with pytest.raises(TypeError, match="not callable"):
        patchy_san.fields_of(config.override(size=5), config.load())


def test_ecfp_counts_ethanols_six_fragments_and_beats_the_mean():
    assert ecfp_counts(["CCO"], 1, 2048).sum() == 6
    config = FINGERPRINT_BASELINE("freesolv", steps=40, head_hidden=0, length=128)
    mean, ecfp = (
        run(config.override({"fingerprint": name}), 0, "cpu").scores["mse"]
        for name in ("none", "ecfp")
    )
    assert ecfp < 0.7 * mean


def test_the_charges_baseline_sees_which_signs_occur():
    smiles = ["CCO", "C[NH3+]", "[O-]C(=O)C(=O)[O-]", "[Na+].[Cl-]"]
    learner, _ = learner_on(CHARGES_ALONE("clintox"), smiles)
    (seen,) = learner.collate(torch.arange(4))
    assert seen.tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]


def test_padding_waste_by_hand():
    assert padding_waste(torch.tensor([10, 20])) == {"waste_plain": 1.6, "waste_bucketed": 1}


def test_tanimoto_distance_by_hand():
    assert tanimoto_distance(torch.tensor([[2, 1, 0]]), torch.tensor([[1, 1, 1]])).item() == 0.5


def test_a_planted_oxygen_detector_is_found():
    learner, data = learner_on(SMALL, ["CCC", "CCO", "OC"])
    model = learner.model
    model.fingerprint.readouts[0].weight.data[7, 2], model.head.weight.data[0, 7] = 10, 1
    found = telling_fragments(model, data, count=2)["highest"]
    assert sorted(found) == [("CCO", 2, 0), ("OC", 0, 0)]


def test_a_fitted_model_predicts_in_the_targets_own_units():
    config = AGCN_GRAPHS("freesolv", steps=16)
    problem = config.problem(0, "cpu")
    fitted, test = train(config, problem, 0), problem.split.test
    errors = fitted.predict(test).values[:, 0] - problem.data.y[test]
    assert errors.square().mean().sqrt().item() == pytest.approx(fitted.score(test), rel=1e-5)
