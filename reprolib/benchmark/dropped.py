"""Experiments that a release recorded and the book has dropped. Their result files still open."""

from reprolib.datasets.registry import SOURCES
from reprolib.registry import applicable
from reprolib.study.experiment import Experiment


def dropped() -> dict[str, Experiment]:
    """Each plans no run, and only knows its protocols."""
    on_nodes = applicable("nodes")
    protocols = {
        "comparison_cut_off": [on_nodes["spectral-network"]],
        "comparison_one_matrix": [on_nodes["neural-fp"]],
    }
    for examples in ("nodes", "graphs"):
        every = applicable(examples, molecules=True)
        protocols |= {f"comparison_{examples}_{name}": [each] for name, each in every.items()}
        datasets = (name for name, source in SOURCES.items() if source.examples == examples)
        protocols |= {f"tuned_{name}": list(every.values()) for name in datasets}
    found = (
        Experiment(name.replace("-", "_"), "", {protocol(""): 0 for protocol in own})
        for name, own in protocols.items()
    )
    return {each.name: each for each in found}
