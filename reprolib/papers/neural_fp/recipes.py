"""Neural fingerprints by the authors' example setting, and under the common protocol."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.datasets.folds import Folds
from reprolib.datasets.molecules import BASIC_FEATURES
from reprolib.graph import DegreeGroups
from reprolib.graph.batching import GraphSet
from reprolib.graph.degrees import by_degree
from reprolib.methods import NeuralFingerprint, NeuralFP, NeuralFPConv
from reprolib.protocol.graphs import LayeredRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.settings import setting
from reprolib.tasks.graphs import GraphRecipe
from reprolib.training import Collate, Fitted, Patience, Problem, TrainerConfig
from reprolib.training.trainer import BLOWN_UP

DATASETS = ("esol", "malaria", "cep")


@dataclass(frozen=True)
class FingerprintRecipe(GraphRecipe):
    """The head and the training, which neural fingerprints share with ECFP."""

    split: Folds = setting("5-fold-in-order", "authors' code", "the folds")
    learning_rate: float = setting(0.0025, "authors' code", "Adam's rate, about e⁻⁶", 1e-8)
    batch_size: int = setting(100, "paper", "most molecules in a minibatch", 4)
    steps: int = setting(10_000, "paper", "most minibatches, rounded up to whole epochs", 1)
    patience: int = setting(1500, "ours", "stop this many steps after the best; 0 for never", 0)
    keep: Literal["best", "last"] = setting("best", "ours", "the weights to test; theirs: the last")
    hidden: int = setting(100, "authors' code", "units in the head; 0 for a linear one", 0)
    scale: float = setting(0.018, "authors' code", "deviation of the first weights, e⁻⁴", 1e-8)
    penalty: float = setting(0.135, "authors' code", "on the head's mean squared weight, e⁻²", 0)

    reshuffles = False

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        """The paper's files are shuffled. Others may be sorted, so their folds are random."""
        return cls(name, "5-fold-in-order" if name in DATASETS else "5-fold")

    def trainer(self, problem: Problem) -> TrainerConfig:
        stop = Patience(self.epochs_for(self.patience, problem)) if self.patience else None
        epochs = self.epochs_for(self.steps, problem)
        return TrainerConfig(
            self.optimiser,
            epochs,
            check_every=1 if self.keep == "best" else epochs,
            stop=stop if self.keep == "best" else None,
            keep=self.keep,
            loss_limit=BLOWN_UP,
            fresh_statistics=True,
        )

    def initialised(self, model: nn.Module, random: Generator) -> nn.Module:
        for weight in model.parameters():
            nn.init.normal_(weight, std=self.scale, generator=random)
        return model

    def optimiser(self, model: nn.Module) -> torch.optim.Optimizer:
        """As in the authors' script for their table, the penalty is on the head alone."""
        *fingerprint, head = (list(part.parameters()) for part in model.children())
        decay = 2 * self.penalty / sum(map(Tensor.numel, head))
        groups: list[dict[str, Any]] = [{"params": weights} for weights in fingerprint]
        groups.append({"params": head, "weight_decay": decay})
        return torch.optim.Adam(groups, self.learning_rate, fused=True)


@dataclass(frozen=True)
class NeuralFpRecipe(FingerprintRecipe):
    length: int = setting(50, "authors' code", "the places in a fingerprint", 1)
    depth: int = setting(4, "authors' code", "R, the layers", 1)
    width: int = setting(20, "authors' code", "features of an atom in a hidden layer", 1)
    as_released: bool = setting(True, "authors' code", "their layer in place of Algorithm 2")

    def load(self) -> Data:
        data = super().load()
        if "smiles" in data:
            data.x = data.x[:, :BASIC_FEATURES].contiguous()
        if not self.as_released:
            data.edge_attr = None
        return data

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        fingerprint = NeuralFingerprint(
            data.num_features,
            self.length,
            self.depth,
            self.width,
            data.num_edge_features,
            self.as_released,
        )
        return self.initialised(NeuralFP(fingerprint, outputs, self.hidden), random)

    def collate(self, data: Data, seed: int) -> Collate:
        return collate_degree_groups(data)

    def extras(self, fitted: Fitted, problem: Problem) -> dict[str, Any]:
        """The training atoms of each degree."""
        _, groups, *_ = fitted.learner.collate(problem.split.train)
        return {"atoms_by_degree": groups.counts}


@dataclass(frozen=True)
class NeuralFpOnNodes(HiddenRecipe):
    max_degree: int = setting(
        5, "paper", "higher degrees share this one's weights", 0, 100, tries=(0, 2, 5)
    )

    reads_weights = False

    def conv(self) -> nn.Module:
        return NeuralFPConv(self.hidden, self.hidden, max_degree=self.max_degree)

    def operator(self, problem: Problem, random: Generator) -> DegreeGroups:
        return DegreeGroups(problem.data.x, problem.data.edge_index, max_degree=self.max_degree)


@dataclass(frozen=True)
class NeuralFpOnGraphs(LayeredRecipe):
    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return network_of_width(data, outputs, random, self.width, self.layers)

    def collate(self, data: Data, seed: int) -> Collate:
        return collate_degree_groups(data)


def network_of_width(
    data: Data, outputs: int, random: Generator, width: int, layers: int
) -> nn.Module:
    """For comparing with other networks of this width. Its weights start at the usual scale."""
    fingerprint = NeuralFingerprint(
        data.num_features, 2 * width, layers, width, data.num_edge_features
    )
    model = NeuralFP(fingerprint, outputs)
    for name, weight in model.named_parameters():
        if "bias" in name:
            nn.init.zeros_(weight)
        else:
            inputs = weight.size(0 if name.endswith("root") else 1)
            nn.init.normal_(weight, std=inputs**-0.5, generator=random)
    return model


def collate_degree_groups(data: Data) -> Collate:
    graph_set = GraphSet(data)

    def collate(graphs: Tensor) -> tuple[Tensor, DegreeGroups, None, Tensor, int]:
        x, edge_index, edge_attr, batch = by_degree(graph_set.take(graphs))
        return x, DegreeGroups(x, edge_index, edge_attr), None, batch, len(graphs)

    return collate
