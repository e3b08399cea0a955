"""Sizes, fonts and colours. A method has one colour and one marker throughout the book."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from reprolib.registry import paper_methods

WIDTH = 7.2

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, SKY, GREEN, ORANGE, RED, PINK = (
    "#0072B2",
    "#56B4E9",
    "#009E73",
    "#E69F00",
    "#D55E00",
    "#CC79A7",
)
BLACK, GREY = "#222222", "#8A8A8A"

PALETTE = {
    "blue": BLUE,
    "sky": SKY,
    "green": GREEN,
    "orange": ORANGE,
    "red": RED,
    "pink": PINK,
    "black": BLACK,
}

# A paper's own method has its look in its `Method`.
VARIANTS_AND_BASELINES = {
    "free multipliers": (ORANGE, "^"),
    "smooth multipliers": (SKY, "s"),
    "Chebyshev": (PINK, "o"),
    "damped Chebyshev": (BLACK, "s"),
    "residual GCN": (ORANGE, "s"),
    "l1 logistic": (ORANGE, "v"),
    "l2 logistic": (GREY, "^"),
    "KED": (GREEN, "s"),
    "KLED": (PINK, "D"),
    "repaired DCNN": (RED, "s"),
    "GIN": (BLACK, "*"),
    "MLP": (GREY, "^"),
    "no edges": (GREY, "^"),
    "label propagation": (GREY, "v"),
    "size only": (GREY, "s"),
    "WL kernel": (GREY, "D"),
    "fingerprint forest": (GREY, "P"),
    "SGC": (GREY, "o"),
    "APPNP": (GREY, "X"),
    "GAT": (GREY, "*"),
}


def looks() -> dict[str, tuple[str, str]]:
    """Each colour and marker, by the name that figures show."""
    own = {each.title: (PALETTE[each.colour], each.marker) for each in paper_methods()}
    return own | VARIANTS_AND_BASELINES


def look(method: str) -> dict[str, Any]:
    """Keyword arguments that draw and label a method."""
    colour, marker = looks()[method]
    return {"color": colour, "marker": marker, "label": method}


def ink_on(fill: Any) -> str:
    """The colour of text that can be read on this one."""
    red, green, blue = to_rgb(fill)
    return BLACK if 0.3 * red + 0.6 * green + 0.1 * blue > 0.5 else "white"


def use_style() -> None:
    # Loading the notebook's backend resets some of these, so it has to come first.
    plt.close(plt.figure())
    plt.rc("figure", dpi=160, facecolor="white")
    plt.rc("font", size=9.5)
    plt.rc("axes", titlesize=10, grid=True, axisbelow=True)
    plt.rc("axes", prop_cycle=plt.cycler(color=[BLUE, ORANGE, GREEN, PINK, SKY, RED, BLACK]))
    plt.rc("axes.spines", top=False, right=False)
    plt.rc("grid", color="#E8E8E8")
    plt.rc("lines", linewidth=1.5, markersize=4)
    plt.rc("legend", frameon=False, fontsize=9)


def panels(
    rows: int = 1, columns: int = 1, height: float = 3, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page."""
    return plt.subplots(rows, columns, figsize=(WIDTH, height), layout="constrained", **options)


def shared_legend(figure: Figure, columns: int = 4) -> None:
    """One legend under all panels, with each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), list(entries), loc="outside lower center", ncols=columns)
