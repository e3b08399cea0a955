"""Store the run checks that ``reprolib verify`` repeats.

python scripts/store_run_checks.py EXPERIMENT dataset=sample-nodes epochs=20    adds one
python scripts/store_run_checks.py EXPERIMENT                                   renews its own

In an experiment of several methods, ``method=NAME`` chooses one. A search needs ``trials``.
"""

import sys

from reprolib.benchmark.catalogue import find_experiments
from reprolib.hyperparameters import parse_assignments
from reprolib.study import run_checks


def main(name: str, *assignments: str) -> None:
    for experiment in find_experiments([name]):
        chosen = list(run_checks.stored(experiment))
        if values := parse_assignments(assignments):
            chosen = [run_checks.configure(experiment, values.pop("method", ""), **values)]
        for config in chosen:
            run_checks.store(experiment, config)


if __name__ == "__main__":
    main(*sys.argv[1:])
