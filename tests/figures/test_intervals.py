"""The same runs have the same interval in a figure and in a table."""

import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

from reprolib.figures.curves import plot_curve, plot_intervals
from reprolib.figures.tables import effects_table, scores_table

RUNS = pd.Series([3.0, -1, 4, 1, 5, 9, 2, 6, 5, 3])
SHARES = pytest.mark.parametrize("share", [0, 1 / 10, 1 / 3])


def numbers(html):
    cell = BeautifulSoup(html.data, "html.parser").select("td")[-1].text
    return [float(each) for each in re.findall(r"-?\d+\.\d+", cell.replace("−", "-"))]


def ends_in_scores_table(share):
    mean, reach = numbers(scores_table({"a": {"b": RUNS}}, "", test_share=share, decimals=6))
    return pytest.approx([mean - reach, mean + reach], abs=1e-5)


def ends_of_bar(axes):
    return axes.collections[0].get_segments()[0][:, 0].tolist()


@SHARES
def test_plotted_effects_end_where_their_table_does(share):
    axes = Figure().subplots()
    plot_intervals(axes, {"a": RUNS}, test_share=share)
    _, *ends = numbers(effects_table({"b": {"a": RUNS}}, "", share))
    assert np.round(ends_of_bar(axes), 1).tolist() == ends
    assert (ends[0] < 0) == (share == 1 / 3)


@SHARES
def test_a_band_ends_where_its_table_does(share):
    axes = Figure().subplots()
    runs = pd.concat(pd.DataFrame({"hops": hops, "accuracy": RUNS}) for hops in (1, 2))
    plot_curve(axes, runs, "hops", test_share=share)
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert [band.min(), band.max()] == ends_in_scores_table(share)
