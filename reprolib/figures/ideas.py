"""Each method's idea as a diagram, for the start of its chapter. No number in one is a result.

Their text is large, so that a phone can show it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, FancyBboxPatch, Rectangle
from torch import Tensor

from reprolib.figures.graphs import draw_graph, undirected
from reprolib.figures.style import BLACK, BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, ink_on, panels
from reprolib.graph import adjacency, diffuse, fourier_basis, laplacian, random_walk

Point = tuple[float, float]

SIZE = 12
# Node 0 has four neighbours, and there are four more nodes behind those.
EDGES = undirected([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 5), (3, 6), (4, 7), (4, 8)])
PLACES = np.array(
    [
        (0, 0),
        (-1, 0.6),
        (0.2, 1.2),
        (1.1, 0.2),
        (-0.3, -1),
        (-1.8, -0.2),
        (1.8, 1.1),
        (-1.3, -1.4),
        (0.9, -1.4),
    ]
)
HOPS = np.array([0, 1, 1, 1, 1, 2, 2, 2, 2])
NEIGHBOURS = [BLUE, GREEN, PINK, SKY]


def steps(*titles: str, height: float = 2.3, **options: Any) -> tuple[Figure, Any]:
    """A row of bare panels."""
    figure, axes = panels(1, len(titles), height, squeeze=False, **options)
    for panel, title in zip(axes[0], titles, strict=True):
        panel.set_title(title, size=SIZE, y=1)
        panel.set_axis_off()
        panel.set_anchor("N")
    return figure, axes[0]


def example(
    axes: Axes, colours: Any = "white", labels: Sequence[object] = (), **scale: Any
) -> None:
    draw_graph(axes, EDGES, PLACES, colours, labels, **{"size": 190} | scale)


def arrow(
    axes: Axes, start: Any, end: Any, colour: str = BLACK, gap: float = 8, **style: Any
) -> None:
    look = {"arrowstyle": "-|>", "color": colour, "lw": 1.6, "shrinkA": gap, "shrinkB": gap}
    axes.annotate("", tuple(end), tuple(start), arrowprops=look | style, annotation_clip=False)


def words(axes: Axes, place: Point, text: str, frame: str | None = None) -> None:
    box = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": frame, "lw": 1.6} if frame else None
    axes.text(*place, text, size=SIZE - 1, ha="center", va="center", bbox=box)


def cells(axes: Axes, fills: Any, texts: Any = None, corner: Point = (0, 0)) -> None:
    """A table of unit squares, down and to the right from ``corner``."""
    for row, line in enumerate(fills):
        for column, fill in enumerate(line):
            x, y = corner[0] + column, corner[1] - row - 1
            axes.add_patch(Rectangle((x, y), 1, 1, fc=fill, ec=GREY, lw=0.8))
            text = "" if texts is None else texts[row][column]
            axes.text(
                x + 0.5, y + 0.45, text, color=ink_on(fill), size=SIZE - 1, ha="center", va="center"
            )
    axes.set_aspect("equal")
    axes.autoscale_view()


def tasks() -> Figure:
    figure, (nodes, edges, graph) = steps(
        "a node:\nwhat is this paper on?",
        "an edge:\nare these two friends?",
        "a graph:\nis this molecule toxic?",
    )
    colours = ["white", BLUE, BLUE, ORANGE, "white", BLUE, ORANGE, "white", ORANGE]
    example(nodes, colours, ["?" * (colour == "white") for colour in colours])
    example(edges)
    edges.plot(*PLACES[[0, 3]].T, color=ORANGE, linewidth=4, zorder=0)
    words(edges, (0.6, -0.3), "?")
    example(graph)
    graph.add_patch(
        FancyBboxPatch(
            (-1.8, -1.4), 3.6, 2.6, "round,pad=0.35", fc=ORANGE, alpha=0.25, zorder=0, clip_on=False
        )
    )
    words(graph, (1.7, -0.7), "?")
    return figure


def renumbering(
    edges: Tensor, places: list[tuple[float, float]], x: Tensor, order: Tensor
) -> Figure:
    """The graph and its vectors, as they are and with node ``order[i]`` called ``i``."""
    figure, axes = steps(
        "one numbering", "", "another", "", height=2.2, width_ratios=[1.7, 1, 1.7, 1]
    )
    summed = torch.zeros_like(x).index_add(0, edges[1], x[edges[0]])
    fills = [
        ORANGE if node == 2 else SKY if node in edges[0, edges[1] == 2] else "white"
        for node in range(len(x))
    ]
    for (graph, table), rows in zip(axes.reshape(2, 2), [torch.arange(len(x)), order], strict=True):
        draw_graph(graph, edges, places, fills, rows.argsort().tolist(), size=230)
        graph.set_anchor("C")
        texts = [[f"{x[node]:.0f}", f"{summed[node]:.0f}"] for node in rows]
        cells(table, [[fills[node]] * 2 for node in rows], texts)
        table.set(xlim=(-1, 2.1), title="     $x$   $Ax$")
        for row in range(len(x)):
            words(table, (-0.5, -row - 0.55), str(row))
    return figure


def spectral_network() -> Figure:
    titles = (
        "1. a signal\n",
        "2. its\nfrequencies",
        "3. each times\na learned weight",
        "4. put together\nagain",
    )
    figure, (signal, before, after, filtered) = steps(*titles, height=2)
    u = fourier_basis(laplacian(adjacency(EDGES, len(PLACES)))).vectors.float()
    x = torch.tensor([-0.6, 1, 0.9, 0.8, -1, 0.2, -0.2, 0.1, -1])
    amounts, weights = u.T @ x, torch.tensor([1, 1, 1, 0.8, 0.5, 0.3, 0.1, 0.1, 0.05])
    for panel, values in (signal, x), (filtered, u @ (weights * amounts)):
        example(panel, values, size=110, cmap="RdBu_r", vmin=-1, vmax=1)
    for panel, kept in (before, 1), (after, weights):
        panel.bar(range(9), amounts.abs(), color="#E4E4E4")
        panel.bar(range(9), kept * amounts.abs(), color=BLUE)
        panel.set_ylim(-0.3, None)
        words(panel, (4, -0.18), "low       high")
    return figure


def chebnet() -> Figure:
    titles = (
        rf"{'+ ' * bool(k)}$\theta_{k}$ × {text}"
        for k, text in enumerate(["itself", "up to one hop", "up to two hops"])
    )
    figure, axes = steps(*titles, height=2)
    for reach, panel in enumerate(axes):
        example(panel, [ORANGE if hop == 0 else SKY if hop <= reach else "white" for hop in HOPS])
    return figure


def gcn() -> Figure:
    figure, (graph, flow) = steps(
        "1. average a node with its neighbours", "2. mix the features", height=2
    )
    example(graph, [ORANGE if hop == 0 else SKY if hop == 1 else "white" for hop in HOPS])
    for place in PLACES[HOPS == 1]:
        arrow(graph, place, PLACES[0], BLUE)
    cells(flow, [[SKY]] * 4)
    cells(flow, [[ORANGE]] * 2, corner=(8, -1))
    arrow(flow, (1, -2), (8, -2))
    words(flow, (4.5, -1.2), "× $W$, then ReLU")
    words(flow, (4.5, -3.1), "the same $W$\nat every node")
    return figure


def agcn() -> Figure:
    figure, (given, learned, both) = steps(
        "the given edges", "+ links between alike nodes", "= what it filters on", height=2
    )
    kinds = np.array([0, 0, 1, 2, 0, 1, 0, 0, 2])
    colours = np.array(["white", SKY, ORANGE])[kinds]
    for panel, edges in (given, EDGES), (learned, EDGES[:, :0]), (both, EDGES):
        draw_graph(panel, edges, PLACES, colours, size=190)
    for one, other in [(2, 5), (3, 8)]:
        for panel in (learned, both):
            bend = "arc3,rad=0.55" if one == 2 else "arc3,rad=-0.3"
            arrow(panel, PLACES[one], PLACES[other], RED, arrowstyle="-", connectionstyle=bend)
    return figure


def neural_fp() -> Figure:
    figure, (molecule, prints) = steps(
        "an atom with its neighbours", "its mark on the fingerprint", width_ratios=[1, 1.5]
    )
    example(molecule, [ORANGE if hop == 0 else SKY if hop == 1 else "white" for hop in HOPS])
    votes = np.array([0.05, 0.1, 0.9, 0.05, 0.05, 0.45, 0.15, 0.05])
    cells(prints, [["white"] * 5 + [BLUE] + ["white"] * 2], corner=(0, -1))
    cells(prints, [colormaps["Blues"](votes)], corner=(0, -3.6))
    words(prints, (4, -0.5), "ECFP: a hash sets one bit")
    words(prints, (4, -3.1), "Neural FP: a layer spreads one vote")
    prints.set_ylim(-4.7, 0)
    return figure


def patchy_san() -> Figure:
    figure, (select, assemble, normalise) = steps(
        "1. select roots\n",
        "2. assemble each\none's neighbourhood",
        "3. normalise:\nput it in order",
        height=2.2,
    )
    example(select, [ORANGE if node in (0, 1, 4) else "white" for node in range(9)])
    colours = [ORANGE, *NEIGHBOURS, *["white"] * 4]
    example(assemble, colours)
    cells(normalise, [[ORANGE, BLUE, SKY, GREEN, PINK]], [range(5)])
    cells(normalise, [["white"] * 5], [[f"$W_{place}$" for place in range(5)]], corner=(0, -1.8))
    words(normalise, (2.5, -1.4), "×")
    words(normalise, (2.5, -3.4), "a weight for each place")
    normalise.set_ylim(-3.8, 0.1)
    return figure


def dcnn() -> Figure:
    figure, axes = steps(
        "a walk starts\n", "after one step\n", "after two\n", "what it sees\nat each step", height=2
    )
    start = np.eye(9, dtype=np.float32)[:, :1]
    chances = diffuse(random_walk(adjacency(EDGES, 9)).T, torch.from_numpy(start), 2)[:, :, 0].T
    for panel, row in zip(axes, chances, strict=False):
        example(panel, row.sqrt(), size=110, cmap="Blues", vmin=0, vmax=1)
    seen = np.array([[1, 0, 0, 1], [0.25, 0.5, 0.25, 0.5], [0.55, 0.2, 0.3, 0.65]])
    cells(axes[3], colormaps["Oranges"](0.7 * seen))
    for hop in range(3):
        words(axes[3], (-0.5, -hop - 0.55), str(hop))
    words(axes[3], (2, -3.5), "features")
    axes[3].set(xlim=(-1, 4.1), ylim=(-3.9, 0.1))
    return figure


def dgcn() -> Figure:
    figure, (axes,) = steps("", height=2.3)
    axes.set(xlim=(0, 10), ylim=(-1.5, 1.5))
    words(axes, (0.7, 0), "features", GREY)
    for y, graph, colour in (1, "the edges", BLUE), (-1, "who meets on\nrandom walks", PINK):
        arrow(axes, (1.1, 0.3 * y), (2.3, 0.9 * y), gap=0)
        words(axes, (3.4, y), f"GCN on\n{graph}", colour)
        arrow(axes, (4.5, y), (5.5, y), gap=0)
        words(axes, (6.4, y), "predictions", colour)
    for x, text in (3.4, "the same\nweights"), (6.4, "must agree\nat all nodes"):
        arrow(axes, (x, 0.6), (x, -0.45 if x < 5 else -0.7), GREY, gap=0, arrowstyle="<|-|>")
        words(axes, (x + 0.85, 0.02), text)
    arrow(axes, (7.3, 1), (8.2, 1), GREY, gap=0)
    words(axes, (9.1, 1), "must fit\nthe few labels")
    return figure


def lgcn() -> Figure:
    figure, (graph, table, grid) = steps(
        "a node's neighbours\n",
        "their features\n",
        "each column sorted,\nand the top 3 kept",
        width_ratios=[1.4, 1, 1.4],
    )
    example(graph, [ORANGE, *NEIGHBOURS, *["white"] * 4])
    values = np.array([[9, 1, 4], [2, 8, 3], [6, 4, 0], [3, 2, 7]])
    cells(table, [[colour] * 3 for colour in NEIGHBOURS], values)
    owners = (-values).argsort(axis=0)[:3]
    cells(grid, np.array(NEIGHBOURS)[owners], np.take_along_axis(values, owners, axis=0))
    for rank in range(3):
        words(grid, (4, -rank - 0.55), f"× $V_{rank + 1}$")
    grid.set(xlim=(-0.2, 4.8), ylim=(-4.2, 0.2))
    return figure


def monet() -> Figure:
    figure, (image, graph) = steps(
        "an image: a weight\nfor each offset",
        "a graph: a weight for each\nsoft region of positions",
        height=2.5,
    )
    cells(
        image,
        [["white", BLUE, "white"], [GREEN, ORANGE, PINK], ["white"] * 3],
        [["", "$W_0$", ""], ["$W_1$", "", "$W_2$"], [""] * 3],
    )
    places = [(0, 0), (-0.3, 1.1), (0.45, 0.85), (-1.2, -0.2), (1.15, -0.45), (0.5, -0.9)]
    draw_graph(
        graph, undirected([(0, j) for j in range(1, 6)]), places, [ORANGE, *["white"] * 5], size=190
    )
    regions = [
        (0.05, 1, 1.5, 0.8, BLUE),
        (-1.15, -0.25, 0.8, 1.2, GREEN),
        (0.9, -0.65, 1.4, 1, PINK),
    ]
    for kernel, (x, y, width, height, colour) in enumerate(regions):
        for size in (1, 0.65):
            graph.add_patch(
                Ellipse((x, y), size * width, size * height, fc=colour, alpha=0.22, zorder=0)
            )
        words(graph, (x + np.sign(x) * (width / 2 + 0.25), y), f"$W_{kernel}$")
    graph.set(xlim=(-2.2, 2.2), ylim=(-1.25, 1.5))
    return figure


def graphsage() -> Figure:
    figure, (graph, tree) = steps(
        "the neighbourhood, of any size", "a sampled tree, of a fixed size", width_ratios=[1, 1.3]
    )
    drawn = [0, 1, 4, 5, 2, 8, 0]
    colours = [ORANGE, SKY, SKY, *[GREEN] * 3, ORANGE]
    example(
        graph,
        [dict(zip(drawn, colours, strict=True)).get(node, "white") for node in range(9)],
        "abcdefghi",
    )
    places = [(0, 1), (-1, 0), (1, 0), (-1.5, -1), (-0.5, -1), (0.5, -1), (1.5, -1)]
    draw_graph(tree, EDGES[:, :0], places, colours, ["abcdefghi"[node] for node in drawn], size=190)
    for child in range(1, 7):
        arrow(tree, places[child], places[(child - 1) // 2], GREY)
    words(tree, (2.2, 0.6), "layer 2")
    words(tree, (2.2, -0.4), "layer 1")
    tree.set_xlim(-1.8, 2.8)
    return figure
