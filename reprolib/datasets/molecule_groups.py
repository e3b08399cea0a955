"""Molecules that belong on one side of a split: repeats, and those that share a scaffold."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version

import numpy as np
import torch
from torch import Tensor

from reprolib.caching import on_disk


def identities(smiles: Sequence[str]) -> Tensor:
    """One number for each molecule however it is spelt. Stereoisomers have the same."""
    return _groups(tuple(smiles), scaffold=False)


def scaffolds(smiles: Sequence[str]) -> Tensor:
    """One number for each scaffold of Bemis and Murcko."""
    return _groups(tuple(smiles), scaffold=True)


@lru_cache(maxsize=2)
def _groups(smiles: tuple[str, ...], scaffold: bool) -> Tensor:
    return torch.from_numpy(on_disk(_by_canonical_form)(smiles, scaffold, version("rdkit")))


def _by_canonical_form(smiles: tuple[str, ...], scaffold: bool, rdkit_version: str) -> np.ndarray:
    from rdkit import Chem, rdBase  # Training on other data must work without it.

    forms = []
    with rdBase.BlockLogs():
        from rdkit.Chem.Scaffolds.MurckoScaffold import GetScaffoldForMol

        for molecule in map(Chem.MolFromSmiles, smiles):
            Chem.RemoveStereochemistry(molecule)
            part = GetScaffoldForMol(molecule) if scaffold else molecule
            forms.append(Chem.MolToSmiles(part, isomericSmiles=False))
    return np.unique_inverse(forms).inverse_indices
