"""The two limits that DCNN's paper states, measured: memory and range."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, ClassVar, Literal

import torch
from torch import Generator, Tensor
from torch.autograd.profiler import profile
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from reprolib.datasets import load
from reprolib.graph import adjacency, diffuse, random_walk
from reprolib.papers.dcnn.nodes import DcnnNodeRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training import Problem, generator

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
class Range(DcnnNodeRecipe):
    distance: int = setting(1, "ours", "hops between a labelled node and its answer", 1)

    probe_changes: ClassVar[Mapping[str, Any]] = {"distance": 3}

    @property
    def sources(self) -> tuple[str, ...]:
        return ()

    def problem(self, seed: int, device: str) -> Problem:
        """Each seed has its own paths."""
        data = coloured_paths(self.distance, generator(seed, "data"))
        return self.problem_on(data, self.draw_split(data, seed), device)

    def probe(self) -> list[float]:
        return self.probe_on(coloured_paths(self.distance, generator(0, "data")))


def coloured_paths(distance: int, random: Generator) -> Data:
    """Disjoint paths of randomly coloured nodes. The first node's class is the last's colour."""
    nodes = torch.arange(PATHS * (distance + 1)).view(PATHS, distance + 1)
    colours = torch.randint(COLOURS, (nodes.numel(),), generator=random)
    y = torch.full_like(colours, -1)
    y[nodes[:, 0]] = colours[nodes[:, -1]]
    links = torch.stack([nodes[:, :-1].flatten(), nodes[:, 1:].flatten()])
    return Data(x=torch.eye(COLOURS)[colours], edge_index=to_undirected(links), y=y)
