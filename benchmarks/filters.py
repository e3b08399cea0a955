"""Spectral filters on batches of signals. Each function returns one training step."""

import torch
import torch_geometric.nn
from torch import Tensor, nn
from torch_geometric.data import Data

from benchmarks import ours
from benchmarks.timing import Epoch
from reprolib.datasets.splits import Split
from reprolib.graph import FourierBasis, SparseMatrix, scaled_laplacian
from reprolib.methods import ChebConv, SpectralConv
from reprolib.papers.chebnet.images import CHEBNET_IMAGES, classifier, hierarchy
from reprolib.protocols.images import MNIST_5K, SIDE, Classifier, ImageLearner

BATCH = 100
CONFIG = CHEBNET_IMAGES(MNIST_5K, learning_rate=1e-4, decay=1.0, weight_decay=0.0)


class _StockChebConv(nn.Module):
    """torch-geometric's layer, in the place of ours."""

    def __init__(self, replaced: ChebConv) -> None:
        super().__init__()
        inputs, terms, maps = replaced.weight.shape
        self.conv = torch_geometric.nn.ChebConv(inputs, maps, terms, bias=False)

    def forward(self, x: Tensor, a: SparseMatrix) -> Tensor:
        edge_index = torch.stack([a.pattern.columns, a.pattern.rows])
        return self.conv(x.transpose(0, 1), edge_index, a.values, lambda_max=2.0).transpose(0, 1)


def deep_networks(device: str) -> dict[str, Epoch]:
    """GC32-P4-GC64-P4-FC512 three ways, and the classical CNN."""
    graphs = hierarchy(CONFIG, 0).graphs[:-1:2]
    stock, recurrence = classifier(CONFIG, 0), classifier(CONFIG, 0)
    stock.model.convs = nn.ModuleList(map(_StockChebConv, stock.model.convs))
    classifiers = {
        "stock": stock._replace(operators=graphs),
        "recurrence": recurrence._replace(operators=[scaled_laplacian(a, 2) for a in graphs]),
        "eigenbasis": classifier(CONFIG, 0),
        "classical CNN": classifier(CONFIG.override(network="cnn"), 0),
    }
    return {name: _step(each, device) for name, each in classifiers.items()}


def _step(network: Classifier, device: str) -> Epoch:
    every = torch.arange(BATCH)
    data = Data(x=torch.rand(BATCH, SIDE * SIDE), y=every % 10)
    problem = CONFIG.problem_on(data, Split(every, every, every))._replace(device=device)
    return ours.endless(ImageLearner(network, problem, BATCH, seed=0), CONFIG.trainer(problem))


def one_layer(operator: SparseMatrix | FourierBasis, nodes: int, device: str) -> Epoch:
    """GC10's layer, forward and backward."""
    fourier = isinstance(operator, FourierBasis)
    conv = SpectralConv(1, 10, nodes) if fourier else ChebConv(1, 10, CONFIG.degree)
    x = torch.rand(nodes, BATCH, 1, device=device)
    conv, operator = conv.to(x), operator.to(x)
    return lambda: conv(x, operator).square().sum().backward()
