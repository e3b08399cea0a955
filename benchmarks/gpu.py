"""What ``make gpu`` runs: the CUDA tests, every protocol on both devices, and the timings.

It needs only the bundled data and the numerical packages. Each part is saved as it is finished.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import torch

from benchmarks import epochs
from benchmarks.results import Row, measure
from reprolib import ReprolibError, paths
from reprolib.benchmark.catalogue import experiments
from reprolib.study import run_checks
from reprolib.study.devices import check_device
from reprolib.study.experiment import Experiment
from reprolib.training import Config, Protocol
from reprolib.training.loop import run

CORA = "cora-linqs"
# Their run checks are on FreeSolv, which needs RDKit. They take MUTAG as well.
ON_MUTAG = ("agcn_table", "agcn_neural_fp", "neural_fp_table")
TESTS = ["tests/methods/test_contract.py", "tests/papers/test_devices.py", "-k", "cuda"]


def cuda_tests() -> Row:
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--junitxml={report}"]
        subprocess.run([*command, *TESTS], cwd=paths.BOOK, check=False)
        (suite,) = ElementTree.parse(report).getroot()
    counts = {key: int(suite.attrib[key]) for key in ("tests", "failures", "errors", "skipped")}
    failed = counts["failures"] + counts["errors"]
    passed = counts["tests"] - failed - counts["skipped"]
    return {"passed": passed, "failed": failed, "skipped": counts["skipped"]}


def one_of_each_protocol() -> list[tuple[Experiment, Config]]:
    """The first run check of each protocol that takes gradient steps."""
    found: dict[Protocol, tuple[Experiment, Config]] = {}
    for experiment in experiments().values():
        for config, result in run_checks.stored(experiment).items():
            overrides = {"dataset": "sample-graphs"} if experiment.name in ON_MUTAG else {}
            if result["steps"]:
                found.setdefault(config.protocol, (experiment, config.override(overrides)))
    return list(found.values())


def on_both_devices(device: str) -> Iterator[Row]:
    """One that fails, or lacks a package, is noted and does not cost the others' rows."""
    for experiment, config in one_of_each_protocol():
        row: Row = {"experiment": experiment.name, "method": config.protocol.method}
        try:
            row |= _compared(config, device)
        except ModuleNotFoundError as absent:
            row["skipped"] = f"needs {absent.name}"
        except Exception as error:
            row["failed"] = f"{type(error).__name__}: {error}"
        print(*(f"{key}={value}" for key, value in row.items()), file=sys.stderr)
        yield row


def _compared(config: Config, device: str) -> Row:
    row: Row = {}
    # The first round fills the caches and loads the device's kernels. The second is kept.
    for prefix, where in [("cpu_", "cpu"), ("", device)] * 2:
        start = time.perf_counter()
        metric, score = next(iter(run(config, 0, where).scores.items()))
        seconds = round(time.perf_counter() - start, 3)
        row |= {"metric": metric, f"{prefix}score": round(score, 2), f"{prefix}seconds": seconds}
    return row


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses")
    device = parser.parse_args(arguments).device
    try:
        check_device(device)
    except ReprolibError:
        sys.exit(f"PyTorch {torch.__version__} finds no CUDA GPU, so nothing was measured.")
    torch.manual_seed(0)
    parts = {
        "tests": lambda: [cuda_tests()],
        "protocols": lambda: on_both_devices(device),
        "stacks": lambda: epochs.in_stacks(CORA, device),
        "molecules": lambda: epochs.on_molecules(device),
        "epochs": lambda: epochs.on_nodes(CORA, device),
    }
    results = measure(parts, device)
    if any(row.get("failed") for row in results["tests"] + results["protocols"]):
        sys.exit("A test or a protocol failed. See above.")


if __name__ == "__main__":
    main()
