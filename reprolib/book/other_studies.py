"""The leaderboard's cells beside those of other studies that tuned their methods."""

import pandas as pd

from reprolib.benchmark.leaderboard import leaderboard
from reprolib.figures.leaderboard import titled
from reprolib.study.claims import read_quoted

STUDIES = {"shchur": "Shchur", "luo": "Luo", "platonov": "Platonov", "errica": "Errica"}


def beside_ours() -> pd.DataFrame:
    """A row for each cell that one of them has, with ``ours`` and a column for each study."""
    quoted = read_quoted()
    theirs = quoted[quoted.paper.isin(STUDIES)].pivot(
        index=["dataset", "method"], columns="paper", values="published"
    )
    ours = titled(leaderboard()).rename(columns={"mean": "ours"})
    return ours.join(theirs, on=["dataset", "title"], how="inner").dropna(axis=1, how="all")
