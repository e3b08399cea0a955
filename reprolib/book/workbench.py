"""For a chapter's own version of its layer: checking it against ours, and training it."""

import inspect
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.registry import SOURCES, canonical
from reprolib.datasets.splits import make_split
from reprolib.figures.graphs import undirected
from reprolib.graph import adjacency, ppmi_operator, renormalized_adjacency
from reprolib.graph.batching import GraphSet
from reprolib.graph.fields import field_nodes
from reprolib.graph.neighbours import lattice
from reprolib.metrics import METRICS
from reprolib.protocols.common import COMMON
from reprolib.study.execution import Compute
from reprolib.training import Collate, Config, Examples, Learner, Problem, TrainerConfig, generator
from reprolib.training.batches import minibatches
from reprolib.training.loop import run_on
from reprolib.training.trainer import adam

STEPS = 80
BATCH = 64
# So that a cell takes seconds, whatever the data set.
MOST_FEATURES, MOST_EXAMPLES, SIDE = 128, 1500, 14
FIELDS, FIELD_SIZE = 10, 5

Shape = tuple[int | str, ...]


def small_graph() -> tuple[Tensor, Tensor]:
    """Three random features on six nodes, and the edges. No frequency of this graph repeats."""
    x = torch.randn(6, 3, generator=generator(0, "data"))
    return x, undirected([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (1, 5)])


def check_against(mine: Tensor, ours: Tensor, tolerance: float = 1e-4) -> None:
    """It only reports, so that an edited layer still gets to train."""
    gap = (mine - ours).abs().max().item() if mine.shape == ours.shape else math.inf
    print(f"It {'agrees with' if gap <= tolerance else 'differs from'} reprolib's layer.")


def train_network(
    network: Callable[..., Any], dataset: str, compute: Compute, **shapes: Shape
) -> None:
    """Train a function's weights for a few steps, on 60% of a data set, and print its test score.

    ``shapes`` names its weights. In a shape, ``F`` is the number of features and ``C`` of outputs.
    Its other arguments are taken by name from ``X``, ``edges``, ``batch``, ``fields``, ``A_hat``
    and ``Q_hat``. It returns the outputs, and may return a further loss beside them.
    """
    source, data = SOURCES[canonical(dataset)], _small(canonical(dataset))
    config = COMMON.but(
        transform=lambda config, data: None,
        build=partial(_build, _Function(network, shapes), source.examples),
        trainer=lambda *_: TrainerConfig(adam(0.01, 5e-4), STEPS, check_every=10, keep="best"),
    )(canonical(dataset), metric=source.metric)
    problem = config.problem_on(data, make_split("random", data, 0))
    scores = run_on(config, problem._replace(device=compute.local_device), 0).scores
    metric = METRICS[source.metric]
    print(f"Test {metric.title} on {source.title}: {scores[source.metric]:.2f}{metric.unit}")


class _Function(nn.Module):
    def __init__(self, network: Callable[..., Any], shapes: dict[str, Shape]) -> None:
        super().__init__()
        self.network, self.shapes, self.weights = network, shapes, nn.ParameterDict()
        self.inputs = [name for name in inspect.signature(network).parameters if name not in shapes]

    def initialise(self, sizes: dict[str, int]) -> None:
        for name, shape in self.shapes.items():
            *inputs, outputs = (sizes[size] if isinstance(size, str) else size for size in shape)
            self.weights[name] = torch.randn(*inputs, outputs) / math.sqrt(math.prod(inputs))

    def forward(self, *arguments: Any) -> tuple[Tensor, Tensor | int]:
        *inputs, rows = arguments
        output = self.network(**dict(zip(self.inputs, inputs, strict=True)), **self.weights)
        scores, loss = output if isinstance(output, tuple) else (output, 0)
        return scores if rows is None else scores[rows], loss


class _WithLoss(Learner):
    def forward(self, *arguments: Any) -> Tensor:
        return self.model(*arguments)[0]

    def loss(self, batch: Examples, epoch: int) -> Tensor:
        scores, further = self.model(*batch.parts[0])
        return self.objective.loss(scores, batch.targets) + further


def _small(dataset: str) -> Data:
    data = load(dataset)
    if SOURCES[dataset].examples == "images":
        pixels = avg_pool2d(data.x[:MOST_EXAMPLES].view(-1, 28, 28), 28 // SIDE)
        return Data(x=pixels.flatten(1), y=data.y[:MOST_EXAMPLES])
    used = data.x.count_nonzero(dim=0).argsort(descending=True, stable=True)
    data.x = data.x[:, used[:MOST_FEATURES]]
    return data


def _build(network: _Function, examples: str, _: Config, problem: Problem, seed: int) -> Learner:
    features = 1 if examples == "images" else problem.num_features
    network.initialise({"F": features, "C": problem.outputs})
    collate = _collate(network.inputs, examples, problem.data)
    if examples == "nodes":
        return _WithLoss(network, problem, collate)
    epoch = minibatches(collate, problem, BATCH, generator(seed, "training"))

    def steps() -> Iterator[Examples]:
        while True:
            yield from epoch()

    endless = steps()
    return _WithLoss(network, problem, collate, batches=lambda: [next(endless)], chunk=BATCH)


def _collate(names: list[str], examples: str, data: Data) -> Collate:
    if examples == "nodes":
        a = adjacency(data.edge_index, data.num_nodes)
        shared = {"X": data.x, "edges": data.edge_index, "A_hat": renormalized_adjacency(a)}
        shared["Q_hat"] = ppmi_operator(a) if "Q_hat" in names else None
        return lambda rows: (*map(shared.__getitem__, names), rows)
    if "fields" in names:
        fields = field_nodes(data.x, data.edge_index, None, data.batch, FIELDS, FIELD_SIZE).long()

    def collate(rows: Tensor) -> tuple[Any, ...]:
        if examples == "images":
            given = {"X": data.x[rows, :, None], "edges": pixels}
        elif "fields" in names:
            given = {"X": data.x, "fields": fields[rows]}
        else:
            x, edges, _, batch = GraphSet(data).take(rows)
            given = {"X": x, "edges": edges, "batch": batch}
        return *map(given.__getitem__, names), None

    pixels = lattice(SIDE)
    return collate
