"""Nodes with many labels, tested on graphs that training has not seen."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.datasets.splits import Split
from reprolib.tasks.nodes import small_graph
from reprolib.training.metrics import micro_f1


class Labels:
    """The objective for a row of yes-or-no labels, none of them missing."""

    def __init__(self, y: Tensor) -> None:
        self.outputs = y.size(1)

    def loss(self, output: Tensor, y: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(output, y)

    def predict(self, output: Tensor) -> Tensor:
        return output.sigmoid()

    def scores(self, output: Tensor, y: Tensor) -> dict[str, float]:
        return {"micro_f1": micro_f1(y, output > 0)}

    def error(self, output: Tensor, y: Tensor) -> Tensor:
        return self.loss(output, y)


def small_labelled_graph(dataset: str) -> tuple[Data, Split]:
    """What a probe trains on. No bundled graph has many labels, so each class stands for one."""
    data, split = small_graph(dataset)
    data.x, data.y = data.x[:, :50].contiguous(), one_hot(data.y).double()
    data.graph = torch.zeros(data.num_nodes, dtype=torch.long)
    data.train_mask = ~index_to_mask(split.validation, data.num_nodes)
    return data, split
