"""LGCN on the protein networks, where it is tested on graphs that it has not seen."""

from functools import partial

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.datasets.splits import shuffled
from reprolib.graph import renormalized_adjacency
from reprolib.graph.subgraphs import among, grow
from reprolib.methods import LGCN
from reprolib.metrics import METRICS, micro_f1
from reprolib.papers.lgcn.cuts import Cut, CutLearner
from reprolib.papers.lgcn.nadam import nadam
from reprolib.papers.lgcn.protocols import LAYER
from reprolib.protocols.planetoid import (
    CORA,
    adjacency_of,
    require_complete_labels,
    small_multi_label_graph,
)
from reprolib.training import (
    Config,
    Examples,
    Fitted,
    Hyperparameter,
    Learner,
    Outcome,
    Predictions,
    Problem,
    Protocol,
    TrainerConfig,
    generator,
    trace,
)
from reprolib.training.fitted import Predictor, load_weights
from reprolib.training.objectives import CompleteLabels
from reprolib.training.protocol import split_by

HYPERPARAMETERS = {
    "split": split_by("by-graph", "paper"),
    "hidden": Hyperparameter(128, "paper", "channels of the first layer", 1),
    "layers": Hyperparameter(2, "paper", "LGCLs", 0, 20),
    "growth": Hyperparameter(32, "ours", "channels that an LGCL adds", 1),
    "k": Hyperparameter(64, "paper", "values selected for each feature", 1, 128),
    "layer": LAYER,
    "dropout": Hyperparameter(0.0, "ours", "dropout rate before each layer and filter", 0, 0.99),
    "starts": Hyperparameter(500, "paper", "nodes of one graph from which a sub-graph grows", 1),
    "limit": Hyperparameter(2000, "ours", "most nodes in a sub-graph", 1),
    "learning_rate": Hyperparameter(0.01, "ours", "for Adam with Nesterov momentum", 1e-8),
    "weight_decay": Hyperparameter(5e-4, "paper", "L2 penalty on all parameters", 0),
    "steps": Hyperparameter(100, "ours", "sub-graphs to train on; the last weights are tested", 1),
}


class SummedLabels(CompleteLabels):
    """Summed over the labels, so that the weight decay weighs as it does beside a cross-entropy."""

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return y.size(1) * super().loss(output, y)


def _as_tissues(config: Config, data: Data) -> None:
    data.graph = data.get("graph", torch.zeros(data.num_nodes, dtype=torch.long))


def _build(config: Config, problem: Problem, seed: int) -> Learner:
    data, known, a_hat = problem.data, problem.split.train, problem.prepared
    shape = problem.num_features, problem.outputs, config.hidden, config.layers, config.growth
    model = LGCN(*shape, config.k, config.dropout, config.layer)
    model.reset_parameters(generator(seed, "weights"))
    random = generator(seed, "training")
    trains = index_to_mask(known, data.num_nodes)

    def cut(nodes: Tensor, rows: Tensor) -> Cut:
        return Cut(data.x[nodes], model.operators(among(a_hat, nodes)), rows, random)

    def one_subgraph() -> list[Examples]:
        order = shuffled(known, random)
        starts = order[data.graph[order] == data.graph[order[0]]][: config.starts]
        nodes = grow(a_hat, starts, config.limit, generator=random)
        rows = trains[nodes].nonzero().flatten()
        return [Examples([cut(nodes, rows)], data.y[nodes[rows]])]

    def whole_tissues(nodes: Tensor) -> Cut:
        members = torch.isin(data.graph, data.graph[nodes]).nonzero().flatten()
        return cut(members, torch.searchsorted(members, nodes))

    return CutLearner(model, problem, whole_tissues, one_subgraph, SummedLabels(problem.outputs))


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    return TrainerConfig(partial(nadam, config.learning_rate, config.weight_decay), config.steps)


def probabilities(learner: Learner, data: Data, nodes: Tensor) -> Tensor:
    """The network normalises, so each tissue goes alone."""
    logits = data.x.new_zeros(len(nodes), learner.objective.outputs)
    for tissue in data.graph[nodes].unique():
        inside = data.graph[nodes] == tissue
        logits[inside] = learner.predict(nodes[inside])
    return logits.sigmoid()


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    """``label_accuracy`` is the share of all labels, present or absent, that are right."""
    data, (_, validation, test), *_ = problem
    tested, validated = (probabilities(fitted.learner, data, part) for part in (test, validation))
    scores = {
        "micro_f1": micro_f1(tested, data.y[test]).item(),
        "validation": micro_f1(validated, data.y[validation]).item(),
        "label_accuracy": METRICS["accuracy"](tested, data.y[test]).item(),
        "absent": 100 * (1 - data.y[test].mean().item()),
    }
    return Outcome(scores, config.steps, {"test_size": len(test)}, Predictions(test, tested))


def _predictor(config: Config, problem: Problem) -> Predictor:
    learner, every = _build(config, problem, 0), torch.arange(problem.data.num_nodes)
    return lambda weights, _: probabilities(load_weights(learner, weights), problem.data, every)


def _step_check(config: Config) -> list[float]:
    problem = config.problem_on(*small_multi_label_graph(config.dataset))
    return trace(config.override(starts=10, limit=40), problem, epochs=3)


LGCN_PPI = Protocol(
    hyperparameters=HYPERPARAMETERS,
    tasks=("multi-label",),
    defaults_for=lambda name: {} if name else {"split": "random"},
    check_data=require_complete_labels,
    transform=_as_tissues,
    prepare=lambda config, data: renormalized_adjacency(adjacency_of(data)),
    build=_build,
    trainer=_trainer,
    score=_score,
    predictor=_predictor,
    step_check=_step_check,
    step_overrides={"dataset": CORA},
)
