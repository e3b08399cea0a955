"""What the methods that are tested on unseen nodes share. Nodes have one class or many labels."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, one_hot
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.datasets.splits import Split
from reprolib.experiments.dcnn import CORA
from reprolib.experiments.nodes import small_problem
from reprolib.training.metrics import accuracy, micro_f1
from reprolib.training.stopping import require_finite

PROBE_CHANGES = {"dataset": CORA}


def outputs(labels: Tensor) -> int:
    return labels.size(1) if labels.dim() == 2 else int(labels.max()) + 1


def supervised_loss(logits: Tensor, labels: Tensor) -> Tensor:
    loss = binary_cross_entropy_with_logits if labels.dim() == 2 else cross_entropy
    return loss(logits, labels)


def score(logits: Tensor, labels: Tensor) -> float:
    """Micro-F1 for many labels, and accuracy for one class."""
    require_finite(logits)
    if labels.dim() == 2:
        return micro_f1(labels.cpu(), logits.cpu() > 0)
    return accuracy(labels.cpu(), logits.argmax(dim=1).cpu())


def metric(labels: Tensor) -> str:
    return "micro_f1" if labels.dim() == 2 else "accuracy"


def small_multilabel_problem(dataset: str) -> tuple[Data, Split]:
    """What a probe trains on. No bundled graph has many labels, so each class stands for one."""
    data, split = small_problem(dataset)
    data.x, data.y = data.x[:, :50].contiguous(), one_hot(data.y).double()
    data.graph = torch.zeros(data.num_nodes, dtype=torch.long)
    data.train_mask = ~index_to_mask(split.validation, data.num_nodes)
    return data, split
