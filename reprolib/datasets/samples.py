"""Small cuts of the bundled data, one for each task, for the run checks of ``reprolib verify``.

They are no data sets: some labels are made up, and no score on them means anything.
"""

from collections.abc import Callable
from itertools import compress

import torch
from torch import Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data

NODES = 450
WORDS = 60
IMAGES = 120


def _largest(values: Tensor, count: int) -> Tensor:
    return values.argsort(descending=True, stable=True)[:count].sort().values


def _nodes(cora: Data) -> Data:
    """The best connected papers, with the commonest words."""
    data = cora.subgraph(_largest(cora.edge_index[1].bincount(), NODES))
    data.x = data.x[:, _largest(data.x.sum(dim=0), WORDS)]
    return data


def _labels(cora: Data) -> Data:
    """Laid out as PPI is: two graphs train, one validates and one tests."""
    data = _nodes(cora)
    data.y, data.graph = one_hot(data.y).float(), 4 * torch.arange(NODES) // NODES
    data.classes = None
    senders, receivers = data.graph[data.edge_index]
    data.edge_index = data.edge_index[:, senders == receivers]
    data.train_mask, data.val_mask = data.graph < 2, data.graph == 2
    data.test_mask = data.graph == 3
    return data


def _assays(freesolv: Data) -> Data:
    """Two thresholds on the target, with a third of the first labels missing."""
    freesolv.y = (freesolv.y[:, None] > torch.tensor([-5, -2])).float()
    freesolv.y[::3, 0] = torch.nan
    return freesolv


def _images(mnist: Data) -> Data:
    test_mask = torch.arange(IMAGES) >= 4 * IMAGES // 5
    return Data(x=mnist.x[:IMAGES], y=mnist.y[:IMAGES], test_mask=test_mask)


def _documents(cora: Data) -> Data:
    """Each paper's words, without the citations."""
    papers, words = _nodes(cora), [f"word{place}" for place in range(WORDS)]
    test_mask = torch.arange(NODES) >= 4 * NODES // 5
    rows = papers.x[~test_mask].bool().tolist()
    texts = [" ".join(compress(words, row)) for row in rows]
    return Data(x=papers.x.to_sparse(), y=papers.y, test_mask=test_mask, words=words, texts=texts)


def _whole(data: Data) -> Data:
    return data


SAMPLES: dict[str, tuple[str, Callable[[Data], Data]]] = {
    "sample-nodes": ("cora-linqs", _nodes),
    "sample-labels": ("cora-linqs", _labels),
    "sample-graphs": ("mutag", _whole),
    "sample-edges": ("mutag-bonds", _whole),
    "sample-molecules": ("freesolv", _whole),
    "sample-assays": ("freesolv", _assays),
    "sample-images": ("mnist-5k", _images),
    "sample-documents": ("cora-linqs", _documents),
}


def sample(name: str, load: Callable[[str], Data]) -> Data:
    """In PyTorch's default precision."""
    source, cut = SAMPLES[name]
    dtype = torch.get_default_dtype()
    return cut(load(source)).apply(
        lambda each: each.to(dtype) if each.is_floating_point() else each
    )
