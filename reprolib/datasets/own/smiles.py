"""Molecules, from a table of SMILES strings."""

from pathlib import Path

import numpy as np
import torch
from torch_geometric.data import Data

from reprolib.datasets.molecules import from_smiles
from reprolib.datasets.own.columns import (
    Columns,
    OwnData,
    one_line,
    read_ids,
    read_masks,
    read_target,
)
from reprolib.datasets.own.sheet import read_sheet
from reprolib.errors import ReprolibError

NAMED_ROWS = 20


def read_smiles(path: Path, target: str, columns: Columns) -> OwnData:
    """Without a column of ids, a molecule's id is its string."""
    sheet = read_sheet(path, [columns.smiles, target, *columns.renamed("id", "split")])
    smiles = one_line(sheet, columns.smiles).tolist()
    ids = read_ids(sheet, columns.id).tolist() if sheet.has(columns.id) else smiles
    try:
        parsed = from_smiles(smiles, torch.arange(len(smiles)))
    except ReprolibError as error:
        raise sheet.fault(0, str(error)) from None
    kept, notes = parsed.y, list[str]()
    if len(bad := np.setdiff1d(np.arange(len(smiles)), kept)):
        rows = [f"line {sheet.lines[row]}: {smiles[row]!r}" for row in bad[:NAMED_ROWS]]
        heading = f"Left out {len(bad):,} rows of {path} that RDKit cannot read as a molecule:"
        if len(bad) > NAMED_ROWS:
            rows.append("...")
        notes.append("\n  ".join([heading, *rows]))
    if repeats := len(kept) - len(set(parsed.smiles)):
        notes.append(f"{repeats:,} rows repeat a molecule, which can flatter the test score.")
    sheet = sheet.rows(kept.numpy())
    y, classes = read_target(sheet, target, notes)
    graphs = {name: parsed[name] for name in ("x", "edge_index", "edge_attr", "batch")}
    data = Data(y=y, **graphs, **read_masks(sheet, columns.split))
    return OwnData(path.stem, data, ids, classes, notes, kept)
