"""What DCNN is compared with on whole graphs, from the majority class to GIN."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.svm import SVC
from torch.optim.lr_scheduler import StepLR
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from reprolib.baselines.gin import GIN
from reprolib.baselines.linear import (
    best_on_validation,
    converged_logistic,
    fit_and_score,
    liblinear_logistic,
)
from reprolib.baselines.wl_kernel import wl_kernels
from reprolib.datasets.splits import Split
from reprolib.papers.dcnn.graphs import GRAPH_DATA, in_double
from reprolib.papers.dcnn.hinge import CHUNK, all_scores
from reprolib.protocols.common_graphs import collate_edge_lists
from reprolib.seeds import seeded_weights, stream_seed
from reprolib.training import (
    Config,
    Examples,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Problem,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import minibatches
from reprolib.training.fitted import class_scores
from reprolib.training.learner import negative_accuracy
from reprolib.training.loop import norms
from reprolib.training.trainer import adam

GRAPH_MODELS = ("majority", "size", "counts", "l1", "l2", "wl")
# The grid of the authors' baseline_graph_experiment.py, in its order, which settles ties.
LOGISTIC_GRID = [10.0**power for power in range(2, -5, -1)]
WL_DEPTHS = [1, 3, 5]
SVM_GRID = [1, 10, 100]


def candidates(config: Config, data: Data, split: Split, seed: int) -> Iterator[np.ndarray]:
    """Class scores for all graphs, once for each value on the model's grid."""
    labels, train = data.y.numpy(), split.train.numpy()
    match config.model:
        case "majority":
            yield np.tile(np.bincount(labels[train]), (len(labels), 1))
        case "size":
            yield from converged_logistic(data.batch.bincount()[:, None].numpy(), data.y, split)
        case "counts":
            yield from converged_logistic(scatter(data.x, data.batch).numpy(), data.y, split)
        case "l1" | "l2" as penalty:
            means = scatter(data.x.double(), data.batch, reduce="mean").numpy()
            for c in LOGISTIC_GRID:
                model = liblinear_logistic(penalty, c, stream_seed(seed, "training"))
                yield fit_and_score(model, means, labels, train)
        case "wl":
            for kernel in wl_kernels(data, train, WL_DEPTHS):
                for c in SVM_GRID:
                    yield fit_and_score(SVC(C=c, kernel="precomputed"), kernel, labels, train)


def _solve(config: Config, problem: Problem, seed: int) -> Outcome:
    data, split, *_ = problem
    scores = best_on_validation(candidates(config, data, split, seed), data.y, split)
    return Outcome(class_scores(scores, data.y, split))


def _step_check(config: Config) -> list[float]:
    data = config.transformed(config.load())
    split = config.draw_split(data, 0)
    if config.model == "wl":
        # The kernels themselves, since the SVM's solver stops well short of five digits.
        return norms(wl_kernels(data, split.train.numpy(), WL_DEPTHS))
    return norms(candidates(config, data, split, 0))


GRAPH_BASELINE = GRAPH_DATA.but(
    {"model": Hyperparameter("l2", "paper", "the baseline", choices=GRAPH_MODELS)},
    solve=_solve,
    step_check=_step_check,
)


def _gin(config: Config, problem: Problem, seed: int) -> Learner:
    with seeded_weights(seed):
        model = GIN(problem.num_features, problem.outputs, config.hidden, config.layers)
    collate = collate_edge_lists(config, problem.data, seed)
    batches = minibatches(collate, problem, config.batch_size, generator(seed, "training"))
    return Learner(model, problem, collate, batches=batches, chunk=CHUNK)


def _gin_trainer(config: Config, problem: Problem) -> TrainerConfig:
    halved = partial(StepLR, step_size=max(config.epochs // 2, 1), gamma=0.5)
    return TrainerConfig(adam(0.01), config.epochs, halved, keep="best", fresh_statistics=True)


def _gin_validation(config: Config, learner: Learner, problem: Problem) -> Measure:
    in_one_part = Examples.of(learner.collate, learner.targets, problem.split.validation)
    return Measure(negative_accuracy, in_one_part)


def _gin_score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    scores = class_scores(all_scores(fitted.learner), problem.data.y, problem.split)
    return Outcome(scores, config.epochs)


def _gin_check(config: Config) -> list[float]:
    return trace(config.override(batch_size=21), config.problem_on(*in_double(config)), epochs=1)


# One point of the grid of Errica et al., trained far more briefly.
GIN_GRAPHS = GRAPH_DATA.but(
    {
        "hidden": Hyperparameter(32, "ours", "hidden units", 1),
        "layers": Hyperparameter(4, "ours", "message-passing layers", 1),
        "batch_size": Hyperparameter(128, "ours", "graphs in a minibatch", 1),
        "epochs": Hyperparameter(100, "ours", "epochs, of which validation picks one", 1),
    },
    build=_gin,
    trainer=_gin_trainer,
    validation=_gin_validation,
    score=_gin_score,
    step_check=_gin_check,
)
