"""Classifying nodes on the Planetoid split, and the GCN paper's training of a chain of layers."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.datasets import load
from reprolib.datasets.splits import Split, labelled, make_split
from reprolib.errors import ReprolibError
from reprolib.graph import SparseMatrix, adjacency
from reprolib.graph.features import as_sparse
from reprolib.methods.chain import ConvChain
from reprolib.metrics import accuracy
from reprolib.protocols.views import NodeGraph, Views, conv_learner
from reprolib.training import (
    Config,
    Examples,
    Fitted,
    Hyperparameter,
    Learner,
    Measure,
    Outcome,
    Predictions,
    Problem,
    Protocol,
    TrainerConfig,
    Window,
    generator,
    trace,
)
from reprolib.training.fitted import class_scores
from reprolib.training.learner import negative_accuracy, require_finite
from reprolib.training.protocol import always, split_by, validated_by

CORA = "cora-linqs"
PLANETOID = ("cora", "citeseer", "pubmed")
# Runs behind a headline result, where a run costs more than GCN's.
SEEDS = {"cora": 20, "citeseer": 20, "pubmed": 10}


def planetoid_split(name: str) -> dict[str, Any]:
    if name == "nell":
        return {"split": "standard"}
    return {"split": "planetoid" if name in PLANETOID else "planetoid-random"}


def unit_rows(config: Config, data: Data) -> None:
    """Each node's features sum to one, as in the GCN paper."""
    if data.x is not None and data.x.is_sparse:
        data.x = data.x * (1 / as_sparse(data.x.abs()).row_sums().clamp(min=1e-12))[:, None]
    elif data.x is not None:
        data.x = normalize(data.x, p=1)


def adjacency_of(data: Data) -> SparseMatrix:
    return adjacency(data.edge_index, data.num_nodes, data.edge_weight, data.x.dtype)


def with_operator(operator: Callable[[Config, SparseMatrix], Any]) -> Callable[..., NodeGraph]:
    """A protocol's ``prepare``, from what it makes of the adjacency matrix."""
    return lambda config, data: NodeGraph(as_sparse(data.x), operator(config, adjacency_of(data)))


def small_graph(dataset: str) -> tuple[Data, Split]:
    """What a step check trains on: part of a graph, in double precision."""
    data = load(dataset).subgraph(torch.arange(1500))
    data.x = data.x.double()
    return data, make_split("planetoid-random", data, 0)


def small_multi_label_graph(dataset: str) -> tuple[Data, Split]:
    """No bundled graph has many labels, so each class stands for one."""
    data, split = small_graph(dataset)
    data.x, data.y = data.x[:, :50].contiguous(), one_hot(data.y).double()
    data.graph = torch.zeros(data.num_nodes, dtype=torch.long)
    data.train_mask = ~index_to_mask(split.validation, data.num_nodes)
    return data, split


def require_complete_labels(config: Config, data: Data) -> None:
    if data.y.dim() == 2 and data.y[labelled(data.y)].isnan().any():
        raise ReprolibError(
            "This protocol needs all of a node's labels or none. Use the common one."
        )


def three_epochs(config: Config) -> list[float]:
    return trace(config, config.problem_on(*small_graph(config.dataset)), epochs=3)


# A paper adds its hyperparameters, its network, its trainer and its score.
SEMI_SUPERVISED = Protocol(
    hyperparameters={"split": split_by("planetoid", "paper")},
    defaults_for=planetoid_split,
    transform=unit_rows,
    prepare=with_operator(lambda config, a: a),
    validation=validated_by(negative_accuracy),
    step_check=three_epochs,
    step_overrides={"dataset": CORA},
)

# The origins are those of the GCN paper.
FULL_BATCH = {
    "hidden": Hyperparameter(16, "paper", "units in a hidden layer", 1),
    "dropout": Hyperparameter(
        0.5, "paper", "dropout rate on the first and last layer's input", 0, 0.99
    ),
    "learning_rate": Hyperparameter(0.01, "paper", "for Adam", 1e-8),
    "weight_decay": Hyperparameter(5e-4, "paper", "L2 penalty on the first layer", 0),
    "epochs": Hyperparameter(200, "paper", "most epochs", 1),
    "window": Hyperparameter(10, "paper", "epochs that early stopping averages; 0 for none", 0),
}


def full_batch_protocol(
    hyperparameters: Mapping[str, Hyperparameter],
    network: Callable[[Config, int, int], ConvChain],
    operator: Callable[[Config, SparseMatrix], Any],
) -> Protocol:
    """The GCN paper's. ``network`` gets the numbers of features and of classes."""

    def build(config: Config, problem: Problem, seed: int) -> Learner:
        model = network(config, problem.num_features, problem.outputs)
        model.reset_parameters(generator(seed, "weights"))
        views = Views(model, problem.prepared, generator(seed, "training"))
        return conv_learner(model, problem, views.field)

    return SEMI_SUPERVISED.but(
        {**FULL_BATCH, **hyperparameters},
        prepare=with_operator(operator),
        build=build,
        trainer=_trainer,
        validation=_penalised_loss,
        stacks=always,
        score=full_batch_score,
        step_check=_step_check,
    )


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    optimiser = partial(first_layer_adam, config.learning_rate, config.weight_decay)
    # The GCN authors' code waits one epoch longer than the window needs.
    stop = Window(config.window, earliest=config.window + 2) if config.window else None
    return TrainerConfig(optimiser, config.epochs, stop=stop)


def first_layer_adam(
    learning_rate: float, weight_decay: float, model: nn.Module
) -> torch.optim.Adam:
    """The weight decay applies to the model's first parameter alone."""
    first, *others = model.parameters()
    groups: list[dict[str, Any]] = [
        {"params": [first], "weight_decay": weight_decay},
        {"params": others},
    ]
    return torch.optim.Adam(groups, learning_rate, fused=True)


def _penalised_loss(config: Config, learner: Learner, problem: Problem) -> Measure:
    """As in the authors' code."""

    def loss(learner: Learner, examples: Examples) -> Tensor:
        penalty = config.weight_decay / 2 * next(learner.model.parameters()).square().sum()
        return learner.objective.loss(learner.outputs(examples), examples.targets) + penalty

    return Measure(loss, learner.examples(problem.split.validation))


def full_batch_score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    with torch.no_grad():
        logits = fitted.model.on_all_nodes(*fitted.learner.send(problem.prepared)).cpu()
    require_finite(logits)
    y, (train, _, test) = problem.data.y, problem.split
    scores = class_scores(logits, y, problem.split) | {
        "training": accuracy(logits[train], y[train]).item(),
        "similarity": similarity(logits),
    }
    return Outcome(scores, fitted.history.epochs, {}, Predictions.of(logits[test], test))


def similarity(rows: Tensor) -> float:
    """The mean cosine between two nodes' rows, in percent. At 100 all nodes point the same way."""
    return 100 * normalize(rows).mean(dim=0).square().sum().item()


def _step_check(config: Config) -> list[float]:
    problem = config.problem_on(*small_graph(config.dataset))
    learner = config.build(problem, 0)
    steps = trace(config, problem, learner, epochs=3)
    return [*steps, learner.measure(_penalised_loss(config, learner, problem)).item()]
