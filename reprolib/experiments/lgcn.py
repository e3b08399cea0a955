"""LGCN on citation networks: the recipe of its authors' code, and its experiments."""

import time
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split, make_split
from reprolib.experiments.dcnn import CORA
from reprolib.experiments.nodes import PLANETOID, SEEDS, NodeSettings, small_problem
from reprolib.graph import SparseMatrix, adjacency, renormalized_adjacency
from reprolib.graph.subgraphs import among, grow
from reprolib.methods.lgcn import LGCN, Layer, Operators
from reprolib.study.experiment import Experiment, Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training.seeds import generator
from reprolib.training.selection import Selection, percent_right
from reprolib.training.stopping import require_finite
from reprolib.training.trace import Trace

Subgraph = Literal["one-hop", "algorithm-1", "whole"]


@dataclass(frozen=True)
class LgcnRecipe(NodeSettings):
    hidden: int = setting(32, "paper", "channels of the first layer", 1)
    layers: int = setting(2, "paper", "LGCLs; 1 on Citeseer and Pubmed", 0, 20)
    growth: int = setting(8, "paper", "channels that an LGCL adds", 1)
    k: int = setting(8, "paper", "values selected for each feature", 1, 128)
    layer: Layer = setting("lgcl", "paper", "LGCLs, or GCN layers in their place")
    nonnegative: bool = setting(True, "authors' code", "select no negative value")
    dropout: float = setting(0.84, "authors' code", "rate before each layer and filter", 0, 0.99)
    subgraph: Subgraph = setting("one-hop", "authors' code", "what is trained on")
    limit: int = setting(2000, "paper", "most nodes that Algorithm 1 takes", 1)
    learning_rate: float = setting(0.1, "paper", "the rate of Adam with Nesterov momentum", 1e-8)
    weight_decay: float = setting(5e-4, "paper", "L2 penalty on all parameters", 0)
    max_epochs: int = setting(1000, "paper", "most epochs", 1)
    patience: int = setting(150, "authors' code", "epochs to wait below the best validation", 0)

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        layers = 1 if name in ("citeseer", "pubmed") else 2
        return super().for_dataset(name).changed({"layers": layers})


class View(NamedTuple):
    """A sub-graph, with the rows and the labels of the nodes that it is there to classify."""

    features: SparseMatrix
    operators: Operators
    rows: Tensor
    labels: Tensor


def nadam(model: LGCN, learning_rate: float, weight_decay: float) -> torch.optim.Optimizer:
    """The momentum is 0.9 from the start, as in TensorFlow. PyTorch's default starts at half."""
    return torch.optim.NAdam(
        model.parameters(),
        learning_rate,
        weight_decay=weight_decay,
        momentum_decay=1e3,
        foreach=True,
    )


class Training:
    """One epoch at a time, on the device of ``data``."""

    def __init__(self, recipe: LgcnRecipe, data: Data, split: Split, seed: int) -> None:
        self.recipe, self.labels, self.train = recipe, data.y, split.train
        self.features = SparseMatrix.from_dense(normalize(data.x, p=1))
        a = adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype)
        self.a_hat = renormalized_adjacency(a)
        shape = data.num_features, int(data.y.max()) + 1, recipe.hidden, recipe.layers
        self.model = LGCN(
            *shape, recipe.growth, recipe.k, recipe.dropout, recipe.layer, recipe.nonnegative
        )
        self.model.reset_parameters(generator(seed, "weights"))
        self.model.to(data.x)
        self.optimiser = nadam(self.model, recipe.learning_rate, recipe.weight_decay)
        self.random = generator(seed, "training", data.x.device)
        self.training, self.validation, self.test = map(self._fixed_view, split)
        self.tested = split.test

    def step(self, trace: Trace | None = None) -> None:
        if self.recipe.subgraph == "algorithm-1":
            nodes = grow(self.a_hat, self.train, self.recipe.limit, generator=self.random)
            self.training = self._view(nodes, self.train)
        features, operators, rows, labels = self.training
        logits = self.model.train()(features, operators, generator=self.random)
        loss = cross_entropy(logits[rows], labels)
        self.optimiser.zero_grad()
        loss.backward()
        if trace is not None:
            trace.add(loss, self.model)
        self.optimiser.step()

    @torch.no_grad()
    def logits(self, view: View) -> Tensor:
        logits = self.model.eval()(view.features, view.operators)[view.rows]
        require_finite(logits)
        return logits

    def accuracy(self, view: View) -> float:
        return percent_right(self.logits(view), view.labels)

    def _fixed_view(self, targets: Tensor) -> View:
        if self.recipe.subgraph != "whole":
            return self._view(grow(self.a_hat, targets, rounds=1), targets)
        return View(self.features, self.model.operators(self.a_hat), targets, self.labels[targets])

    def _view(self, nodes: Tensor, targets: Tensor) -> View:
        operators = self.model.operators(among(self.a_hat, nodes))
        first = torch.arange(len(targets), device=targets.device)
        return View(self.features.take_rows(nodes), operators, first, self.labels[targets])


