"""DCNN on whole graphs, under any readout, nonlinearity and optimiser."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import degree, scatter

from reprolib.baselines.linear import converged_fits, converged_logistic, validation_accuracy
from reprolib.datasets.splits import Split, make_split
from reprolib.errors import ReprolibError
from reprolib.graph.batching import Groups
from reprolib.graph.refinement import row_colours
from reprolib.methods import GraphDCNN
from reprolib.methods.dcnn_graphs import Nonlinearity, Readout
from reprolib.papers.dcnn.hinge import HINGE, HingeLearner, all_scores, class_outcome
from reprolib.protocols.common import ignores_weights
from reprolib.training import (
    Collate,
    Config,
    Hyperparameter,
    Learner,
    Outcome,
    Problem,
    Protocol,
    generator,
    trace,
)
from reprolib.training.fitted import Predictor, Weights, class_scores
from reprolib.training.loop import norms, train
from reprolib.training.protocol import draw_named_split, split_by

SIZE_BINS = 5
PLACES, READOUTS = get_args(Nonlinearity), get_args(Readout)
OPTIMISERS = ("adagrad", "converged")


def _folds(config: Config) -> str:
    # Errica et al. drew separate folds for their experiment with degrees.
    with_degrees = (config.registry_name, config.features) == ("imdb-binary", "degree")
    return config.registry_name + "-degree" * with_degrees


def _features(config: Config, data: Data) -> None:
    data.edge_attr = None
    if config.features == "degree":
        data.x = degree(data.edge_index[1], data.num_nodes)[:, None]


# What the nodes carry and how the graphs are split, for DCNN and its baselines alike.
def _draw_split(config: Config, data: Data, seed: int) -> Split:
    if config.split == "errica":
        return make_split(config.split, data, seed, _folds(config))
    return draw_named_split(config, data, seed)


GRAPH_DATA = Protocol(
    hyperparameters={
        "split": split_by("thirds", "paper"),
        "features": Hyperparameter(
            "labels", "paper", "one-hot node labels, or the degree", choices=("labels", "degree")
        ),
    },
    examples="graphs",
    sources=lambda config: (
        config.dataset,
        *[f"errica-{_folds(config)}"] * (config.split == "errica"),
    ),
    caveats=ignores_weights,
    transform=_features,
    draw_split=_draw_split,
    step_overrides={"dataset": "mutag", "split": "thirds"},
)


def largest_graph(config: Config, data: Data) -> dict[str, int]:
    return {"max_nodes": config.max_nodes or int(data.batch.bincount().max())}


def graph_network(config: Config, data: Data, outputs: int) -> GraphDCNN:
    parts = config.hops, config.readout, config.nonlinearity
    return GraphDCNN(data.num_features, outputs, *parts, largest_graph(config, data)["max_nodes"])


def _initialised(config: Config, problem: Problem, seed: int) -> GraphDCNN:
    model = graph_network(config, problem.data, problem.outputs)
    model.reset_parameters(generator(seed, "weights"))
    return model.to(problem.data.x)


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    model = _initialised(config, problem, seed)
    batch_size = max(len(problem.split.train) // config.batches, 1)
    return HingeLearner(model, problem, *shortcut(model, problem.data), batch_size, seed)


def shortcut(model: GraphDCNN, data: Data) -> tuple[Collate, Callable[..., Tensor]]:
    """How to collate and what to call for rows of ``model(...)``, repeating no fixed work."""
    groups, diffused = Groups(data.batch, len(data.y)), model.diffuse(data.x, data.edge_index)
    if model.nonlinearity == "after" and model.readout != "attention":
        pooled = model.read_out(diffused.flatten(1), data.batch, groups.sizes)
        return lambda graphs: (pooled[graphs], groups.sizes[graphs]), model.classify

    # Most atoms have the same surroundings as many others, so each kind is described once.
    kind = torch.from_numpy(row_colours(diffused.flatten(1).numpy()))
    example = scatter(torch.arange(len(kind)), kind, reduce="min")
    kinds = diffused[example]

    def collate(graphs: Tensor) -> tuple[Tensor, ...]:
        nodes, batch = groups.members(graphs)
        present, place = kind[nodes].unique(return_inverse=True)
        return kinds.index_select(0, present), place, batch, groups.sizes[graphs]

    def scores(present: Tensor, place: Tensor, batch: Tensor, sizes: Tensor) -> Tensor:
        described = model.describe_nodes(present).index_select(0, place)
        return model.classify(model.read_out(described, batch, sizes), sizes)

    return collate, scores


@torch.no_grad()
def rescaled(config: Config, problem: Problem, seed: int) -> GraphDCNN:
    """The untrained network, scaled so that f leaves its linear range.

    Each weight of the convolution is one over the root mean square of its input on the training
    graphs. The per-node network, if there is one, keeps its random initial weights.
    """
    data, model = problem.data, _initialised(config, problem, seed)
    training_nodes, _ = Groups(data.batch, len(data.y)).members(problem.split.train)
    scale = model.diffuse(data.x, data.edge_index)[training_nodes].square().mean(dim=0).sqrt()
    model.conv.weight.copy_(torch.where(scale > 0, 1 / scale, 0))
    return model


@torch.no_grad()
def read_out(model: GraphDCNN, data: Data) -> np.ndarray:
    sizes, diffused = data.batch.bincount(), model.diffuse(data.x, data.edge_index)
    graphs = model.read_out(model.describe_nodes(diffused), data.batch, sizes)
    return model.with_size(graphs, sizes).numpy()


def _converged(config: Config, problem: Problem, seed: int) -> tuple[Tensor, Weights]:
    """Every graph's class scores, and the weights of the network and of its fitted last layer."""
    model, labels, split = rescaled(config, problem, seed), problem.data.y, problem.split
    fits = converged_fits(read_out(model, problem.data), labels, split)
    scores, last = max(fits, key=lambda fit: validation_accuracy(fit[0], labels, split))
    return torch.from_numpy(scores), model.state_dict() | last


