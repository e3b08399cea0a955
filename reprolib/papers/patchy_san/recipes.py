"""PATCHY-SAN by 10-fold cross-validation, and under the common protocol."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any, ClassVar, Literal, Self

import numpy as np
import torch
from torch import Generator, nn
from torch_geometric.data import Data
from torch_geometric.utils import degree

from reprolib.caching import on_disk
from reprolib.datasets.folds import Folds
from reprolib.datasets.splits import Split
from reprolib.graph import fields, labelling
from reprolib.graph.fields import Fields, field_edges, field_nodes
from reprolib.graph.labelling import Labelling
from reprolib.methods import PatchyConv, PatchySan
from reprolib.protocol.graphs import CommonGraphRecipe
from reprolib.study.settings import setting
from reprolib.tasks.graphs import GraphRecipe
from reprolib.training import (
    Callback,
    Collate,
    Fitted,
    Learner,
    Measure,
    Problem,
    TrainerConfig,
    Watch,
    generator,
)
from reprolib.training.learner import percent_correct
from reprolib.training.trainer import BLOWN_UP

SOCIAL = ("imdb-binary", "imdb-multi")


@dataclass(frozen=True)
class PatchyRecipe(GraphRecipe):
    split: Folds = setting("10-fold", "paper", "the folds")
    learning_rate: float = setting(0.001, "ours", "RMSprop's rate", 1e-8)
    batch_size: int = setting(32, "ours", "most graphs in a minibatch", 4)
    epochs: int = setting(50, "ours", "epochs, of which validation picks one", 1)
    holdout: bool = setting(True, "ours", "false trains on those graphs too, and tests the last")
    size: int = setting(10, "paper", "k, the nodes in a field", 1, 100)
    width: int = setting(0, "paper", "w, the fields; 0 for the mean number of nodes", 0)
    stride: int = setting(1, "ours", "s, the step from one root to the next", 1)
    labelling: Labelling = setting("wl", "paper", "what ranks the nodes")
    edges: bool = setting(False, "paper", "read the edges inside a field too")
    features: Literal["labels", "degree"] = setting(
        "labels", "paper", "the nodes' own, or the degree over its mean"
    )
    dropout: float = setting(0.5, "paper", "rate after the dense layer", 0, 0.99)

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": "mutag", "epochs": 1}

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        return cls(name, features="degree", dropout=0.0) if name in SOCIAL else cls(name)

    def load(self) -> Data:
        data = super().load()
        if self.features == "degree":
            degrees = degree(data.edge_index[1], data.num_nodes)[:, None]
            data.x = degrees / degrees.mean()
        if not self.edges:
            data.edge_attr = None
        return data

    def draw_split(self, data: Data, seed: int) -> Split:
        train, validation, test = super().draw_split(data, seed)
        return Split(train if self.holdout else torch.cat([train, validation]), validation, test)

    def fields(self, data: Data) -> Fields:
        """Built once for a data set, and then read from the cache."""
        graphs = data.x, data.edge_index, data.edge_attr, data.batch
        arrays = [None if each is None else each.numpy() for each in graphs]
        code = inspect.getsource(fields), inspect.getsource(labelling), version("igraph")
        layout = self.width_on(data), self.size, self.stride, self.labelling
        nodes = torch.as_tensor(on_disk(_nodes)(arrays, layout, code))
        return Fields(nodes, field_edges(nodes, data.edge_index) if self.edges else None)

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        edge_channels = max(data.num_edge_features, 1) if self.edges else 0
        conv = PatchyConv(
            data.num_features,
            16,
            self.width_on(data),
            self.size,
            edge_channels,
            self.stride,
            self.labelling,
        )
        model = PatchySan(conv, outputs, self.dropout)
        for name, weight in model.named_parameters():
            if "bias" in name:
                nn.init.zeros_(weight)
            else:
                nn.init.xavier_uniform_(weight, generator=random)
        return model

    def collate(self, data: Data, seed: int) -> Collate:
        built, random = self.fields(data), generator(seed, "dropout")
        return lambda graphs: (data.x, built.take(graphs), data.edge_attr, None, random)

    def trainer(self, problem: Problem) -> TrainerConfig:
        keep: Literal["last", "best"] = "best" if self.holdout else "last"
        return TrainerConfig(self.optimiser, self.epochs, keep=keep, loss_limit=BLOWN_UP)

    def optimiser(self, model: nn.Module) -> torch.optim.Optimizer:
        # Keras, which the paper used, averages squared gradients with 0.9.
        return torch.optim.RMSprop(model.parameters(), self.learning_rate, 0.9, 1e-6, foreach=True)

    def callbacks(self, learner: Learner, problem: Problem) -> dict[str, Callback]:
        if problem.data.y.is_floating_point():
            return {}
        return {"test": Watch(Measure(percent_correct, learner.examples(problem.split.test)))}

    def extras(self, fitted: Fitted, problem: Problem) -> dict[str, Any]:
        """For classes, how many test graphs were right after each epoch."""
        tested = len(problem.split.test)
        correct = [round(percent * tested / 100) for percent in fitted.observed.get("test", [])]
        return {"correct": correct, "test_size": tested}

    def width_on(self, data: Data) -> int:
        return self.width or round(data.num_nodes / len(data.y))


@dataclass(frozen=True)
class PatchyOnGraphs(CommonGraphRecipe):
    size: int = setting(10, "paper", "k, the nodes in a field", 1, 100, tries=(5, 10))
    roots: int = setting(0, "paper", "w, the fields; 0 for the mean number of nodes", 0)

    def fixed_to(self, data: Data) -> Self:
        return replace(self, roots=self._own().width_on(data))

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return self._own().model(data, outputs, random)

    def collate(self, data: Data, seed: int) -> Collate:
        nodes_only = data.clone()
        nodes_only.edge_attr = None
        return self._own().collate(nodes_only, seed)

    def _own(self) -> PatchyRecipe:
        return PatchyRecipe(self.dataset, size=self.size, width=self.roots)


def _nodes(graphs: list[Any], layout: tuple[Any, ...], code: tuple[str, ...]) -> np.ndarray:
    """``code`` is only part of the cache's key, so that an edit builds the fields afresh."""
    tensors: list[Any] = [None if each is None else torch.from_numpy(each) for each in graphs]
    return field_nodes(*tensors, *layout).numpy()
