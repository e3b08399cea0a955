"""One SMILES string for each molecule, however it was spelt."""

from collections.abc import Sequence
from importlib.metadata import version

from reprolib.caching import on_disk


def standard_smiles(smiles: Sequence[str]) -> list[str]:
    """Canonical, with no atom maps or stereo marks. What RDKit cannot read becomes empty."""
    return on_disk(_standard)(list(smiles), version("rdkit"))


def _standard(smiles: list[str], rdkit_version: str) -> list[str]:
    from rdkit import Chem, rdBase  # Training on other data must work without it.

    # Databases differ on whether a sulfoxide is S=O or [S+][O-]. RDKit settles only nitro groups.
    separated = Chem.MolFromSmarts("[S,P,Se,As;+,+2]-[O-]")
    spellings = []
    with rdBase.BlockLogs():
        for text in smiles:
            molecule = Chem.MolFromSmiles(text) or Chem.Mol()
            Chem.RemoveStereochemistry(molecule)
            for atom in map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())):
                atom.SetAtomMapNum(0)
            while ends := molecule.GetSubstructMatch(separated):
                molecule.GetBondBetweenAtoms(*ends).SetBondType(Chem.BondType.DOUBLE)
                for atom, change in zip(map(molecule.GetAtomWithIdx, ends), (-1, 1), strict=True):
                    atom.SetFormalCharge(atom.GetFormalCharge() + change)
            # The parser keeps a hydrogen as an atom if it fixes a double bond's geometry.
            spellings.append(Chem.MolToSmiles(Chem.RemoveHs(molecule, sanitize=False)))
    return spellings
