"""Small data of a user's, and what comes back for it."""

import csv
from pathlib import Path

import networkx as nx
import pandas as pd
import torch
from torch_geometric.data import Batch
from torch_geometric.utils import from_networkx

from reprolib.registry import applicable, paper_names

FILES = "--nodes nodes.csv --edges edges.csv"
LABELS = ["=1+1", "猫", "-2"]
BRIEF = "--set epochs=2 --set min_steps=0"


def papers_on(examples):
    return {name: each for name, each in applicable(examples).items() if name in paper_names()}


def rings_and_stars():
    """The class is in the edges alone."""
    shapes = [make(n) for n in range(6, 16) for make in (nx.cycle_graph, nx.star_graph)] * 2
    graphs = [from_networkx(shape) for shape in shapes]
    for place, graph in enumerate(graphs):
        graph.y = torch.tensor([place % 2])
    return Batch.from_data_list(graphs)


def write_tu():
    data = rings_and_stars()
    tables = {"A": data.edge_index.T + 1, "graph_indicator": data.batch + 1}
    for name, rows in (tables | {"graph_labels": 2 * data.y - 1}).items():
        pd.DataFrame(rows.numpy()).to_csv(f"S_{name}.txt", header=False, index=False)


def rows(path="out.csv"):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_molecules():
    """Chains on ten rings. ``heat`` grows with the chain, and ``long`` is partly unknown."""
    rings = [f"C1{'C' * size}{atom}1" for size in range(1, 6) for atom in "CO"]
    lines = [
        f"{'C' * n}{ring},{10 * n + place % 3},{n}e-9,"
        f"{int(n > 2) if (n + place) % 7 else ''},{place % 2}"
        for place, ring in enumerate(rings)
        for n in range(6)
    ]
    Path("m.csv").write_text("\n".join(["smiles,heat,kd,long,ether", *lines]))
