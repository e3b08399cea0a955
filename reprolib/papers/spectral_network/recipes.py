"""The Spectral Network on nodes by GCN's recipe, and under the common protocol."""

from dataclasses import dataclass

import torch
from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.graph import (
    FourierBasis,
    SparseMatrix,
)
from reprolib.graph.fourier import require_decomposable
from reprolib.graph.structure import component_sizes
from reprolib.methods import SpectralConv, SpectralNetwork
from reprolib.papers.spectral_network.bases import stored_basis
from reprolib.protocol.common import DEPTHS
from reprolib.protocol.nodes import HiddenRecipe
from reprolib.study.settings import setting
from reprolib.tasks.nodes import FullBatchRecipe
from reprolib.training import Learner, Problem


@dataclass(frozen=True)
class SpectralNodeRecipe(FullBatchRecipe):
    frequencies: int = setting(300, "ours", "the cut-off", 1)
    splines: int = setting(4, "ours", "q; 0 for free multipliers", 0)
    normalized: bool = setting(False, "paper", "use the normalised Laplacian")

    def model(self, features: int, classes: int) -> SpectralNetwork:
        return SpectralNetwork(
            features,
            classes,
            self.hidden,
            self.frequencies,
            self.splines,
            self.normalized,
            self.dropout,
        )

    def operator(self, a: SparseMatrix) -> FourierBasis:
        layer = SpectralConv(1, 1, self.frequencies, self.splines, normalized=self.normalized)
        edge_index = torch.stack([a.pattern.columns, a.pattern.rows])
        return layer.to(a.values).basis(edge_index, a.shape[0], a.values)


@dataclass(frozen=True)
class SpectralOnNodes(HiddenRecipe):
    layers: int = setting(1, "ours", "convolutions", 1, 100, tries=DEPTHS)
    frequencies: int = setting(300, "ours", "the cut-off", 1)
    splines: int = setting(4, "ours", "q; 0 for free multipliers", 0, tries=(4, 8, 16))

    transfers = False
    stackable = True

    def check_size(self, data: Data) -> None:
        require_decomposable(data.num_nodes)

    def caveats(self, data: Data) -> list[str]:
        """Each component that has an edge takes up one frequency, of zero."""
        components = (component_sizes(data.edge_index, data.num_nodes) > 1).sum()
        advice = (
            f"spends {components:,} frequencies on the graph's components, and keeps only "
            f"{self.frequencies:,}. Raise the setting frequencies."
        )
        return [advice] if 2 * components > self.frequencies else []

    def conv(self) -> nn.Module:
        return SpectralConv(self.hidden, self.hidden, self.frequencies, self.splines)

    def operator(self, problem: Problem, random: Generator) -> FourierBasis:
        return stored_basis(problem.prepared.operator, self.frequencies).to(problem.data.x)

    def settle(self, learner: Learner) -> None:
        """Where an eigenvalue repeats, another machine might choose other eigenvectors."""
        _, basis, *_ = learner.collate(torch.arange(1))
        learner.model.register_buffer("basis", basis.vectors)
