"""The experiments of the chapter ``agcn``."""

from typing import Any

from reprolib.papers.agcn.protocols import AGCN_GRAPHS, CHARGES_ALONE, NEURAL_FP_ALIKE
from reprolib.study.experiment import Experiment

REGRESSION = ("esol", "freesolv", "lipophilicity")
ASSAYS = ("tox21", "clintox", "sider")
# The two small sets are cheap and noisy, so they get a second round of folds.
SMALL = REGRESSION[:2]
RUNS = {name: 10 if name in SMALL else 5 for name in (*REGRESSION, *ASSAYS)}

TABLE = Experiment(
    "agcn_table",
    "AGCN, and the same network with α = 0, on six sets of molecules",
    {AGCN_GRAPHS(name, alpha=alpha): runs for name, runs in RUNS.items() for alpha in (0.0, 1.0)},
    revision=2,
)
NEURAL_FP = Experiment(
    "agcn_neural_fp",
    "Neural FP on the same folds, with the same training",
    {NEURAL_FP_ALIKE(name): runs for name, runs in RUNS.items()},
    revision=2,
)
CHARGES = Experiment(
    "agcn_charges",
    "What the presence of charged atoms alone tells about the multi-label data sets",
    {CHARGES_ALONE(name): RUNS[name] for name in ASSAYS},
)
CONTROLS: list[dict[str, Any]] = [{"residual": "frozen"}, {"residual": "identity"}]
ABLATION = Experiment(
    "agcn_ablation",
    "A frozen random metric, and the identity for the residual Laplacian",
    {AGCN_GRAPHS(name, **control): RUNS[name] for name in SMALL for control in CONTROLS},
    revision=2,
)

CHAPTERS = {
    "agcn": [TABLE, NEURAL_FP, CHARGES, ABLATION],
}
