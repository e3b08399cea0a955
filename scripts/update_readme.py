"""Redraw the README's figure and rewrite its numbers, from the record."""

import hashlib
import re

import pandas as pd

from reprolib import paths
from reprolib.figures.scoreboard import differences, draw_differences
from reprolib.figures.style import use_style
from reprolib.report.scoreboard import headlines, scoreboard

README = paths.BOOK / "README.md"
FIGURE = paths.BOOK / "_static" / "differences.png"
RESULTS = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)


def results(board: pd.DataFrame) -> str:
    rows = [["Paper", "Its main result", "Theirs", "Ours", "Verdict", "In a line"], ["---"] * 6]
    for row in headlines(board).to_dict("records"):
        both = (format(row[name], row["spec"]) for name in ("published", "mean"))
        rows.append([row["name"], row["what"], *both, row["verdict"], row["reason"]])
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def digest(board: pd.DataFrame) -> str:
    """It is stored in the figure, so that a test can tell when that is out of date."""
    drawn = differences(board).round(2).join(board[["name", "verdict"]])
    return hashlib.sha256(drawn.to_csv(lineterminator="\n").encode()).hexdigest()


if __name__ == "__main__":
    board = scoreboard()
    use_style()
    draw_differences(board).savefig(FIGURE, dpi=110, metadata={"Comment": digest(board)})
    text = RESULTS.sub(results(board), README.read_text(encoding="utf-8"))
    README.write_text(text, encoding="utf-8")
