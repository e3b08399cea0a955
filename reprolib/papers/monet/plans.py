"""The experiments of the chapter ``monet``."""

from typing import Any

from reprolib.papers.monet.follow_ups import MONET_FOLLOW_UP
from reprolib.papers.monet.protocols import MONET_NODES
from reprolib.papers.monet.superpixels import FILTERS, MONET_IMAGES
from reprolib.study.experiment import Experiment
from reprolib.training import Config

# The baselines keep their authors' weight decay.
DECAYS = {"monet": {}, "gcn": {"weight_decay": 5e-4}, "dcnn": {"weight_decay": 0.0}}


def _config(dataset: str, model: str, **overrides: Any) -> Config:
    return MONET_NODES(dataset, model=model).override(DECAYS[model] | overrides)


DATASETS = ("cora", "pubmed")
RUNS: dict[str, dict[str, int]] = {
    "cora": {"monet": 50, "gcn": 50, "dcnn": 30},
    "pubmed": {"monet": 30, "gcn": 30, "dcnn": 5},
}

TABLE = Experiment(
    "monet_table",
    "MoNet, GCN and DCNN on the Planetoid split, all by MoNet's protocol (Table 4)",
    {_config(name, model): runs for name in DATASETS for model, runs in RUNS[name].items()},
)
UNNORMALIZED = Experiment(
    "monet_unnormalized",
    "MoNet with its kernels as the paper writes them, not summing to one",
    {_config(name, "monet", normalized=False): 5 for name in DATASETS},
)
GENTLER = Experiment(
    "monet_gentler",
    "MoNet at GCN's learning rate and weight decay, for 300 epochs",
    {
        _config(name, "monet", learning_rate=0.01, weight_decay=5e-4, epochs=300): 10
        for name in DATASETS
    },
)
READINGS: list[dict[str, object]] = [{}, {"raw_features": True}, {"turn": 12}]
FOLLOW_UPS = Experiment(
    "monet_follow_ups",
    "MoNet with raw features or with updates in turns, each under three ways to choose the epoch",
    {MONET_FOLLOW_UP(name).override(reading): 10 for name in DATASETS for reading in READINGS},
)
DCNN_HOPS = Experiment(
    "monet_dcnn_hops",
    "The DCNN baseline on Pubmed with other numbers of hops, which the paper does not give",
    {_config("pubmed", "dcnn", hops=hops): 5 for hops in (1, 3, 5)},
)
SUPERPIXEL_TABLE = Experiment(
    "monet_superpixels",
    "MoNet and ChebNet on MNIST as superpixels, for five epochs (Table 2)",
    {MONET_IMAGES("mnist", filter=name): 1 for name in FILTERS},
    revision=2,
)

CHAPTERS = {
    "monet": [TABLE, UNNORMALIZED, GENTLER, FOLLOW_UPS, DCNN_HOPS, SUPERPIXEL_TABLE],
}
