"""What DCNN's paper compares it with on nodes: features alone, and the graph alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import scipy.sparse
import torch
from sklearn.svm import LinearSVC
from torch_geometric.data import Data

from reprolib.baselines.diffusion_kernels import exponent, kernel_vote, truncated_kernel
from reprolib.baselines.linear import best_on_validation, fit_and_score, liblinear_logistic
from reprolib.datasets import load
from reprolib.datasets.splits import Split
from reprolib.papers.dcnn.nodes import NodeProtocol
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training.metrics import class_scores, norms
from reprolib.training.seeds import stream_seed

NodeModel = Literal["l1", "l2", "ked", "kled"]
MODELS: tuple[NodeModel, ...] = ("l1", "l2", "ked", "kled")

# The grids of the authors' baseline_node_experiment.py and kernel.py.
LOGISTIC_GRID = [10.0**power for power in range(-3, 5)]
ALPHAS = [1, 0.1, 0.01]
SVM_GRID = [1e-7, 1e-5, 1e-3, 1e-1, 1e5]
SERIES_ORDER = 5


@dataclass(frozen=True)
class NodeBaseline(NodeProtocol):
    model: NodeModel = setting("l2", "paper", "logistic regression or a diffusion kernel")
    series: bool = setting(False, "paper", "a kernel as released: a cut series, fed to an SVM")


def candidates(settings: NodeBaseline, data: Data, split: Split, seed: int) -> Iterator[np.ndarray]:
    """Class scores for all nodes, once for each value on the model's grid."""
    labels, train = data.y.numpy(), split.train.numpy()
    state = stream_seed(seed, "training")
    if settings.model == "l1" or settings.model == "l2":
        features = scipy.sparse.csr_array(data.x.double().numpy())
        for c in LOGISTIC_GRID:
            yield fit_and_score(
                liblinear_logistic(settings.model, c, state), features, labels, train
            )
        return
    m = exponent(settings.model, data.edge_index, data.num_nodes)
    if not settings.series:
        yield from (kernel_vote(m, alpha, labels, train) for alpha in ALPHAS)
        return
    # In the released code α multiplies the whole series, so it only rescales C.
    rows = truncated_kernel(m, SERIES_ORDER)
    for c in SVM_GRID:
        svm = LinearSVC(C=c / data.num_nodes, dual=True, random_state=state)
        yield fit_and_score(svm, rows, labels, train)


def run(settings: NodeBaseline, seed: int, device: str) -> Outcome:
    data = load(settings.dataset)
    split = settings.draw_split(data, seed)
    scores = best_on_validation(candidates(settings, data, split, seed), data.y, split)
    return Outcome(class_scores(data.y, scores.argmax(axis=1), split))


def probe(settings: NodeBaseline) -> list[float]:
    """The size of the scores from the first three values of the grid, on a third of Cora."""
    data = load(settings.dataset).subgraph(torch.arange(900))
    fits = candidates(settings, data, settings.draw_split(data, 0), 0)
    return norms(islice(fits, 3))