def _set_up(recipe: LgcnRecipe, seed: int, device: str) -> Training:
    data = load(recipe.dataset)
    split = make_split(recipe.split, data, generator(seed, "split")).to(device)
    return Training(recipe, data.to(device), split, seed)


def run(recipe: LgcnRecipe, seed: int, device: str) -> Outcome:
    """``authors_rule`` is the best test score of the epochs that reached the validation record."""
    training, selection = _set_up(recipe, seed, device), Selection()
    steps: list[float] = []
    while len(steps) < recipe.max_epochs and selection.waited <= recipe.patience:
        start = time.perf_counter()
        training.step()
        steps.append(time.perf_counter() - start)
        validation = training.accuracy(training.validation)
        at_record = validation >= selection.validation
        logits = training.logits(training.test) if at_record else None
        test = None if logits is None else percent_right(logits, training.test.labels)
        if selection.add(validation, test) and logits is not None:
            tested = Predictions.of(logits, training.tested)
    scores = {
        "accuracy": selection.chosen,
        "validation": selection.validation,
        "authors_rule": selection.best_test,
    }
    extras = {
        "nodes": training.training.features.shape[0],
        "step_ms": round(1000 * sorted(steps)[len(steps) // 2], 2),
    }
    return Outcome(scores, len(steps), extras, tested)


def run_watching_test(recipe: LgcnRecipe, seed: int, device: str) -> Outcome:
    """What one revision of the authors' code prints. The test set also decides when to stop."""
    training, best, best_epoch = _set_up(recipe, seed, device), 0.0, 0
    for epoch in range(1, recipe.max_epochs + 1):
        training.step()
        if (test := training.accuracy(training.test)) > best:
            best, best_epoch = test, epoch
        elif epoch - best_epoch > recipe.patience:
            break
    return Outcome({"best_test": best}, epoch)


def probe(recipe: LgcnRecipe) -> Trace:
    (data, split), trace = small_problem(recipe.dataset), Trace()
    few = Split(*(part[:40] for part in split))
    training = Training(recipe.changed({"limit": 300}), data, few, 0)
    for _ in range(3):
        training.step(trace)
    return trace


def _plan(seeds: dict[str, int], **changes: object) -> dict[LgcnRecipe, int]:
    return {LgcnRecipe.for_dataset(name).changed(changes): count for name, count in seeds.items()}


def _experiment(name: str, summary: str, plan: dict[LgcnRecipe, int]) -> Experiment:
    return Experiment(name, summary, run, plan, probe, {"dataset": CORA})


TEN = dict.fromkeys(PLANETOID, 10)
FEW = {"cora": 5, "citeseer": 3, "pubmed": 2}

TABLE = _experiment(
    "lgcn_table",
    "LGCN, and the same network with GCN layers, on the Planetoid split (Tables 2 and 4)",
    _plan(SEEDS) | _plan(SEEDS, layer="gcn"),
)
RANDOM_SPLITS = _experiment(
    "lgcn_random_splits",
    "The same two networks on shared random splits",
    _plan(TEN, split="planetoid-random") | _plan(TEN, split="planetoid-random", layer="gcn"),
)
SUBGRAPHS = _experiment(
    "lgcn_subgraphs",
    "Training on the whole graph, and on the sub-graphs of Algorithm 1 as written (Table 5)",
    _plan(FEW, subgraph="whole") | _plan(FEW, subgraph="algorithm-1"),
)
SELECTIONS = _experiment(
    "lgcn_selection",
    "Other values of k, and selection that keeps negative values, on Cora (Figure 5)",
    {LgcnRecipe("cora", k=k): 5 for k in (2, 4, 16, 32)} | _plan({"cora": 5}, nonnegative=False),
)
WATCHING_TEST = Experiment(
    "lgcn_watching_test",
    "LGCN's highest test accuracy over all epochs, which is no result but may explain one",
    run_watching_test,
    _plan(dict.fromkeys(PLANETOID, 5)),
    probe,
    {"dataset": CORA},
)
