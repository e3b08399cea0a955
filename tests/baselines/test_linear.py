import numpy as np
import torch

from reprolib.baselines.linear import best_on_validation, converged_logistic, sgd_logistic
from reprolib.datasets.splits import Split

SPLIT = Split(*torch.arange(90).split(30))
LABELS = torch.arange(90) % 2


def test_the_choice_ignores_test_scores():
    good_on_validation, good_on_test = np.eye(2)[1 - LABELS], np.eye(2)[1 - LABELS]
    good_on_validation[30:35] = np.eye(2)[LABELS[30:35]]
    good_on_test[60:] = np.eye(2)[LABELS[60:]]
    assert (
        best_on_validation([good_on_test, good_on_validation], LABELS, SPLIT) is good_on_validation
    )


def test_the_converged_fit_is_blind_to_scale():
    features = np.random.default_rng(0).normal(size=(90, 3)) + LABELS[:, None].numpy()
    plain, rescaled = (
        list(converged_logistic(f, LABELS, SPLIT)) for f in (features, features * [1e-4, 1, 50])
    )
    np.testing.assert_allclose(plain, rescaled, atol=1e-6)


def test_each_label_has_its_own_order_of_examples_and_a_seed_fixes_all():
    features = torch.randn(90, 3, generator=torch.Generator().manual_seed(0))
    same_label_twice = LABELS[:, None].repeat(1, 2)
    fits = (sgd_logistic(features, same_label_twice, 0) for _ in range(2))
    first, again = (features @ weight.T + bias for weight, bias in fits)
    assert torch.equal(first, again)
    assert not torch.allclose(first[:, 0], first[:, 1])


def test_rounding_noise_is_not_a_feature():
    nearly_constant = 1 + 1e-7 * LABELS[:, None].double().numpy()
    assert all(
        np.ptp(scores, axis=0).max() == 0
        for scores in converged_logistic(nearly_constant, LABELS, SPLIT)
    )
