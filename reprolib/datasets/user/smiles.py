"""Molecules, from a table of SMILES strings or an SDF file."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.datasets.molecules import from_smiles
from reprolib.datasets.user.columns import RawData, Reading, one_line, read_masks
from reprolib.datasets.user.molecule_files import read_molecule_table
from reprolib.datasets.user.targets import read_targets
from reprolib.errors import ReprolibError

NAMED_ROWS = 20
# RDKit stops at a space or a strange letter, and takes what it has read for the molecule.
# Only the extension of CXSMILES, between bars, may follow a space.
WHOLE = re.compile(r"[!-~]+( \|[ -~]*\|)?")


def read_smiles(path: Path, reading: Reading) -> RawData:
    """Without a column of ids, a molecule's id is its title, or else its string."""
    columns = reading.columns
    required = [*reading.targets, *columns.renamed("id", "split")] if reading.trains else []
    table, ids = read_molecule_table(path, [*required, *reading.required], reading)
    smiles = one_line(table, columns.smiles).tolist()
    try:
        data, kept = molecules_of(smiles)
    except ReprolibError as error:
        raise table.fault(0, str(error)) from None
    raw = RawData(path.stem, data, ids, kept=kept, origin="smiles", columns=columns)
    if len(bad := np.setdiff1d(np.arange(len(smiles)), kept)):
        rows = [f"line {table.lines[row]}: {smiles[row] or ids[row]!r}" for row in bad[:NAMED_ROWS]]
        heading = f"Left out {len(bad):,} rows of {path} that RDKit cannot read as one molecule:"
        raw.notes.append("\n  ".join([heading, *rows, *["..."] * (len(bad) > NAMED_ROWS)]))
    if reading.trains:
        table = table.rows(kept.numpy())
        data.y, raw.targets = read_targets(table, reading, raw.notes, of_molecules=True)
        data.update(read_masks(table, columns.split))
    return raw


def molecules_of(smiles: Sequence[str]) -> tuple[Data, Tensor]:
    """The molecules, with no targets, and which of the strings they are."""
    whole = [text if WHOLE.fullmatch(text) else "" for text in smiles]
    parsed = from_smiles(whole, torch.arange(len(smiles)), as_spelt=False)
    parts = ("x", "edge_index", "edge_attr", "batch", "smiles")
    return Data(**{name: parsed[name] for name in parts}), parsed.y
