"""What pruning costs: GCN's search with it and without it, judged on validation scores alone."""

from functools import cache
from itertools import product

import pandas as pd

from reprolib.benchmark.designs import searches
from reprolib.study.experiment import Experiment, to_frame
from reprolib.study.store import recorded_runs

DATASETS = {"nodes": ("cora", "citeseer", "chameleon-filtered"), "graphs": ("mutag",)}
SPLITS = 5


@cache
def experiments() -> list[Experiment]:
    return [
        Experiment(
            f"pruning_{examples}",
            f"GCN's search on {examples}, with pruning and without",
            {
                searches(name)["gcn"].override(pruning=prunes): SPLITS
                for name, prunes in product(names, (True, False))
            },
            is_search=True,
        )
        for examples, names in DATASETS.items()
    ]


def recorded() -> pd.DataFrame:
    """The runs, each with the epochs that all its trials ``trained`` for."""
    runs = [run for each in experiments() for run in recorded_runs(each)]
    trained = [sum(run.outcome.extras["history"]["trained_epochs"]) for run in runs]
    return to_frame(runs).assign(trained=trained)
