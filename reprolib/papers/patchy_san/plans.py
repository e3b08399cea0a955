"""The experiments of the chapter ``patchy_san``."""

from typing import Any

from reprolib.papers.patchy_san import baselines
from reprolib.papers.patchy_san.baselines import PatchyBaseline
from reprolib.papers.patchy_san.recipes import SOCIAL, PatchyOnGraphs, PatchyRecipe
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned
from reprolib.study.experiment import Experiment

DATASETS = ("mutag", "ptc", "ptc-mr", "nci1", "proteins", *SOCIAL)
VARIANTS: list[dict[str, Any]] = [{"size": 5}, {}, {"edges": True}]
# Each ten runs are one cross-validation.
RUNS = dict.fromkeys(DATASETS, 50) | {"nci1": 30}

TABLE = planned(
    "patchy_san_table",
    "PATCHY-SAN with k = 5, 10 and 10E on seven sets of graphs (Tables 1 and 2)",
    {
        PatchyRecipe.for_dataset(name).changed(variant): RUNS[name]
        for name in DATASETS
        for variant in VARIANTS
    }
    | {PatchyRecipe.for_dataset(name): runs for name, runs in [("nci1", 80), ("imdb-binary", 500)]},
)
VARIATIONS = planned(
    "patchy_san_variations",
    "More folds and more epochs on MUTAG, and betweenness as the labelling",
    {PatchyRecipe("mutag", edges=True): 50, PatchyRecipe("mutag", edges=True, epochs=200): 10}
    | {PatchyRecipe(name, labelling="betweenness"): 10 for name in ("mutag", "ptc-mr", "proteins")},
)
READINGS: list[dict[str, Any]] = [
    {"labelling": "wl-attributes"},
    {"labelling": "wl-attributes", "edges": True},
    {"holdout": False},
    {"batch_size": 16},
    {"batch_size": 128},
]
FOLLOW_UPS = planned(
    "patchy_san_follow_ups",
    "WL colours that start from the atoms, training on nine tenths, and other batch sizes",
    {PatchyRecipe(name, **reading): 10 for name in ("mutag", "nci1") for reading in READINGS},
)
BASELINES = Experiment(
    "patchy_san_baselines",
    "Logistic regression on the fields, and the WL kernel of height 2 (Table 1)",
    baselines.run,
    {
        PatchyBaseline.for_dataset(name).changed({"baseline": baseline}): RUNS[name]
        for name in DATASETS
        for baseline in ("logistic", "wl")
    },
    baselines.probe,
    {"dataset": "mutag"},
    [PatchyBaseline("mutag"), PatchyBaseline("mutag", baseline="wl")],
)
RAW_KERNEL = Experiment(
    "patchy_san_raw_kernel",
    "The WL kernel on raw counts",
    baselines.run,
    {PatchyBaseline(name, baseline="wl", normalised=False): 50 for name in ("mutag", "ptc")},
    baselines.probe,
    {"dataset": "mutag"},
)

CHAPTERS = {
    "patchy_san": [TABLE, BASELINES, VARIATIONS, FOLLOW_UPS, RAW_KERNEL],
    "comparison": [comparison.on_graphs("patchy-san", PatchyOnGraphs)],
}
