"""Which examples train, which validate and which test."""

import json
from typing import Literal, NamedTuple, get_args

import torch
from torch import Generator, Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.datasets.files import files_of
from reprolib.errors import ReprolibError

NodeSplit = Literal[
    "thirds", "tenths", "tenths-in-order", "planetoid", "planetoid-random", "planetoid-unbalanced"
]
GraphwiseSplit = Literal["by-graph"]
ImageSplit = Literal["standard", "holdout"]


class Split(NamedTuple):
    """Three disjoint vectors of indices."""

    train: Tensor
    validation: Tensor
    test: Tensor

    def to(self, device: torch.device | str) -> "Split":
        return Split(*(part.to(device) for part in self))


def make_split(name: str, data: Data, generator: Generator) -> Split:
    """Split the examples that have a label.

    - ``thirds``: at random, in three equal parts.
    - ``tenths``: at random, 80%, 10% and 10%.
    - ``tenths-in-order``: the same shares in the order of the file, whatever the seed.
    - ``planetoid``: the fixed split of Yang et al., with 20 training nodes a class.
    - ``planetoid-random``: at random, with the same numbers of nodes.
    - ``planetoid-unbalanced``: the same, but the training nodes are drawn regardless of class.
    - ``by-graph``: PPI's fixed split, with 20 graphs for training and two for each of the others.
    - ``standard``: the makers' training and test images, with none for validation.
    - ``holdout``: the same, but the first twelfth of the training images validate.
    """
    if ("graph" in data) != (name == "by-graph"):
        raise ReprolibError("The split by-graph is for ppi, which has no other.")
    if name == "planetoid":
        return _planetoid(data)
    if name == "by-graph":
        masks, known = (data.train_mask, data.val_mask, data.test_mask), ~data.y.isnan().any(dim=1)
        return Split(*((mask & known).nonzero().flatten() for mask in masks))
    if name in get_args(ImageSplit):
        train, test = ((data.test_mask == tested).nonzero().flatten() for tested in (False, True))
        held = len(train) // 12 if name == "holdout" else 0
        return Split(train[held:], train[:held], test)
    labelled = (data.y >= 0).nonzero().flatten()
    count = len(labelled)
    if name != "tenths-in-order":
        labelled = shuffled(labelled, generator)
    if name == "planetoid-random":
        return _like_planetoid(data, labelled)
    if name == "planetoid-unbalanced":
        few = 20 * (int(data.y.max()) + 1)
        return Split(*labelled.tensor_split([few, few + 500, few + 1500])[:3])
    if name == "thirds":
        return Split(*labelled.tensor_split([count // 3, 2 * count // 3]))
    return Split(*labelled.tensor_split([8 * count // 10, 9 * count // 10]))


def errica_fold(name: str, seed: int) -> Split:
    """A published fold of Errica et al. (2020), with its holdout. Seeds go round the ten."""
    if not files_of(name):
        raise ReprolibError("Only nci1, proteins, enzymes and imdb-binary have Errica's folds.")
    folds = json.loads(files_of(name)[0].fetch().read_bytes())
    fold = folds[seed % len(folds)]
    (holdout,) = fold["model_selection"]
    return Split(*map(torch.tensor, (holdout["train"], holdout["validation"], fold["test"])))


def shuffled(index: Tensor, generator: Generator) -> Tensor:
    order = torch.randperm(len(index), generator=generator, device=generator.device)
    return index[order.to(index.device)]


def _planetoid(data: Data) -> Split:
    if "train_mask" not in data or data.train_mask.dim() > 1:
        raise ReprolibError("Only cora, citeseer and pubmed have a Planetoid split.")
    masks = (data.train_mask, data.val_mask, data.test_mask)
    return Split(*(mask.nonzero().flatten() for mask in masks))


def _like_planetoid(data: Data, order: Tensor) -> Split:
    rank_in_class = one_hot(data.y[order]).cumsum(dim=0).gather(1, data.y[order, None]).flatten()
    train, rest = order[rank_in_class <= 20], order[rank_in_class > 20]
    return Split(train, rest[:500], rest[500:1500])
