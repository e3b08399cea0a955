"""DGCN (Zhuang and Ma 2018), and its networks under the common protocol."""

from functools import partial

from torch import Generator

from reprolib.graph import ppmi_operator, renormalized_adjacency
from reprolib.methods import DGCN, GCNConv
from reprolib.methods.backbones import NodeBackbone
from reprolib.papers.dgcn.learner import DualLearner
from reprolib.papers.dgcn.protocols import DGCN_NODES, weight_at
from reprolib.protocols.common_nodes import PLAIN, backbone, can_stack, on_nodes
from reprolib.protocols.method import Method
from reprolib.training import Config, Hyperparameter, Learner, Problem


def _network(config: Config, problem: Problem, random: Generator) -> Learner:
    model: DGCN | NodeBackbone
    if config.backbone == "paper":
        model = DGCN(problem.num_features, problem.outputs, config.hidden, config.dropout)
    else:
        model = backbone(config, problem, lambda _: GCNConv(config.hidden, config.hidden))
    a = problem.prepared.operator
    operators = [renormalized_adjacency(a), ppmi_operator(a, generator=random)]
    ramp = partial(weight_at, DGCN_NODES(config.dataset, weight=config.weight))
    return DualLearner(model, problem, operators, ramp, random)


_COMMON = on_nodes(
    "dgcn",
    {
        "weight": Hyperparameter(
            1.0, "ours", "the largest λ, reached as by the authors", 0, space=(0.3, 1.0, 3.0)
        )
    },
    paper=_network,
    shared=_network,
    paper_backbone=PLAIN | {"layers": 2},
    tasks=("classification",),
    stacks=can_stack,
)
METHOD = Method("dgcn", "DGCN", [_COMMON], [DGCN_NODES], "pink", "v")
