"""The experiments of the chapter ``monet``."""

from typing import get_args

from reprolib.papers.monet.follow_ups import MonetFollowUp
from reprolib.papers.monet.recipes import Model, MonetOnGraphs, MonetOnNodes, MonetRecipe
from reprolib.papers.monet.superpixels import Filter, SuperpixelRecipe
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned

# The baselines keep their own authors' penalties.
PENALTIES = {"monet": {}, "gcn": {"weight_decay": 5e-4}, "dcnn": {"weight_decay": 0.0}}


def _recipe(dataset: str, model: Model, **changes: object) -> MonetRecipe:
    return MonetRecipe.for_dataset(dataset).changed({"model": model} | PENALTIES[model] | changes)


DATASETS = ("cora", "pubmed")
RUNS: dict[str, dict[Model, int]] = {
    "cora": {"monet": 50, "gcn": 50, "dcnn": 30},
    "pubmed": {"monet": 30, "gcn": 30, "dcnn": 5},
}

TABLE = planned(
    "monet_table",
    "MoNet, GCN and DCNN on the Planetoid split, all on MoNet's schedule (Table 4)",
    {_recipe(name, model): runs for name in DATASETS for model, runs in RUNS[name].items()},
)
UNNORMALIZED = planned(
    "monet_unnormalized",
    "MoNet with its kernels as the paper writes them, not summing to one",
    {_recipe(name, "monet", normalized=False): 5 for name in DATASETS},
)
GENTLER = planned(
    "monet_gentler",
    "MoNet at the rate and the penalty of GCN's recipe, for 300 epochs",
    {
        _recipe(name, "monet", learning_rate=0.01, weight_decay=5e-4, epochs=300): 10
        for name in DATASETS
    },
)
READINGS: list[dict[str, object]] = [{}, {"raw_features": True}, {"turn": 12}]
FOLLOW_UPS = planned(
    "monet_follow_ups",
    "MoNet with raw features or with updates in turns, each under three ways to choose the epoch",
    {
        MonetFollowUp.for_dataset(name).changed(reading): 10
        for name in DATASETS
        for reading in READINGS
    },
)
DCNN_HOPS = planned(
    "monet_dcnn_hops",
    "The DCNN baseline on Pubmed with other numbers of hops, which the paper does not give",
    {_recipe("pubmed", "dcnn", hops=hops): 5 for hops in (1, 3, 5)},
)
SUPERPIXEL_TABLE = planned(
    "monet_superpixels",
    "MoNet and ChebNet on MNIST as superpixels, for five epochs (Table 2)",
    {SuperpixelRecipe("mnist", filter=name): 1 for name in get_args(Filter)},
    revision=2,
)

CHAPTERS = {
    "monet": [TABLE, UNNORMALIZED, GENTLER, FOLLOW_UPS, DCNN_HOPS, SUPERPIXEL_TABLE],
    "comparison": [
        comparison.on_nodes("monet", MonetOnNodes),
        comparison.on_graphs("monet", MonetOnGraphs),
    ],
}
