"""The one rule for the interval of runs under the common protocol, and for their differences.

Runs by a paper's protocol have the claims' rule, :func:`~reprolib.study.claims.replicate_interval`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from reprolib.datasets.splits import FOLDS, Split
from reprolib.metrics import METRICS
from reprolib.study.statistics import Interval, binomial_interval, t_interval

# A benchmark's own splits of its nodes speak of that graph alone.
OF_ONE_GRAPH = ("given", "by-graph", "planetoid", "planetoid-random", "planetoid-unbalanced")
TEST_SHARES = {name: 1 / count for name, count in (FOLDS | {"errica": 10}).items()}
ENOUGH_TEST_SETS = 10


def overlap(examples: str, split: str, drawn: Split | None = None) -> float:
    """The ``test_share`` for Nadeau and Bengio's correction. Folds need no split ``drawn``."""
    if examples == "nodes" and split in OF_ONE_GRAPH:
        return 0
    return (
        TEST_SHARES[split]
        if split in TEST_SHARES or not drawn
        else len(drawn.test) / sum(map(len, drawn))
    )


class Resampling(NamedTuple):
    """How some runs' test sets were drawn.

    Attributes:
        few: Whether there are so few different ones that the runs may all agree by luck.
    """

    test_share: float
    test_size: int
    few: bool

    @classmethod
    def of(cls, examples: str, name: str, splits: Sequence[Split]) -> Self:
        different = {split.test.sort().values.numpy().tobytes() for split in splits}
        share = overlap(examples, name, splits[0])
        return cls(share, len(splits[0].test), len(different) < ENOUGH_TEST_SETS)

    def interval(self, scores: list[float], metric: str, is_binomial: bool) -> Interval:
        """With few test sets, that of a binomial score is no narrower than one of them gives."""
        runs = t_interval(scores, self.test_share)
        if is_binomial and self.few:
            one = binomial_interval(runs.mean, self.test_size)
            low, high = np.fmin(runs.low, one.low), np.fmax(runs.high, one.high)
            runs = Interval(runs.mean, float(low), float(high))
        return runs.within(*METRICS[metric].range)
