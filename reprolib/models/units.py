"""Noticing that a column of new data is in another unit than it was in training."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.user.columns import Feature, some
from reprolib.errors import ReprolibError

# For x, edge_attr and edge_weight, a row for each column. Of the logarithms of its sizes, zeros
# aside: the least and the greatest median that is usual, their deviation, and their number.
Units = dict[str, Tensor]
PARTS = ("x", "edge_attr", "edge_weight")
# A median must move by 3 deviations. But a factor below 1.5 is only drift, and 5 is enough.
DEVIATIONS, LEAST, ENOUGH = 3, math.log(1.5), math.log(5)
STANDARD_ERRORS = 5
FEWEST_TRAINED, FEWEST_NEW = 10, 3
GO_ON = "give --allow-shift, or allow_shift=True in Python."


def units_of(data: Data) -> Units:
    return {
        part: torch.tensor(list(map(_usual, _log_sizes(data[part]))), dtype=torch.float32)
        for part in PARTS
        if part in data and not data[part].is_sparse
    }


def check_units(units: Units, data: Data, features: list[Feature]) -> None:
    """It goes by medians, which no outlier moves."""
    named = [each.name for each in features for _ in each.categories or [""]]
    found, examples = [], len(data.y) if "batch" in data else math.inf
    for part in (part for part in PARTS if part in units and part in data):
        names, named = named[: len(units[part])], named[len(units[part]) :]
        columns = zip(units[part].tolist(), _log_sizes(data[part]), strict=False)
        for place, (usual, sizes) in enumerate(columns):
            if _has_moved(sizes, examples, *usual):
                name = part if part == "edge_weight" else f"column {place} of {part}"
                found.append((names[place] if names[place:] else name, np.median(sizes), usual[1]))
    if found:
        (first, median, high), others = found[0], [each[0] for each in found[1:]]
        raise ReprolibError(
            f"{first!r} seems to be in another unit: its values, typically of size "
            f"{math.exp(median):.4g}, are far {'larger' if median > high else 'smaller'} than in "
            f"training.{f' The unit of {some(others)} differs too.' * bool(others)} Use the "
            f"training data's units. If these values are right, {GO_ON}"
        )


def _log_sizes(values: Tensor) -> Iterator[np.ndarray]:
    for column in values.reshape(len(values), math.prod(values.shape[1:])).T:
        yield column[column != 0].double().abs().log().numpy()


def _usual(sizes: np.ndarray) -> tuple[float, float, float, int]:
    if len(sizes) < FEWEST_TRAINED:
        return -math.inf, math.inf, 0, len(sizes)
    low, median, high = np.quantile(sizes, [0.1, 0.5, 0.9]).tolist()
    # As for a normal distribution. Small counts tie, and their median jumps from 1 to 2.
    deviation = max((high - low) / 2.56, 0.5 * (median in (low, high)))
    reach = max(LEAST, min(DEVIATIONS * deviation, ENOUGH))
    return min(low, median - reach), max(high, median + reach), deviation, len(sizes)


def _has_moved(
    sizes: np.ndarray, examples: float, low: float, high: float, deviation: float, count: float
) -> bool:
    # The nodes of one graph in a set are alike, and count as one.
    independent = min(len(sizes), examples)
    if independent < FEWEST_NEW or count < FEWEST_TRAINED:
        return False
    # A graph that has grown still has the values of training, however many others have come.
    if ((sizes >= low) & (sizes <= high)).sum() >= 0.75 * count:
        return False
    chance = STANDARD_ERRORS * deviation * math.sqrt(1 / independent + 1 / count)
    return not low - chance <= np.median(sizes) <= high + chance
