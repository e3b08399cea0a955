"""The two limits that DCNN's paper states, measured: memory and range."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import torch
from torch import Generator, Tensor
from torch.autograd.profiler import profile
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from reprolib.datasets import load
from reprolib.experiments import dcnn
from reprolib.graph import adjacency, diffuse, random_walk
from reprolib.study.experiment import Experiment, Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training.seeds import generator
from reprolib.training.trace import Trace

PATHS = 3000
COLOURS = 4


@dataclass(frozen=True)
class Memory(Settings):
    nodes: int = setting(1000, "ours", "size of the subgraph on the first nodes", 1)
    form: Literal["dense", "sparse"] = setting("sparse", "ours", "whether P* is built")
    hops: int = setting(2, "paper", "longest walk, H", 0)


def diffuse_in_form(settings: Memory, data: Data) -> Tensor:
    p = random_walk(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))
    if settings.form == "sparse":
        return diffuse(p, data.x, settings.hops)
    # Filled in place, which is the least memory that a dense P* can be built in.
    powers = data.x.new_zeros(settings.hops + 1, data.num_nodes, data.num_nodes)
    powers[0].fill_diagonal_(1)
    for hop in range(settings.hops):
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


def measure_memory(settings: Memory, seed: int, device: str) -> Outcome:
    data = load(settings.dataset).subgraph(torch.arange(settings.nodes))
    return Outcome({"megabytes": peak_megabytes(lambda: diffuse_in_form(settings, data))})


def probe_memory(settings: Memory) -> list[float]:
    data = load(settings.dataset).subgraph(torch.arange(settings.nodes))
    return diffuse_in_form(settings, data).double().norm(dim=(0, 2)).tolist()


@dataclass(frozen=True)
class Range(dcnn.NodeRecipe):
    distance: int = setting(1, "ours", "hops between a labelled node and its answer", 1)

    @property
    def sources(self) -> tuple[str, ...]:
        return ()


def coloured_paths(distance: int, random: Generator) -> Data:
    """Disjoint paths of randomly coloured nodes. The first node's class is the last's colour."""
    nodes = torch.arange(PATHS * (distance + 1)).view(PATHS, distance + 1)
    colours = torch.randint(COLOURS, (nodes.numel(),), generator=random)
    y = torch.full_like(colours, -1)
    y[nodes[:, 0]] = colours[nodes[:, -1]]
    links = torch.stack([nodes[:, :-1].flatten(), nodes[:, 1:].flatten()])
    return Data(x=torch.eye(COLOURS)[colours], edge_index=to_undirected(links), y=y)


def run_range(settings: Range, seed: int, device: str) -> Outcome:
    data = coloured_paths(settings.distance, generator(seed, "data"))
    split = settings.draw_split(data, seed)
    return dcnn.fit(settings, data.to(device), split, seed)


def probe_range(settings: Range) -> Trace:
    return dcnn.trace_three_steps(settings, coloured_paths(settings.distance, generator(0, "data")))


SIZES = [500, 1000, 2000, 4000, 8000, 16000]
MEMORY = Experiment(
    "dcnn_memory",
    "Memory for the dense tensor P* and for sparse products, on growing parts of Pubmed",
    measure_memory,
    {Memory("pubmed", nodes, "dense"): 1 for nodes in SIZES}
    | {Memory("pubmed", nodes, "sparse"): 1 for nodes in [*SIZES, 19717]},
    probe_memory,
    {"dataset": dcnn.CORA, "nodes": 500},
)
RANGE = Experiment(
    "dcnn_range",
    "DCNN on generated paths whose answer lies a given number of hops away",
    run_range,
    {
        Range("coloured-paths", hops=hops, distance=distance): 10
        for hops in (2, 5, 10)
        for distance in range(1, 11)
    },
    probe_range,
    {"distance": 3},
    [Range("coloured-paths", distance=1)],
)
