"""MoNet on citation networks, beside GCN and DCNN on the same schedule."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self, get_args

import torch
from torch import Generator, Tensor
from torch.nn.functional import normalize
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split, make_split
from reprolib.experiments import nodes
from reprolib.experiments.dcnn import CORA
from reprolib.graph import SparseMatrix, adjacency, renormalized_adjacency
from reprolib.graph.operators import identity_like
from reprolib.graph.patches import between
from reprolib.graph.receptive_field import receptive_field
from reprolib.graph.sparse import rows_of
from reprolib.methods import DCNN, GCN, MoNet
from reprolib.study.experiment import Experiment, Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training.full_batch import FullBatch
from reprolib.training.seeds import generator
from reprolib.training.selection import Selection, percent_right
from reprolib.training.stopping import require_finite
from reprolib.training.trace import Trace

Model = Literal["monet", "gcn", "dcnn"]
Network = MoNet | GCN | DCNN
Scorer = Callable[[Tensor], Callable[[], Tensor]]


@dataclass(frozen=True)
class MonetRecipe(nodes.NodeSettings):
    model: Model = setting("monet", "paper", "MoNet, or a baseline on its schedule")
    hidden: int = setting(16, "ours", "units in the hidden layer", 1)
    kernels: int = setting(2, "ours", "J", 1, 100)
    dimensions: int = setting(2, "paper", "learned coordinates; 3 on Pubmed", 1, 100)
    normalized: bool = setting(True, "authors' code", "each kernel sums to one over a patch")
    dropout: float = setting(0.5, "ours", "rate on each layer's input", 0, 0.99)
    learning_rate: float = setting(
        0.1, "paper", "Adam's rate, cut tenfold at 1,500 and 2,500", 1e-8
    )
    weight_decay: float = setting(1e-2, "paper", "L2 penalty on the first layer", 0)
    epochs: int = setting(3000, "paper", "epochs; 1,000 on Pubmed", 1)
    check_every: int = setting(25, "ours", "epochs between looks at the validation set", 1)

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        pubmed = {"dimensions": 3, "epochs": 1000, "weight_decay": 5e-2}
        return super().for_dataset(name).changed(pubmed if name == "pubmed" else {})


def scorer(
    model: MoNet,
    closed: SparseMatrix,
    features: Tensor | SparseMatrix,
    random: Generator,
    targets: Tensor,
) -> Callable[[], Tensor]:
    """A function for the targets' logits, from their receptive field in the graph with loops."""
    field = receptive_field(closed, targets, layers=2)
    roots, x = closed.row_sums().rsqrt()[field.nodes], rows_of(features, field.nodes)
    patches = [
        between(operator.take_rows(torch.arange(keep, device=roots.device)).pattern, roots)
        for operator, keep in zip(field.operators, field.keep, strict=True)
    ]
    return lambda: model.activations(x, patches, field.keep, random)[-1]


def _monet(recipe: MonetRecipe, data: Data, random: Generator) -> tuple[Network, Scorer]:
    shape = data.num_features, int(data.y.max()) + 1, recipe.hidden
    model = MoNet(*shape, recipe.kernels, recipe.dimensions, recipe.dropout, recipe.normalized)
    a = adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype)
    features = SparseMatrix.from_dense(normalize(data.x, p=1))
    return model, partial(scorer, model, a + identity_like(a), features, random)


def _gcn(recipe: MonetRecipe, data: Data, random: Generator) -> tuple[Network, Scorer]:
    model = GCN(data.num_features, int(data.y.max()) + 1, recipe.hidden, dropout=recipe.dropout)
    a_hat = renormalized_adjacency(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))
    problem = nodes.Problem(SparseMatrix.from_dense(normalize(data.x, p=1)), a_hat, data.y)
    return model, partial(nodes.scorer, model, problem, 1, random)


def _dcnn(recipe: MonetRecipe, data: Data, random: Generator) -> tuple[Network, Scorer]:
    model = DCNN(data.num_features, int(data.y.max()) + 1)
    diffused = model.diffuse(normalize(data.x, p=1), data.edge_index)
    return model, lambda targets: partial(model.classify, diffused[targets])


def set_up(
    recipe: MonetRecipe, data: Data, split: Split, seed: int
) -> tuple[FullBatch[Network], Scorer]:
    build = {"monet": _monet, "gcn": _gcn, "dcnn": _dcnn}[recipe.model]
    model, scorer = build(recipe, data, generator(seed, "training", data.x.device))
    model.reset_parameters(generator(seed, "weights"))
    rates = recipe.learning_rate, recipe.weight_decay
    return FullBatch(model.to(data.x), scorer, data.y, split, *rates), scorer


def run(recipe: MonetRecipe, seed: int, device: str) -> Outcome:
    data = load(recipe.dataset)
    split = make_split(recipe.split, data, generator(seed, "split")).to(device)
    training, scorer = set_up(recipe, data.to(device), split, seed)
    schedule = torch.optim.lr_scheduler.MultiStepLR(training.optimiser, [1500, 2500])
    parts, selection = [training.validation, (scorer(split.test), data.y[split.test])], Selection()
    for epoch in range(1, recipe.epochs + 1):
        training.step()
        schedule.step()
        if epoch % recipe.check_every == 0 or epoch == recipe.epochs:
            training.model.eval()
            with torch.no_grad():
                logits = [(scores(), labels) for scores, labels in parts]
            require_finite(logits[0][0])
            if selection.add(*(percent_right(*part) for part in logits)):
                tested = Predictions.of(logits[1][0], split.test)
    scores = {
        "accuracy": selection.chosen,
        "validation": selection.validation,
        "last": selection.last,
    }
    return Outcome(scores, recipe.epochs, {}, tested)


def probe(recipe: MonetRecipe) -> Trace:
    (training, _), trace = set_up(recipe, *nodes.small_problem(recipe.dataset), 0), Trace()
    for _ in range(3):
        training.step(trace)
    return trace


# The baselines keep their own authors' penalties.
PENALTIES = {"monet": {}, "gcn": {"weight_decay": 5e-4}, "dcnn": {"weight_decay": 0.0}}


def _recipe(dataset: str, model: Model, **changes: object) -> MonetRecipe:
    return MonetRecipe.for_dataset(dataset).changed({"model": model} | PENALTIES[model] | changes)


def _experiment(name: str, summary: str, plan: dict[MonetRecipe, int]) -> Experiment:
    return Experiment(name, summary, run, plan, probe, {"dataset": CORA})


DATASETS = ("cora", "pubmed")

TABLE = _experiment(
    "monet_table",
    "MoNet, GCN and DCNN on the Planetoid split, all on MoNet's schedule (Table 4)",
    {
        _recipe(name, model): 5 if model == "dcnn" else nodes.SEEDS[name]
        for name in DATASETS
        for model in get_args(Model)
    },
)
UNNORMALIZED = _experiment(
    "monet_unnormalized",
    "MoNet with its kernels as the paper writes them, not summing to one",
    {_recipe(name, "monet", normalized=False): 5 for name in DATASETS},
)
GENTLER = _experiment(
    "monet_gentler",
    "MoNet at the rate and the penalty of GCN's recipe, for 300 epochs",
    {
        _recipe(name, "monet", learning_rate=0.01, weight_decay=5e-4, epochs=300): 10
        for name in DATASETS
    },
)
