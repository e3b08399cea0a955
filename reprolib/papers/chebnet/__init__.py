"""ChebNet (Defferrard, Bresson and Vandergheynst 2016), and its networks for nodes and graphs."""

from dataclasses import replace
from functools import partial

import torch
from torch import Generator

from reprolib.graph import SparseMatrix, scaled_laplacian
from reprolib.methods import ChebConv, ChebNet
from reprolib.papers.chebnet.documents import CHEBNET_DOCUMENTS
from reprolib.papers.chebnet.images import CHEBNET_IMAGES
from reprolib.protocols.common_graphs import in_graph_backbone
from reprolib.protocols.common_nodes import can_stack, chain, convolving, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.protocols.planetoid import full_batch_protocol, full_batch_score
from reprolib.training import Config, Fitted, Hyperparameter, Learner, Outcome, Problem

DEGREE = {"degree": Hyperparameter(2, "ours", "K", 1, 200, (1, 2, 3))}


def _as_in_gcn_paper(config: Config, features: int, classes: int) -> ChebNet:
    return ChebNet(features, classes, config.hidden, config.degree, config.dropout, config.damped)


def _score_with_norms(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    """It also keeps the norm of each of the first layer's matrices."""
    sizes = torch.linalg.vector_norm(fitted.model.convs[0].coefficients(), dim=(0, 2)).tolist()
    extras = {"norms": [round(size, 3) for size in sizes]}
    return replace(full_batch_score(config, fitted, problem), extras=extras)


CHEBNET_NODES = full_batch_protocol(
    DEGREE | {"damped": Hyperparameter(False, "ours", "divide the coefficients of degree k by k")},
    _as_in_gcn_paper,
    operator=lambda config, a: scaled_laplacian(a),
).but(score=_score_with_norms)


def _layer(config: Config) -> ChebConv:
    return ChebConv(config.hidden, config.hidden, config.degree)


def _operator(config: Config, problem: Problem) -> SparseMatrix:
    return scaled_laplacian(problem.prepared.operator, 2)


def _network(config: Config, problem: Problem, random: Generator) -> Learner:
    model = chain(config, problem, partial(ChebConv, degree=config.degree))
    return convolving(model, _operator(config, problem), problem, random)


_SHARED = in_backbone(_layer, _operator)
COMMON = [
    on_nodes("chebnet", DEGREE, paper=_network, shared=_SHARED, stacks=can_stack),
    in_graph_backbone("chebnet", _layer, lambda config, a: scaled_laplacian(a, 2), DEGREE),
]
METHOD = Method(
    "chebnet", "ChebNet", COMMON, [CHEBNET_IMAGES, CHEBNET_NODES, CHEBNET_DOCUMENTS], "pink", "o"
)
