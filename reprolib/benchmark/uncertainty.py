"""The one rule for the interval of some runs' mean score, and for the error of a difference.

A paper's protocol on a named data set has the claims' rule, since a claim is about one test set:
:func:`~reprolib.study.claims.replicate_interval`.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import stats
from torch import Tensor

from reprolib.datasets.splits import FOLDS, Split
from reprolib.metrics import METRICS
from reprolib.seeds import generator
from reprolib.study.execution import one_thread
from reprolib.study.statistics import LEVEL, Interval, standard_error, t_interval

# These may have the same test examples in every run.
FIXED = ("given", "by-graph", "planetoid", "standard")
TEST_SHARES = {name: 1 / count for name, count in (FOLDS | {"errica": 10}).items()}
ENOUGH_TEST_SETS = 10
# Many test labels get fewer resamples, and have a narrow interval anyway.
MOST_RESAMPLES, FEWEST_RESAMPLES, RESAMPLED_LABELS = 100, 30, 2_000_000
VALUES_AT_ONCE = 200_000
TAILS = (1 - LEVEL) / 2, (1 + LEVEL) / 2


class Tested(NamedTuple):
    """One run's test examples, its predictions for them, and the truth."""

    rows: Tensor
    values: Tensor
    y: Tensor


def overlap(name: str, splits: Sequence[Split], examples: int) -> float:
    """The ``test_share`` for Nadeau and Bengio's correction, on nodes as on graphs.

    Runs on one fixed test set differ only by their seeds, and there is nothing to correct.
    """
    if name in FIXED and all(each.test.equal(splits[0].test) for each in splits):
        return 0
    return TEST_SHARES.get(name, len(splits[0].test) / examples)


def has_few_test_sets(splits: Sequence[Split]) -> bool:
    """Then the runs may all agree by luck, where other test examples would not."""
    return len({split.test.sort().values.numpy().tobytes() for split in splits}) < ENOUGH_TEST_SETS


def interval(
    scores: Sequence[float], metric: str, test_share: float, tested: Sequence[Tested] = ()
) -> Interval:
    """The t interval over the runs, widened by the sampling of what they ``tested``, if given."""
    runs = t_interval(scores, test_share)
    reach = np.array([runs.mean - runs.low, runs.high - runs.mean])
    if tested:
        sampling = abs(_sampling_limits(runs.mean, metric, tested) - runs.mean)
        # Runs on resampled test sets already differ by the sampling, so it must not count twice.
        reach = (np.fmax if test_share else np.hypot)(np.nan_to_num(reach), sampling)
    ends = Interval(runs.mean, runs.mean - reach[0], runs.mean + reach[1])
    return ends.within(*METRICS[metric].range)


def is_ahead(leads: np.ndarray, test_share: float, least_error: float) -> bool:
    """A one-sided test of one method's ``leads`` over another, which a single run can pass."""
    error = standard_error(leads, test_share) if len(leads) > 1 else 0
    return bool(np.mean(leads) > stats.norm.ppf(LEVEL) * max(error, least_error))


@one_thread()  # Threads only wait for one another over so many small operations.
def resampled_means(tested: Sequence[Tested], metric: str) -> np.ndarray:
    """The runs' mean score under a Poisson bootstrap of the examples, alike for all methods."""
    random, ones = generator(0, "data"), torch.ones(max(int(run.rows.max()) for run in tested) + 1)
    affordable = RESAMPLED_LABELS // sum(run.y.numel() for run in tested)
    count, means = int(np.clip(affordable, FEWEST_RESAMPLES, MOST_RESAMPLES)), []
    at_once = max(1, VALUES_AT_ONCE // max(len(ones), *(run.values.numel() for run in tested)))
    of_each: Callable[..., Tensor] = torch.vmap(METRICS[metric].__call__)
    for resamples in torch.arange(count).split(at_once):
        copies = torch.poisson(ones.expand(len(resamples), -1), random).long()
        scores = [of_each(*_repeated(run, copies)) for run in tested]
        means += torch.stack(scores, dim=1).nanmean(dim=1).tolist()
    return np.array(means)


def _repeated(run: Tested, copies: Tensor) -> list[Tensor]:
    """A resample for each row of ``copies``. Examples with no label make them equally long."""
    counts = copies[:, run.rows]
    sizes = counts.sum(dim=1, keepdim=True)
    counts = torch.cat([counts, sizes.max() + 1 - sizes], dim=1)
    drawn = torch.arange(counts.size(1)).repeat(len(counts)).repeat_interleave(counts.flatten())
    missing = torch.full_like(run.y[:1], torch.nan if run.y.is_floating_point() else -1)
    padded = torch.cat([run.values, run.values[:1]]), torch.cat([run.y, missing])
    return [each.index_select(0, drawn).unflatten(0, (len(counts), -1)) for each in padded]


def _sampling_limits(score: float, metric: str, tested: Sequence[Tested]) -> np.ndarray:
    """The bootstrap gives the standard error, and so a number of examples that would have it.

    With that number, a percentage has a binomial's limits, and an error those of a deviation.
    """
    error = np.nanstd(resampled_means(tested, metric))
    most = _examples(metric, tested)
    if METRICS[metric].sign < 0:
        size = min(most, (score / error) ** 2 / 2) if error else most
        return score * np.sqrt(size / stats.chi2.ppf(TAILS[::-1], size))
    if error < 1e-9 and 0 < score < 100:  # As the AUC of a constant is.
        return np.array([score, score])
    size = min(most, score * (100 - score) / error**2) if error else most
    right = size * score / 100
    low, high = stats.beta.ppf(TAILS, right + 0.5, size - right + 0.5)
    return np.array([min(100 * low, score), max(100 * high, score)])


def _examples(metric: str, tested: Sequence[Tested]) -> float:
    """The most that the test sets can be worth. A rare class may show no error by luck."""
    rows, y = (torch.cat([getattr(run, part) for run in tested]) for part in ("rows", "y"))
    y = y[np.unique(rows.numpy(), return_index=True)[1]]
    if y.is_floating_point() or metric == "accuracy":
        return int((~y.isnan()).sum())
    counts = y.unique(return_counts=True)[1]
    return len(counts) ** 2 / math.fsum(1 / counts.double().numpy())
