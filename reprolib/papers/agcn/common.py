"""AGCN under the common protocol, which refuses what is too large for it."""

from dataclasses import dataclass

import torch
from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.errors import ReprolibError
from reprolib.graph import PaddedGraphs
from reprolib.methods import AGCNConv
from reprolib.papers.agcn.recipes import AgcnRecipe
from reprolib.protocol.common import DEPTHS, INSTEAD
from reprolib.protocol.graphs import LayeredRecipe
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.settings import setting
from reprolib.training import Collate, Problem

# Every step compares all pairs of nodes, so time binds before memory does.
MOST_NODES = 2_000
MOST_PAIRS = 16_000_000


@dataclass(frozen=True)
class AgcnOnNodes(HiddenRecipe):
    layers: int = setting(1, "ours", "convolutions", 1, 100, tries=DEPTHS)

    def check_size(self, data: Data) -> None:
        if data.num_nodes > MOST_NODES:
            raise ReprolibError(
                f"This graph has {data.num_nodes:,} nodes, and agcn is limited to {MOST_NODES:,}: "
                f"it compares every pair of them at every step. {INSTEAD}"
            )

    def conv(self) -> nn.Module:
        return AGCNConv(self.hidden, self.hidden)

    def operator(self, problem: Problem, random: Generator) -> PaddedGraphs:
        a = problem.prepared.operator
        edge_index = torch.stack([a.pattern.columns, a.pattern.rows])
        return PaddedGraphs(problem.data.x, edge_index, edge_weight=a.values)


@dataclass(frozen=True)
class AgcnOnGraphs(LayeredRecipe):
    def check_size(self, data: Data) -> None:
        sizes = data.batch.bincount().sort(descending=True).values
        if (pairs := int(sizes[: self.batch_size].square().sum())) > MOST_PAIRS:
            raise ReprolibError(
                f"The largest graph has {int(sizes[0]):,} nodes, and a minibatch could hold "
                f"{pairs:,} pairs of nodes. agcn compares them all, and is limited to "
                f"{MOST_PAIRS:,}. A lower batch_size may do. {INSTEAD}"
            )

    def network(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        own = AgcnRecipe(self.dataset, width=self.width, layers=self.layers)
        return own.model(data, outputs, random)

    def collate(self, data: Data, seed: int) -> Collate:
        return AgcnRecipe(self.dataset).collate(data, seed)
