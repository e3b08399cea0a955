"""What a user should know before trusting a score."""

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.copies import copies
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


def of_split(config: Config, split: Split, data: Data, task: Task) -> list[str]:
    name = config.split
    notes = _of_masks(data) if name == "given" else []
    if name not in ("given", "planetoid", "by-graph") and "train_mask" in data:
        notes.append(f"The data's own split is not used, since the split is {name}.")
    if config.protocol.examples == "graphs" and (groups := copies(data)) is not None:
        notes.append(_of_copies(config, groups, split, data))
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


def _of_copies(config: Config, groups: Tensor, split: Split, data: Data) -> str:
    what = (
        "molecules repeat another, or are its stereoisomer, tautomer or salt"
        if "smiles" in data
        else "graphs are copies of another"
    )
    found = f"{len(groups) - len(groups.unique()):,} {what}."
    if leaked := int(torch.isin(groups[split.test], groups[split.train]).sum()):
        why = "A named data set keeps them" if config.registry_name else "Too few graphs differ"
        return (
            f"{found} {why}, so {leaked:,} of the first split's {len(split.test):,} test examples "
            "have a copy that is trained on."
        )
    if config.split not in ("given", "planetoid"):
        return f"{found} No test example has a copy that is trained on."
    left_out = labelled(data.y).index_fill(0, torch.cat(split), False)
    validation, test = (
        int((data[name].view(len(groups), -1)[:, 0] & left_out).sum()) if name in data else 0
        for name in MASKS[1:]
    )
    return (
        f"{found} The scores leave out {test:,} test and {validation:,} validation examples, "
        "which have a copy in an earlier part of the split."
    )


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
