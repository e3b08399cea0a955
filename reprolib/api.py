"""Training from Python, in one call."""

from dataclasses import dataclass

from torch import Tensor
from torch_geometric.data import Data

from reprolib.protocol.own import CheckedData, OwnTraining
from reprolib.study.execution import Compute
from reprolib.study.settings import check_value


@dataclass(frozen=True)
class Result:
    """What :func:`train` returns."""

    metric: str
    """``accuracy`` in percent, or ``rmse``."""
    scores: list[float]
    """Each run's score on its test set."""
    mean: float
    """Their mean."""
    interval: tuple[float, float]
    """Its 95% interval."""
    baselines: dict[str, list[float]]
    """The scores of ``majority`` and ``no_graph`` on the same splits."""
    predictions: Tensor
    """A class or a measurement for each row of ``y``, from all runs together."""
    probabilities: Tensor | None
    """The runs' mean probability of each class, or ``None`` for a measurement."""
    notes: list[str]
    """What had to be changed or left out in the data."""


def train(
    method: str,
    data: Data,
    *,
    seeds: int = 5,
    device: str = "auto",
    jobs: int = 1,
    stack: int | None = None,
    **settings: float | str,
) -> Result:
    """Train and test a method as ``reprolib train`` does on your files. ``data`` is not changed.

    Args:
        method: A name such as ``"gcn"``.
        data: One graph with a class for each node, or a ``Batch`` with a class or a measurement
            for each graph. -1 or NaN in ``y`` marks what is only to be predicted. It needs
            ``edge_index`` and ``y``, and may have ``x``, ``edge_weight``, ``edge_attr``,
            ``train_mask``, ``val_mask`` and ``test_mask``.
        seeds: The number of runs.
        device: ``auto``, ``cpu`` or ``cuda``.
        jobs: Runs at a time.
        stack: The most seeds to train as one model. The default is 1 on a CPU, and 100 on a GPU.
        settings: Changes to the method's settings, such as ``hidden=64`` or ``split="random"``.
    """
    check_value("seeds", seeds, int, 1)
    check_value("jobs", jobs, int, 1)
    if stack is not None:
        check_value("stack", stack, int, 1)
    training = OwnTraining(method, CheckedData(data), settings)
    training.run_with_baseline(seeds, Compute(device, jobs, stack=stack))
    notes = training.notes
    if stack and stack > 1 and not training.recipe.stacks:
        notes.append(f"{method} cannot be stacked, so its runs went one by one.")
    interval, values = training.interval(training.scores), training.predictions().values
    measured = training.metric == "rmse"
    return Result(
        training.metric,
        training.scores,
        interval.mean,
        (interval.low, interval.high),
        training.baselines(),
        values[:, 0] if measured else values.argmax(dim=1),
        None if measured else values,
        notes,
    )
