"""Which examples train, which validate and which test. Every split is in ``SPLITS``."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split
from torch import Generator, Tensor
from torch.nn.functional import one_hot
from torch_geometric.data import Data

from reprolib.datasets.files import files_of
from reprolib.datasets.molecule_groups import scaffolds
from reprolib.errors import ReprolibError
from reprolib.seeds import generator

MASKS = ("train_mask", "val_mask", "test_mask")
FOLDS = {"5-fold": 5, "5-fold-in-order": 5, "10-fold": 10}
SCAFFOLD_SHARES = (0.8, 0.1, 0.1)
# Planetoid's training nodes in each class, and its validation and test nodes.
PER_CLASS, VALIDATED, TESTED = 20, 500, 1000
UNVALIDATED = ("standard", "nell-500")


class Split(NamedTuple):
    """Three disjoint vectors of indices."""

    train: Tensor
    validation: Tensor
    test: Tensor


def make_split(
    name: str, data: Data, seed: int, dataset: str = "", groups: Tensor | None = None
) -> Split:
    """Split the examples that have a label.

    ``dataset`` is the data's name in the registry, if it has one. A split that is drawn keeps the
    examples of one of the ``groups`` together. One that is given loses the validation and test
    examples whose group is in an earlier part.
    """
    if ("graph" in data) != (name == "by-graph"):
        raise ReprolibError("The split by-graph is for ppi, which has no other.")
    if name == "errica":
        return _errica(dataset, seed)
    if groups is None or name == "scaffold":
        split = SPLITS[name](data, seed)
    elif name in ("given", "planetoid"):
        split = _given(data, seed, groups) if name == "given" else _planetoid(data, seed)
        split = _without_repeats(split, groups)
    else:
        split = _by_group(SPLITS[name], data.y, groups, seed)
    for part, rows, fewest in zip(
        Split._fields, split, (2, name not in UNVALIDATED, 1), strict=True
    ):
        if len(rows) < fewest:
            need = {
                "scaffold": " Each set needs scaffolds of its own, and all molecules without a "
                "ring share one.",
                "given": "",
            }.get(name, " A class needs 3 to appear in all three sets of the split 'random'.")
            raise ReprolibError(
                f"There are too few labelled examples: the split {name!r} leaves {len(rows)} for "
                f"the {part} set.{need}"
            )
    return split


def labelled(y: Tensor) -> Tensor:
    """Which examples have a class that is not negative, or some target that is not NaN."""
    return ~y.isnan().view(len(y), -1).all(dim=1) if y.is_floating_point() else y >= 0


def shuffled(index: Tensor, generator: Generator) -> Tensor:
    order = torch.randperm(len(index), generator=generator, device=generator.device)
    return index[order.to(index.device)]


def has_planetoid_split(data: Data) -> bool:
    if not all(name in data and data[name].dim() == 1 for name in MASKS):
        return False
    classes = int(_strata(data.y).max()) + 1
    return [int(data[name].sum()) for name in MASKS] == [PER_CLASS * classes, VALIDATED, TESTED]


def _random(data: Data, seed: int) -> Split:
    train, held = _hold_out(_labelled_rows(data.y), data.y, 2, generator(seed, "split"))
    return Split(train, *held)


def _given(data: Data, seed: int, groups: Tensor | None = None) -> Split:
    """The seeds go round the masks' columns. An empty part takes a fifth of the training set."""
    if "train_mask" not in data:
        raise ReprolibError("This data has no split of its own. Use the split 'random'.")
    known = labelled(data.y)
    masks = [data.get(name, torch.zeros_like(known)).view(len(known), -1) for name in MASKS]
    chosen = torch.stack([mask[:, seed % mask.size(1)].bool() & known for mask in masks])
    if (chosen.sum(dim=0) > 1).any():
        raise ReprolibError("The masks overlap: an example is in more than one part of the split.")
    train, *others = (mask.nonzero().flatten() for mask in chosen)
    empty = sum(not len(part) for part in others)
    drawn = train if groups is None else _firsts(train, groups)
    rest, held = _hold_out(drawn, data.y, empty, generator(seed, "split"))
    train, *held = (rest, *held) if groups is None else _followers([rest, *held], train, groups)
    return Split(train, *(part if len(part) else held.pop() for part in others))


