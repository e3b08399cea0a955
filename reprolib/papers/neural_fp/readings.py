"""What a neural fingerprint holds: with random weights, and with trained ones."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from reprolib.baselines.ecfp import ecfp_counts
from reprolib.datasets import load
from reprolib.datasets.molecules import BASIC_FEATURES
from reprolib.graph.batching import GraphSet, Groups
from reprolib.methods import NeuralFingerprint, NeuralFP
from reprolib.papers.neural_fp.recipes import NeuralFpRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training import Fitted, Problem, generator

PAIRS = 5000


@dataclass(frozen=True)
class RandomWeights(Settings):
    scale: float = setting(1000.0, "ours", "deviation of the weights", 1e-8)
    depth: int = setting(2, "ours", "layers, and ECFP's radius", 1)
    length: int = setting(2048, "paper", "places in both fingerprints", 1)


@torch.no_grad()
def distances(settings: RandomWeights, seed: int) -> dict[str, Tensor]:
    """Between random pairs of molecules, under an untrained network and under ECFP."""
    data = load(settings.dataset)
    data.x, data.edge_attr = data.x[:, :BASIC_FEATURES].double(), data.edge_attr.double()
    network = NeuralFingerprint(
        BASIC_FEATURES,
        settings.length,
        settings.depth,
        width=20,
        edge_channels=data.num_edge_features,
        normalize=False,
        activation=torch.tanh,
    ).double()
    random, graph_set = generator(seed, "weights"), GraphSet(data)
    for weight in network.parameters():
        nn.init.normal_(weight, std=settings.scale, generator=random)
    molecules = torch.arange(len(data.y))
    neural = torch.cat([network(*graph_set.take(part)) for part in molecules.split(20)])
    counts = ecfp_counts(data.smiles, settings.depth, settings.length)
    random = generator(seed, "data")
    first = torch.randint(len(molecules), (PAIRS,), generator=random)
    second = (first + torch.randint(1, len(molecules), (PAIRS,), generator=random)) % len(molecules)
    prints = {"neural": neural, "bits": counts.clamp(max=1), "counts": counts}
    return {name: tanimoto_distance(rows[first], rows[second]) for name, rows in prints.items()}


def tanimoto_distance(a: Tensor, b: Tensor) -> Tensor:
    return 1 - torch.minimum(a, b).sum(dim=1) / torch.maximum(a, b).sum(dim=1)


def run_random(settings: RandomWeights, seed: int, device: str) -> Outcome:
    with_bits, with_counts = np.corrcoef(list(distances(settings, seed).values()))[0, 1:].tolist()
    return Outcome({"correlation": with_bits, "with_counts": with_counts})


def probe_random(settings: RandomWeights) -> list[float]:
    return list(run_random(settings, 0, "cpu").scores.values())


class Fragment(NamedTuple):
    """The atoms within ``radius`` bonds of one atom of a molecule."""

    smiles: str
    atom: int
    radius: int


@torch.no_grad()
def telling_fragments(model: NeuralFP, data: Data, count: int = 3) -> dict[str, list[Fragment]]:
    """What most excites the places with a linear head's highest and lowest weights.

    Each fragment comes from another molecule.
    """
    assert isinstance(model.head, nn.Linear) and model.fingerprint.as_released
    votes = torch.stack(list(model.fingerprint.votes(data.x, data.edge_index, data.edge_attr)))
    batch, starts = data.batch.tolist(), Groups(data.batch, len(data.y)).starts.tolist()

    def strongest(place: Tensor) -> list[Fragment]:
        strengths, radii = votes[:, :, place].max(dim=0)
        found: dict[str, Fragment] = {}
        for atom in strengths.argsort(descending=True, stable=True).tolist():
            smiles, first = data.smiles[batch[atom]], starts[batch[atom]]
            found.setdefault(smiles, Fragment(smiles, atom - first, int(radii[atom])))
            if len(found) == count:
                break
        return list(found.values())

    weights = model.head.weight[0]
    return {"highest": strongest(weights.argmax()), "lowest": strongest(weights.argmin())}


@dataclass(frozen=True)
class FragmentsRecipe(NeuralFpRecipe):
    def extras(self, fitted: Fitted, problem: Problem) -> dict[str, Any]:
        fragments = telling_fragments(fitted.model_on_cpu(), problem.data)
        return {end: list(map(list, found)) for end, found in fragments.items()}
