"""What a user should know before trusting a score."""

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.molecule_groups import identities
from reprolib.datasets.splits import MASKS, Split, labelled
from reprolib.datasets.task import Task
from reprolib.training import Config

# The share of a part's examples that would have to change class for it to be like the training set.
LARGE_SHIFT = 0.2


def of_inputs(config: Config, data: Data) -> list[str]:
    notes = []
    if data.x is None and config.values.get("features") != "degree":
        stand_in = "its degree" if "batch" in data else "a position and its degree"
        notes.append(f"The nodes have no features, so each gets {stand_in}.")
    if config.values.get("self_loops") is False:
        loops = int((data.edge_index[0] == data.edge_index[1]).sum())
        notes += [f"Self-loops are left out: {loops:,}."] * bool(loops)
    return notes


def of_split(name: str, split: Split, data: Data, task: Task) -> list[str]:
    notes = _of_masks(data) if name == "given" else []
    if name not in ("given", "planetoid", "by-graph") and "train_mask" in data:
        notes.append(f"The data's own split is not used, since the split is {name}.")
    if "smiles" in data and len((same := identities(data.smiles)).unique()) < len(same):
        notes.append(_of_repeats(same, split))
    # Planetoid's training sets are balanced on purpose.
    if task.kind == "classification" and not name.startswith("planetoid"):
        notes += _of_shift(split, data.y, task.targets[0].classes)
    return notes


def _of_masks(data: Data) -> list[str]:
    known, used, notes = labelled(data.y), torch.zeros(len(data.y), dtype=torch.bool), []
    for name in MASKS:
        mask = data.get(name, torch.zeros_like(used)).view(len(used), -1)[:, 0]
        used = used | mask
        if name != "train_mask" and not (mask & known).any():
            part = name.removesuffix("_mask")
            notes.append(f"The split has no labelled {part} row, so a fifth of train is held out.")
    if unused := int((known & ~used).sum()):
        notes.append(f"{unused:,} labelled examples are in no part of the given split.")
    return notes


def _of_repeats(identity: Tensor, split: Split) -> str:
    repeats = (
        f"{len(identity) - len(identity.unique()):,} rows repeat a molecule or its stereoisomer"
    )
    if leaked := int(torch.isin(identity[split.test], identity[split.train]).sum()):
        return f"Warning: {repeats}. {leaked:,} test rows are also trained on, which flatters them."
    return f"{repeats}. No test molecule is also trained on."


def _of_shift(split: Split, y: Tensor, classes: list[str]) -> list[str]:
    train, *others = (y[part].bincount(minlength=len(classes)) / len(part) for part in split)
    notes = []
    for name, part, shares in zip(Split._fields[1:], split[1:], others, strict=True):
        if not len(part):
            continue
        gap, which = (shares - train).abs().max(dim=0)
        # A small part differs by chance, by about a half over the root of its size.
        if (shares - train).abs().sum() / 2 > LARGE_SHIFT and gap > 1.5 / len(part) ** 0.5:
            notes.append(
                f"Warning: the classes shift. {classes[which]!r} is {shares[which]:.0%} of the "
                f"{name} set and {train[which]:.0%} of the training set, so that set may mislead."
            )
    return notes
