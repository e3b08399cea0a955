"""Splitting data in which some examples have no label."""

import torch
from torch import Generator, Tensor
from torch_geometric.data import Data

from reprolib.datasets.splits import Split, shuffled
from reprolib.errors import ReprolibError

MASKS = ("train_mask", "val_mask", "test_mask")


def labelled(y: Tensor) -> Tensor:
    """Which examples have a class that is not negative, or some target that is not NaN."""
    return ~y.isnan().view(len(y), -1).all(dim=1) if y.is_floating_point() else y >= 0


def strata(y: Tensor) -> Tensor:
    """The classes, or for measurements one class."""
    return y.new_zeros(len(y), dtype=torch.long) if y.is_floating_point() else y


def random_split(y: Tensor, generator: Generator) -> Split:
    """A fifth of each class for testing, a fifth for validation, and the rest for training."""
    rest, held = _hold_out(labelled(y).nonzero().flatten(), y, 2, generator)
    return Split(rest, *held)


def given_split(data: Data, seed: int, generator: Generator) -> Split:
    """The data's own masks. If they have several columns, the seeds go round those.

    Where validation or test has no labelled example, it takes a fifth of the training ones.
    """
    if "train_mask" not in data:
        raise ReprolibError("This data has no split of its own. Use the split 'random'.")
    known = labelled(data.y)
    masks = [data.get(name, torch.zeros_like(known)).view(len(known), -1) for name in MASKS]
    chosen = torch.stack([mask[:, seed % mask.size(1)].bool() & known for mask in masks])
    if (chosen.sum(dim=0) > 1).any():
        raise ReprolibError("The masks overlap: an example is in more than one part of the split.")
    train, *others = (mask.nonzero().flatten() for mask in chosen)
    train, held = _hold_out(train, data.y, sum(not len(part) for part in others), generator)
    return Split(train, *(part if len(part) else held.pop() for part in others))


def _hold_out(
    rows: Tensor, y: Tensor, fifths: int, generator: Generator
) -> tuple[Tensor, list[Tensor]]:
    """Deal each class out in rounds of five. Its first example always stays for training."""
    rows = shuffled(rows, generator)
    classes, order = strata(y)[rows].sort(stable=True)
    turn = (torch.arange(len(rows)) - torch.searchsorted(classes, classes)) % 5
    held = [rows[order][turn == 1 + part] for part in range(fifths)]
    return rows[order][(turn == 0) | (turn > fifths)], held
