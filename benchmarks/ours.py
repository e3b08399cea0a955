"""reprolib's training paths. Each function returns one epoch with validation."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from benchmarks.peers import Epoch
from reprolib.datasets.splits import Split
from reprolib.experiments import dgcn, graphsage, lgcn, monet
from reprolib.experiments.dcnn import NodeRecipe
from reprolib.experiments.nodes import FullBatchRecipe, prepare, set_up
from reprolib.graph import SparseMatrix, adjacency, random_walk, renormalized_adjacency
from reprolib.methods import DCNN, GCN
from reprolib.methods.dcnn import with_constant
from reprolib.training.full_batch import FullBatch
from reprolib.training.hinge import fit_hinge


def cut(data: Data, split: Split, recipe: FullBatchRecipe) -> Epoch:
    """What ``reprolib train`` runs."""
    training = set_up(recipe, prepare(recipe, data), split, 0)
    return lambda: (training.step(), training.validation_loss())


def whole(data: Data, split: Split, recipe: FullBatchRecipe) -> Epoch:
    """The same without the cut to the receptive field."""
    model = recipe.model(data.num_features, int(data.y.max()) + 1).to(data.x)
    features, operator, labels = prepare(recipe, data)
    rates = recipe.learning_rate, recipe.weight_decay
    training = FullBatch(
        model, lambda nodes: lambda: model(features, operator)[nodes], labels, split, *rates
    )
    return lambda: (training.step(), training.validation_loss())


def on_random_graph(nodes: int, device: str) -> Epoch:
    """Figure 2 of the GCN paper: 2N random edges, X = I, 32 units, and a loss on every node."""
    edge_index = to_undirected(torch.randint(nodes, (2, 2 * nodes), device=device))
    a_hat = renormalized_adjacency(adjacency(edge_index, nodes))
    x = SparseMatrix.diagonal(torch.ones(nodes, device=device))
    model = GCN(nodes, 2, hidden_channels=32, dropout=0).to(device)
    everyone = torch.arange(nodes, device=device)
    split = Split(everyone, everyone[:0], everyone[:0])
    return FullBatch(model, lambda _: lambda: model(x, a_hat), everyone % 2, split, 0.01, 0).step


def two_branches(data: Data, split: Split, recipe: dgcn.DgcnRecipe) -> Epoch:
    """What ``reprolib train dgcn`` runs. The second loss needs every node."""
    training = dgcn.Training(recipe, data, split, 0)
    return lambda: (training.step(), training.logits())


def sub_graphs(data: Data, split: Split, recipe: lgcn.LgcnRecipe) -> Epoch:
    """What ``reprolib train lgcn`` runs."""
    training = lgcn.Training(recipe, data, split, 0)
    return lambda: (training.step(), training.accuracy(training.validation))


def all_nodes(data: Data, split: Split, recipe: lgcn.LgcnRecipe) -> Epoch:
    """The same on the whole graph."""
    return sub_graphs(data, split, recipe.changed({"subgraph": "whole"}))


def patches(data: Data, split: Split, recipe: monet.MonetRecipe) -> Epoch:
    """What ``reprolib train monet`` runs, if it validated after every epoch."""
    training, _ = monet.set_up(recipe, data, split, 0)
    return lambda: (training.step(), training.validation_loss())


def sampled(data: Data, split: Split, recipe: graphsage.SageRecipe) -> Epoch:
    """What ``reprolib train graphsage`` runs, if it validated after every epoch."""
    training = graphsage.Training(recipe, data, split, 0)

    def epoch() -> None:
        for loss in training.supervised_losses():
            training.step(loss)
        training.embeddings(split.validation, training.whole)

    return epoch


def dcnn_sparse(data: Data, split: Split, recipe: NodeRecipe) -> Epoch:
    """What ``reprolib train dcnn`` runs: rows of a P*X that was computed once."""
    model = DCNN(data.num_features, int(data.y.max()) + 1).to(data.x)
    diffused = model.diffuse(data.x, data.edge_index)
    return _dcnn_epoch(model, lambda nodes: diffused.index_select(0, nodes), data, split, recipe)


def dcnn_dense(data: Data, split: Split, recipe: NodeRecipe) -> Epoch:
    """The paper's way, in PyTorch: each minibatch multiplies its rows of a dense P* by X."""
    model = DCNN(data.num_features, int(data.y.max()) + 1).to(data.x)
    p = random_walk(adjacency(data.edge_index, data.num_nodes))
    powers = model.conv.diffuse(torch.eye(data.num_nodes, device=data.x.device), p)
    x = with_constant(data.x)
    return _dcnn_epoch(model, lambda nodes: powers.index_select(0, nodes) @ x, data, split, recipe)


def _dcnn_epoch(
    model: DCNN, rows: Callable[[Tensor], Tensor], data: Data, split: Split, recipe: NodeRecipe
) -> Epoch:
    return lambda: fit_hinge(
        model,
        lambda nodes: model.classify(rows(nodes)),
        data.y,
        split,
        torch.Generator(),
        learning_rate=recipe.learning_rate,
        batch_size=recipe.batch_size,
        max_epochs=1,
        window=recipe.window,
        validation_step=False,
    )
