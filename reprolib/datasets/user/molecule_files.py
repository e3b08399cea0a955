"""A file of molecules as a table with a column of SMILES strings, whatever its format."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.dtypes import StringDType

from reprolib.datasets.user.columns import Reading, read_ids, some
from reprolib.datasets.user.table import Table, key, read_table, read_text
from reprolib.errors import ReprolibError

SDF, SMI = (".sdf", ".sd", ".mol"), (".smi", ".smiles")


def read_molecule_table(
    path: Path, required: Sequence[str], reading: Reading
) -> tuple[Table, list[str]]:
    """With each row's id, or else its title, or else its SMILES string."""
    columns, suffix = reading.columns, Path(path.name.lower().removesuffix(".gz")).suffix
    text = read_text(path, reading.encoding) if suffix in SDF + SMI else ""
    top = key(text).partition("\n")[0]
    if not text or key(columns.smiles) in re.split(r"[,;\t]", top):
        table = read_table(path, [columns.smiles, *required], reading.encoding)
        ids = read_ids(table, columns.id) if table.has(columns.id) else table.text(columns.smiles)
        return table, ids.tolist()
    rows, titles = _sdf(text, columns.smiles) if suffix in SDF else _smi(text, reading, required)
    if rows.empty:
        raise ReprolibError(f"{path} has no molecule.")
    cells = np.strings.strip(np.array(rows.fillna("").to_numpy().tolist(), StringDType()))
    table = Table(path, list(rows), cells, rows.index.to_numpy())
    if missing := [name for name in required if not table.has(name)]:
        hint = " Without a header, columns go by number, as in --target 2." * (suffix in SMI)
        raise ReprolibError(f"{path} has no {some(missing)} among {some(table.names, 12)}.{hint}")
    ids = table.text(columns.id) if table.has(columns.id) else titles
    names = zip(ids, titles, table.text(columns.smiles), strict=True)
    return table, [given or title or smiles for given, title, smiles in names]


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


def _smi(text: str, reading: Reading, required: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """A title follows the SMILES string. It may have spaces, unless columns are asked for."""
    lines = pd.Series(dict(enumerate(text.split("\n"), 1))).str.strip()
    lines = lines[(lines != "") & ~lines.str.startswith("#")]
    column, first = reading.columns.smiles, "".join(lines[:1]).split()
    header = first if key(column) in map(key, first) else []
    tabbed = lines.str.contains("\t").all()
    # The extension of CXSMILES, between bars, belongs to the string before it.
    gap, most = r"\t" if tabbed else r"\s+(?![\s|])", -1 if tabbed or required or header else 1
    rows = (
        lines.iloc[1 if header else 0 :].str.split(gap, n=most, expand=True, regex=True).fillna("")
    )
    names = header or [column]
    rows.columns = [*names, *map(str, range(len(names) + 1, rows.shape[1] + 1))][: rows.shape[1]]
    titled = rows.shape[1] > 1 and key(rows.columns[1]) not in map(key, [column, *required])
    return rows, rows.iloc[:, 1].str.strip().tolist() if titled else [""] * len(rows)
