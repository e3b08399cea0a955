"""What DCNN is compared with on whole graphs, from the majority class to GIN."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.svm import SVC
from torch import Tensor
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
from reprolib.experiments.dcnn_graphs import GraphProtocol
from reprolib.graph.batching import GraphSet
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training.adam import fit_adam
from reprolib.training.hinge import score_all
from reprolib.training.metrics import class_scores
from reprolib.training.seeds import generator, seeded_weights, stream_seed
from reprolib.training.trace import Trace, norms

Model = Literal["majority", "size", "counts", "l1", "l2", "wl"]

# The grid of the authors' baseline_graph_experiment.py, in its order, which settles ties.
LOGISTIC_GRID = [10.0**power for power in range(2, -5, -1)]
WL_DEPTHS = [1, 3, 5]
SVM_GRID = [1, 10, 100]


@dataclass(frozen=True)
class GraphBaseline(GraphProtocol):
    model: Model = setting("l2", "paper", "the baseline")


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


def fit_gin(
    recipe: GinRecipe, data: Data, split: Split, seed: int, trace: Trace | None = None
) -> Tensor:
    """Every graph's class scores."""
    with seeded_weights(seed):
        model = GIN(data.num_features, int(data.y.max()) + 1, recipe.width, recipe.layers)
    model.to(data.x)
    graph_set = GraphSet(data)

    def scores(graphs: Tensor) -> Tensor:
        x, edge_index, _, batch = graph_set.take(graphs)
        return model(x, edge_index, batch)

    fit_adam(
        model,
        scores,
        data.y,
        split.to(data.x.device),
        generator(seed, "training"),
        learning_rate=0.01,
        halve_every=max(recipe.max_epochs // 2, 1),
        batch_size=recipe.batch_size,
        epochs=recipe.max_epochs,
        trace=trace,
    )
    return score_all(scores, data.y)


def run_gin(recipe: GinRecipe, seed: int, device: str) -> Outcome:
    data = recipe.load()
    split = recipe.draw_split(data, seed)
    predicted = fit_gin(recipe, data.to(device), split, seed).argmax(dim=1)
    return Outcome(class_scores(data.y, predicted, split), recipe.max_epochs)


def probe_gin(recipe: GinRecipe) -> Trace:
    data, trace = recipe.load(), Trace()
    data.x, split = data.x.double(), recipe.draw_split(data, 0)
    fit_gin(recipe.changed({"max_epochs": 1, "batch_size": 21}), data, split, 0, trace)
    return trace
