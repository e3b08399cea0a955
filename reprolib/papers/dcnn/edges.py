"""DCNN on edges, which its paper defines and does not run. The whole protocol is ours."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from reprolib.baselines.linear import converged_logistic
from reprolib.datasets.splits import Split, make_split
from reprolib.methods import EdgeDCNN
from reprolib.metrics import auc, macro_f1
from reprolib.papers.dcnn.hinge import HINGE, HingeLearner, all_scores
from reprolib.training import (
    Config,
    Fitted,
    Hyperparameter,
    Learner,
    Outcome,
    Problem,
    generator,
    trace,
)
from reprolib.training.batches import with_rows
from reprolib.training.loop import norms
from reprolib.training.protocol import split_by

FOLDS = 10
MODELS = ("dcnn", "converged", "counts")


def split_pairs(name: str, data: Data, seed: int) -> tuple[Split, Tensor]:
    """Split the edges so that both directions of a pair stay together.

    Also returns each edge's fold, which is -1 outside training.
    """
    low, high = data.edge_index.sort(dim=0).values
    _, pair = (low * data.num_nodes + high).unique(return_inverse=True)
    labels = scatter(data.y, pair, reduce="min")
    pairs = make_split(name, Data(y=labels, edge_index=data.edge_index), seed)
    fold = torch.full_like(labels, -1)
    fold[pairs.train] = torch.arange(len(pairs.train)) % FOLDS
    return Split(*(torch.isin(pair, part).nonzero().flatten() for part in pairs)), fold[pair]


def cross_fitted(
    describe: Callable[[Tensor], Tensor], data: Data, fold: Tensor, hide_targets: bool
) -> Tensor:
    """Describe every edge from training labels, but never from those of its own fold."""
    labels = one_hot(data.y.clamp(min=0)).to(data.x)

    def given(visible: Tensor) -> Tensor:
        # The last column marks edges, whether or not their label shows.
        return describe(torch.cat([labels * visible[:, None], labels.new_ones(len(labels), 1)], 1))

    rows = given(fold >= 0)
    for hidden in range(FOLDS if hide_targets else 0):
        rows[fold == hidden] = given((fold >= 0) & (fold != hidden))[fold == hidden]
    return rows


def counts_at_ends(data: Data, directed: bool, edge_attr: Tensor) -> Tensor:
    """The baseline's features: each end's own, and the log counts of the labels on its edges."""
    sources, targets = data.edge_index
    given, received = (scatter(edge_attr, end, dim_size=data.num_nodes) for end in data.edge_index)
    counts = torch.cat([given, received], dim=1) if directed else given + received
    nodes = torch.cat([data.x, counts.log1p()], dim=1)
    ends = nodes[sources], nodes[targets]
    return torch.cat(ends if directed else (torch.minimum(*ends), torch.maximum(*ends)), dim=1)


def described(config: Config, problem: Problem, seed: int) -> tuple[EdgeDCNN, Tensor]:
    """The untrained network, and each edge's features."""
    data, classes = problem.data, problem.outputs
    network = EdgeDCNN(data.num_features, classes + 1, classes, config.hops, config.directed)
    network.reset_parameters(generator(seed, "weights"))
    describe = partial(network.diffuse, data.x, data.edge_index)
    if config.model == "counts":
        describe = partial(counts_at_ends, data, config.directed)
    _, fold = split_pairs(config.split, data, seed)
    return network, cross_fitted(describe, data, fold, config.hide_targets)


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    model, rows = described(config, problem, seed)

    def scores(rows: Tensor, edges: Tensor) -> Tensor:
        return model.network.classify(rows[edges])

    return HingeLearner(model, problem, with_rows(rows), scores, config.batch_size, seed)


def ranking(scores: Tensor, y: Tensor, rows: Tensor) -> float:
    # Equal rows can leave a matrix product a last bit apart, and must still count as a tie.
    return auc(scores[rows].double().log_softmax(dim=1).float(), y[rows]).item()


def ranking_scores(scores: Tensor, y: Tensor, split: Split) -> dict[str, float]:
    """AUC and macro-F1, for unbalanced classes. With two, validation sets the threshold."""
    (train, validation, test), decided = split, scores
    if scores.size(1) == 2:
        margin = scores[:, 1] - scores[:, 0]
        thresholds = np.quantile(margin[validation].numpy(), np.linspace(0, 1, 51))
        options = (one_hot((margin.double() >= each).long(), 2) for each in thresholds)
        decided = max(options, key=lambda each: macro_f1(each[validation], y[validation]).item())
    return {
        "auc": ranking(scores, y, test),
        "macro_f1": macro_f1(decided[test], y[test]).item(),
        "training_auc": ranking(scores, y, train),
        "validation": ranking(scores, y, validation),
    }


def _converged_scores(config: Config, problem: Problem, seed: int) -> Tensor:
    (_, rows), y, split = described(config, problem, seed), problem.data.y, problem.split
    fits = map(torch.from_numpy, converged_logistic(rows.flatten(1).numpy(), y, split))
    return max(fits, key=lambda each: ranking(each, y, split.validation))


def _solve(config: Config, problem: Problem, seed: int) -> Outcome | None:
    if config.model == "dcnn":
        return None
    scores = _converged_scores(config, problem, seed)
    return Outcome(ranking_scores(scores, problem.data.y, problem.split))


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    scores = ranking_scores(all_scores(fitted.learner), problem.data.y, problem.split)
    return Outcome(scores, fitted.history.epochs)


def _step_check(config: Config) -> list[float]:
    data = config.load()
    data.x, split = data.x.double(), config.draw_split(data, 0)
    few = split._replace(train=split.train[:: len(split.train) // 300][:300])
    problem = config.problem_on(data, few)
    if config.model != "dcnn":
        return norms([_converged_scores(config, problem, 0).numpy()])
    learner = config.build(problem, 0)
    return trace(config, problem, learner, epochs=1) + norms([all_scores(learner).numpy()])


DCNN_EDGES = HINGE.but(
    {
        "split": split_by("thirds", "ours"),
        "batch_size": Hyperparameter(100, "ours", "edges in a minibatch", 1),
        "model": Hyperparameter(
            "dcnn", "ours", "or a converged fit to its rows, or counts", choices=MODELS
        ),
        "directed": Hyperparameter(False, "paper", "tell an edge's source from its target"),
        "hide_targets": Hyperparameter(True, "ours", "hide a training edge's label from itself"),
    },
    examples="edges",
    draw_split=lambda config, data, seed: split_pairs(config.split, data, seed)[0],
    solve=_solve,
    build=_build,
    score=_score,
    step_check=_step_check,
    step_overrides={"dataset": "mutag-bonds"},
)
