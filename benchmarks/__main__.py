"""Write data/benchmarks/DEVICE.json for the CPU, and for the GPU if there is one."""

import json
import sys
import time
from collections.abc import Iterator
from functools import partial

import torch

from benchmarks import fields, filters, ours, peers, sampling
from benchmarks.timing import Epoch, profile_parts, side_by_side
from reprolib import ReprolibError, paths
from reprolib.datasets import load
from reprolib.graph import fourier_basis, normalized_laplacian, scaled_laplacian
from reprolib.graph.neighbours import neighbour_graph, pixel_grid
from reprolib.papers.dcnn.limits import peak_megabytes
from reprolib.protocol.method import methods
from reprolib.study.execution import one_thread
from reprolib.study.provenance import environment

Row = dict[str, object]

SPARSE = {"whole graph": ours.whole_graph, "receptive field": ours.epoch}
# By name, what is timed for a method. The last is what reprolib trains with, and is the default.
CONTENDERS = {
    "spectral-network": {"Fourier basis": ours.epoch},
    "chebnet": {"stock": peers.stock} | SPARSE,
    "gcn": {"stock": peers.stock, "tuned": peers.tuned} | SPARSE,
    "dcnn": {"dense": peers.dense_diffusion, "precomputed": ours.epoch},
    "dgcn": {"two branches": ours.epoch},
    "lgcn": {"all nodes": partial(ours.changed, subgraph="whole"), "sub-graphs": ours.epoch},
    "monet": {"patches": ours.epoch},
    "graphsage": {"sampled": ours.epoch},
}
# Pubmed's dense P* is 4.7 GB, and it has too many nodes for a Fourier basis.
TOO_LARGE = {("pubmed", "dense"), ("pubmed", "Fourier basis")}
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


def epochs(name: str, device: str) -> Iterator[Row]:
    for method in methods():
        contenders = CONTENDERS.get(method.name, {"recipe": ours.epoch})
        wanted = {
            path: build for path, build in contenders.items() if (name, path) not in TOO_LARGE
        }
        if "nodes" not in method.recipes or not wanted:
            continue
        print(f"{device}: {method.title} on {name}", file=sys.stderr)
        recipe, data = method.recipes["nodes"].for_dataset(name), load(name)
        split = recipe.draw_split(data, 0).to(device)
        problem = recipe.problem_on(data.to(device), split)
        built = {path: build(recipe, problem) for path, build in wanted.items()}
        for row in side_by_side(built, device):
            if device == "cpu" and row["path"] in SPARSE:
                row["kernels"] = profile_parts(built[row["path"]])
            if row["path"] == "all nodes":
                row["megabytes"] = peak(partial(wanted["all nodes"], recipe, problem), device)
            yield {"model": method.title, "dataset": name} | row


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


def peak(build: partial[Epoch], device: str) -> float:
    """The most memory in the tensors that are made by ``build`` and by two of its epochs."""

    def work() -> None:
        epoch = build()
        epoch(), epoch()

    if device == "cpu":
        return peak_megabytes(work)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    work()
    return (torch.cuda.max_memory_allocated() - before) / 1e6


def main() -> None:
    torch.manual_seed(0)
    names = datasets()
    for device in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
        with one_thread():
            results = {
                "environment": environment(device),
                "epochs": [row for name in names for row in epochs(name, device)],
                "batches": side_by_side(filters.deep_networks(device), device),
                "grids": list(grids(device)),
                "scaling": list(scaling(device)),
                "sampling": list(sampled_steps(device)),
                "fields": list(fields.rates()) if device == "cpu" else [],
            }
        path = paths.DATA / "benchmarks" / f"{device}.json"
        path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
