"""LGCN on the protein networks, where it is tested on graphs that it has not seen."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.datasets import load
from reprolib.datasets.splits import GraphwiseSplit, Split, make_split, shuffled
from reprolib.experiments import inductive
from reprolib.experiments.lgcn import nadam
from reprolib.graph import SparseMatrix, adjacency, renormalized_adjacency
from reprolib.graph.subgraphs import among, grow
from reprolib.methods.lgcn import LGCN, Layer
from reprolib.study.experiment import Experiment, Outcome
from reprolib.study.settings import Settings, setting
from reprolib.training.metrics import accuracy
from reprolib.training.seeds import generator
from reprolib.training.trace import Trace


@dataclass(frozen=True)
class LgcnPpiRecipe(Settings):
    split: GraphwiseSplit = setting("by-graph", "paper", "which graphs train")
    hidden: int = setting(128, "paper", "channels of the first layer", 1)
    layers: int = setting(2, "paper", "LGCLs", 0, 20)
    growth: int = setting(32, "ours", "channels that an LGCL adds", 1)
    k: int = setting(64, "paper", "values selected for each feature", 1, 128)
    layer: Layer = setting("lgcl", "paper", "LGCLs, or GCN layers in their place")
    dropout: float = setting(0.0, "ours", "rate before each layer and filter", 0, 0.99)
    starts: int = setting(500, "paper", "nodes of one graph from which a sub-graph grows", 1)
    limit: int = setting(2000, "ours", "most nodes in a sub-graph", 1)
    learning_rate: float = setting(0.01, "ours", "the rate of Adam with Nesterov momentum", 1e-8)
    weight_decay: float = setting(5e-4, "paper", "L2 penalty on all parameters", 0)
    steps: int = setting(100, "ours", "sub-graphs to train on; the last weights are tested", 1)


def fit(
    recipe: LgcnPpiRecipe,
    data: Data,
    a_hat: SparseMatrix,
    split: Split,
    seed: int,
    trace: Trace | None = None,
) -> LGCN:
    shape = data.num_features, data.y.size(1), recipe.hidden, recipe.layers, recipe.growth
    model = LGCN(*shape, recipe.k, recipe.dropout, recipe.layer)
    model.reset_parameters(generator(seed, "weights"))
    optimiser = nadam(model.to(data.x), recipe.learning_rate, recipe.weight_decay)
    random = generator(seed, "training", data.x.device)
    trains = index_to_mask(split.train, data.num_nodes)
    for _ in range(recipe.steps):
        order = shuffled(split.train, random)
        starts = order[data.graph[order] == data.graph[order[0]]][: recipe.starts]
        nodes = grow(a_hat, starts, recipe.limit, generator=random)
        logits = model(data.x[nodes], model.operators(among(a_hat, nodes)), generator=random)
        labels = data.y[nodes[trains[nodes]]]
        # Summed over the labels, so that the penalty weighs as it does beside a cross-entropy.
        loss = labels.size(1) * inductive.supervised_loss(logits[trains[nodes]], labels)
        optimiser.zero_grad()
        loss.backward()
        if trace is not None:
            trace.add(loss, model)
        optimiser.step()
    return model.eval()


@torch.no_grad()
def predict(model: LGCN, data: Data, a_hat: SparseMatrix, nodes: Tensor) -> Tensor:
    """The logits of these nodes, from one whole graph at a time."""
    logits = torch.zeros_like(data.y)
    for graph in data.graph[nodes].unique():
        members = (data.graph == graph).nonzero().flatten()
        logits[members] = model(data.x[members], model.operators(among(a_hat, members)))
    return logits[nodes]


def _operator(data: Data) -> SparseMatrix:
    return renormalized_adjacency(adjacency(data.edge_index, data.num_nodes, dtype=data.x.dtype))


def run(recipe: LgcnPpiRecipe, seed: int, device: str) -> Outcome:
    """``label_accuracy`` is the share of all labels, present or absent, that are right."""
    data = load(recipe.dataset)
    split = make_split(recipe.split, data, generator(seed, "split")).to(device)
    a_hat = _operator(data.to(device))
    model = fit(recipe, data, a_hat, split, seed)
    validation, test = (predict(model, data, a_hat, part) for part in split[1:])
    truth = data.y[split.test].cpu()
    scores = {
        "micro_f1": inductive.score(test, truth),
        "validation": inductive.score(validation, data.y[split.validation]),
        "label_accuracy": accuracy(truth, test.cpu() > 0),
        "absent": 100 * (1 - truth.mean().item()),
    }
    return Outcome(scores, recipe.steps, {"test_size": len(split.test)})


def probe(recipe: LgcnPpiRecipe) -> Trace:
    (data, split), trace = inductive.small_multilabel_problem(recipe.dataset), Trace()
    brief = recipe.changed({"starts": 10, "limit": 40, "steps": 3})
    fit(brief, data, _operator(data), split, 0, trace)
    return trace


PPI = Experiment(
    "lgcn_ppi",
    "LGCN, and the same network with GCN layers, on PPI with a short schedule (Table 3)",
    run,
    {LgcnPpiRecipe("ppi"): 2, LgcnPpiRecipe("ppi", layer="gcn"): 2},
    probe,
    inductive.PROBE_CHANGES,
)
