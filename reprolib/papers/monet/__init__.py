"""MoNet (Monti et al. 2017), and its networks under the common protocol."""

from functools import partial

from torch import Generator

from reprolib.graph import degree_patches
from reprolib.methods import PatchConv
from reprolib.methods.monet import degree_kernels
from reprolib.papers.monet.protocols import MONET_NODES, patch_views
from reprolib.papers.monet.superpixels import MONET_IMAGES
from reprolib.protocols.common_graphs import in_graph_backbone
from reprolib.protocols.common_nodes import can_stack, chain, in_backbone, on_nodes
from reprolib.protocols.method import Method
from reprolib.protocols.views import conv_learner
from reprolib.training import Config, Hyperparameter, Learner, Problem

KERNELS = {"kernels": Hyperparameter(2, "ours", "J", 1, 100, (2, 3))}


def _layer(config: Config) -> PatchConv:
    weigh = degree_kernels(config.kernels)
    return PatchConv(config.hidden, config.hidden, weigh, config.kernels, True)


def _network(config: Config, problem: Problem, random: Generator) -> Learner:
    shared = degree_kernels(config.kernels)
    conv = partial(PatchConv, weigh=shared, kernels=config.kernels, normalized=True)
    model = chain(config, problem, conv)
    views = patch_views(model, problem.prepared, random)
    return conv_learner(model, problem, views.whole, training_collate=views.field)


_SHARED = in_backbone(_layer, lambda config, problem: degree_patches(problem.prepared.operator))
COMMON = [
    on_nodes("monet", KERNELS, paper=_network, shared=_SHARED, stacks=can_stack),
    in_graph_backbone("monet", _layer, lambda config, a: degree_patches(a), KERNELS),
]
METHOD = Method("monet", "MoNet", COMMON, [MONET_NODES, MONET_IMAGES], "black", "P")
