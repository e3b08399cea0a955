"""What DCNN is compared with on whole graphs, from the majority class to GIN."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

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
from reprolib.papers.dcnn.graphs import GraphProtocol
from reprolib.papers.dcnn.hinge import CHUNK, all_scores
from reprolib.protocol.controls import collate_edge_lists
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training import (
    Examples,
    Fitted,
    Learner,
    Measure,
    Problem,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.batches import minibatches
from reprolib.training.learner import negative_accuracy
from reprolib.training.metrics import class_scores, norms
from reprolib.training.seeds import seeded_weights, stream_seed
from reprolib.training.trainer import adam

GraphModel = Literal["majority", "size", "counts", "l1", "l2", "wl"]

# The grid of the authors' baseline_graph_experiment.py, in its order, which settles ties.
LOGISTIC_GRID = [10.0**power for power in range(2, -5, -1)]
WL_DEPTHS = [1, 3, 5]
SVM_GRID = [1, 10, 100]


@dataclass(frozen=True)
class GraphBaseline(GraphProtocol):
    model: GraphModel = setting("l2", "paper", "the baseline")


def candidates(
    settings: GraphBaseline, data: Data, split: Split, seed: int
) -> Iterator[np.ndarray]:
    """Class scores for all graphs, once for each value on the model's grid."""
    labels, train = data.y.numpy(), split.train.numpy()
    match settings.model:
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


def run(settings: GraphBaseline, seed: int, device: str) -> Outcome:
    data = settings.load()
    split = settings.draw_split(data, seed)
    scores = best_on_validation(candidates(settings, data, split, seed), data.y, split)
    return Outcome(class_scores(data.y, scores.argmax(axis=1), split))


def probe(settings: GraphBaseline) -> list[float]:
    data = settings.load()
    split = settings.draw_split(data, 0)
    if settings.model == "wl":
        # The kernels themselves, since the SVM's solver stops well short of five digits.
        return norms(wl_kernels(data, split.train.numpy(), WL_DEPTHS))
    return norms(candidates(settings, data, split, 0))


@dataclass(frozen=True)
class GinRecipe(GraphProtocol):
    """One point of the grid of Errica et al., on a far shorter schedule."""

    width: int = setting(32, "ours", "hidden units", 1)
    layers: int = setting(4, "ours", "message-passing layers", 1)
    batch_size: int = setting(128, "ours", "graphs in a minibatch", 1)
    max_epochs: int = setting(100, "ours", "epochs, of which validation picks one", 1)

    def build(self, problem: Problem, seed: int) -> Learner:
        with seeded_weights(seed):
            model = GIN(problem.num_features, problem.outputs, self.width, self.layers)
        collate = collate_edge_lists(problem.data)
        batches = minibatches(collate, problem, self.batch_size, generator(seed, "training"))
        return Learner(model, problem, collate, batches=batches, chunk=CHUNK)

    def trainer(self, problem: Problem) -> TrainerConfig:
        halved = partial(StepLR, step_size=max(self.max_epochs // 2, 1), gamma=0.5)
        return TrainerConfig(
            adam(0.01), self.max_epochs, halved, keep="best", fresh_statistics=True
        )

    def validation(self, learner: Learner, problem: Problem) -> Measure:
        in_one_part = Examples.of(learner.collate, learner.targets, problem.split.validation)
        return Measure(negative_accuracy, in_one_part)

    def score(self, fitted: Fitted, problem: Problem) -> Outcome:
        predicted = all_scores(fitted.learner).argmax(dim=1)
        return Outcome(class_scores(problem.data.y, predicted, problem.split), self.max_epochs)

    def probe(self) -> list[float]:
        data = self.load()
        data.x, split = data.x.double(), self.draw_split(data, 0)
        return trace(replace(self, batch_size=21), self.problem_on(data, split), epochs=1)
