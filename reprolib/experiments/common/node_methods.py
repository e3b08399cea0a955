"""Each method as a classifier of nodes under the common protocol."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch_geometric.data import Data

from reprolib.baselines.label_propagation import propagate_labels
from reprolib.datasets.splits import Split, shuffled
from reprolib.experiments import dgcn, monet, nodes
from reprolib.experiments.common import limits
from reprolib.experiments.common.bases import stored_basis
from reprolib.experiments.common.nodes import Contender, NodeRecipe, Problem, score
from reprolib.experiments.common.protocol import CommonRecipe
from reprolib.graph import (
    Block,
    DegreeGroups,
    PaddedGraphs,
    Sampler,
    adjacency,
    degree_patches,
    ppmi_operator,
    random_walk,
    renormalized_adjacency,
    sample_blocks,
    scaled_laplacian,
)
from reprolib.graph.fourier import require_decomposable
from reprolib.graph.operators import identity_like
from reprolib.graph.sparse import rows_of
from reprolib.graph.structure import component_sizes
from reprolib.graph.subgraphs import among, grow
from reprolib.methods import (
    DCNN,
    DGCN,
    GCN,
    LGCN,
    AGCNConv,
    ChebNet,
    GraphSAGE,
    MoNet,
    NeuralFPConv,
    SpectralConv,
)
from reprolib.methods.hosts import NodeHost
from reprolib.methods.stack import ConvStack
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training.hinge import CHUNK
from reprolib.training.trace import Trace, norms


@dataclass(frozen=True)
class Hidden(NodeRecipe):
    hidden: int = setting(32, "ours", "units in a hidden layer", 2, 4096)
    dropout: float = setting(0.5, "ours", "rate, wherever the network has dropout", 0, 0.99)

    reads_weights = True


def _stacked(model: ConvStack, operator: Any, problem: Problem, reach: int = 1) -> Contender:
    graph = nodes.Problem(problem.features, operator, problem.labels)
    trained = nodes.scorer(model.to(problem.x), graph, reach, problem.random, problem.train)
    everywhere = partial(model.on_all_nodes, problem.features, operator)
    return Contender(model, lambda: problem.loss(trained()), lambda rows: everywhere()[rows])


def _hosted(recipe: Hidden, convs: list[nn.Module], operator: Any, problem: Problem) -> Contender:
    features, classes = problem.shape
    model = NodeHost(convs, features, recipe.hidden, classes, recipe.dropout).to(problem.x)

    def logits(rows: Tensor) -> Tensor:
        return model(problem.features, operator, problem.random)[rows]

    return Contender(model, lambda: problem.loss(logits(problem.train)), logits)


@dataclass(frozen=True)
class Mlp(Hidden):
    def contender(self, problem: Problem) -> Contender:
        model = NodeHost([], problem.shape[0], self.hidden, problem.classes, self.dropout)
        trained = partial(model.to(problem.x), rows_of(problem.features, problem.train), None)
        return Contender(
            model,
            lambda: problem.loss(trained(problem.random)),
            lambda rows: model(rows_of(problem.features, rows), None),
        )


@dataclass(frozen=True)
class Spectral(Hidden):
    frequencies: int = setting(300, "ours", "d, the cut-off", 1)
    splines: int = setting(4, "ours", "q; 0 for free multipliers", 0)

    def check_size(self, data: Data) -> None:
        require_decomposable(data.num_nodes)

    def caveats(self, data: Data) -> list[str]:
        """Each component that has an edge takes up one frequency, of zero."""
        components = (component_sizes(data.edge_index, data.num_nodes) > 1).sum()
        advice = (
            f"spends {components:,} frequencies on the graph's components, and keeps only "
            f"{self.frequencies:,}. Raise the setting frequencies."
        )
        return [advice] if 2 * components > self.frequencies else []

    def contender(self, problem: Problem) -> Contender:
        basis = stored_basis(problem.a, self.frequencies).to(problem.x)
        conv = SpectralConv(self.hidden, self.hidden, self.frequencies, self.splines)
        return _hosted(self, [conv], basis, problem)


@dataclass(frozen=True)
class Cheb(Hidden):
    degree: int = setting(2, "ours", "K", 1, 200)

    def contender(self, problem: Problem) -> Contender:
        model = ChebNet(*problem.shape, self.hidden, self.degree, self.dropout)
        return _stacked(model, scaled_laplacian(problem.a, 2), problem, self.degree)


@dataclass(frozen=True)
class Gcn(Hidden):
    layers: int = setting(2, "paper", "convolutions", 1, 100)

    def contender(self, problem: Problem) -> Contender:
        model = GCN(*problem.shape, self.hidden, self.layers, self.dropout)
        return _stacked(model, renormalized_adjacency(problem.a), problem)


@dataclass(frozen=True)
class Agcn(Hidden):
    def check_size(self, data: Data) -> None:
        limits.check_agcn_nodes(data)

    def contender(self, problem: Problem) -> Contender:
        entries = problem.a.pattern
        edge_index = torch.stack([entries.columns, entries.rows])
        graph = PaddedGraphs(problem.x, edge_index, edge_weight=problem.a.values)
        return _hosted(self, [AGCNConv(self.hidden, self.hidden)], graph, problem)


@dataclass(frozen=True)
class NeuralFp(Hidden):
    layers: int = setting(2, "ours", "convolutions", 1, 100)
    max_degree: int = setting(5, "paper", "higher degrees share this one's weights", 0, 100)

    reads_weights = False

    def contender(self, problem: Problem) -> Contender:
        convs: list[nn.Module] = [
            NeuralFPConv(self.hidden, self.hidden, max_degree=self.max_degree)
            for _ in range(self.layers)
        ]
        groups = DegreeGroups(problem.x, problem.edge_index, max_degree=self.max_degree)
        return _hosted(self, convs, groups, problem)


@dataclass(frozen=True)
class Dcnn(NodeRecipe):
    hops: int = setting(2, "paper", "longest walk, H", 0, 50)

    reads_weights = True

    def check_size(self, data: Data) -> None:
        limits.check_diffusion(data, self.hops)

    def contender(self, problem: Problem) -> Contender:
        model = DCNN(*problem.shape, self.hops).to(problem.x)
        diffused = model.diffuse(problem.x, random_walk(problem.a))

        def logits(rows: Tensor) -> Tensor:
            """Without the last tanh, which suits the hinge loss and changes no prediction."""
            parts = (diffused.index_select(0, part) for part in rows.split(CHUNK))
            return torch.cat([model.dense(model.conv.activate(part).flatten(1)) for part in parts])

        return Contender(model, lambda: problem.loss(logits(problem.train)), logits)


@dataclass(frozen=True)
class Dgcn(Hidden):
    weight: float = setting(1.0, "ours", "the largest λ, which rises as in the authors' code", 0)

    def contender(self, problem: Problem) -> Contender:
        model = DGCN(*problem.shape, self.hidden, self.dropout).to(problem.x)
        local = renormalized_adjacency(problem.a)
        operators = [local, ppmi_operator(problem.a, generator=problem.random)]
        weights = map(dgcn.DgcnRecipe(self.dataset, weight=self.weight).weight_at, count())

        def loss() -> Tensor:
            first, second = model.branches(problem.features, operators, problem.random)
            disagreement = DGCN.disagreement(first, second)
            return problem.loss(first[problem.train]) + next(weights) * disagreement

        return Contender(model, loss, lambda rows: model(problem.features, local)[rows])


@dataclass(frozen=True)
class Lgcn(Hidden):
    layers: int = setting(1, "paper", "LGCLs", 0, 20)
    k: int = setting(8, "paper", "values selected for each feature", 1, 128)

    def contender(self, problem: Problem) -> Contender:
        model = LGCN(*problem.shape, self.hidden, self.layers, k=self.k, dropout=self.dropout)
        model.to(problem.x)
        a_hat = renormalized_adjacency(problem.a)
        near = grow(a_hat, problem.train, rounds=2)
        subgraph = rows_of(problem.features, near), model.operators(among(a_hat, near))
        everywhere = partial(model, problem.features, model.operators(a_hat))

        def loss() -> Tensor:
            return problem.loss(model(*subgraph, generator=problem.random)[: len(problem.train)])

        return Contender(model, loss, lambda rows: everywhere()[rows])


@dataclass(frozen=True)
class Monet(Hidden):
    kernels: int = setting(2, "ours", "J", 1, 100)

    def contender(self, problem: Problem) -> Contender:
        model = MoNet(*problem.shape, self.hidden, self.kernels, dropout=self.dropout).to(problem.x)
        closed = problem.a + identity_like(problem.a)
        trained = monet.scorer(model, closed, problem.features, problem.random, problem.train)
        everywhere = partial(model, problem.features, degree_patches(problem.a))
        return Contender(model, lambda: problem.loss(trained()), lambda rows: everywhere()[rows])


@dataclass(frozen=True)
class Sage(NodeRecipe):
    hidden: int = setting(64, "ours", "width of each layer, half of it for the neighbours", 2, 4096)
    batch_size: int = setting(4096, "ours", "most training nodes in a step", 1)

    def contender(self, problem: Problem) -> Contender:
        model = GraphSAGE(*problem.shape, self.hidden).to(problem.x)
        sampler, places = Sampler(problem.a), torch.arange(len(problem.train))
        everywhere: Callable[[], Tensor] = partial(model, problem.x, [Block.whole(sampler)] * 2)

        def loss() -> Tensor:
            batch = shuffled(places, problem.random)[: self.batch_size]
            inputs, blocks = sample_blocks(sampler, problem.train[batch], [25, 10], problem.random)
            return cross_entropy(model(rows_of(problem.x, inputs), blocks), problem.labels[batch])

        return Contender(model, loss, lambda rows: everywhere()[rows])


@dataclass(frozen=True)
class LabelPropagation(CommonRecipe):
    alpha: float = setting(0.9, "ours", "share of a node's scores that its neighbours give", 0, 1)

    reads_weights = True

    def fit(self, data: Data, split: Split, seed: int, trace: Trace | None = None) -> Outcome:
        a = adjacency(data.edge_index, data.num_nodes, data.edge_weight, data.x.dtype)
        output = propagate_labels(a, data.y, split.train, self.alpha)
        if trace is not None:
            trace.extend(norms([output.numpy()]))
        logits = output.clamp(min=1e-30).log()
        return Outcome(score(logits, data, split), predictions=Predictions.of(logits))


NODE_METHODS: dict[str, type[CommonRecipe]] = {
    "spectral-network": Spectral,
    "chebnet": Cheb,
    "gcn": Gcn,
    "agcn": Agcn,
    "neural-fp": NeuralFp,
    "dcnn": Dcnn,
    "dgcn": Dgcn,
    "lgcn": Lgcn,
    "monet": Monet,
    "graphsage": Sage,
}
