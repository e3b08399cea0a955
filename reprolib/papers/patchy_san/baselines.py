"""What PATCHY-SAN's network is compared with: a linear model on its fields, and a WL kernel."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse
from sklearn.svm import SVC
from torch_geometric.data import Data

from reprolib.baselines.linear import best_on_validation, fit_and_score, liblinear_logistic
from reprolib.baselines.wl_kernel import wl_kernels
from reprolib.datasets.splits import Split
from reprolib.methods.patchy_san import read
from reprolib.papers.patchy_san.protocols import PATCHY_GRAPHS, fields_of
from reprolib.training import Config, Hyperparameter, Outcome, Problem
from reprolib.training.fitted import class_scores
from reprolib.training.loop import norms

# Values of C for counts, and for a kernel whose diagonal is 1.
COUNTS_GRID = [0.001, 0.01, 0.1, 1]
NORMALISED_GRID = [1.0, 10.0, 100.0, 1000.0]


def candidates(config: Config, data: Data, split: Split) -> Iterator[np.ndarray]:
    """Class scores for all graphs, once for each value on the model's grid."""
    labels, train = data.y.numpy(), split.train.numpy()
    if config.baseline == "wl":
        (kernel,) = wl_kernels(data, train, [config.height], config.normalized)
        grid = NORMALISED_GRID if config.normalized else COUNTS_GRID
        for c in [config.c] if config.c else grid:
            yield fit_and_score(SVC(C=c, kernel="precomputed"), kernel, labels, train)
    else:
        # In parts, since all of D&D's fields would take a gigabyte.
        parts = (read(data.x, part).flatten(1) for part in fields_of(config, data).nodes.split(64))
        rows = scipy.sparse.vstack([scipy.sparse.csr_array(part.numpy()) for part in parts])
        for c in COUNTS_GRID:
            yield fit_and_score(liblinear_logistic("l2", c, 0), rows, labels, train)


def _solve(config: Config, problem: Problem, seed: int) -> Outcome:
    data, split, *_ = problem
    scores = best_on_validation(candidates(config, data, split), data.y, split)
    return Outcome(class_scores(scores, data.y, split))


def _step_check(config: Config) -> list[float]:
    data = config.transformed(config.load())
    data.x, split = data.x.double(), config.draw_split(data, 0)
    if config.baseline == "wl":
        # The kernel itself, since the SVM's solver stops well short of five digits.
        return norms(wl_kernels(data, split.train.numpy(), [config.height], config.normalized))
    return norms(candidates(config, data, split))


PATCHY_BASELINE = PATCHY_GRAPHS.but(
    {
        "baseline": Hyperparameter(
            "logistic", "paper", "PSLR, or the kernel", choices=("logistic", "wl")
        ),
        "height": Hyperparameter(2, "paper", "rounds of WL", 0, 10),
        "c": Hyperparameter(0.0, "ours", "the SVM's C; 0 chooses it on validation", 0),
        "normalized": Hyperparameter(
            True, "ours", "the kernel is the cosine of two graphs' counts"
        ),
    },
    solve=_solve,
    step_check=_step_check,
    step_overrides={"dataset": "mutag"},
)
