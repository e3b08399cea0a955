"""Semi-supervised node classification by GCN's recipe, for any stack of convolutions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, Self

import torch
from torch import Generator, Tensor
from torch.nn.functional import normalize
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import NodeSplit, Split, make_split
from reprolib.graph import FourierBasis, SparseMatrix
from reprolib.graph.receptive_field import receptive_field
from reprolib.graph.sparse import rows_of
from reprolib.methods.stack import ConvStack
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import Settings, setting
from reprolib.training.full_batch import FullBatch
from reprolib.training.metrics import accuracy, class_scores
from reprolib.training.seeds import generator
from reprolib.training.stopping import WindowedStopping, require_finite
from reprolib.training.trace import Trace

PLANETOID = ("cora", "citeseer", "pubmed")
# Runs behind a headline figure, where a run costs more than GCN's.
SEEDS = {"cora": 20, "citeseer": 20, "pubmed": 10}


@dataclass(frozen=True)
class NodeSettings(Settings):
    """A recipe whose paper uses the Planetoid split."""

    split: NodeSplit = setting("planetoid", "paper", "how nodes are split")

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        return cls(name, "planetoid" if name in PLANETOID else "planetoid-random")


@dataclass(frozen=True)
class FullBatchRecipe(NodeSettings):
    """The origins are those of the GCN paper. A method adds its model and its operator."""

    hidden: int = setting(16, "paper", "units in a hidden layer", 1)
    dropout: float = setting(0.5, "paper", "rate on the first and last layer's input", 0, 0.99)
    learning_rate: float = setting(0.01, "paper", "Adam's rate", 1e-8)
    weight_decay: float = setting(5e-4, "paper", "L2 penalty on the first layer", 0)
    max_epochs: int = setting(200, "paper", "most epochs", 1)
    window: int = setting(10, "paper", "epochs that early stopping averages; 0 for none", 0)

    @property
    def reach(self) -> int:
        """The hops that one layer looks along, if its operator is sparse."""
        return 1

    def model(self, features: int, classes: int) -> ConvStack:
        raise NotImplementedError

    def operator(self, data: Data) -> SparseMatrix | FourierBasis:
        raise NotImplementedError


class Problem(NamedTuple):
    """A graph as training uses it. None of this depends on the seed."""

    features: Tensor | SparseMatrix
    operator: SparseMatrix | FourierBasis
    labels: Tensor


def prepare(recipe: FullBatchRecipe, data: Data) -> Problem:
    return Problem(SparseMatrix.from_dense(normalize(data.x, p=1)), recipe.operator(data), data.y)


def scorer(
    model: ConvStack, problem: Problem, reach: int, random: Generator, nodes: Tensor
) -> Callable[[], Tensor]:
    """A function for these nodes' class scores, which computes only their receptive field."""
    if isinstance(problem.operator, FourierBasis):
        return lambda: model.on_all_nodes(problem.features, problem.operator, random)[nodes]
    field = receptive_field(problem.operator, nodes, len(model.convs), reach)
    features = rows_of(problem.features, field.nodes)
    return lambda: model.activations(features, field.operators, field.keep, random)[-1]


def set_up(
    recipe: FullBatchRecipe, problem: Problem, split: Split, seed: int
) -> FullBatch[ConvStack]:
    """The training of a new model on the problem's device."""
    model = recipe.model(problem.features.shape[1], int(problem.labels.max()) + 1)
    model.reset_parameters(generator(seed, "weights"))
    model.to(problem.operator.values)
    device = problem.labels.device
    scores = partial(scorer, model, problem, recipe.reach, generator(seed, "training", device))
    rates = recipe.learning_rate, recipe.weight_decay
    return FullBatch(model, scores, problem.labels, split.to(device), *rates)


def fit(
    recipe: FullBatchRecipe, problem: Problem, split: Split, seed: int
) -> tuple[ConvStack, int]:
    """The model with its last weights, ready to evaluate, and the number of epochs."""
    training = set_up(recipe, problem, split, seed)
    # The GCN authors' code waits one epoch longer than the window needs.
    stopping = WindowedStopping(recipe.window, earliest=recipe.window + 2)
    for epoch in range(1, recipe.max_epochs + 1):
        training.step()
        if recipe.window and stopping.should_stop(training.validation_loss()):
            return training.model.eval(), epoch
    return training.model.eval(), recipe.max_epochs


@lru_cache(maxsize=1)
def _prepared(recipe: FullBatchRecipe, device: str) -> tuple[Data, Problem]:
    """Shared by consecutive seeds, for which loading would cost as much as training."""
    data = load(recipe.dataset)
    return data, prepare(recipe, data.clone().to(device))


def trained(recipe: FullBatchRecipe, seed: int, device: str) -> tuple[ConvStack, Outcome]:
    data, problem = _prepared(recipe, device)
    split = make_split(recipe.split, data, generator(seed, "split"))
    model, epochs = fit(recipe, problem, split, seed)
    with torch.no_grad():
        scores = model.on_all_nodes(problem.features, problem.operator)
    require_finite(scores)
    predicted = scores.argmax(dim=1).cpu()
    measures = {
        "training": accuracy(data.y[split.train], predicted[split.train]),
        "similarity": similarity(scores),
    }
    measures = class_scores(data.y, predicted, split) | measures
    return model, Outcome(measures, epochs, {}, Predictions.of(scores[split.test], split.test))


def run(recipe: FullBatchRecipe, seed: int, device: str) -> Outcome:
    return trained(recipe, seed, device)[1]


def similarity(rows: Tensor) -> float:
    """The mean cosine between two nodes' rows, in percent. At 100 all nodes point the same way."""
    return 100 * normalize(rows).mean(dim=0).square().sum().item()


def small_problem(dataset: str) -> tuple[Data, Split]:
    """What a probe trains on: part of a graph, in double precision."""
    data = load(dataset).subgraph(torch.arange(1500))
    data.x = data.x.double()
    return data, make_split("planetoid-random", data, generator(0, "split"))


def probe(recipe: FullBatchRecipe) -> Trace:
    (data, split), trace = small_problem(recipe.dataset), Trace()
    training = set_up(recipe, prepare(recipe, data), split, 0)
    for _ in range(3):
        training.step(trace)
    trace.append(training.validation_loss())
    return trace
