"""The two limits that DCNN's paper states, measured: memory and range."""

from collections.abc import Callable
from itertools import accumulate

import torch
from torch import Generator, Tensor
from torch.autograd.profiler import profile
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from reprolib.graph import adjacency, diffuse, random_walk
from reprolib.papers.dcnn.nodes import DCNN_NODES, steps_on
from reprolib.protocols.planetoid import CORA
from reprolib.training import Config, Hyperparameter, Outcome, Problem, Protocol, generator
from reprolib.training.protocol import unsplit

PATHS = 3000
COLOURS = 4


def diffuse_in_form(config: Config, data: Data) -> Tensor:
    p = random_walk(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))
    if config.form == "sparse":
        return diffuse(p, data.x, config.hops)
    # Filled in place, which is the least memory that a dense P* can be built in.
    powers = data.x.new_zeros(config.hops + 1, data.num_nodes, data.num_nodes)
    powers[0].fill_diagonal_(1)
    for hop in range(config.hops):
        for start in range(0, data.num_nodes, 256):
            block = slice(start, start + 256)
            powers[hop + 1, :, block] = p @ powers[hop, :, block].contiguous()
    return (powers @ data.x).transpose(0, 1)


def peak_megabytes(work: Callable[[], object]) -> float:
    """The most memory that tensors made by ``work`` hold at one time."""
    with profile(profile_memory=True) as profiler:
        work()
    events = profiler.kineto_results.events()
    changes = sorted((e.start_ns(), e.nbytes()) for e in events if e.name() == "[memory]")
    return max(accumulate(change for _, change in changes)) / 1e6


def _memory(config: Config, problem: Problem, seed: int) -> Outcome:
    data = problem.data.subgraph(torch.arange(config.nodes))
    return Outcome({"megabytes": peak_megabytes(lambda: diffuse_in_form(config, data))})


def _memory_check(config: Config) -> list[float]:
    data = config.load().subgraph(torch.arange(config.nodes))
    return diffuse_in_form(config, data).double().norm(dim=(0, 2)).tolist()


MEMORY = Protocol(
    hyperparameters={
        "nodes": Hyperparameter(1000, "ours", "size of the subgraph on the first nodes", 1),
        "form": Hyperparameter(
            "sparse", "ours", "whether P* is built", choices=("dense", "sparse")
        ),
        "hops": Hyperparameter(2, "paper", "longest walk, H", 0),
    },
    draw_split=unsplit,
    solve=_memory,
    step_check=_memory_check,
    step_overrides={"dataset": CORA, "nodes": 500},
)


def coloured_paths(distance: int, random: Generator) -> Data:
    """Disjoint paths of randomly coloured nodes. The first node's class is the last's colour."""
    nodes = torch.arange(PATHS * (distance + 1)).view(PATHS, distance + 1)
    colours = torch.randint(COLOURS, (nodes.numel(),), generator=random)
    y = torch.full_like(colours, -1)
    y[nodes[:, 0]] = colours[nodes[:, -1]]
    links = torch.stack([nodes[:, :-1].flatten(), nodes[:, 1:].flatten()])
    return Data(x=torch.eye(COLOURS)[colours], edge_index=to_undirected(links), y=y)


def _paths(config: Config, seed: int) -> Data:
    return coloured_paths(config.distance, generator(seed, "data"))


def _draw_problem(config: Config, seed: int) -> Problem:
    data = _paths(config, seed)
    return config.problem_on(data, config.draw_split(data, seed))


RANGE = DCNN_NODES.but(
    {"distance": Hyperparameter(1, "ours", "hops between a labelled node and its answer", 1)},
    sources=lambda config: (),
    draw_problem=_draw_problem,
    step_check=lambda config: steps_on(config, _paths(config, 0)),
    step_overrides={"distance": 3},
)
