"""What DCNN's representation of a graph can hold, measured without training anything."""

from collections import deque
from collections.abc import Hashable, Iterable

import networkx as nx
import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import scatter

from reprolib.graph import adjacency, diffuse, random_walk
from reprolib.graph.refinement import refine, row_colours
from reprolib.methods.dcnn import with_constant
from reprolib.papers.dcnn.graphs import GRAPH_DATA
from reprolib.training import Config, Outcome

HOPS = 10
# Values that agree to this many decimals count as equal. Rounding errors are near 1e-15.
DECIMALS = 8


def diffused(data: Data, hops: int) -> Tensor:
    """:math:`P^* X` in double precision."""
    a = adjacency(data.edge_index, data.num_nodes, dtype=torch.float64)
    return diffuse(random_walk(a), data.x.double(), hops)


def hop_means(data: Data, hops: int) -> Tensor:
    """Each graph's mean of :math:`P^* X` over its nodes."""
    return scatter(diffused(data, hops), data.batch, reduce="mean")


def graphs_of(data: Data) -> list[nx.Graph]:
    """Each graph, its nodes numbered as in ``data``."""
    graphs: list[nx.Graph] = [nx.Graph() for _ in data.y]
    batch = data.batch.tolist()
    for node, graph in enumerate(batch):
        graphs[graph].add_node(node)
    for sender, receiver in data.edge_index.T.tolist():
        graphs[batch[sender]].add_edge(sender, receiver)
    return graphs


def limiting_means(data: Data) -> tuple[Tensor, Tensor]:
    """``steady`` and ``swing``: each graph's mean of P^j X tends to steady + (-1)^j swing."""
    x = data.x.double()
    steady, swing = x.new_zeros(2, len(data.y), x.size(1))
    for index, graph in enumerate(graphs_of(data)):
        for members in nx.connected_components(graph):
            if len(members) == 1:
                continue
            component, nodes = graph.subgraph(members), list(members)
            degrees = x.new_tensor([graph.degree[node] for node in nodes])
            stationary = degrees / degrees.sum()
            steady[index] += len(nodes) / len(graph) * stationary @ x[nodes]
            if nx.is_bipartite(component):
                colour = nx.bipartite.color(component)
                side = x.new_tensor([1 - 2 * colour[node] for node in nodes])
                swing[index] += side.sum() / len(graph) * (side * stationary) @ x[nodes]
    return steady, swing


def hop_similarity(slices: Tensor) -> tuple[list[float], list[float]]:
    """Each hop's correlation with hop 0, and the variance along each principal mix of hops.

    ``slices`` has shape ``(examples, hops, F)``. Every feature is centred over the examples.
    """
    centred = (slices - slices.mean(dim=0)).transpose(0, 1).flatten(1)
    gram = centred @ centred.T
    correlation = gram[0] / (gram[0, 0] * gram.diag()).sqrt()
    variance = torch.linalg.eigvalsh(gram).flip(0) / gram.trace()
    return correlation.tolist(), variance.tolist()


def classes_by_representation(data: Data) -> dict[str, np.ndarray]:
    """For ever finer representations, a number per graph that is equal where they are."""
    batch = data.batch.numpy()
    rows = diffused(Data(x=with_constant(data.x), edge_index=data.edge_index), HOPS)

    def equal_rows(values: Tensor) -> np.ndarray:
        # The shift keeps fractions such as 1/512 from lying on a rounding boundary.
        return row_colours((values.flatten(1) * 10**DECIMALS + 0.318).floor().long().numpy())

    def equal_multisets(colours: np.ndarray) -> np.ndarray:
        return _number(tuple(sorted(part)) for _, part in pd.Series(colours).groupby(batch))

    labels = row_colours(data.x.numpy())
    return {
        "mean": equal_rows(scatter(rows[:, :3], data.batch, reduce="mean")),
        "sum": equal_rows(scatter(rows[:, :3], data.batch)),
        "rows": equal_multisets(equal_rows(rows[:, :3])),
        "deep_rows": equal_multisets(equal_rows(rows)),
        "wl": equal_multisets(deque(refine(labels, data.edge_index.numpy()), maxlen=1)[0]),
        "isomorphism": _number(_canonical_form(graph, labels) for graph in graphs_of(data)),
    }


def ceiling(classes: np.ndarray, labels: np.ndarray) -> float:
    """The best accuracy on all the graphs for a classifier that cannot see within a class."""
    return 100 * pd.crosstab(classes, labels).max(axis=1).sum().item() / len(labels)


def confusable_pairs(classes: np.ndarray, shapes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The pairs of graphs that share a class, yet are not isomorphic and have different labels."""
    confusable = (classes[:, None] == classes) & (shapes[:, None] != shapes)
    return np.argwhere(np.triu(confusable & (labels[:, None] != labels)))


def measure(data: Data) -> Outcome:
    labels, classes = data.y.numpy(), classes_by_representation(data)
    scores = {f"ceiling_{name}": ceiling(numbers, labels) for name, numbers in classes.items()}
    pairs = {
        name: confusable_pairs(numbers, classes["isomorphism"], labels)
        for name, numbers in classes.items()
        if name != "isomorphism"
    }
    graphs, (_, swing) = graphs_of(data), limiting_means(data)
    properties = {
        "bipartite": [nx.is_bipartite(graph) for graph in graphs],
        "oscillating": (swing.abs().amax(dim=1) > 10**-DECIMALS).tolist(),
        "regular": [nx.is_regular(graph) for graph in graphs],
        "disconnected": [not nx.is_connected(graph) for graph in graphs],
    }
    scores |= {name: 100 * float(np.mean(holds)) for name, holds in properties.items()}
    extras: dict[str, object] = {
        "pairs": {name: len(found) for name, found in pairs.items()},
        "first_pair": {name: found[:1].flatten().tolist() for name, found in pairs.items()},
    }
    if data.x.std(dim=0).any():
        for name, slices in ("node", diffused(data, HOPS)), ("graph", hop_means(data, HOPS)):
            correlation, variance = np.round(hop_similarity(slices), 6).tolist()
            extras |= {f"{name}_correlation": correlation, f"{name}_variance": variance}
    return Outcome(scores, extras=extras)


def _step_check(config: Config) -> list[float]:
    outcome = measure(config.transformed(config.load()))
    return [*outcome.scores.values(), *outcome.extras["graph_correlation"]]


STRUCTURE = GRAPH_DATA.but(
    solve=lambda config, problem, seed: measure(problem.data), step_check=_step_check
)


def _canonical_form(graph: nx.Graph, labels: np.ndarray) -> Hashable:
    """Equal for two graphs exactly when they are isomorphic, node labels included."""
    import igraph  # Training must work without it.

    numbered = nx.convert_node_labels_to_integers(graph)
    copy = igraph.Graph(len(graph), list(numbered.edges))
    copy.vs["label"] = labels[list(graph)].tolist()
    canonical = copy.permute_vertices(copy.canonical_permutation(color=copy.vs["label"]))
    return tuple(canonical.vs["label"]), frozenset(canonical.get_edgelist())


def _number(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
