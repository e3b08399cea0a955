"""One step of GraphSAGE on ever larger random graphs."""

from itertools import count

import torch
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from benchmarks import ours
from benchmarks.timing import Epoch
from reprolib.datasets.splits import Split
from reprolib.graph import Block, Sampler, adjacency
from reprolib.papers.graphsage.protocols import SAGE_NODES
from reprolib.training import Learner

MEAN_DEGREE = 20
FEATURES = 50
# Above this a step on the whole graph takes many seconds, and shows nothing new.
LARGEST_WHOLE = 10_000


def steps(nodes: int, device: str) -> dict[str, Epoch]:
    """A step on 512 sampled targets and, if the graph is small enough, one on all of it."""
    edge_index = to_undirected(torch.randint(nodes, (2, MEAN_DEGREE * nodes // 2)))
    x, everyone = torch.randn(nodes, FEATURES), torch.arange(nodes)
    data, config = Data(x, edge_index, y=everyone % 2), SAGE_NODES("random", inductive=False)
    targets = everyone[: max(nodes // config.batch_size, 1) * config.batch_size]
    split = Split(targets, everyone[:0], everyone[:0])
    problem = config.problem_on(data, split)._replace(device=device)
    learner, trainer = config.build(problem, 0), config.trainer(problem)
    # Each epoch takes one batch from a stream, so that the shuffling of all nodes is not timed.
    batches = learner.batches
    stream = (batch for _ in count() for batch in batches())
    learner.batches = lambda: [next(stream)]
    found = {"sampled": ours.endless(learner, trainer)}
    if nodes <= LARGEST_WHOLE:
        blocks = [Block.whole(Sampler(adjacency(edge_index, nodes)))] * config.layers
        everywhere = problem._replace(split=problem.split._replace(train=everyone))
        whole = Learner(learner.model, everywhere, lambda _: (x, blocks))
        found["whole"] = ours.endless(whole, trainer)
    return found
