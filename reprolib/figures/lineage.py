"""How the methods descend from one another."""

import pandas as pd
from matplotlib.figure import Figure

from reprolib.figures.style import BLACK, GREY, look, panels

# Each method's place across the page, its idea, and the methods that it answers.
LINEAGE = {
    "Spectral Network": (1.0, "a free weight for each\nof the frequencies", []),
    "Neural FP": (3.9, "sum, with a matrix\nfor each degree", []),
    "ChebNet": (1.0, "a polynomial of\nthe Laplacian", ["Spectral Network"]),
    "DCNN": (2.95, "what a random\nwalk sees", []),
    "PATCHY-SAN": (4.45, "put neighbours\nin order", ["Neural FP"]),
    "GCN": (1.0, "one hop,\nrenormalised", ["ChebNet"]),
    "MoNet": (2.3, "give neighbours\npositions", ["GCN", "DCNN"]),
    "GraphSAGE": (3.6, "draw a sample\nof neighbours", ["DCNN"]),
    "AGCN": (-0.1, "learn the\ngraph", ["ChebNet"]),
    "DGCN": (1.3, "two views\nmust agree", ["GCN"]),
    "LGCN": (3.0, "sort each\nfeature", ["GCN", "PATCHY-SAN"]),
}
# These arrows turn a corner, to pass the boxes between their ends.
ELBOWS = {
    ("ChebNet", "AGCN"): "angle,angleA=0,angleB=90,rad=25",
    ("PATCHY-SAN", "LGCN"): "angle,angleA=90,angleB=0,rad=25",
}


def draw_lineage(years: pd.Series) -> Figure:
    """``years`` has each method's year of publication, by its name."""
    (figure, axes), boxes = panels(height=5), {}
    for name, (x, idea, _) in LINEAGE.items():
        frame = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": look(name)["color"], "lw": 1.6}
        boxes[name] = axes.text(
            x, years[name], f" \n{idea}", ha="center", va="center", size=9, bbox=frame
        )
        axes.annotate(
            name,
            (x, years[name]),
            (0, 11),
            textcoords="offset points",
            ha="center",
            va="center",
            size=9,
            weight="bold",
            color=BLACK,
        )
    for name, (x, _, parents) in LINEAGE.items():
        for parent in parents:
            ends = {
                "patchA": boxes[parent].get_bbox_patch(),
                "patchB": boxes[name].get_bbox_patch(),
            }
            path = ELBOWS.get((parent, name), "arc3")
            arrow = {"arrowstyle": "-|>", "connectionstyle": path, "color": GREY, "lw": 1.3} | ends
            axes.annotate(
                "", (x, years[name]), (LINEAGE[parent][0], years[parent]), arrowprops=arrow
            )
    axes.set(xlim=(-0.7, 5.05), ylim=(years.max() + 0.45, years.min() - 0.45), xticks=[])
    axes.set_yticks(sorted(years.unique()))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure
