"""The experiments of the chapter ``chebnet``."""

from reprolib.papers.chebnet import CHEBNET_NODES
from reprolib.papers.chebnet.documents import CHEBNET_DOCUMENTS
from reprolib.papers.chebnet.images import CHEBNET_IMAGES, FILTERS
from reprolib.study.experiment import Experiment

# The authors' notebook trains GC10 like this.
GC10 = CHEBNET_IMAGES("mnist", network="gc10", learning_rate=0.02, dropout=0.0, weight_decay=0.0)
# The learning rate is the notebook's too, which notes that splines struggle at the paper's.
NOTEBOOK = CHEBNET_IMAGES("mnist", learning_rate=0.02)
SHORT = NOTEBOOK.override(epochs=2)
# Until July 2016 the authors' code scaled the Laplacian as if by this.
EARLY_LAMBDA = 8.0

SHALLOW = Experiment(
    "chebnet_gc10",
    "One layer of Chebyshev, spline or free filters on MNIST (Table 3)",
    {GC10.override(filter=name): 3 for name in FILTERS}
    | {GC10.override(lambda_max=value): 3 for value in (0.0, EARLY_LAMBDA)},
)
HEADLINE = Experiment(
    "chebnet_headline",
    "GC32-P4-GC64-P4-FC512 and the classical CNN, by the full protocol (Table 1)",
    {CHEBNET_IMAGES("mnist", network=name): 3 for name in ("deep", "cnn")},
)
FOURIER = Experiment(
    "chebnet_fourier",
    "The deep network with free or spline filters, by the full protocol (Table 3)",
    {NOTEBOOK.override(filter=name): 3 for name in ("non-param", "spline")},
)
SHUFFLED = Experiment(
    "chebnet_shuffled",
    "The deep network on a shuffled graph, by the full protocol (Table 5)",
    {CHEBNET_IMAGES("mnist", shuffled=True): 3},
)
SHORTENED = Experiment(
    "chebnet_short",
    "The deep network for two epochs: other filters, and a shuffled graph (Tables 3 and 5)",
    {SHORT.override(filter=name): 3 for name in FILTERS} | {SHORT.override(shuffled=True): 3},
)
GENTLER = Experiment(
    "chebnet_short_gentler",
    "The deep spline network for two epochs, at a quarter of the learning rate",
    {SHORT.override(filter="spline", learning_rate=0.005): 3},
)
DEGREES = Experiment(
    "chebnet_degree",
    "ChebNet on Cora with degree 1 to 10, with and without damped coefficients",
    {
        CHEBNET_NODES("cora", "planetoid-random", degree=degree, damped=damped): 10
        for degree in (1, 2, 3, 4, 6, 8, 10)
        for damped in ((False, True) if degree > 1 else (False,))
    },
    [CHEBNET_NODES("cora", "planetoid-random", degree=3, damped=True)],
)
AS_PRINTED = Experiment(
    "chebnet_gc10_printed",
    "GC10 with the learning rate and the weight decay that the paper prints for all its networks",
    {GC10.override(learning_rate=0.03, weight_decay=5e-4): 2},
)
WORD_GRAPHS = Experiment(
    "chebnet_word_graphs",
    "GC32 on 20NEWS, on three graphs of words and on none (Tables 2 and 6)",
    # A run with edges takes as long as five without.
    {
        CHEBNET_DOCUMENTS("20news", graph=name): runs
        for name, runs in {"none": 3, "word2vec": 1, "bag-of-words": 1, "random": 1}.items()
    },
)
PENALISED = Experiment(
    "chebnet_word_penalty",
    "GC32 under the paper's Adam, with the weight decay that the notebook pairs with SGD",
    {CHEBNET_DOCUMENTS("20news", weight_decay=1e-3): 1},
)
UNBIASED = Experiment(
    "chebnet_word_zero_bias",
    "GC32 with biases that start at zero, on word2vec's graph, a random one and none",
    {
        CHEBNET_DOCUMENTS("20news", graph=name, bias=0.0): runs
        for name, runs in {"none": 3, "word2vec": 1, "random": 1}.items()
    },
)
TEXT_BASELINES = Experiment(
    "chebnet_text_baselines",
    "The classifiers of 20NEWS that use no graph (Table 2)",
    {
        CHEBNET_DOCUMENTS("20news", network=name): 1 if name.startswith("fc") else 3
        for name in ("linear-svm", "naive-bayes", "softmax", "fc2500", "fc2500-fc500")
    },
)
TEXT_NOTEBOOK = Experiment(
    "chebnet_text_notebook",
    "Two dense baselines of 20NEWS with the optimiser of the authors' notebook",
    {
        CHEBNET_DOCUMENTS("20news", network="softmax", optimiser="sgd", learning_rate=1000.0): 3,
        CHEBNET_DOCUMENTS("20news", network="fc2500", optimiser="sgd", learning_rate=0.1): 1,
    },
    small=lambda config: config.override(dataset="sample-documents", learning_rate=0.1),
)

CHAPTERS = {
    "chebnet": [
        *(SHALLOW, AS_PRINTED, HEADLINE, FOURIER, SHUFFLED, SHORTENED, GENTLER, DEGREES),
        *(WORD_GRAPHS, PENALISED, UNBIASED, TEXT_BASELINES, TEXT_NOTEBOOK),
    ],
}
