import networkx as nx
import pandas as pd
import pytest
import torch
from torch_geometric.data import Data
from user_files import LABELS


@pytest.fixture(autouse=True)
def communities(tmp_path, monkeypatch):
    """Three planted groups. The features hint at the group, on very different scales."""
    monkeypatch.chdir(tmp_path)
    graph, group = nx.planted_partition_graph(3, 50, 0.2, 0.005, seed=0), torch.arange(150) // 50
    x = (torch.eye(3)[group] + 0.7 * torch.randn(150, 3)) * torch.tensor([1e-4, 1, 1e5])
    ids = [f"{n:03}" for n in range(149)] + ["@SUM(A1)"]
    labels = ["" if n % 10 == 9 else LABELS[group[n]] for n in range(150)]
    nodes = pd.DataFrame(x.numpy(), columns=list("abc")).assign(id=ids, label=labels)
    nodes.sample(frac=1, random_state=0).to_csv("nodes.csv", index=False)
    nodes[["id", "label"]].to_csv("bare.csv", index=False)
    edges = [(ids[a], ids[b]) for a, b in graph.edges]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv("edges.csv", index=False)
    return Data(x=x, edge_index=torch.tensor(list(graph.edges)).T, y=group)
