"""What a user should know before trusting a score."""

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.partial_labels import MASKS, labelled
from reprolib.datasets.splits import Split
from reprolib.datasets.user.columns import Feature, some
from reprolib.protocol.own.goal import Goal

# In fewer rows, whole numbers may all differ by chance.
FEWEST_ROWS = 20
# The share of a part's examples that would have to change class for it to be like the training set.
LARGE_SHIFT = 0.2
LOPSIDED = 0.9


def of_features(x: Tensor | None, features: list[Feature]) -> list[str]:
    if x is None or len(x) < FEWEST_ROWS:
        return []
    names = [each.name for each in features for _ in each.categories or [""]]
    head = x[:FEWEST_ROWS].sort(dim=0).values
    likely = ((head == head.round()).all(dim=0) & (head.diff(dim=0) > 0).all(dim=0)).nonzero()
    return [
        f"Warning: {repr(names[place]) if names else f'column {place} of x'} has a different whole "
        "number in every row, so it looks like an identifier. If it is one, leave it out"
        f"{' with --ignore' if names else ''}."
        for place in likely.flatten().tolist()
        if x[:, place].equal(x[:, place].round()) and len(x[:, place].unique()) == len(x)
    ]


def of_split(name: str, split: Split, data: Data, goal: Goal) -> list[str]:
    notes = _of_masks(data) if name == "given" else []
    if name != "given" and "train_mask" in data:
        notes.append(f"The data's own split is not used, since the split is {name}.")
    if "identity" in data:
        notes.append(_of_repeats(data.identity, split))
    if goal.kind == "classes":
        notes += _of_shift(split, data.y, goal.targets[0].classes)
    return notes


def of_predictions(values: Tensor, y: Tensor, goal: Goal) -> list[str]:
    """``values`` and ``y`` are those of all runs' test sets."""
    if goal.kind != "classes":
        return []
    classes, chosen = goal.targets[0].classes, values.argmax(dim=1).unique().tolist()
    never = [classes[each] for each in y.unique().tolist() if each not in chosen]
    share, commonest = (y.bincount() / len(y)).max(dim=0)
    advice = " Go by AUC or balanced accuracy, which --metric can also choose the epoch by."
    advice *= goal.metric == "accuracy"
    if never and len(chosen) == 1:
        return [
            f"Warning: every test example is predicted as {classes[chosen[0]]!r}, and "
            f"{some(never)} is never predicted.{advice}"
        ]
    if never:
        return [f"Warning: {some(never)} is never predicted in a test set.{advice}"]
    if share >= LOPSIDED and advice:
        return [f"Warning: {share:.0%} of the test examples are {classes[commonest]!r}.{advice}"]
    return []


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
        gap, which = (shares - train).abs().max(dim=0)
        # A small part differs by chance, by about a half over the root of its size.
        if (shares - train).abs().sum() / 2 > LARGE_SHIFT and gap > 1.5 / len(part) ** 0.5:
            notes.append(
                f"Warning: the classes shift. {classes[which]!r} is {shares[which]:.0%} of the "
                f"{name} set and {train[which]:.0%} of the training set, so that set may mislead."
            )
    return notes
