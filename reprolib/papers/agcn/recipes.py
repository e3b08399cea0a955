"""AGCN on molecules, beside ChebNet and Neural FP under the same training."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.molecules import CHARGE
from reprolib.graph import PaddedGraphs
from reprolib.graph.batching import GraphSet, totals
from reprolib.graph.buckets import Buckets
from reprolib.methods import AGCN
from reprolib.methods.agcn import Residual
from reprolib.papers.neural_fp.recipes import collate_degree_groups, network_of_width
from reprolib.study.settings import setting
from reprolib.tasks.graphs import GraphRecipe
from reprolib.training import Collate, Fitted, Problem, TrainerConfig, generator


@dataclass(frozen=True)
class SharedRecipe(GraphRecipe):
    batch_size: int = setting(32, "ours", "most molecules in a minibatch", 4)
    steps: int = setting(1500, "ours", "minibatches, rounded up to whole epochs", 1)
    decay: float = setting(0.1, "ours", "factor by which the rate falls over all steps", 1e-8, 1)
    width: int = setting(64, "ours", "features of an atom in a hidden layer", 1)
    layers: int = setting(2, "ours", "graph convolutions", 1)

    def trainer(self, problem: Problem) -> TrainerConfig:
        return self.best_of(self.epochs_for(self.steps, problem), self.decay)

    def extras(self, fitted: Fitted, problem: Problem) -> dict[str, Any]:
        return padding_waste(problem.data.batch.bincount())

    def probe(self) -> list[float]:
        """No assays are bundled, so their loss is probed on thresholds of the bundled target."""
        return self.probe_on(self.load()) + self.probe_on(load("sample-assays"))


@dataclass(frozen=True)
class AgcnRecipe(SharedRecipe):
    degree: int = setting(2, "ours", "K", 1, 200)
    alpha: float = setting(1.0, "authors' code", "weight of the residual Laplacian", 0)
    residual: Residual = setting("learned", "paper", "how the residual Laplacian is made")

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        model = AGCN(
            data.num_features,
            outputs,
            self.width,
            self.layers,
            self.degree,
            self.alpha,
            self.residual,
        )
        model.reset_parameters(random)
        return model

    def collate(self, data: Data, seed: int) -> Collate:
        graph_set = GraphSet(data)

        def collate(graphs: Tensor) -> tuple[Tensor, PaddedGraphs]:
            x, edge_index, _, batch = graph_set.take(graphs)
            return x, PaddedGraphs(x, edge_index, batch)

        return collate


@dataclass(frozen=True)
class RivalRecipe(SharedRecipe):
    """Neural FP with AGCN's widths, and twice the layers: its authors' four."""

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return network_of_width(data, outputs, random, self.width, 2 * self.layers)

    def collate(self, data: Data, seed: int) -> Collate:
        return collate_degree_groups(data)


@dataclass(frozen=True)
class ChargesRecipe(SharedRecipe):
    """A linear model that knows only whether a molecule has a positive or a negative atom."""

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        model = nn.Linear(2, outputs)
        for weight in model.parameters():
            nn.init.zeros_(weight)
        return model

    def collate(self, data: Data, seed: int) -> Collate:
        charge = data.x[:, CHARGE]
        present = totals(torch.column_stack([charge, -charge]).relu(), data.batch).sign()
        return lambda graphs: (present[graphs],)


def padding_waste(sizes: Tensor) -> dict[str, float]:
    """Entries of padded n × n matrices for each real one, in random batches of the authors' 256."""
    batches = sizes[torch.randperm(len(sizes), generator=generator(0, "data"))].split(256)
    masks = [mask for each in batches for mask in Buckets(torch.repeat_interleave(each)).masks]
    padded = {
        "waste_plain": sum(len(each) * int(each.max()) ** 2 for each in batches),
        "waste_bucketed": sum(mask.numel() * mask.size(1) for mask in masks),
    }
    return {name: round(total / int(sizes.square().sum()), 2) for name, total in padded.items()}
