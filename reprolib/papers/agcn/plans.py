"""The experiments of the chapter ``agcn``."""

from reprolib.papers.agcn.protocols import AGCN_GRAPHS, ATOM_COUNTS, CHARGES_ALONE, NEURAL_FP_ALIKE
from reprolib.study.experiment import Experiment

REGRESSION = ("esol", "freesolv", "lipophilicity")
MULTI_LABEL = ("tox21", "clintox", "sider", "toxcast")
# Five runs are one cross-validation, and a verdict needs three of those.
RUNS = dict.fromkeys(REGRESSION, 15) | dict.fromkeys(MULTI_LABEL, 5)
# The controls are run on the two sets that cost least.
SMALL = REGRESSION[:2]

TABLE = Experiment(
    "agcn_table",
    "AGCN, and the same network with α = 0, on seven sets of molecules (Tables 1 and 2)",
    {AGCN_GRAPHS(name, alpha=alpha): runs for name, runs in RUNS.items() for alpha in (0.0, 1.0)},
    revision=2,
)
NEURAL_FP = Experiment(
    "agcn_neural_fp",
    "Neural FP on the same folds, with the same training",
    {NEURAL_FP_ALIKE(name): runs for name, runs in RUNS.items()},
    revision=2,
)
COUNTS = Experiment(
    "agcn_atom_counts",
    "Ridge regression on the counts of atoms, on the same folds",
    {ATOM_COUNTS(name): RUNS[name] for name in REGRESSION},
)
CHARGES = Experiment(
    "agcn_charges",
    "What the presence of charged atoms alone tells about three multi-label data sets",
    {CHARGES_ALONE(name): RUNS[name] for name in MULTI_LABEL[:3]},
)
ABLATION = Experiment(
    "agcn_ablation",
    "A frozen random metric, and the identity for the residual Laplacian",
    {
        AGCN_GRAPHS(name, residual=residual): 10
        for name in SMALL
        for residual in ("frozen", "identity")
    },
    revision=2,
)
TIED = Experiment(
    "agcn_tied",
    "The paper's layer, with one matrix for all orders",
    {AGCN_GRAPHS(name, tied=True): 5 for name in SMALL},
)

CHAPTERS = {
    "agcn": [TABLE, NEURAL_FP, COUNTS, CHARGES, ABLATION, TIED],
}
