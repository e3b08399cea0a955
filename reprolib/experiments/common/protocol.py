"""What the common protocol asks of a method, and how it scales and splits the data."""

import time
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, get_args

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.folds import Folds, fold
from reprolib.datasets.partial_labels import given_split, labelled, random_split, strata
from reprolib.datasets.splits import Split, errica_fold, make_split
from reprolib.errors import ReprolibError
from reprolib.study.experiment import Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training.seeds import generator
from reprolib.training.trace import Trace

SplitName = Literal["random", "given", "thirds", "tenths", "planetoid-random", "errica", Folds]


@dataclass(frozen=True)
class CommonRecipe(Settings):
    """``dataset`` is a name in the registry, or only a label if the data is handed in."""

    split: SplitName = setting("random", "ours", "how the labelled examples are split")

    reads_weights: ClassVar[bool] = False

    @property
    def sources(self) -> tuple[str, ...]:
        folds = [f"errica-{self.dataset}"] if self.split == "errica" else []
        return (self.dataset, *folds)

    def check_size(self, data: Data) -> None:
        """Refuse data that is too large for the method, before anything is allocated."""

    def caveats(self, data: Data) -> list[str]:
        """What a user should know of the method on this data, each to follow its name."""
        unread = "edge_weight" in data and not self.reads_weights
        return ["does not use the edges' weights."] * unread

    def fit(self, data: Data, split: Split, seed: int, trace: Trace | None = None) -> Outcome:
        """Train on the device of ``data``, and predict every example."""
        raise NotImplementedError

    def draw_split(self, data: Data, seed: int) -> Split:
        split = _draw(self.split, self.dataset, data, seed)
        for name, part in zip(Split._fields, split, strict=True):
            if len(part) < (2 if name == "train" else 1):
                raise ReprolibError(
                    f"There are too few labelled examples: the split {self.split!r} leaves "
                    f"{len(part)} for the {name} set. A class needs 3 to appear in all three sets."
                )
        return split


def run_on(data: Data, recipe: CommonRecipe, seed: int, device: str) -> Outcome:
    """One run on data whose features have been scaled."""
    recipe.check_size(data)
    return recipe.fit(data.clone().to(device), recipe.draw_split(data, seed).to(device), seed)


def run(recipe: CommonRecipe, seed: int, device: str) -> Outcome:
    """``cpu_seconds`` is processor time, which other work on the machine does not lengthen."""
    data = load(recipe.dataset)
    data.x, start = scaled(data.x), time.process_time()
    outcome = run_on(data, recipe, seed, device)
    timed = {"cpu_seconds": round(time.process_time() - start, 3)}
    return replace(outcome, extras=outcome.extras | timed)


def scaled(x: Tensor) -> Tensor:
    """Indicators and columns that are mostly zero get a largest size of 1, and keep their zeros.

    The other columns are standardised.
    """
    nonzero, largest = (x != 0).sum(dim=0), x.abs().amax(dim=0)
    dense = (2 * nonzero > len(x)) & ((x == largest).sum(dim=0) < nonzero)
    result = (x / torch.where(largest > 0, largest, 1)).to(torch.get_default_dtype())
    # Double precision keeps apart values such as timestamps, which share their first digits.
    columns = x[:, dense].double()
    columns -= columns.mean(dim=0)
    result[:, dense] = (columns / columns.square().mean(dim=0).sqrt().clamp(min=1e-300)).to(result)
    return result


def _draw(name: Any, dataset: str, data: Data, seed: int) -> Split:
    random = generator(seed, "split")
    if name == "random":
        return random_split(data.y, random)
    if name == "given":
        return given_split(data, seed, random)
    if name == "errica":
        return errica_fold(f"errica-{dataset}", seed)
    rows = labelled(data.y).nonzero().flatten()
    if name in get_args(Folds):
        parts = fold(name, data.y[rows], seed)
    else:
        parts = make_split(name, Data(y=strata(data.y)[rows]), random)
    return Split(*(rows[part] for part in parts))
