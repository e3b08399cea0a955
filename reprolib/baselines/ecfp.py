"""Extended-connectivity fingerprints, which RDKit calls Morgan's."""

from importlib.metadata import version

import numpy as np
import torch
from torch import Tensor

from reprolib.caching import on_disk


def ecfp_counts(smiles: list[str], radius: int, length: int) -> Tensor:
    """How many of each molecule's fragments hash to each place. ECFP proper is ``counts > 0``."""
    return torch.from_numpy(on_disk(_counts)(smiles, radius, length, version("rdkit")))


def _counts(smiles: list[str], radius: int, length: int, rdkit_version: str) -> np.ndarray:
    from rdkit import Chem, rdBase  # Training on other data must work without it.
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    count = GetMorganGenerator(radius, fpSize=length).GetCountFingerprintAsNumPy
    with rdBase.BlockLogs():
        return np.array([count(Chem.MolFromSmiles(text)) for text in smiles], dtype=np.int16)
