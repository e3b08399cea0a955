"""Cross-validation of a network on a set of graphs, whether molecules or not."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.folds import Folds, fold
from reprolib.datasets.splits import Split, shuffled
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import Settings, setting
from reprolib.training.checkpoints import fit_best
from reprolib.training.objectives import Objective, objective_for
from reprolib.training.seeds import generator
from reprolib.training.stopping import require_finite
from reprolib.training.trace import Trace

BUNDLED = "freesolv"
EVALUATION_BATCH = 256

# From some graphs' indices to the model's arguments.
Feed = Callable[[Tensor], tuple[Any, ...]]


class Schedule(NamedTuple):
    """See :func:`fit_best`. Minibatches that are not reshuffled are prepared only once."""

    epochs: int
    decay: float = 1
    patience: int = 0
    reshuffle: bool = True


@dataclass(frozen=True)
class GraphSetRecipe(Settings):
    """A method adds its model, how that is fed, and its schedule."""

    split: Folds = setting("5-fold", "ours", "the folds; a tenth of the graphs validate")
    learning_rate: float = setting(0.003, "ours", "Adam's rate", 1e-8)
    batch_size: int = setting(64, "ours", "most graphs in a minibatch", 4)

    def load(self) -> Data:
        data = load(self.dataset)
        if "edge_label" in data:
            data.edge_attr = one_hot(data.edge_label).to(data.x)
        return data

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        raise NotImplementedError

    def feed(self, data: Data, seed: int) -> Feed:
        raise NotImplementedError

    def schedule(self, batches: int) -> Schedule:
        """For an epoch of this many minibatches."""
        raise NotImplementedError

    def optimiser(self, model: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(model.parameters(), self.learning_rate, fused=True)


class Fitted(NamedTuple):
    model: nn.Module
    objective: Objective
    feed: Feed
    best_epoch: int
    epochs: int


def predictor(model: nn.Module, feed: Feed, graphs: Tensor) -> Callable[[], Tensor]:
    """A function for these graphs' outputs under the model's current weights."""
    parts = [feed(part) for part in graphs.split(EVALUATION_BATCH)]

    @torch.no_grad()
    def predict() -> Tensor:
        output = torch.cat([model(*arguments) for arguments in parts])
        require_finite(output)
        return output

    return predict


def fit(
    recipe: GraphSetRecipe,
    data: Data,
    split: Split,
    seed: int,
    trace: Trace | None = None,
    test_curve: list[float] | None = None,
) -> Fitted:
    """Train on the device of ``data``. A ``test_curve`` is written to, and never read."""
    train, validation, test = split.to(data.x.device)
    objective, feed = objective_for(data.y, train), recipe.feed(data, seed)
    model = recipe.model(data, objective.outputs, generator(seed, "weights")).to(data.x)
    count, order = math.ceil(len(train) / recipe.batch_size), generator(seed, "training")
    epochs, decay, patience, reshuffle = recipe.schedule(count)

    def minibatches() -> Iterator[tuple[tuple[Any, ...], Tensor]]:
        for graphs in shuffled(train, order).tensor_split(count):
            yield feed(graphs), data.y[graphs]

    fixed = [] if reshuffle else list(minibatches())
    on_validation = predictor(model, feed, validation)
    on_test = None if test_curve is None else predictor(model, feed, test)

    def losses() -> Iterator[Tensor]:
        for arguments, y in fixed or minibatches():
            yield objective.loss(model(*arguments), y)

    def error() -> tuple[float, ...]:
        if on_test and test_curve is not None:
            test_curve.append(_headline(objective.scores(on_test(), data.y[test])))
        return objective.error(on_validation(), data.y[validation])

    optimiser = recipe.optimiser(model)
    best, last = fit_best(
        model, optimiser, losses, error, epochs=epochs, decay=decay, patience=patience, trace=trace
    )
    return Fitted(model, objective, feed, best, last)


def score(fitted: Fitted, data: Data, graphs: Tensor) -> dict[str, float]:
    graphs = graphs.to(data.x.device)
    return fitted.objective.scores(predictor(fitted.model, fitted.feed, graphs)(), data.y[graphs])


def predictions(fitted: Fitted, graphs: Tensor) -> Predictions:
    output = predictor(fitted.model, fitted.feed, graphs.to(next(fitted.model.parameters()).device))
    return Predictions(graphs.cpu(), fitted.objective.predict(output()).cpu())


def outcome(fitted: Fitted, data: Data, split: Split, **extras: Any) -> Outcome:
    parts = {"validation": split.validation, "training": split.train[:2000]}
    others = {name: _headline(score(fitted, data, graphs)) for name, graphs in parts.items()}
    weights = sum(weight.numel() for weight in fitted.model.parameters())
    extras |= {"best_epoch": fitted.best_epoch, "parameters": weights}
    scores = score(fitted, data, split.test) | others
    return Outcome(scores, fitted.epochs, extras, predictions(fitted, split.test))


def problem(recipe: GraphSetRecipe, seed: int, device: str) -> tuple[Data, Split]:
    data = recipe.load()
    split = fold(recipe.split, data.y, seed)
    return data.to(device), split


def run(recipe: GraphSetRecipe, seed: int, device: str) -> Outcome:
    data, split = problem(recipe, seed, device)
    return outcome(fit(recipe, data, split, seed), data, split)


def probe(recipe: GraphSetRecipe, data: Data | None = None) -> Trace:
    """Three steps and the test scores. ``recipe`` must already be as short as one epoch."""
    data, trace = recipe.load() if data is None else data, Trace()
    data.apply(Tensor.double, *{"x", "edge_attr"} & set(data.keys()))
    split = Split(*(part[:30] for part in fold(recipe.split, data.y, 0)))
    fitted = fit(recipe.changed({"batch_size": 10}), data, split, 0, trace)
    trace.extend(score(fitted, data, split.test).values())
    return trace


def _headline(scores: dict[str, float]) -> float:
    return next(iter(scores.values()))
