"""What one run trains on."""

from typing import Any, NamedTuple

from torch_geometric.data import Data

from reprolib.datasets.splits import Split
from reprolib.datasets.task import Task
from reprolib.training.objectives import Objective, Regression, objective_for, scales_of


class Problem(NamedTuple):
    """A network's inputs and their split, which stay on the CPU.

    Attributes:
        data: Runs with other seeds share it, so it must not be changed.
        split: Its examples: nodes, graphs, edges or images.
        prepared: What the protocol made of the data for all seeds, such as an operator.
        device: Where the network trains.
        scales: Those of a saved model's regression targets. In training, the split sets them.
    """

    data: Data
    split: Split
    task: Task
    prepared: Any = None
    device: str = "cpu"
    scales: list[Regression] | None = None

    @property
    def num_features(self) -> int:
        return self.data.x.size(1)

    @property
    def outputs(self) -> int:
        return self.task.outputs

    @property
    def objective(self) -> Objective:
        scales = self.scales or scales_of(self.task, self.data.y[self.split.train])
        return objective_for(self.task, scales)
