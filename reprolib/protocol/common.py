"""What the common protocol asks of a method, and how it scales and splits the data."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.folds import Folds, fold
from reprolib.datasets.partial_labels import given_split, labelled, random_split, strata
from reprolib.datasets.splits import Split, errica_fold, make_split
from reprolib.errors import ReprolibError
from reprolib.study.settings import setting
from reprolib.tasks.scaling import ColumnScaling
from reprolib.training import Recipe, Scaling, generator

SplitName = Literal["random", "given", "thirds", "tenths", "planetoid-random", "errica", Folds]

INSTEAD = "gcn and graphsage have no such limit."


@dataclass(frozen=True)
class CommonRecipe(Recipe):
    """``dataset`` is a name in the registry, or only a label if the data is handed in.

    A run predicts every example.
    """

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
        if "edge_weight" in data and not self.reads_weights:
            return ["does not use the edges' weights."]
        return []

    def load(self) -> Data:
        data = load(self.dataset)
        self.check_size(data)
        return data

    def scaling(self, data: Data) -> Scaling:
        return ColumnScaling.of(data.x, data.x.dtype)

    def draw_split(self, data: Data, seed: int) -> Split:
        split = _draw(self.split, self.dataset, data, seed)
        for name, part in zip(Split._fields, split, strict=True):
            if len(part) < (2 if name == "train" else 1):
                raise ReprolibError(
                    f"There are too few labelled examples: the split {self.split!r} leaves "
                    f"{len(part)} for the {name} set. A class needs 3 to appear in all three sets."
                )
        return split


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
