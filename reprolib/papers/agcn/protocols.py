"""AGCN on molecules, beside Neural FP and two baselines on the same folds."""

from typing import get_args

import torch
from sklearn.linear_model import RidgeCV
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.molecules import CHARGE
from reprolib.errors import ReprolibError
from reprolib.graph import PaddedGraphs
from reprolib.graph.batching import GraphSet, totals
from reprolib.graph.buckets import Buckets
from reprolib.methods import AGCN
from reprolib.methods.agcn import Residual
from reprolib.metrics import rmse
from reprolib.papers.neural_fp.protocols import collate_degree_groups, network_of_width
from reprolib.protocols.common import INSTEAD
from reprolib.protocols.cross_validation import (
    CROSS_VALIDATION,
    FREESOLV,
    best_of,
    epochs_for,
    graph_outcome,
    in_minibatches,
    steps_on,
)
from reprolib.training import (
    Collate,
    Config,
    Fitted,
    Hyperparameter,
    Outcome,
    Problem,
    TrainerConfig,
    generator,
)

MOST_PAIRS = 16_000_000


def _trainer(config: Config, problem: Problem) -> TrainerConfig:
    return best_of(config, epochs_for(config, config.steps, problem), config.decay)


def _score(config: Config, fitted: Fitted, problem: Problem) -> Outcome:
    return graph_outcome(fitted, problem, **padding_waste(problem.data.batch.bincount()))


def _step_check(config: Config) -> list[float]:
    """No multi-label set is bundled, so its loss is checked on thresholds of a bundled target."""
    return steps_on(config, config.load()) + steps_on(config, load("sample-assays"))


_TRAINING = CROSS_VALIDATION.but(
    {
        "learning_rate": Hyperparameter(0.003, "ours", "for Adam", 1e-8),
        "batch_size": Hyperparameter(32, "ours", "most molecules in a minibatch", 4),
        "steps": Hyperparameter(1500, "ours", "minibatches, rounded up to whole epochs", 1),
        "decay": Hyperparameter(
            0.1, "ours", "factor by which the learning rate falls in all", 1e-8, 1
        ),
        "hidden": Hyperparameter(64, "ours", "features of an atom in a hidden layer", 1),
        "layers": Hyperparameter(2, "ours", "graph convolutions", 1),
    },
    trainer=_trainer,
    score=_score,
    step_check=_step_check,
)


def network(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    shape = data.num_features, outputs, config.hidden, config.layers
    model = AGCN(*shape, config.degree, config.alpha, config.residual, config.tied)
    model.reset_parameters(random)
    return model


def collate_padded(config: Config, data: Data, seed: int) -> Collate:
    graph_set = GraphSet(data)

    def collate(graphs: Tensor) -> tuple[Tensor, PaddedGraphs]:
        x, edge_index, _, batch = graph_set.take(graphs)
        return x, PaddedGraphs(x, edge_index, batch)

    return collate


def check_pairs(config: Config, data: Data) -> None:
    sizes = data.batch.bincount().sort(descending=True).values
    if (pairs := int(sizes[: config.batch_size].square().sum())) > MOST_PAIRS:
        raise ReprolibError(
            f"The largest graph has {int(sizes[0]):,} nodes, and a minibatch could hold "
            f"{pairs:,} pairs of nodes. agcn compares them all, and is limited to "
            f"{MOST_PAIRS:,}. A lower batch_size may do. {INSTEAD}"
        )


AGCN_GRAPHS = _TRAINING.but(
    {
        "degree": Hyperparameter(2, "ours", "K", 1, 200),
        "alpha": Hyperparameter(1.0, "authors' code", "weight of the residual Laplacian", 0),
        "residual": Hyperparameter(
            "learned", "paper", "how that is made", choices=get_args(Residual)
        ),
        "tied": Hyperparameter(
            False, "authors' code", "one matrix for all orders, as in the paper"
        ),
    },
    check_data=check_pairs,
    build=in_minibatches(network, collate_padded),
)


def _neural_fp(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    """With AGCN's widths, and twice the layers: its authors' four."""
    return network_of_width(data, outputs, random, config.hidden, 2 * config.layers)


NEURAL_FP_ALIKE = _TRAINING.but(build=in_minibatches(_neural_fp, collate_degree_groups))


def _linear(config: Config, data: Data, outputs: int, random: Generator) -> nn.Module:
    model = nn.Linear(2, outputs)
    for weight in model.parameters():
        nn.init.zeros_(weight)
    return model


def _collate_charges(config: Config, data: Data, seed: int) -> Collate:
    """Only whether a molecule has a positive atom, and a negative one."""
    charge = data.x[:, CHARGE]
    present = totals(torch.column_stack([charge, -charge]).relu(), data.batch).sign()
    return lambda graphs: (present[graphs],)


CHARGES_ALONE = _TRAINING.but(build=in_minibatches(_linear, _collate_charges))


def _ridge(config: Config, problem: Problem, seed: int) -> Outcome:
    """Linear in the sum of a molecule's atom features. Leave-one-out chooses the penalty."""
    data, (train, _, test) = problem.data, problem.split
    counts, y = totals(data.x, data.batch).double(), data.y.double()
    model = RidgeCV(alphas=(0.01, 0.1, 1, 10, 100)).fit(counts[train], y[train])
    error = rmse(torch.from_numpy(model.predict(counts[test]))[:, None], y[test]).item()
    return Outcome({"rmse": error, "standardised_rmse": error / y[train].std().item()})


ATOM_COUNTS = CROSS_VALIDATION.but(
    tasks=("regression",),
    solve=_ridge,
    step_check=lambda config: [*_ridge(config, config.problem(0, "cpu"), 0).scores.values()],
    step_overrides={"dataset": FREESOLV},
)


def padding_waste(sizes: Tensor) -> dict[str, float]:
    """Entries of padded n × n matrices for each real one, in random batches of the authors' 256."""
    batches = sizes[torch.randperm(len(sizes), generator=generator(0, "data"))].split(256)
    masks = [mask for each in batches for mask in Buckets(torch.repeat_interleave(each)).masks]
    padded = {
        "waste_plain": sum(len(each) * int(each.max()) ** 2 for each in batches),
        "waste_bucketed": sum(mask.numel() * mask.size(1) for mask in masks),
    }
    return {name: round(total / int(sizes.square().sum()), 2) for name, total in padded.items()}
