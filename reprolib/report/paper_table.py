"""One or several comparisons as a LaTeX table for a paper."""

from collections.abc import Sequence

import pandas as pd

from reprolib import __version__
from reprolib.benchmark.comparing import Benchmark
from reprolib.benchmark.differences import paired_tests
from reprolib.benchmark.result import Result
from reprolib.metrics import METRICS
from reprolib.registry import title_of
from reprolib.report.latex import booktabs, escaped
from reprolib.study.statistics import SIGNIFICANCE

DAGGER, STAR = r"$^\dagger$", r"$^*$"


def paper_table(benchmarks: Sequence[Benchmark]) -> str:
    columns = {
        f"{each.dataset.title}, {METRICS[each.metric].label}": _cells(each) for each in benchmarks
    }
    cells = pd.DataFrame(columns).fillna("--").reset_index(names="Method")
    protocols = "; ".join(
        f"{each.dataset.title}: {each.seeds} splits ({each.results[0].config.split}), "
        f"{each.budget} trials in each"
        for each in benchmarks
    )
    caption = escaped(
        "Mean test scores by the common protocol, with 95% intervals. A method's hyperparameters "
        f"and its epoch are chosen anew on each split's validation set. {protocols}. The best mean "
        "is in bold. "
    )
    caption += (
        f"{DAGGER} marks a method that is significantly worse than that one, by a paired test with "
        "Holm's correction."
    )
    if any(each.recorded for each in benchmarks):
        caption += f" {STAR} marks a result from the record of reprolib {__version__}."
    return booktabs(cells, caption)


def _cells(benchmark: Benchmark) -> dict[str, str]:
    metric, results = METRICS[benchmark.metric], benchmark.results
    best = max(results, key=lambda each: metric.sign * each.mean)
    tests = paired_tests(
        [(best, each) for each in results if each is not best], benchmark.without_edges
    )
    worse = {test["other"] for test in tests if test["p"] < SIGNIFICANCE}
    names = list(map(_name, results))
    spec, cells = ".1f" if metric.unit else ".3g", {}
    for result in results:
        summary = result.summary()
        mean = format(summary["mean"], spec)
        cell = rf"\textbf{{{mean}}}" if result is best else mean
        cell += DAGGER * (result.method.name in worse) + STAR * result.recorded
        if summary["ci_low"] is not None:
            cell += rf" {{\scriptsize [{summary['ci_low']:{spec}}, {summary['ci_high']:{spec}}]}}"
        name = _name(result)
        cells[escaped(result.method.name if names.count(name) > 1 else name)] = cell
    return cells


def _name(result: Result) -> str:
    """Of a custom model, without its file."""
    if result.method.custom:
        return result.method.name.rpartition(":")[2]
    return title_of(result.method.name, result.dataset.examples)
