"""What a neural fingerprint holds: with random weights, and with trained ones."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from reprolib.baselines.ecfp import ecfp_counts
from reprolib.datasets import load
from reprolib.datasets.molecules import BASIC_FEATURES
from reprolib.graph.batching import GraphSet, Groups
from reprolib.methods import NeuralFingerprint, NeuralFP
from reprolib.papers.neural_fp.protocols import NEURAL_FP_GRAPHS
from reprolib.protocols.cross_validation import FREESOLV, graph_outcome
from reprolib.training import Config, Fitted, Hyperparameter, Outcome, Problem, Protocol, generator
from reprolib.training.protocol import unsplit

PAIRS = 5000


@torch.no_grad()
def distances(config: Config, seed: int) -> dict[str, Tensor]:
    """Between random pairs of molecules, under an untrained network and under ECFP."""
    data = load(config.dataset)
    data.x, data.edge_attr = data.x[:, :BASIC_FEATURES].double(), data.edge_attr.double()
    network = NeuralFingerprint(
        BASIC_FEATURES,
        config.length,
        config.layers,
        width=20,
        edge_channels=data.num_edge_features,
        normalize=False,
        activation=torch.tanh,
    ).double()
    random, graph_set = generator(seed, "weights"), GraphSet(data)
    for weight in network.parameters():
        nn.init.normal_(weight, std=config.scale, generator=random)
    molecules = torch.arange(len(data.y))
    neural = torch.cat([network(*graph_set.take(part)) for part in molecules.split(20)])
    counts = ecfp_counts(data.smiles, config.layers, config.length)
    random = generator(seed, "data")
    first = torch.randint(len(molecules), (PAIRS,), generator=random)
    second = (first + torch.randint(1, len(molecules), (PAIRS,), generator=random)) % len(molecules)
    prints = {"neural": neural, "bits": counts.clamp(max=1), "counts": counts}
    return {name: tanimoto_distance(rows[first], rows[second]) for name, rows in prints.items()}


def tanimoto_distance(a: Tensor, b: Tensor) -> Tensor:
    return 1 - torch.minimum(a, b).sum(dim=1) / torch.maximum(a, b).sum(dim=1)


def _correlations(config: Config, seed: int) -> dict[str, float]:
    with_bits, with_counts = np.corrcoef(list(distances(config, seed).values()))[0, 1:].tolist()
    return {"correlation": with_bits, "with_counts": with_counts}


RANDOM_WEIGHTS = Protocol(
    hyperparameters={
        "scale": Hyperparameter(1000.0, "ours", "deviation of the weights", 1e-8),
        "layers": Hyperparameter(2, "ours", "layers, and ECFP's radius", 1),
        "length": Hyperparameter(2048, "paper", "places in both fingerprints", 1),
    },
    draw_split=unsplit,
    solve=lambda config, problem, seed: Outcome(_correlations(config, seed)),
    step_check=lambda config: list(_correlations(config, 0).values()),
    step_overrides={"dataset": FREESOLV, "length": 64},
)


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


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    fragments = telling_fragments(fitted.model_on_cpu(), problem.data)
    extras = {end: list(map(list, found)) for end, found in fragments.items()}
    return graph_outcome(fitted, problem, **extras)


WITH_FRAGMENTS = NEURAL_FP_GRAPHS.but(score=_score)
