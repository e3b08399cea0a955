"""From a file to its text. The extension says what it is."""

import gzip
from pathlib import Path

import pandas as pd

from reprolib.errors import ReprolibError

UTF_8 = "utf-8-sig"


def _workbook(path: Path) -> str:
    cells = pd.read_excel(path, header=None, dtype=object, na_filter=False, engine="openpyxl")
    return cells.to_csv(header=False, index=False, lineterminator="\n")


def _parquet(path: Path) -> str:
    table = pd.read_parquet(path, dtype_backend="numpy_nullable")
    return table.to_csv(index=any(table.index.names), lineterminator="\n")


TABLES = {".xlsx": _workbook, ".parquet": _parquet}


def read_text(path: Path, encoding: str = UTF_8) -> str:
    suffix = path.suffix.lower()
    try:
        if suffix in TABLES:
            text = TABLES[suffix](path)
        else:
            with (gzip.open if suffix == ".gz" else open)(path, "rt", encoding=encoding) as file:
                text = file.read().removeprefix("\N{BOM}")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ReprolibError(
            f"{path}, line {line}: this is not {'UTF-8' if encoding == UTF_8 else encoding} text. "
            "Name its encoding, as in --encoding cp1252, or save it as 'CSV UTF-8'. "
            "A file that is no text needs the extension .gz, .xlsx or .parquet."
        ) from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        cause = getattr(error, "strerror", None) or error
        raise ReprolibError(f"Cannot read {path}: {cause}.") from None
    if not text or text.isspace():
        raise ReprolibError(f"{path}, line 1: the file is empty.")
    return text
