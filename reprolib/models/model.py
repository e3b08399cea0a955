"""All the runs of a training, with what they need in order to predict for new data."""

import hashlib
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from warnings import warn

import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.dataset import Dataset, Layout
from reprolib.datasets.inputs import Inputs
from reprolib.datasets.leaks import select_columns
from reprolib.datasets.splits import MASKS, Split
from reprolib.datasets.task import Task
from reprolib.datasets.user.columns import RawData, some
from reprolib.datasets.user.smiles import molecules_of
from reprolib.datasets.validation import validate
from reprolib.errors import ReprolibError
from reprolib.metrics import METRICS, rounded
from reprolib.models.predictions import predictions_table
from reprolib.protocols.common import INSTEAD
from reprolib.protocols.method import Method
from reprolib.study.devices import resolve_device
from reprolib.study.execution import one_thread
from reprolib.study.experiment import Run
from reprolib.training import Config, Problem
from reprolib.training.fitted import Predictor, Weights, load_weights
from reprolib.training.objectives import Objective, Regression, objective_for, scales_of


class Learned(NamedTuple):
    """One run's weights, and its scale for each regression target."""

    weights: Weights
    scales: list[Regression]


class TrainingGraph(NamedTuple):
    """Kept only by a model that knows particular nodes. Without ``ids``, a node is its row."""

    ids: list[str] | None
    nodes: int
    digest: str


