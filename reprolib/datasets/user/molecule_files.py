"""A file of molecules as a table with a column of SMILES strings, whatever its format."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.dtypes import StringDType

from reprolib.datasets.user.columns import Reading, some
from reprolib.datasets.user.table import Table, key, parse, read_table, read_text
from reprolib.errors import ReprolibError


def read_molecule_table(
    path: Path, required: Sequence[str], reading: Reading
) -> tuple[Table, list[str] | None]:
    """With each molecule's title, which may be empty, if the format has titles."""
    column, suffix = reading.columns.smiles, Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".sdf", ".sd", ".mol", ".smi", ".smiles"):
        return read_table(path, [column, *required], reading.encoding), None
    text = read_text(path, reading.encoding)
    if suffix in (".sdf", ".sd", ".mol"):
        rows, titles = _sdf(text, column)
        hint = f"Its records have {some(list(rows)[1:], 12) or 'no fields'}."
    elif key(column) in re.findall(r"[^\s,;\"]+", key(text).partition("\n")[0]):
        return parse(path, text, [column, *required]), None
    else:
        rows, titles = _smi(text, column, required)
        hint = "It has no header, so name a column by its number, as in --target 2."
    if rows.empty:
        raise ReprolibError(f"{path} has no molecule.")
    cells = np.strings.strip(np.array(rows.fillna("").to_numpy().tolist(), StringDType()))
    table = Table(path, list(rows), cells, rows.index.to_numpy())
    if missing := [name for name in required if not table.has(name)]:
        raise ReprolibError(f"{path} has no {some(missing)}. {hint}")
    return table, titles


def _sdf(text: str, column: str) -> tuple[pd.DataFrame, list[str]]:
    """A row for each record, under the number of its first line, and a column for each field."""
    from rdkit import Chem, rdBase  # Training on other data must work without it.

    supplier, rows, titles, line = Chem.SDMolSupplier(), {}, [], 1
    with rdBase.BlockLogs():
        supplier.SetData(text)
        for place in range(len(supplier)):
            molecule, record = supplier[place] or Chem.Mol(), supplier.GetItemText(place)
            # The structure overrules a field that is named as the column of SMILES strings is.
            names = [name for name in molecule.GetPropNames() if key(name) != key(column)]
            fields = {name: molecule.GetProp(name) for name in names}
            rows[line] = {column: Chem.MolToSmiles(molecule), **fields}
            titles.append(record.partition("\n")[0].strip())
            line += record.count("\n")
    return pd.DataFrame(list(rows.values()), index=list(rows)), titles


def _smi(text: str, column: str, required: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """A title follows the SMILES string. It may have spaces, unless columns are asked for."""
    lines = pd.Series(dict(enumerate(text.split("\n"), 1))).str.strip()
    lines = lines[(lines != "") & ~lines.str.startswith("#")]
    tabbed = lines.str.contains("\t").all()
    rows = lines.str.split("\t" if tabbed else None, n=-1 if tabbed or required else 1, expand=True)
    rows.columns = [str(place + 1) if place else column for place in range(rows.shape[1])]
    titled = "2" in rows and "2" not in required
    return rows, rows["2"].fillna("").str.strip().tolist() if titled else [""] * len(rows)