def _solve(config: Config, problem: Problem, seed: int) -> Outcome | None:
    if config.optimiser == "adagrad":
        return None
    scores, weights = _converged(config, problem, seed)
    return replace(class_outcome(scores, 0, problem), weights=weights)


def _predictor(config: Config, problem: Problem) -> Predictor | None:
    def predict(weights: Weights, _: object) -> Tensor:
        model = _initialised(config, problem, 0)
        model.load_state_dict(weights, strict=False)
        features = torch.from_numpy(read_out(model, problem.data)).double()
        return (features @ weights["slopes"] + weights["biases"]).softmax(dim=1)

    return predict if config.optimiser == "converged" else None


def _check_config(config: Config) -> None:
    if (config.readout, config.optimiser) == ("attention", "converged"):
        raise ReprolibError("Attention has to be learned, so it needs optimiser=adagrad.")


def in_double(config: Config) -> tuple[Data, Split]:
    """What a step check works on."""
    data = config.transformed(config.load())
    data.x = data.x.double()
    return data, config.draw_split(data, 0)


def _step_check(config: Config) -> list[float]:
    data, split = in_double(config)
    if config.optimiser == "converged":
        features = read_out(rescaled(config, config.problem_on(data, split), 0), data)
        return norms((features, *converged_logistic(features, data.y, split)))
    few = split._replace(train=split.train[:60])
    return trace(config.override(batches=3), config.problem_on(data, few), epochs=1)


DCNN_GRAPHS = GRAPH_DATA.but(
    {
        **HINGE.hyperparameters,
        "epochs": Hyperparameter(500, "authors' code", "most epochs", 1),
        "batches": Hyperparameter(
            10, "authors' code", "a minibatch is the training set over this", 1
        ),
        "readout": Hyperparameter(
            "padded", "authors' code", "how nodes are combined", choices=READOUTS
        ),
        "max_nodes": Hyperparameter(
            0, "authors' code", "what a padded sum is divided by; 0 for the most nodes", 0
        ),
        "nonlinearity": Hyperparameter(
            "after", "paper", "where f stands, against the readout", choices=PLACES
        ),
        "optimiser": Hyperparameter(
            "adagrad", "paper", "or a converged fit of the last layer", choices=OPTIMISERS
        ),
    },
    check_config=_check_config,
    check_data=HINGE.check_data,
    solve=_solve,
    build=_build,
    trainer=HINGE.trainer,
    validation=HINGE.validation,
    score=HINGE.score,
    resolve=largest_graph,
    predictor=_predictor,
    step_check=_step_check,
)


def predict(config: Config, problem: Problem, seed: int) -> tuple[Tensor, int]:
    """Every graph's class scores, and the number of epochs."""
    if config.optimiser == "converged":
        return _converged(config, problem, seed)[0], 0
    fitted = train(config, problem, seed)
    return all_scores(fitted.learner), fitted.history.epochs


def _with_errors(config: Config, problem: Problem, seed: int) -> Outcome:
    """A run that also keeps its confusion matrix, and its accuracy by fifths of graph size."""
    labels, test, classes = problem.data.y, problem.split.test, problem.outputs
    by_size = problem.data.batch.bincount().argsort(stable=True).argsort()
    scores, epochs = predict(config, problem, seed)
    truth, guess = labels[test], scores.argmax(dim=1)[test]
    fifth = (SIZE_BINS * by_size // len(labels))[test]
    confusion = (truth * classes + guess).bincount(minlength=classes**2)
    extras = {
        "confusion": confusion.view(classes, -1).tolist(),
        "tested": fifth.bincount(minlength=SIZE_BINS).tolist(),
        "correct": fifth[truth == guess].bincount(minlength=SIZE_BINS).tolist(),
    }
    return Outcome(class_scores(scores, labels, problem.split), epochs, extras)


DCNN_WITH_ERRORS = DCNN_GRAPHS.but(solve=_with_errors)
