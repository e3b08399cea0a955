"""Store the short runs that ``reprolib verify`` repeats.

python scripts/store_short_runs.py EXPERIMENT dataset=sample-nodes epochs=20    adds one
python scripts/store_short_runs.py EXPERIMENT                                   renews its own
"""

import sys

from reprolib.protocol.catalogue import find_experiments
from reprolib.study import short_runs
from reprolib.study.settings import parse_assignments


def main(name: str, *assignments: str) -> None:
    for experiment in find_experiments([name]):
        if assignments:
            chosen = [experiment.settings_class(**parse_assignments(assignments))]
        else:
            chosen = list(short_runs.stored(experiment))
        for settings in chosen:
            short_runs.store(experiment, settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
