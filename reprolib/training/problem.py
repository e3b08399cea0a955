"""What one run trains on."""

from collections.abc import Callable
from typing import Any, NamedTuple

from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.splits import Split

Scaling = Callable[[Tensor], Tensor]


class Problem(NamedTuple):
    """Scaled data and its split, which stay on the CPU.

    Attributes:
        data: Runs with other seeds share it, so it must not be changed.
        split: Its examples: nodes, graphs, edges or images.
        scaling: What made ``data.x`` from the features as they were read.
        prepared: What the recipe made of the data for all seeds, such as an operator.
        device: Where the network trains.
    """

    data: Data
    split: Split
    scaling: Scaling
    prepared: Any = None
    device: str = "cpu"

    @property
    def num_features(self) -> int:
        return self.data.x.size(1)

    @property
    def num_classes(self) -> int:
        return int(self.data.y.max()) + 1
