"""Write data/benchmarks/DEVICE.json for the CPU, and for the GPU if there is one."""

import sys
import time
from collections.abc import Iterator
from functools import partial

import torch

from benchmarks import epochs, fields, filters, ours, sampling
from benchmarks.results import Row, measure
from benchmarks.timing import peak, side_by_side
from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.graph import fourier_basis, normalized_laplacian, scaled_laplacian
from reprolib.graph.neighbours import neighbour_graph, pixel_grid

SIZES = [10**power for power in range(3, 7)]
GRID_SIDES = [16, 23, 32, 45, 64]


def datasets() -> list[str]:
    """Cora and Pubmed or, on a machine that cannot fetch them, the bundled Cora."""
    try:
        load("cora"), load("pubmed")
    except (ReprolibError, ImportError) as error:
        print(f"{error}\nTiming the bundled Cora only.", file=sys.stderr)
        return ["cora-linqs"]
    return ["cora", "pubmed"]


def grids(device: str) -> Iterator[Row]:
    for side in GRID_SIDES:
        print(f"{device}: filters on {side * side:,} pixels", file=sys.stderr)
        a = neighbour_graph(pixel_grid(side))
        prepare = {
            "Fourier": partial(fourier_basis, normalized_laplacian(a)),
            "Chebyshev": partial(scaled_laplacian, a),
        }
        steps, prepare_ms = {}, {}
        for name, operator in prepare.items():
            start = time.perf_counter()
            steps[name] = filters.one_layer(operator(), side * side, device)
            prepare_ms[name] = 1000 * (time.perf_counter() - start)
        for row in side_by_side(steps, device):
            yield {"nodes": side * side, "prepare_ms": prepare_ms[row["path"]]} | row


def scaling(device: str) -> Iterator[Row]:
    for nodes in SIZES:
        print(f"{device}: GCN on {nodes:,} nodes", file=sys.stderr)
        build = partial(ours.on_random_graph, nodes, device)
        (timing,) = side_by_side({"whole graph": build()}, device)
        yield {"nodes": nodes, "edges": 2 * nodes, "megabytes": peak(build, device)} | timing


def sampled_steps(device: str) -> Iterator[Row]:
    for nodes in SIZES:
        print(f"{device}: GraphSAGE on {nodes:,} nodes", file=sys.stderr)
        steps = sampling.steps(nodes, device)
        for row in side_by_side(steps, device):
            megabytes = peak(partial(steps.get, row["path"]), device)
            yield {"nodes": nodes, "megabytes": megabytes} | row


def measure_all(names: list[str], device: str) -> None:
    parts = {
        "epochs": lambda: [row for name in names for row in epochs.on_nodes(name, device)],
        "stacks": lambda: epochs.in_stacks(names[0], device),
        "molecules": lambda: epochs.on_molecules(device),
        "batches": lambda: side_by_side(filters.deep_networks(device), device),
        "grids": lambda: grids(device),
        "scaling": lambda: scaling(device),
        "sampling": lambda: sampled_steps(device),
        "fields": lambda: fields.rates() if device == "cpu" else [],
    }
    measure(parts, device)


def main() -> None:
    torch.manual_seed(0)
    names = datasets()
    for device in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
        measure_all(names, device)


if __name__ == "__main__":
    main()
