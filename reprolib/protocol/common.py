"""What the common protocol asks of a method, and how it scales and splits the data."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, Self, get_args

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.folds import Folds, fold
from reprolib.datasets.molecule_groups import scaffold_split
from reprolib.datasets.partial_labels import given_split, labelled, random_split, strata
from reprolib.datasets.splits import Split, errica_fold, make_split
from reprolib.errors import ReprolibError
from reprolib.study.settings import setting
from reprolib.tasks.scaling import ColumnScaling
from reprolib.training import Learner, Problem, Recipe, Scaling, generator
from reprolib.training.objectives import Objective

SplitName = Literal[
    "random", "given", "scaffold", "thirds", "tenths", "planetoid-random", "errica", Folds
]
Weights = dict[str, Tensor]
# From a run's weights and its objective, the predictions for all examples.
Predictor = Callable[[Weights, Objective], Tensor]

INSTEAD = "gcn and graphsage have no such limit."
WIDTHS = (16, 32, 64)
DEPTHS = (1, 2, 3, 5)
DROPOUTS = (0.0, 0.2, 0.5, 0.7)
SYNONYMS = {"hidden": "width", "width": "hidden"}


@dataclass(frozen=True)
class CommonRecipe(Recipe):
    """``dataset`` is a name in the registry, or only a label if the data is handed in.

    A run predicts every example, and hands back its weights.

    Attributes:
        reads_weights: Whether the edges' weights count.
        needs_classes: Whether it is only for one column of classes.
        transfers: Whether its weights mean anything on another graph.
        knows_nodes: Whether its weights speak of particular nodes.
    """

    split: SplitName = setting("random", "ours", "how the labelled examples are split")

    reads_weights: ClassVar[bool] = False
    needs_classes: ClassVar[bool] = False
    transfers: ClassVar[bool] = True
    knows_nodes: ClassVar[bool] = False

    def values(self) -> dict[str, Any]:
        """The keys of ``--set``, with their values."""
        return {name: getattr(self, name) for name in self.defaults()}

    def space(self) -> dict[str, Sequence[Any]]:
        """What tuning tries."""
        tries = {spec.name: spec.metadata.get("tries") for spec in fields(self)}
        return {name: values for name, values in tries.items() if values}

    def key(self, name: str) -> str:
        """What this recipe calls a setting."""
        known = self.values()
        return SYNONYMS[name] if name not in known and SYNONYMS.get(name) in known else name

    def changed(self, changes: Mapping[str, Any]) -> Self:
        renamed = {self.key(name): value for name, value in changes.items()}
        if len(renamed) < len(changes):
            raise ReprolibError("hidden and width are the same setting. Give one of them.")
        return super().changed(renamed)

    def fixed_to(self, data: Data) -> Self:
        """With the settings filled in that would otherwise depend on the data."""
        return self

    def settle(self, learner: Learner) -> None:
        """Put into the model's buffers whatever else it must keep of the training graph."""

    def weights(self, learner: Learner) -> Weights:
        self.settle(learner)
        return {name: value.cpu() for name, value in learner.model.state_dict().items()}

    def predictor(self, problem: Problem) -> Predictor:
        """For data that may be new. Its labels are not read."""
        learner = self.build(problem, 0).eval()
        self.settle(learner)

        def predict(weights: Weights, objective: Objective) -> Tensor:
            try:
                learner.model.load_state_dict(weights)
            except RuntimeError as error:
                raise ReprolibError(f"The saved weights do not fit this network. {error}") from None
            return objective.predict(learner.predict(torch.arange(len(problem.data.y))))

        return predict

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
        drawn_freely = self.split not in ("given", "errica", "scaffold")
        draw = _draw_with_repeats if drawn_freely and "identity" in data else _draw
        split = draw(self.split, self.dataset, data, seed)
        need = "A class needs 3 to appear in all three sets."
        if self.split == "scaffold":
            need = (
                "Each set needs scaffolds of its own, and all molecules without a ring share one."
            )
        for name, part in zip(Split._fields, split, strict=True):
            if len(part) < (2 if name == "train" else 1):
                raise ReprolibError(
                    f"There are too few labelled examples: the split {self.split!r} leaves "
                    f"{len(part)} for the {name} set. {need}"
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
    if name == "scaffold":
        if "smiles" not in data:
            raise ReprolibError("The split 'scaffold' is for molecules that have SMILES strings.")
        return scaffold_split(data.smiles, rows, random)
    if name in get_args(Folds):
        parts = fold(name, data.y[rows], seed)
    else:
        parts = make_split(name, Data(y=strata(data.y)[rows]), random)
    return Split(*(rows[part] for part in parts))


def _draw_with_repeats(name: Any, dataset: str, data: Data, seed: int) -> Split:
    """Each molecule is drawn once, and its repeats follow it."""
    rows = labelled(data.y).nonzero().flatten()
    identity = data.identity[rows]
    firsts = rows.new_zeros(len(data.y)).scatter_reduce(
        0, identity, rows, "amin", include_self=False
    )
    firsts, once = firsts[identity.unique()], copy(data)
    once.y = data.y[firsts]
    parts = _draw(name, dataset, once, seed)
    return Split(*(rows[torch.isin(identity, data.identity[firsts[part]])] for part in parts))
