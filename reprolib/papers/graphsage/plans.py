"""The experiments of the chapter ``graphsage``."""

from reprolib.papers.graphsage.protocols import AGGREGATORS, BASELINES, PPI_BASELINE, SAGE_NODES
from reprolib.study.experiment import Experiment

PAPER = SAGE_NODES("ppi")
# The defaults of the authors' code without labels. Their walks fill some 17,000 batches.
EPOCH = PAPER.override(
    supervised=False, sampler="lists", list_length=100, steps=17_000, learning_rate=1e-5
)
# Both keep the product of the steps and the learning rate.
SHORT = PAPER.override(supervised=False, batch_size=128, steps=170, learning_rate=1e-3)
LONGER = PAPER.override(supervised=False, steps=1700, learning_rate=1e-4)

LISTS = Experiment(
    "graphsage_lists",
    "The four aggregators on PPI, trained on the labels with the authors' sampler (Table 1)",
    {PAPER.override(aggregator=name, sampler="lists"): 3 for name in AGGREGATORS},
)
SUPERVISED = Experiment(
    "graphsage_supervised",
    "The same with new draws for each layer, as the paper describes them",
    {PAPER.override(aggregator=name): 1 if name == "lstm" else 3 for name in AGGREGATORS},
)
WHOLE_EPOCH = Experiment(
    "graphsage_epoch",
    "A whole epoch without labels, as in the authors' code, and the untrained networks (Table 1)",
    {
        EPOCH.override(aggregator=name, steps=steps): 3
        for steps in (EPOCH.steps, 0)
        for name in ("mean", "pool", "gcn")
    },
    revision=2,
)
UNSUPERVISED = Experiment(
    "graphsage_unsupervised",
    "Without labels, for a few steps, for more with either sampler, and for none",
    {SHORT.override(aggregator=name): 1 if name == "lstm" else 2 for name in AGGREGATORS}
    | {SHORT.override(steps=0): 3, LONGER: 3, LONGER.override(sampler="lists", list_length=100): 3},
    revision=2,
)
GUESSES = Experiment(
    "graphsage_baselines",
    "Guesses, and logistic regression on PPI's features alone (Table 1)",
    {PPI_BASELINE("ppi", baseline=name): 5 for name in BASELINES},
    revision=2,
)
VARIATIONS = Experiment(
    "graphsage_variations",
    "The mean aggregator with other sample sizes, longer training, and Algorithm 1's layer",
    {PAPER.override(near=size, far=size): 2 for size in (2, 4, 8, 16, 32)}
    | {PAPER.override(epochs=20): 2, PAPER.override(epochs=50): 1}
    | {PAPER.override(as_released=False): 2, PAPER.override(layers=1): 2},
)

CHAPTERS = {
    "graphsage": [LISTS, SUPERVISED, WHOLE_EPOCH, UNSUPERVISED, GUESSES, VARIATIONS],
}
