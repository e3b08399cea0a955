"""Molecules that belong on one side of a split: forms of one parent, and those of one scaffold."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from itertools import chain, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from reprolib.caching import on_disk
from reprolib.datasets.spelling import standard_smiles
from reprolib.errors import ReprolibError

# Carbonate, cyanide, cyanate and thiocyanate.
INORGANIC = "OC(=O)O.C#N.OC#N.SC#N"
# The usual organic counter-ions and solvents, which may be larger than the parent.
COUNTER_IONS = (
    # Formate, acetate, trifluoroacetate, lactate, benzoate, gluconate, xinafoate and pamoate.
    "OC=O.CC(=O)O.OC(=O)C(F)(F)F.CC(O)C(=O)O.OC(=O)c1ccccc1.OCC(O)C(O)C(O)C(O)C(=O)O."
    "OC(=O)c1ccc2ccccc2c1O.OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O."
    # Oxalate, malonate, succinate, maleate or fumarate, malate, tartrate and citrate.
    "OC(=O)C(=O)O.OC(=O)CC(=O)O.OC(=O)CCC(=O)O.OC(=O)C=CC(=O)O.OC(=O)CC(O)C(=O)O."
    "OC(=O)C(O)C(O)C(=O)O.OC(=O)CC(O)(CC(=O)O)C(=O)O."
    # Mesylate, esylate, triflate, methyl sulfate, besylate, tosylate, napsylate and camsylate.
    "CS(=O)(=O)O.CCS(=O)(=O)O.OS(=O)(=O)C(F)(F)F.COS(=O)(=O)O.OS(=O)(=O)c1ccccc1."
    "Cc1ccc(cc1)S(=O)(=O)O.OS(=O)(=O)c1ccc2ccccc2c1.CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2."
    # Picrate, meglumine, tromethamine, choline and four amines.
    "Oc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O.CNCC(O)C(O)C(O)C(O)CO.NC(CO)(CO)CO.C[N+](C)(C)CCO."
    "NCCO.OCCNCCO.CCN(CC)CC.C1CCC(CC1)NC1CCCCC1."
    # Solvents.
    "CO.CCO.CC(C)O.CC(C)=O.CC#N.CS(C)=O.CN(C)C=O.CCOC(C)=O.ClCCl"
)
# Any other component looks like a counter-ion once it comes with more partners than this.
FEW_PARTNERS = 3


class Component(NamedTuple):
    """A connected part of a molecule, made neutral.

    Attributes:
        key: The first block of its InChIKey, which stereoisomers, isotopologues, charged forms and
            most tautomers share.
    """

    key: str
    smiles: str
    atoms: int
    has_carbon: bool


def identities(smiles: Sequence[str]) -> Tensor:
    """One number for each molecule however it is spelt. Stereoisomers have the same."""
    return _numbered(_forms(tuple(smiles), scaffold=False))


def parents(smiles: Sequence[str]) -> Tensor:
    """One number for each parent, which its salts, solvates and charged forms share."""
    return _numbered(_parents(tuple(smiles)))


def scaffolds(smiles: Sequence[str]) -> Tensor:
    """One number for each scaffold of Bemis and Murcko, which is that of the parent."""
    return _numbered(_forms(_parents(tuple(smiles)), scaffold=True))


def _numbered(forms: Sequence[str]) -> Tensor:
    return torch.from_numpy(np.unique_inverse(forms).inverse_indices)


@lru_cache(maxsize=2)
def _forms(smiles: tuple[str, ...], scaffold: bool) -> list[str]:
    return on_disk(_canonical_forms)(smiles, scaffold, version("rdkit"))


@lru_cache(maxsize=2)
def _parents(smiles: tuple[str, ...]) -> tuple[str, ...]:
    """Each molecule's parent, as one string for all its forms. An inorganic salt is its own."""
    spellings = standard_smiles([INORGANIC, COUNTER_IONS, *smiles])
    if "" in spellings:
        raise ReprolibError(f"RDKit cannot read {smiles[spellings.index('') - 2]!r} as a molecule.")
    inorganic, usual, *molecules = on_disk(_components)(spellings, version("rdkit"))
    minerals, counter_ions = ({part.key for part in each} for each in (inorganic, usual))
    organic = [
        [part for part in each if part.has_carbon and part.key not in minerals]
        for each in molecules
    ]
    candidates = [
        [part for part in each if part.key not in counter_ions] or each for each in organic
    ]
    partners = defaultdict(set)
    for one, other in chain.from_iterable(permutations(each, 2) for each in candidates):
        partners[one.key].add(other.key)

    def rank(part: Component) -> tuple[int, int]:
        return max(len(partners[part.key]), FEW_PARTNERS), -part.atoms

    chosen = [
        [min(some, key=rank)] if some else whole
        for some, whole in zip(candidates, molecules, strict=True)
    ]
    keys = [".".join(part.key for part in each) for each in chosen]
    spellings = [".".join(part.smiles for part in each) for each in chosen]
    return tuple(pd.Series(spellings).groupby(keys).transform("first"))


def _components(smiles: list[str], rdkit_version: str) -> list[list[Component]]:
    """Each molecule's different components, in the order of their keys."""
    from rdkit import Chem, rdBase  # Training on other data must work without it.
    from rdkit.Chem.MolStandardize.rdMolStandardize import MetalDisconnector, Uncharger

    carbon, molecules = Chem.MolFromSmarts("[#6]"), []
    with rdBase.BlockLogs():
        metals, charges = MetalDisconnector(), Uncharger()
        for molecule in map(Chem.MolFromSmiles, smiles):
            found = {}
            for part in Chem.GetMolFrags(metals.Disconnect(molecule), True, False):
                neutral = charges.uncharge(part)
                text, atoms = Chem.MolToSmiles(neutral), neutral.GetNumHeavyAtoms()
                # There is no InChI for a polymer's dummy atoms.
                key = Chem.MolToInchiKey(neutral)[:14] or text
                found[key] = Component(key, text, atoms, neutral.HasSubstructMatch(carbon))
            molecules.append(sorted(found.values()))
    return molecules


def _canonical_forms(smiles: tuple[str, ...], scaffold: bool, rdkit_version: str) -> list[str]:
    from rdkit import Chem, rdBase

    forms = []
    with rdBase.BlockLogs():
        from rdkit.Chem.Scaffolds.MurckoScaffold import GetScaffoldForMol

        for text in smiles:
            # A complex may not be a valid molecule once its metal is taken out.
            molecule = Chem.MolFromSmiles(text) or Chem.Mol()
            Chem.RemoveStereochemistry(molecule)
            part = GetScaffoldForMol(molecule) if scaffold else molecule
            forms.append(Chem.MolToSmiles(part, isomericSmiles=False))
    return forms
