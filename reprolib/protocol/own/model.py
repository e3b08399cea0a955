"""All the runs of a training, with what they need in order to predict for new data."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.splits import Split
from reprolib.datasets.user.columns import Columns, Feature, RawData
from reprolib.datasets.validation import validate
from reprolib.errors import ReprolibError
from reprolib.protocol.common import INSTEAD, CommonRecipe, Weights
from reprolib.protocol.own.goal import Goal
from reprolib.protocol.own.inputs import Inputs
from reprolib.protocol.own.predictions import predictions_table
from reprolib.protocol.own.training import CONTROLS, OwnTraining
from reprolib.study.execution import one_thread
from reprolib.study.experiment import Predictions
from reprolib.training import Problem
from reprolib.training.objectives import Regression


class Learned(NamedTuple):
    """One run's weights, and its scale for each measurement."""

    weights: Weights
    scales: list[Regression]


class Layout(NamedTuple):
    """How the training data was read. See :class:`RawData`."""

    examples: str
    origin: str
    columns: Columns
    features: list[Feature]


class TrainingGraph(NamedTuple):
    """Kept only by a model that knows particular nodes. Without ``ids``, a node is its row."""

    ids: list[str] | None
    nodes: int
    digest: str


@dataclass(frozen=True)
class Ensemble:
    """``errors`` has the validation RMSE of each measurement."""

    method: str
    recipe: CommonRecipe
    layout: Layout
    inputs: Inputs
    goal: Goal
    graph: TrainingGraph | None
    runs: list[Learned]
    errors: list[float]

    @classmethod
    def of(cls, training: OwnTraining) -> Self:
        checked, recipe = training.checked, training.recipe
        own, data, goal = checked.own, checked.data, checked.goal
        knows_nodes = recipe.knows_nodes or not recipe.transfers or checked.inputs.noise is not None
        return cls(
            training.method,
            recipe,
            Layout(checked.examples, own.origin, own.columns, own.features),
            checked.inputs,
            goal,
            TrainingGraph(own.ids, data.num_nodes, _digest(data)) if knows_nodes else None,
            [
                Learned(run.outcome.weights, goal.scales(data.y[split.train]))
                for run, split in zip(training.runs, training.splits(), strict=True)
            ],
            training.by_target("rmse", "validation") if goal.kind == "measurements" else [],
        )

    def table(self, values: Tensor, own: RawData) -> pd.DataFrame:
        every = Predictions(torch.arange(len(values)), values)
        return predictions_table(every, own, self.goal.targets, self.errors)

    def predict(self, own: RawData, device: str = "cpu") -> Tensor:
        """The runs' mean probabilities or measurements. It takes over ``own``, as training does."""
        data = own.data = validate(own.data, own.notes, trains=False)
        if ("batch" in data) != (self.layout.examples == "graphs"):
            wanted = "the nodes of one graph" if "batch" in data else "a Batch of graphs"
            raise ReprolibError(f"This model is for {wanted}.")
        if self.graph:
            data.training_row = self._training_rows(own.ids, data.num_nodes)
        self.inputs.apply(data, own.notes)
        if self.method in CONTROLS.values() and self.inputs.from_edges:
            data.x = torch.ones(data.num_nodes, 1)
        if self.recipe.transfers:
            return self._mean(data, device)
        return self._mean(self._as_in_training(data), device)[data.training_row]

    def _mean(self, data: Data, device: str) -> Tensor:
        self.recipe.check_size(data)
        objectives = [self.goal.objective(run.scales) for run in self.runs]
        # A learner has a training set, which is never used here.
        split = Split(*[torch.arange(1)] * 3)
        with one_thread():
            prepared = self.recipe.prepare(data)
            problem = Problem(data, split, self.inputs.scaling, prepared, device, objectives[0])
            predict = self.recipe.predictor(problem)
            first, *others = map(predict, (run.weights for run in self.runs), objectives)
        return sum(others, first) / len(self.runs)

    def _training_rows(self, ids: list[str] | None, nodes: int) -> Tensor:
        assert self.graph
        if ids is None or self.graph.ids is None:
            rows = torch.arange(nodes)
            return rows.where(rows < self.graph.nodes, -1)
        found = pd.Index(self.graph.ids, dtype=object).get_indexer(pd.Index(ids, dtype=object))
        if found.max() < 0:
            raise ReprolibError(
                f"This {self.method} model knows nodes by their ids, and has seen none of these. "
                "For another graph, train a network on nodes that have features."
            )
        return torch.from_numpy(found)

    def _as_in_training(self, data: Data) -> Data:
        assert self.graph
        rows = data.training_row
        if len(rows) == self.graph.nodes and rows.min() >= 0:
            ordered = data.subgraph(rows.argsort()).sort()
            if _digest(ordered) == self.graph.digest:
                return ordered
        raise ReprolibError(
            f"{self.method} cannot transfer to another graph: its weights belong to the "
            f"eigenvectors of the one that it was trained on, and these nodes or edges differ. "
            f"{INSTEAD}"
        )


def _digest(data: Data) -> str:
    """Of the edges, which must be sorted, and their weights."""
    parts = (data[name].numpy().tobytes() for name in ("edge_index", "edge_weight") if name in data)
    return hashlib.sha256(b"".join(parts)).hexdigest()