def _masked(data: Data, seed: int) -> Split:
    return Split(*((data[name] & labelled(data.y)).nonzero().flatten() for name in MASKS))


def _planetoid(data: Data, seed: int) -> Split:
    if not has_planetoid_split(data):
        raise ReprolibError("Only cora, citeseer and pubmed have a Planetoid split.")
    return _masked(data, seed)


def _planetoid_random(data: Data, seed: int) -> Split:
    order = shuffled(_labelled_rows(data.y), generator(seed, "split"))
    classes = _strata(data.y)[order]
    rank = one_hot(classes).cumsum(dim=0).gather(1, classes[:, None]).flatten()
    rest = order[rank > PER_CLASS]
    return Split(order[rank <= PER_CLASS], rest[:VALIDATED], rest[VALIDATED:][:TESTED])


def _planetoid_unbalanced(data: Data, seed: int) -> Split:
    order = shuffled(_labelled_rows(data.y), generator(seed, "split"))
    few = PER_CLASS * (int(_strata(data.y).max()) + 1)
    return Split(*order.tensor_split([few, few + VALIDATED, few + VALIDATED + TESTED])[:3])


def _shares(parts: int, data: Data, seed: int, shuffle: bool = True) -> Split:
    """The last two of these equal parts validate and test."""
    rows = _labelled_rows(data.y)
    rows = shuffled(rows, generator(seed, "split")) if shuffle else rows
    return Split(*rows.tensor_split([(parts - held) * len(rows) // parts for held in (2, 1)]))


def _fold(name: str, data: Data, seed: int) -> Split:
    """Seeds go round the folds, and each new round draws new ones unless they are in order.

    A tenth of all examples is held out of the training folds, for validation.
    """
    rows, shuffle = _labelled_rows(data.y), not name.endswith("in-order")
    repeat, which = divmod(seed, FOLDS[name])
    classes = None if data.y.is_floating_point() else data.y[rows].numpy()
    kind = StratifiedKFold if shuffle and classes is not None else KFold
    folds = kind(FOLDS[name], shuffle=shuffle, random_state=repeat if shuffle else None)
    try:
        rest, test = list(folds.split(np.arange(len(rows)), classes))[which]
        held, strata = len(rows) // 10, None if classes is None else classes[rest]
        parts = train_test_split(rest, test_size=held, stratify=strata, random_state=seed)
    except ValueError as error:
        raise ReprolibError(f"There are too few labelled examples for {name}. {error}") from None
    return Split(*(rows[torch.from_numpy(part)] for part in (*parts, test)))


def _scaffold(data: Data, seed: int) -> Split:
    """Whole scaffolds, dealt out at random. Those over half a test set go first, so to training."""
    if "smiles" not in data:
        raise ReprolibError("The split 'scaffold' is for molecules that have SMILES strings.")
    rows = _labelled_rows(data.y)
    group = scaffolds(data.smiles)[rows]
    sizes, room = group.bincount().tolist(), [share * len(rows) for share in SCAFFOLD_SHARES]
    order = shuffled(group.unique(), generator(seed, "split")).tolist()
    order.sort(key=lambda each: sizes[each] <= room[2] / 2)
    part = [0] * len(sizes)
    for each in order:
        fits = [place for place in range(3) if sizes[each] <= room[place]]
        part[each] = fits[0] if fits else room.index(max(room))
        room[part[each]] -= sizes[each]
    return Split(*(rows[torch.tensor(part)[group] == place] for place in range(3)))


def _standard(data: Data, seed: int, holdout: bool = False) -> Split:
    """The published training and test sets. The first twelfth of the former may validate."""
    if "test_mask" not in data or "val_mask" in data or data.test_mask.dim() > 1:
        raise ReprolibError(
            "This split is for data that comes with one test set and no validation set, as mnist, "
            "20news and nell do."
        )
    parts = data.get("train_mask", ~data.test_mask), data.test_mask
    train, test = ((part & labelled(data.y)).nonzero().flatten() for part in parts)
    held = len(train) // 12 * holdout
    return Split(train[held:], train[:held], test)


def _nell_500(data: Data, seed: int) -> Split:
    """As many labels as NELL's validation set has. We lack those, so test nodes give theirs."""
    test = shuffled(_standard(data, seed).test, generator(seed, "split"))
    return Split(test[:VALIDATED], test[:0], test[VALIDATED:])


def _errica(dataset: str, seed: int) -> Split:
    """A published fold of Errica et al. (2020), with its holdout. Seeds go round the ten."""
    if not (files := files_of(f"errica-{dataset}")):
        raise ReprolibError(
            "Only nci1, proteins, enzymes and imdb-binary have Errica's folds. Use 10-fold."
        )
    folds = json.loads(files[0].fetch().read_bytes())
    fold = folds[seed % len(folds)]
    (holdout,) = fold["model_selection"]
    return Split(*map(torch.tensor, (holdout["train"], holdout["validation"], fold["test"])))


Draw = Callable[[Data, int], Split]
SPLITS: dict[str, Draw] = {
    "random": _random,
    "given": _given,
    "scaffold": _scaffold,
    "thirds": partial(_shares, 3),
    "tenths": partial(_shares, 10),
    "tenths-in-order": partial(_shares, 10, shuffle=False),
    "planetoid": _planetoid,
    "planetoid-random": _planetoid_random,
    "planetoid-unbalanced": _planetoid_unbalanced,
    "by-graph": _masked,
    **{name: partial(_fold, name) for name in FOLDS},
    "standard": _standard,
    "holdout": partial(_standard, holdout=True),
    "nell-500": _nell_500,
}
# Errica's folds are read from a file that belongs to a named data set.
SPLIT_NAMES = (*SPLITS, "errica")


def _by_group(draw: Draw, y: Tensor, groups: Tensor, seed: int) -> Split:
    """Each group's first example is drawn, and the others follow it."""
    rows = _labelled_rows(y)
    firsts = _firsts(rows, groups)
    parts = draw(Data(y=y[firsts], edge_index=rows.new_zeros(2, 0)), seed)
    return Split(*_followers([firsts[part] for part in parts], rows, groups))


def _firsts(rows: Tensor, groups: Tensor) -> Tensor:
    return rows[np.unique(groups[rows].numpy(), return_index=True)[1]]


def _followers(parts: list[Tensor], rows: Tensor, groups: Tensor) -> list[Tensor]:
    """For each part, all the rows of its groups."""
    return [rows[torch.isin(groups[rows], groups[part])] for part in parts]


def _without_repeats(split: Split, groups: Tensor) -> Split:
    train, validation, test = split
    validation = validation[~torch.isin(groups[validation], groups[train])]
    test = test[~torch.isin(groups[test], groups[torch.cat([train, validation])])]
    return Split(train, validation, test)


def _hold_out(
    rows: Tensor, y: Tensor, fifths: int, generator: Generator
) -> tuple[Tensor, list[Tensor]]:
    """Deal each class out in rounds of five. Its first example always stays for training."""
    rows = shuffled(rows, generator)
    classes, order = _strata(y)[rows].sort(stable=True)
    turn = (torch.arange(len(rows)) - torch.searchsorted(classes, classes)) % 5
    held = [rows[order][turn == 1 + part] for part in range(fifths)]
    return rows[order][(turn == 0) | (turn > fifths)], held


def _labelled_rows(y: Tensor) -> Tensor:
    return labelled(y).nonzero().flatten()


def _strata(y: Tensor) -> Tensor:
    """The classes, or for other targets one class."""
    return y.new_zeros(len(y), dtype=torch.long) if y.is_floating_point() else y
