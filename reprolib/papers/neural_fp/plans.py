"""The experiments of the chapter ``neural_fp``."""

from reprolib.papers.neural_fp.protocols import DATASETS, FINGERPRINT_BASELINE, NEURAL_FP_GRAPHS
from reprolib.papers.neural_fp.readings import RANDOM_WEIGHTS, WITH_FRAGMENTS
from reprolib.study.experiment import Experiment

# Three cross-validations, on the same five folds.
RUNS = 15

TABLE = Experiment(
    "neural_fp_table",
    "Neural fingerprints with a linear and a neural head, on three data sets (Table 1)",
    {NEURAL_FP_GRAPHS(name, head_hidden=units): RUNS for name in DATASETS for units in (0, 100)},
    revision=2,
)
ALGORITHM_2 = Experiment(
    "neural_fp_algorithm_2",
    "The layer as the paper prints it, on solubility",
    {NEURAL_FP_GRAPHS("esol", as_released=False): 5},
    revision=2,
)
BASELINES = Experiment(
    "neural_fp_baselines",
    "The mean, and ECFP with a linear and a neural head and a small search (Table 1)",
    {
        config: RUNS
        for name in DATASETS
        for config in (
            FINGERPRINT_BASELINE(name, fingerprint="none"),
            FINGERPRINT_BASELINE(name, head_hidden=0),
            FINGERPRINT_BASELINE(name),
        )
    },
    revision=2,
)
TO_THE_END = Experiment(
    "neural_fp_to_the_end",
    "ECFP with a neural head on malaria, trained for all its steps as in the authors' code",
    {FINGERPRINT_BASELINE("malaria", keep="last"): 5},
)

# The sizes are those of the authors' script for this figure.
SMALL = WITH_FRAGMENTS("esol", steps=1500, head_hidden=0, length=20, layers=3, hidden=10)

UNTRAINED = Experiment(
    "neural_fp_random",
    "Distances under untrained neural fingerprints against those under ECFP (Figure 3)",
    {RANDOM_WEIGHTS("esol", scale=scale): 5 for scale in (0.01, 0.1, 1.0, 1000.0)}
    | {RANDOM_WEIGHTS("esol", layers=layers): 5 for layers in (1, 4)},
)
FRAGMENTS = Experiment(
    "neural_fp_fragments",
    "The fragments that most predict solubility and insolubility (Figure 4)",
    {SMALL: 5},
    revision=2,
)
CHAPTERS = {
    "neural_fp": [TABLE, BASELINES, TO_THE_END, ALGORITHM_2, UNTRAINED, FRAGMENTS],
}