@dataclass(frozen=True, repr=False)
class Model:
    """All the runs of a training, which predict together. :func:`load` gives one."""

    method: Method
    protocol: str
    config: Config
    layout: Layout
    inputs: Inputs
    task: Task
    graph: TrainingGraph | None
    runs: list[Learned]
    # The validation RMSE of each regression target.
    errors: list[float]

    @classmethod
    def of(
        cls, method: Method, kind: str, dataset: Dataset, task: Task, runs: Sequence[Run]
    ) -> Self:
        config, y, layout = runs[0].spec.config, dataset.data.y, dataset.layout
        protocol, (inputs, data) = config.protocol, config.inputs(dataset.data, torch.float32)
        splits = [config.draw_split(dataset.data, run.spec.seed) for run in runs]
        knows_nodes = protocol.knows_nodes or not protocol.transfers or inputs.noise is not None
        model = cls(
            method,
            kind,
            protocol("", **{**config.values, **protocol.resolve(config, data)}),
            layout._replace(origin="smiles") if dataset.is_named and "smiles" in data else layout,
            inputs,
            task,
            TrainingGraph(dataset.ids, data.num_nodes, _digest(data)) if knows_nodes else None,
            [
                Learned(run.outcome.weights, scales_of(task, y[split.train]))
                for run, split in zip(runs, splits, strict=True)
            ],
            [],
        )
        if task.kind != "regression":
            return model
        made = zip(
            model._of_each_run(_unlabelled(dataset), dataset.ids, [], "cpu"), splits, strict=True
        )
        errors = [METRICS["rmse"].by_target(values[rows], y[rows]) for values, (_, rows, _) in made]
        return replace(
            model, errors=list(map(rounded, torch.stack(errors).nanmean(dim=0).tolist()))
        )

    @property
    def classes(self) -> list[str]:
        """The name of each class, or of the first target's. A regression target has none."""
        return self.task.targets[0].classes

    def predict(self, data: Data | Sequence[str], device: str = "auto") -> Tensor:
        """A class or a number for each node or graph, or a row of them for several targets.

        ``data`` has the features of the training data in the same order, and needs no ``y``. In
        a graph that has grown, the old nodes come first. A model of molecules takes a list of
        SMILES strings too.
        """
        return self.task.decided(self._warning(data, device))

    def probabilities(self, data: Data | Sequence[str], device: str = "auto") -> Tensor:
        """Those of each class or, for several targets, of each one's second class."""
        if not self.classes:
            raise ReprolibError("This model predicts a number, which has no probabilities.")
        return self._warning(data, device)

    def values(self, given: RawData | Dataset, device: str) -> Tensor:
        """The runs' mean probabilities or targets. What is not used goes into a raw one's notes."""
        if isinstance(given, Dataset):
            data, notes = _unlabelled(given), []
        else:
            data, notes = validate(given.data, given.notes, trains=False), given.notes
            data.x = select_columns(data.x, self.layout.used)
        each = self._of_each_run(data, given.ids, notes, resolve_device(device))
        return sum(each, next(each)) / len(self.runs)

    def table(self, values: Tensor, given: RawData | Dataset) -> pd.DataFrame:
        ids = given.ids or list(map(str, range(len(values))))
        return predictions_table(values, ids, given.kept, self.task.targets, self.errors)

    def _warning(self, data: Data | Sequence[str], device: str) -> Tensor:
        if isinstance(data, list | tuple) and all(isinstance(text, str) for text in data):
            texts, (data, kept) = data, molecules_of(data)
            if bad := sorted(set(texts) - {texts[row] for row in kept}):
                raise ReprolibError(f"RDKit cannot read {some(bad)} as one molecule.")
        values = self.values(raw := RawData("data", data), device)
        for note in raw.notes:
            warn(note, stacklevel=3)
        return values

    def _of_each_run(
        self, data: Data, ids: list[str] | None, notes: list[str], device: str
    ) -> Iterator[Tensor]:
        config, protocol = self.config, self.config.protocol
        if ("batch" in data) != (protocol.examples == "graphs"):
            wanted = "the nodes of one graph" if "batch" in data else "a Batch of graphs"
            raise ReprolibError(f"This model is for {wanted}.")
        if self.graph:
            data.training_row = self._training_rows(ids, data.num_nodes)
        self.inputs.conform(data := config.transformed(data), notes)
        data, rows = self.inputs(data, torch.float32), slice(None)
        if not protocol.transfers:
            data, rows = self._as_in_training(data), data.training_row
        protocol.check_data(config, data)
        # A learner has a training set, which is never used here.
        split = Split(*[torch.arange(1)] * 3)
        with one_thread():
            prepared = protocol.prepare(config, data)
            problem = Problem(data, split, self.task, prepared, device, self.runs[0].scales)
            predict = protocol.predictor(config, problem) or _by_learner(config, problem)
        for run in self.runs:
            with one_thread():
                values = predict(run.weights, objective_for(self.task, run.scales))
            yield values[rows]

    def _training_rows(self, ids: list[str] | None, nodes: int) -> Tensor:
        assert self.graph
        if ids is None or self.graph.ids is None:
            rows = torch.arange(nodes)
            return rows.where(rows < self.graph.nodes, -1)
        found = pd.Index(self.graph.ids, dtype=object).get_indexer(pd.Index(ids, dtype=object))
        if found.max() < 0:
            raise ReprolibError(
                f"This {self.method.name} model knows nodes by their ids, and has seen none of "
                "these. For another graph, train a network on nodes that have features."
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
            f"{self.method.name} cannot transfer to another graph: its weights belong to the "
            f"eigenvectors of the one that it was trained on, and these nodes or edges differ. "
            f"{INSTEAD}"
        )


def _by_learner(config: Config, problem: Problem) -> Predictor:
    learner, every = config.build(problem, 0).eval(), torch.arange(len(problem.data.y))
    config.protocol.settle(config, learner)

    def predict(weights: Weights, objective: Objective) -> Tensor:
        return objective.predict(load_weights(learner, weights).predict(every))

    return predict


def _unlabelled(dataset: Dataset) -> Data:
    """As new data is, once it has been validated."""
    data = copy(dataset.data)
    return data.update({"y": torch.full((len(data.y),), -1), **dict.fromkeys(MASKS)})


def _digest(data: Data) -> str:
    """Of the sorted edges and their weights."""
    order = (data.edge_index[0] * data.num_nodes + data.edge_index[1]).argsort()
    parts = (data[name][..., order] for name in ("edge_index", "edge_weight") if name in data)
    return hashlib.sha256(b"".join(part.numpy().tobytes() for part in parts)).hexdigest()
