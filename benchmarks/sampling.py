"""One step of GraphSAGE on ever larger random graphs."""

from itertools import chain, count

import torch
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from benchmarks.peers import Epoch
from reprolib.datasets.splits import Split
from reprolib.experiments.graphsage import SageRecipe, Training
from reprolib.experiments.inductive import supervised_loss
from reprolib.graph import Block

MEAN_DEGREE = 20
FEATURES = 50
# Above this a step on the whole graph takes many seconds, and shows nothing new.
LARGEST_WHOLE = 10_000


def steps(nodes: int, device: str) -> dict[str, Epoch]:
    """A step on 512 sampled targets and, if the graph is small enough, one on all of it."""
    edge_index = to_undirected(torch.randint(nodes, (2, MEAN_DEGREE * nodes // 2), device=device))
    x, everyone = torch.randn(nodes, FEATURES, device=device), torch.arange(nodes, device=device)
    data, recipe = Data(x, edge_index, y=everyone % 2), SageRecipe("random", inductive=False)
    whole_batches = everyone[: max(nodes // recipe.batch_size, 1) * recipe.batch_size]
    training = Training(recipe, data, Split(whole_batches, everyone[:0], everyone[:0]), 0)
    losses = chain.from_iterable(training.supervised_losses() for _ in count())
    found: dict[str, Epoch] = {"sampled": lambda: training.step(next(losses))}
    if nodes <= LARGEST_WHOLE:
        blocks = [Block.whole(training.whole)] * recipe.layers
        found["whole"] = lambda: training.step(supervised_loss(training.model(x, blocks), data.y))
    return found
