"""DGCN: the recipe of its authors' code, and the experiments of the chapter ``dgcn``."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, get_args

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, one_hot
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split, make_split
from reprolib.experiments.dcnn import CORA
from reprolib.experiments.nodes import SEEDS, NodeSettings, small_problem
from reprolib.graph import SparseMatrix, adjacency, ppmi_operator, renormalized_adjacency
from reprolib.methods import DGCN
from reprolib.study.experiment import Experiment, Outcome, Predictions
from reprolib.study.settings import setting
from reprolib.training.seeds import generator
from reprolib.training.selection import Selection, percent_right
from reprolib.training.stopping import require_finite
from reprolib.training.trace import Trace

Partner = Literal["ppmi", "adjacency"]
Loss = Literal["squared", "cross-entropy"]
Ramp = Literal["gaussian", "linear", "step", "constant", "falling"]

# The share of the full weight, from the share of the ramp that has passed.
RAMPS: dict[Ramp, Callable[[float], float]] = {
    "gaussian": lambda t: math.exp(-5 * (1 - t) ** 2),
    "linear": lambda t: t,
    "step": lambda t: float(t == 1),
    "constant": lambda t: 1,
    "falling": lambda t: 1 - t,
}


@dataclass(frozen=True)
class DgcnRecipe(NodeSettings):
    hidden: int = setting(32, "authors' code", "units in the hidden layer", 1)
    dropout: float = setting(0.1, "authors' code", "rate on the hidden layer", 0, 0.99)
    as_released: bool = setting(True, "authors' code", "unscaled dropout, and a ReLU on the logits")
    partner: Partner = setting("ppmi", "paper", "the second branch's matrix")
    steps: int = setting(1, "authors' code", "steps in a walk", 1, 20)
    walks: int = setting(100, "authors' code", "walks from each node", 1)
    shift: float = setting(1.0, "authors' code", "PPMI is lowered by the logarithm of this", 1)
    loss: Loss = setting("squared", "authors' code", "the loss on the labelled nodes")
    weight: float = setting(15.0, "authors' code", "the largest λ, with both losses as means", 0)
    ramp: Ramp = setting("gaussian", "authors' code", "the shape of λ(t)")
    ramp_epochs: int = setting(120, "authors' code", "epochs until λ stops changing", 1)
    learning_rate: float = setting(0.05, "authors' code", "plain descent, per labelled node", 1e-8)
    epochs: int = setting(300, "authors' code", "epochs", 1)

    def weight_at(self, epoch: int) -> float:
        return self.weight * RAMPS[self.ramp](min(epoch / self.ramp_epochs, 1))


class Training:
    """One epoch at a time, on the device of ``data``."""

    def __init__(self, recipe: DgcnRecipe, data: Data, split: Split, seed: int) -> None:
        self.recipe, self.labels, self.train, self.epoch = recipe, data.y, split.train, 0
        self.features = SparseMatrix.from_dense(data.x)
        a = adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype)
        self.local = self.partner = renormalized_adjacency(a)
        if recipe.weight and recipe.partner == "ppmi":
            random = generator(seed, "data", data.x.device)
            self.partner = ppmi_operator(a, recipe.steps, recipe.walks, recipe.shift, random)
        shape = data.num_features, int(data.y.max()) + 1, recipe.hidden
        self.model = DGCN(*shape, recipe.dropout, recipe.as_released)
        self.model.reset_parameters(generator(seed, "weights"))
        self.model.to(data.x)
        # The authors sum their losses, which comes to this for means.
        rate = recipe.learning_rate * len(split.train)
        self.optimiser = torch.optim.SGD(self.model.parameters(), rate)
        self.random = generator(seed, "training", data.x.device)

    def step(self, trace: Trace | None = None) -> Tensor:
        """Returns the local branch's logits before the step, with dropout."""
        operators = [self.local, self.partner] if self.recipe.weight else [self.local]
        local, *partner = self.model.train().branches(self.features, operators, self.random)
        loss = self._supervised(local[self.train], self.labels[self.train])
        if partner:
            loss = loss + self.recipe.weight_at(self.epoch) * DGCN.disagreement(local, *partner)
        self.optimiser.zero_grad()
        loss.backward()
        if trace is not None:
            trace.add(loss, self.model)
        self.optimiser.step()
        self.epoch += 1
        return local.detach()

    @torch.no_grad()
    def logits(self) -> Tensor:
        return self.model.eval()(self.features, self.local)

    def _supervised(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self.recipe.loss == "cross-entropy":
            return cross_entropy(logits, labels)
        errors = logits.softmax(dim=1) - one_hot(labels, logits.size(1))
        return errors.square().sum(dim=1).mean()


def run(recipe: DgcnRecipe, seed: int, device: str) -> Outcome:
    """``accuracy`` is at the epoch chosen on validation. The authors print the two ``noisy``.

    ``classes`` counts those that the last weights predict for some node.
    """
    data = load(recipe.dataset)
    split = make_split(recipe.split, data, generator(seed, "split")).to(device)
    training = Training(recipe, data.to(device), split, seed)
    clean, noisy = Selection(), Selection()

    def accuracies(logits: Tensor) -> list[float]:
        return [percent_right(logits[part], data.y[part]) for part in split[1:]]

    for _ in range(recipe.epochs):
        noisy.add(*accuracies(training.step()))
        if clean.add(*accuracies(logits := training.logits())):
            chosen = logits
    require_finite(logits)
    scores = {
        "accuracy": clean.chosen,
        "validation": clean.validation,
        "last": clean.last,
        "best_test": clean.best_test,
        "noisy_last": noisy.last,
        "noisy_best_test": noisy.best_test,
        "confidence": 100 * logits.softmax(dim=1).amax(dim=1).mean().item(),
    }
    extras = {
        "entries": len(training.partner.values),
        "classes": len(logits.argmax(dim=1).unique()),
    }
    return Outcome(scores, recipe.epochs, extras, Predictions.of(chosen[split.test], split.test))


def probe(recipe: DgcnRecipe) -> Trace:
    brief, trace = recipe.changed({"ramp_epochs": 2, "walks": 5}), Trace()
    training = Training(brief, *small_problem(recipe.dataset), 0)
    for _ in range(3):
        training.step(trace)
    return trace


def _experiment(
    name: str, summary: str, plan: dict[DgcnRecipe, int], *checks: DgcnRecipe
) -> Experiment:
    return Experiment(name, summary, run, plan, probe, {"dataset": CORA}, checks)


RANDOM_CORA = DgcnRecipe("cora", "planetoid-random")
CONTROLS: list[dict[str, object]] = [{}, {"weight": 0.0}, {"partner": "adjacency"}]

TABLE = _experiment(
    "dgcn_table",
    "DGCN on the Planetoid split, with and without its second loss",
    {DgcnRecipe(name, weight=w): seeds for name, seeds in SEEDS.items() for w in (15.0, 0.0)},
)
CONTROLLED = _experiment(
    "dgcn_controls",
    "DGCN, no second loss, and the adjacency in both branches, on shared random splits",
    {
        DgcnRecipe(name, "planetoid-random").changed(control): seeds
        for name, seeds in SEEDS.items()
        for control in CONTROLS
    },
)
VARIATIONS = _experiment(
    "dgcn_variations",
    "Longer walks, other shapes of λ(t), and other readings of the method, on Cora",
    dict.fromkeys(
        [
            *(replace(RANDOM_CORA, steps=steps) for steps in (2, 3, 5, 7, 10)),
            *(replace(RANDOM_CORA, ramp=ramp) for ramp in get_args(Ramp)[1:]),
            replace(RANDOM_CORA, loss="cross-entropy"),
            replace(RANDOM_CORA, as_released=False),
            replace(RANDOM_CORA, partner="adjacency", dropout=0.0),
        ],
        10,
    ),
)
LAST_RELU = _experiment(
    "dgcn_last_relu",
    "DGCN on Cora's Planetoid split, with and without the released code's ReLU on the logits",
    {DgcnRecipe("cora", as_released=released): SEEDS["cora"] for released in (True, False)},
)
