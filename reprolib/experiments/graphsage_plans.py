"""The experiments of the chapter ``graphsage``, with the baselines that use no graph."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.baselines.linear import sgd_logits
from reprolib.datasets import load
from reprolib.datasets.splits import GraphwiseSplit, Split, make_split
from reprolib.experiments import graphsage, inductive
from reprolib.experiments.graphsage import SageRecipe
from reprolib.methods.graphsage import Aggregator
from reprolib.study.experiment import Experiment, Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training.metrics import micro_f1
from reprolib.training.seeds import generator
from reprolib.training.trace import norms

Baseline = Literal["random", "coin", "all-positive", "features"]


@dataclass(frozen=True)
class BaselineRecipe(Settings):
    split: GraphwiseSplit = setting("by-graph", "paper", "which graphs train")
    baseline: Baseline = setting("features", "paper", "what predicts the labels")


def margins(recipe: BaselineRecipe, data: Data, split: Split, seed: int) -> Tensor:
    """For the test nodes, positive where a label is predicted."""
    if recipe.baseline == "features":
        return sgd_logits(data.x[split.train], data.y[split.train], seed)(data.x[split.test])
    chances = {"random": data.y[split.train].mean(dim=0), "coin": 0.5, "all-positive": 1}
    draws = torch.rand(data.y[split.test].shape, generator=generator(seed, "training"))
    return chances[recipe.baseline] - draws


def run_baseline(recipe: BaselineRecipe, seed: int, device: str) -> Outcome:
    """``repeated`` is the share of test nodes whose whole row of labels a training node has."""
    data = load(recipe.dataset)
    split = make_split(recipe.split, data, generator(seed, "split"))
    known, rows = (
        [row.tobytes() for row in data.y[part].bool().numpy()] for part in (split.train, split.test)
    )
    scores = {
        "micro_f1": micro_f1(data.y[split.test], margins(recipe, data, split, seed) > 0),
        "repeated": 100 * sum(map(set(known).__contains__, rows)) / len(rows),
    }
    unlabelled = data.num_nodes - sum(map(len, split))
    return Outcome(scores, extras={"nodes": data.num_nodes, "unlabelled": unlabelled})


def probe_baseline(recipe: BaselineRecipe) -> list[float]:
    return norms([margins(recipe, *inductive.small_multilabel_problem(recipe.dataset), 0).numpy()])


def _experiment(name: str, summary: str, plan: dict[SageRecipe, int]) -> Experiment:
    return Experiment(name, summary, graphsage.run, plan, graphsage.probe, inductive.PROBE_CHANGES)


PAPER = SageRecipe("ppi")
# The authors' code takes some 17,000 steps at 1e-5. Both of these keep the product.
SHORT = replace(PAPER, supervised=False, batch_size=128, steps=170, learning_rate=1e-3)
LONGER = replace(PAPER, supervised=False, steps=1700, learning_rate=1e-4)

SUPERVISED = _experiment(
    "graphsage_supervised",
    "The four aggregators on PPI, trained on the labels (Table 1)",
    {replace(PAPER, aggregator=name): 1 if name == "lstm" else 3 for name in get_args(Aggregator)},
)
UNSUPERVISED = _experiment(
    "graphsage_unsupervised",
    "The same without labels, on a short schedule, a longer one, and untrained (Table 1)",
    {replace(SHORT, aggregator=name): 1 if name == "lstm" else 2 for name in get_args(Aggregator)}
    | {replace(SHORT, steps=0): 2, LONGER: 1},
)
BASELINES = Experiment(
    "graphsage_baselines",
    "Guesses, and logistic regression on PPI's own features (Table 1)",
    run_baseline,
    {BaselineRecipe("ppi", baseline=name): 5 for name in get_args(Baseline)},
    probe_baseline,
    inductive.PROBE_CHANGES,
)
VARIATIONS = _experiment(
    "graphsage_variations",
    "The mean aggregator with other sample sizes, longer training, and Algorithm 1's layer",
    {replace(PAPER, near=size, far=size): 2 for size in (2, 4, 8, 16, 32)}
    | {replace(PAPER, epochs=20): 2, replace(PAPER, epochs=50): 1}
    | {replace(PAPER, as_released=False): 2, replace(PAPER, layers=1): 2},
)
