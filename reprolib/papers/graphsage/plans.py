"""The experiments of the chapter ``graphsage``."""

from dataclasses import replace
from typing import get_args

from reprolib.methods.graphsage import Aggregator
from reprolib.papers.graphsage import baselines
from reprolib.papers.graphsage.baselines import Baseline, PpiBaseline
from reprolib.papers.graphsage.recipes import SageOnGraphs, SageOnNodes, SageRecipe
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned
from reprolib.study.experiment import Experiment

PAPER = SageRecipe("ppi")
# The defaults of the authors' code without labels. Their walks fill some 17,000 batches.
EPOCH = replace(
    PAPER, supervised=False, sampler="lists", list_length=100, steps=17_000, learning_rate=1e-5
)
# Both keep the product of the steps and the rate.
SHORT = replace(PAPER, supervised=False, batch_size=128, steps=170, learning_rate=1e-3)
LONGER = replace(PAPER, supervised=False, steps=1700, learning_rate=1e-4)

LISTS = planned(
    "graphsage_lists",
    "The four aggregators on PPI, trained on the labels with the authors' sampler (Table 1)",
    {replace(PAPER, aggregator=name, sampler="lists"): 3 for name in get_args(Aggregator)},
)
SUPERVISED = planned(
    "graphsage_supervised",
    "The same with new draws for each layer, as the paper describes them",
    {replace(PAPER, aggregator=name): 1 if name == "lstm" else 3 for name in get_args(Aggregator)},
)
WHOLE_EPOCH = planned(
    "graphsage_epoch",
    "A whole epoch without labels, as in the authors' code, and the untrained networks (Table 1)",
    {
        replace(EPOCH, aggregator=name, steps=steps): 3
        for steps in (EPOCH.steps, 0)
        for name in ("mean", "pool", "gcn")
    },
    revision=2,
)
UNSUPERVISED = planned(
    "graphsage_unsupervised",
    "Without labels, on a short schedule, on a longer one with either sampler, and on none",
    {replace(SHORT, aggregator=name): 1 if name == "lstm" else 2 for name in get_args(Aggregator)}
    | {replace(SHORT, steps=0): 3, LONGER: 3, replace(LONGER, sampler="lists", list_length=100): 3},
    revision=2,
)
BASELINES = Experiment(
    "graphsage_baselines",
    "Guesses, and logistic regression on PPI's own features (Table 1)",
    baselines.run,
    {PpiBaseline("ppi", baseline=name): 5 for name in get_args(Baseline)},
    baselines.probe,
    SageRecipe.probe_changes,
    revision=2,
)
VARIATIONS = planned(
    "graphsage_variations",
    "The mean aggregator with other sample sizes, longer training, and Algorithm 1's layer",
    {replace(PAPER, near=size, far=size): 2 for size in (2, 4, 8, 16, 32)}
    | {replace(PAPER, epochs=20): 2, replace(PAPER, epochs=50): 1}
    | {replace(PAPER, as_released=False): 2, replace(PAPER, layers=1): 2},
)

CHAPTERS = {
    "graphsage": [LISTS, SUPERVISED, WHOLE_EPOCH, UNSUPERVISED, BASELINES, VARIATIONS],
    "comparison": [
        comparison.on_nodes("graphsage", SageOnNodes),
        comparison.on_graphs("graphsage", SageOnGraphs),
    ],
}
