"""What GraphSAGE is compared with on PPI. None of these uses the graph."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.baselines.linear import sgd_logits
from reprolib.datasets import load
from reprolib.datasets.splits import GraphwiseSplit, Split, make_split
from reprolib.study.experiment import Outcome
from reprolib.study.settings import Settings, setting
from reprolib.tasks.labels import small_labelled_graph
from reprolib.training import generator
from reprolib.training.metrics import micro_f1, norms

Baseline = Literal["random", "coin", "all-positive", "features"]


@dataclass(frozen=True)
class PpiBaseline(Settings):
    split: GraphwiseSplit = setting("by-graph", "paper", "which graphs train")
    baseline: Baseline = setting("features", "paper", "what predicts the labels")


def margins(settings: PpiBaseline, data: Data, split: Split, seed: int) -> Tensor:
    """For the test nodes, positive where a label is predicted."""
    if settings.baseline == "features":
        return sgd_logits(data.x[split.train], data.y[split.train], seed)(data.x[split.test])
    chances = {"random": data.y[split.train].mean(dim=0), "coin": 0.5, "all-positive": 1}
    draws = torch.rand(data.y[split.test].shape, generator=generator(seed, "training"))
    return chances[settings.baseline] - draws


def run(settings: PpiBaseline, seed: int, device: str) -> Outcome:
    """``repeated`` is the share of test nodes whose whole row of labels a training node has."""
    data = load(settings.dataset)
    split = make_split(settings.split, data, generator(seed, "split"))
    known, rows = (
        [row.tobytes() for row in data.y[part].bool().numpy()] for part in (split.train, split.test)
    )
    scores = {
        "micro_f1": micro_f1(data.y[split.test], margins(settings, data, split, seed) > 0),
        "repeated": 100 * sum(map(set(known).__contains__, rows)) / len(rows),
    }
    unlabelled = data.num_nodes - sum(map(len, split))
    return Outcome(scores, extras={"nodes": data.num_nodes, "unlabelled": unlabelled})


def probe(settings: PpiBaseline) -> list[float]:
    return norms([margins(settings, *small_labelled_graph(settings.dataset), 0).numpy()])
