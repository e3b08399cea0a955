"""Label propagation (Zhou et al. 2004), which reads no features."""

from torch import Tensor
from torch.nn.functional import one_hot

from reprolib.graph.operators import normalized_adjacency
from reprolib.graph.sparse import SparseMatrix

ROUNDS = 50


def propagate_labels(a: SparseMatrix, labels: Tensor, train: Tensor, alpha: float) -> Tensor:
    r"""Class scores from repeating :math:`F \leftarrow \alpha S F + (1 - \alpha) Y`."""
    s, known = normalized_adjacency(a), a.values.new_zeros(len(labels), int(labels.max()) + 1)
    known[train] = one_hot(labels[train], known.size(1)).to(known)
    scores = known
    for _ in range(ROUNDS):
        scores = alpha * (s @ scores) + (1 - alpha) * known
    return scores
