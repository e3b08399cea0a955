"""Molecules as graphs of their heavy atoms, from SMILES strings."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.caching import on_disk
from reprolib.datasets.files import read_npz
from reprolib.datasets.spelling import standard_smiles
from reprolib.errors import ReprolibError

ELEMENTS = (
    "C N O S F Si P Cl Br Mg Na Ca Fe As Al I B V K Tl Yb Sb Sn Ag Pd Co Se Ti Zn H Li Ge Cu Au "
    "Ni Cd In Mn Zr Cr Pt Hg Pb"
)
# Those that SMILES can write without brackets.
ORGANIC_SUBSET = "B C N O P S F Cl Br I"
# Element, degree, hydrogens, implicit valence and aromaticity: what Neural FP's authors use.
BASIC_FEATURES = 62
# The column that follows those holds the formal charge.
CHARGE = BASIC_FEATURES


def read(path: Path, target: str | None = None, rows: int | None = None) -> Data:
    """A table with a ``smiles`` column. Without a ``target``, each numeric column is a label."""
    table = pd.read_csv(path, nrows=rows)
    targets = table[target] if target else table.select_dtypes("number")
    return from_smiles(table.smiles.fillna("").tolist(), torch.tensor(targets.to_numpy()).float())


def freesolv(path: Path) -> Data:
    """Molecules and their measured hydration free energies in kcal/mol."""
    arrays = read_npz(path)
    return from_smiles(arrays["smiles"].tolist(), torch.from_numpy(arrays["energy"]).float())


def from_smiles(smiles: Sequence[str], y: Tensor, as_spelt: bool = True) -> Data:
    """The disjoint union of the molecules, with their rows of ``y``.

    A string that is no molecule is left out with its target, and named in ``rejected``.

    The papers take a molecule ``as_spelt``: its atoms keep their order, and one in brackets has no
    implicit hydrogens. Otherwise all its spellings give the same tensors.
    """
    texts = [text.strip() for text in smiles] if as_spelt else standard_smiles(smiles)
    sizes, atoms, bonds = map(torch.from_numpy, on_disk(_parse)(texts, ELEMENTS, version("rdkit")))
    kept = sizes > 0
    if not kept.any():
        raise ReprolibError(f"RDKit can read none of these {len(texts)} SMILES strings.")
    ends, kinds = bonds[:, :2].T, bonds[:, 2:].float()
    return Data(
        x=_atom_features(atoms, as_spelt),
        edge_index=torch.stack([ends, ends.flip(0)], dim=2).flatten(1),
        edge_attr=kinds.repeat_interleave(2, dim=0),
        batch=torch.repeat_interleave(sizes[kept]),
        y=y[kept],
        smiles=[text for text, keep in zip(texts, kept, strict=True) if keep],
        rejected=[
            f"row {row + 1}: {smiles[row].strip()!r}" for row in np.flatnonzero(~kept).tolist()
        ],
    )


def _atom_features(atoms: Tensor, as_spelt: bool) -> Tensor:
    element, degree, hydrogens, implicit, aromatic, charge, radicals, hybridisation = atoms.T
    if not as_spelt:
        # As if only those atoms were in brackets that must be. Canonical SMILES has a few more.
        slots = torch.tensor([ELEMENTS.split().index(each) for each in ORGANIC_SUBSET.split()])
        bare = torch.isin(element, slots) & (charge == 0) & (radicals == 0)
        implicit = hydrogens * (bare & ((aromatic == 0) | (element == ELEMENTS.index("C"))))

    def one_of(values: Tensor, slots: int) -> Tensor:
        return torch.eye(slots)[values.clamp(max=slots - 1)]

    return torch.column_stack(
        [
            *(one_of(element, 44), one_of(degree, 6), one_of(hydrogens, 5), one_of(implicit, 6)),
            *(aromatic, charge, radicals, one_of(hybridisation, 6)[:, :5]),
        ]
    )


def _parse(smiles: list[str], elements: str, rdkit_version: str) -> tuple[np.ndarray, ...]:
    """Each string's number of atoms, a row for each atom, and a row for each bond."""
    from rdkit import Chem, rdBase  # Training on other data must work without it.

    element = {symbol: slot for slot, symbol in enumerate(elements.split())}
    hybridisation = {"SP": 0, "SP2": 1, "SP3": 2, "SP3D": 3, "SP3D2": 4}
    orders = [Chem.BondType.names[name] for name in ("SINGLE", "DOUBLE", "TRIPLE", "AROMATIC")]
    sizes: list[int] = []
    atoms: list[tuple[int, ...]] = []
    bonds: list[tuple[int, ...]] = []
    for text in smiles:
        with rdBase.BlockLogs():
            molecule = Chem.MolFromSmiles(text) or Chem.Mol()
        sizes.append(molecule.GetNumAtoms())
        bonds += [
            (
                len(atoms) + bond.GetBeginAtomIdx(),
                len(atoms) + bond.GetEndAtomIdx(),
                *map(bond.GetBondType().__eq__, orders),
                bond.GetIsConjugated(),
                bond.IsInRing(),
            )
            for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
        ]
        atoms += [
            (
                element.get(atom.GetSymbol(), len(element)),
                atom.GetDegree(),
                atom.GetTotalNumHs(),
                atom.GetNumImplicitHs(),
                atom.GetIsAromatic(),
                atom.GetFormalCharge(),
                atom.GetNumRadicalElectrons(),
                hybridisation.get(atom.GetHybridization().name, len(hybridisation)),
            )
            for atom in map(molecule.GetAtomWithIdx, range(sizes[-1]))
        ]
    return np.array(sizes), *(np.array(rows, np.int64).reshape(-1, 8) for rows in (atoms, bonds))
