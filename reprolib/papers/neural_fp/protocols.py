"""Neural fingerprints by the authors' example, and ECFP under the same heads."""

import math
from itertools import product
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.baselines.ecfp import ecfp_counts
from reprolib.datasets.molecules import BASIC_FEATURES
from reprolib.graph import DegreeGroups
from reprolib.graph.batching import GraphSet
from reprolib.graph.degrees import by_degree
from reprolib.methods import NeuralFingerprint, NeuralFP
from reprolib.methods.neural_fp import head
from reprolib.protocols.cross_validation import (
    CROSS_VALIDATION,
    epochs_for,
    graph_outcome,
    in_minibatches,
    with_bonds,
)
from reprolib.training import (
    Collate,
    Config,
    Fitted,
    Hyperparameter,
    Outcome,
    Patience,
    Problem,
    TrainerConfig,
)
from reprolib.training.loop import train
from reprolib.training.protocol import split_by
from reprolib.training.trainer import BLOWN_UP

DATASETS = ("esol", "malaria", "cep")
RADII = (1, 2, 3)
# The example's weight decay, and the top of the authors' range.
DECAY_FACTORS = (1, math.exp(4))


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    def optimiser(model: nn.Module) -> torch.optim.Optimizer:
        """As in the authors' script for their table, the weight decay is on the head alone."""
        *fingerprint, head = (list(part.parameters()) for part in model.children())
        decay = 2 * config.weight_decay / sum(map(Tensor.numel, head))
        groups: list[dict[str, Any]] = [{"params": weights} for weights in fingerprint]
        groups.append({"params": head, "weight_decay": decay})
        return torch.optim.Adam(groups, config.learning_rate, fused=True)

    stop = Patience(epochs_for(config, config.patience, problem)) if config.patience else None
    epochs, chooses = epochs_for(config, config.steps, problem), config.keep == "best"
    return TrainerConfig(
        optimiser,
        epochs,
        check_every=1 if chooses else epochs,
        stop=stop if chooses else None,
        keep=config.keep,
        loss_limit=BLOWN_UP,
        fresh_statistics=True,
    )


def _initialised(config: Config, model: nn.Module, random: Generator) -> nn.Module:
    for weight in model.parameters():
        nn.init.normal_(weight, std=config.scale, generator=random)
    return model


# The head and the training, which neural fingerprints share with ECFP.
_TRAINING = CROSS_VALIDATION.but(
    {
        "split": split_by("5-fold-in-order", "authors' code"),
        "learning_rate": Hyperparameter(0.0025, "authors' code", "for Adam, about e⁻⁶", 1e-8),
        "batch_size": Hyperparameter(100, "paper", "most molecules in a minibatch", 4),
        "steps": Hyperparameter(10_000, "paper", "most minibatches, rounded up to whole epochs", 1),
        "patience": Hyperparameter(
            1500, "ours", "stop this many steps after the best; 0 for never", 0
        ),
        "keep": Hyperparameter(
            "best", "ours", "the weights to test; theirs: the last", choices=("best", "last")
        ),
        "head_hidden": Hyperparameter(
            100, "authors' code", "units in the head; 0 for a linear one", 0
        ),
        "scale": Hyperparameter(
            0.018, "authors' code", "deviation of the initial weights, e⁻⁴", 1e-8
        ),
        "weight_decay": Hyperparameter(
            0.135, "authors' code", "on the head's mean squared weight, e⁻²", 0
        ),
    },
    # The paper's files are shuffled. Others may be sorted, so their folds are random.
    defaults_for=lambda name: {} if name in DATASETS else {"split": "5-fold"},
    trainer=_trainer,
)


def _authors_features(config: Config, data: Data) -> None:
    with_bonds(config, data)
    if "smiles" in data and data.x is not None:
        data.x = data.x[:, :BASIC_FEATURES].contiguous()
    if not config.as_released:
        data.edge_attr = None


def network(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    shape = data.num_features, config.length, config.layers, config.hidden
    fingerprint = NeuralFingerprint(*shape, data.num_edge_features, config.as_released)
    return _initialised(config, NeuralFP(fingerprint, outputs, config.head_hidden), random)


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


def collate_degree_groups(config: Config, data: Data, seed: int) -> Collate:
    graph_set = GraphSet(data)

    def collate(graphs: Tensor) -> tuple[Tensor, DegreeGroups, None, Tensor, int]:
        x, edge_index, edge_attr, batch = by_degree(graph_set.take(graphs))
        return x, DegreeGroups(x, edge_index, edge_attr), None, batch, len(graphs)

    return collate


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    _, groups, *_ = fitted.learner.collate(problem.split.train)
    return graph_outcome(fitted, problem, atoms_by_degree=groups.counts)


NEURAL_FP_GRAPHS = _TRAINING.but(
    {
        "length": Hyperparameter(50, "authors' code", "the places in a fingerprint", 1),
        "layers": Hyperparameter(4, "authors' code", "R, the layers", 1),
        "hidden": Hyperparameter(20, "authors' code", "features of an atom in a hidden layer", 1),
        "as_released": Hyperparameter(True, "authors' code", "their layer in place of Algorithm 2"),
    },
    transform=_authors_features,
    build=in_minibatches(network, collate_degree_groups, reshuffles=False),
    score=_score,
)


def _head(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    model = nn.Sequential(head(config.length, config.head_hidden, outputs))
    return _initialised(config, model, random)


def _collate_bits(config: Config, data: Data, seed: int) -> Collate:
    bits = ecfp_counts(data.smiles, config.radius, config.length) > 0
    return lambda graphs: (bits[graphs].to(data.x),)


_ECFP = {
    "length": Hyperparameter(1024, "authors' code", "bits in a fingerprint", 1),
    "patience": Hyperparameter(500, "ours", "stop this many steps after the best; 0 for never", 0),
}
_ECFP_TRIAL = _TRAINING.but(
    _ECFP | {"radius": Hyperparameter(2, "ours", "bonds from a fragment's centre", 0)},
    build=in_minibatches(_head, _collate_bits, reshuffles=False),
)


def _trials(config: Config) -> list[Config]:
    shared = {name: value for name, value in config.values.items() if name != "fingerprint"}
    start = _ECFP_TRIAL(config.source, **shared)
    return [
        start.override(weight_decay=factor * config.weight_decay, radius=radius)
        for radius, factor in product(RADII, DECAY_FACTORS)
    ]


def _baseline(config: Config, problem: Problem, seed: int) -> Outcome:
    """The training set's mean, or the trial with ECFP that is best on validation."""
    if config.fingerprint == "none":
        test = problem.data.y[problem.split.test]
        return Outcome(problem.objective.scores(test.new_zeros(len(test), 1), test))
    fits = {trial: train(trial, problem, seed) for trial in _trials(config)}
    best = min(fits, key=lambda trial: fits[trial].score(problem.split.validation))
    chosen = round(best.weight_decay, 3)
    return graph_outcome(fits[best], problem, radius=best.radius, chosen_penalty=chosen)


def _baseline_check(config: Config) -> list[float]:
    if config.fingerprint == "none":
        return list(_baseline(config, config.problem(0, "cpu"), 0).scores.values())
    return [value for trial in _trials(config) for value in _ECFP_TRIAL.step_check(trial)]


FINGERPRINT_BASELINE = _TRAINING.but(
    _ECFP
    | {
        "fingerprint": Hyperparameter(
            "ecfp", "paper", "or predict the mean", choices=("none", "ecfp")
        )
    },
    solve=_baseline,
    step_check=_baseline_check,
)
