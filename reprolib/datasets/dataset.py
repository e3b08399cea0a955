"""Data that is ready for any protocol, whether it came by name, from files or as a ``Data``."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple, Self
from uuid import UUID, uuid4

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.direction import is_directed
from reprolib.datasets.edges import EdgeRules
from reprolib.datasets.leaks import leave_out_leaks
from reprolib.datasets.registry import SOURCES, canonical, load
from reprolib.datasets.samples import SAMPLES
from reprolib.datasets.splits import labelled
from reprolib.datasets.task import Task, rare_metric
from reprolib.datasets.user.columns import Columns, Feature, RawData, Target, some
from reprolib.datasets.validation import validate
from reprolib.graph import SparseMatrix


class Layout(NamedTuple):
    """How the data was read, so that new data can be read alike. See :class:`RawData`.

    Attributes:
        used: For each column of ``x``, whether it is used, if some that new data has are not.
    """

    origin: str
    columns: Columns
    features: list[Feature]
    edges: EdgeRules = EdgeRules()
    used: tuple[bool, ...] = ()


@dataclass(frozen=True)
class Dataset:
    """Validated data with its task. It equals only itself, also in a worker process.

    Attributes:
        examples: What has the targets, such as ``nodes`` or ``graphs``.
        ids: The user's, of which ``data`` has those that are ``kept``.
        notes: What was understood, changed or left out.
        is_named: Whether ``name`` is enough to load it again.
        is_directed: Whether the direction of its edges is plainly meant.
    """

    name: str
    data: Data = field(compare=False)
    examples: str = field(compare=False)
    task: Task = field(compare=False)
    layout: Layout = field(compare=False)
    ids: list[str] | None = field(compare=False)
    kept: Tensor | None = field(compare=False)
    notes: list[str] = field(compare=False)
    is_named: bool = False
    is_directed: bool = False
    _identity: UUID = field(default_factory=uuid4, init=False, repr=False)

    @classmethod
    def of(
        cls,
        raw: RawData,
        task: str | None = None,
        examples: str | None = None,
        keep: Sequence[str | int] = (),
    ) -> Self:
        """Only a named data set states its ``examples``, and it keeps all its columns.

        Edges, images and documents come only by name, and are taken as they are.
        """
        notes, data, is_users = list(raw.notes), raw.data, examples is None
        if examples in (None, "nodes", "graphs"):
            data = validate(data, notes, repeats=raw.edges.repeats, keeps_sparse=not is_users)
            examples = "graphs" if "batch" in data else "nodes"
        found, data.y = Task.of(data.y, raw.targets, task)
        counted = "edge_weight" in data and "edge_weight" not in raw.data
        edges = raw.edges._replace(repeats="count") if counted else raw.edges
        layout = Layout(raw.origin, raw.columns, raw.features, edges)
        if is_users:
            features, used = leave_out_leaks(data, raw, found, keep, notes)
            layout = layout._replace(features=features, used=used)
        notes = _summary(data, examples, found, layout) + notes
        dataset = cls(raw.name, data, examples, found, layout, raw.ids, raw.kept, notes)
        return replace(dataset, is_directed=is_directed(data, raw.directed, notes))

    @property
    def title(self) -> str:
        return SOURCES[self.name].title if self.is_named else self.name

    def task_scored_by(self, metric: str | None, protocol: str = "common") -> Task:
        """The default suits the classes' shares, unless a paper's result is being reproduced."""
        is_published = self.is_named and protocol == "paper"
        suits = self.task.kind == "classification" and not is_published
        return self.task.scored_by(metric or (rare_metric(self.data.y) if suits else None))

    def counts(self, pixels: SparseMatrix | None = None) -> dict[str, Any]:
        """An edge is an unordered pair of two different nodes. Images need their graph."""
        data = self.data
        if pixels is not None:
            edge_index = torch.stack([pixels.pattern.rows, pixels.pattern.columns])
            data = Data(edge_index=edge_index, num_nodes=pixels.shape[0])
        ends = data.edge_index.sort(dim=0).values
        pairs = (ends[0] * data.num_nodes + ends[1])[ends[0] != ends[1]]
        graphs = data.get("batch", data.get("graph"))
        return {
            "name": self.name,
            "graphs": 1 if graphs is None else len(graphs.unique()),
            "nodes": data.num_nodes,
            "edges": len(pairs.unique()),
            "classes": len(self.task.targets if "graph" in data else self.task.targets[0].classes),
        }


def _summary(data: Data, examples: str, task: Task, layout: Layout) -> list[str]:
    """What was understood. The reader of a file has said what its targets are."""
    lines = [f"Read {len(data.y):,} {examples}, of which {labelled(data.y).sum():,} have a label."]
    if layout.origin == "tensors":
        classes = f", with {len(task.labels):,} classes" * bool(task.labels)
        lines.append(f"The task is {task.name}{classes}.")
    if layout.features and not layout.used:
        lines.append(f"The features are {some([each.name for each in layout.features], 12)}.")
    elif data.x is not None and layout.origin != "smiles":
        lines.append(f"There are {data.x.size(-1):,} features.")
    return lines


def read_named(name: str) -> RawData:
    """An example's id is its row, from 0."""
    data = load(name)
    raw = RawData(name, data, list(map(str, range(len(data.y)))))
    if classes := data.pop("classes", None):
        raw.targets = [Target("y", list(map(str, classes)))]
    if rows := data.pop("rejected", None):
        heading = f"Left out {len(rows)} rows that RDKit cannot read as a molecule:"
        raw.notes.append("\n  ".join([heading, *rows]))
    return raw


def named_dataset(name: str, task: str | None = None) -> Dataset:
    """Shared by all who ask for it, so it must not be changed."""
    name = name if name in SAMPLES else canonical(name)
    dataset = _named(name, torch.get_default_dtype())
    if task in (None, dataset.task.name):
        return dataset
    return Dataset.of(read_named(name), task, dataset.examples)


@lru_cache(maxsize=2)
def _named(name: str, precision: torch.dtype) -> Dataset:
    source = SOURCES[SAMPLES[name][0] if name in SAMPLES else name]
    raw = read_named(name)
    # The sample of documents is cut from a graph.
    dataset = Dataset.of(raw, examples="documents" if "words" in raw.data else source.examples)
    metric = None if name in SAMPLES else source.metric
    return replace(dataset, task=dataset.task.scored_by(metric), is_named=True)
