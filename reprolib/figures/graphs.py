"""Drawing graphs: with signals on them, coarsened, and as molecules."""

from collections.abc import Collection, Sequence
from typing import Any

import networkx as nx
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from rdkit import Chem
from rdkit.Chem import rdDepictor
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import to_undirected

from reprolib.figures.style import BLACK, GREEN, GREY, ORANGE, PINK, RED, SKY, ink_on
from reprolib.graph.coarsening import FAKE, Hierarchy

CLUSTER_COLOURS = [SKY, ORANGE, GREEN, PINK]
# In the order of MUTAG's node labels.
ATOMS = ["C", "N", "O", "F", "I", "Cl", "Br"]
ATOM_COLOURS = {"C": "white", "N": SKY, "O": RED}


def undirected(pairs: Sequence[tuple[int, int]]) -> Tensor:
    """The ``edge_index`` with both directions of each pair."""
    return to_undirected(torch.tensor(pairs).T)


def marked(pairs: Sequence[tuple[int, int]], marked: Sequence[int] = ()) -> Data:
    """An undirected graph with one feature, which is 1 on the marked nodes and 0 elsewhere."""
    edge_index = undirected(pairs)
    x = torch.zeros(int(edge_index.max()) + 1, 1)
    x[list(marked)] = 1
    return Data(x=x, edge_index=edge_index, y=torch.zeros(1, dtype=torch.long))


def karate_club() -> Tensor:
    """Zachary's (1977) 34 members and their 78 friendships."""
    return undirected(list(nx.karate_club_graph().edges))


def layout(edge_index: Tensor) -> np.ndarray:
    """Positions of shape ``(N, 2)``, turned so that the drawing is wider than it is tall."""
    graph = nx.empty_graph(int(edge_index.max()) + 1)
    graph.add_edges_from(edge_index.T.tolist())
    positions = np.stack(list(nx.kamada_kawai_layout(graph).values()))
    return positions @ np.linalg.svd(positions, full_matrices=False).Vh.T


def draw_graph(
    axes: Axes,
    edge_index: Tensor,
    positions: Any,
    colours: Any = "white",
    labels: Sequence[object] = (),
    size: float = 300,
    **scale: Any,
) -> PathCollection:
    """Draw a graph. ``colours`` may be numbers, and ``scale`` is then their colour map."""
    points = np.asarray(positions, dtype=float)
    links = list(points[edge_index.T.numpy()])
    axes.add_collection(LineCollection(links, colors=GREY, linewidths=0.8, zorder=1))
    nodes = axes.scatter(
        points[:, 0],
        points[:, 1],
        s=size,
        c=colours,
        edgecolors=BLACK,
        linewidths=0.6,
        clip_on=False,
        **scale,
    )
    nodes.update_scalarmappable()
    fills = np.broadcast_to(nodes.get_facecolor(), (len(points), 4))
    for (x, y), label, fill in zip(points, labels, fills, strict=False):
        axes.text(
            x,
            y,
            str(label),
            color=ink_on(fill),
            ha="center",
            va="center_baseline",
            size=min(9.5, size**0.5 * 0.62),
        )
    axes.set_aspect("equal")
    axes.margins(0.12)
    axes.set_axis_off()
    return nodes


def draw_signal(
    axes: Axes, edge_index: Tensor, positions: Any, signal: Any, **options: Any
) -> PathCollection:
    """Draw a signal with red for positive and blue for negative values."""
    values = np.asarray(signal)
    limit = options.pop("limit", np.abs(values).max())
    scale = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
    return draw_graph(axes, edge_index, positions, values, **options, **scale)


def draw_level(axes: Axes, hierarchy: Hierarchy, level: int, positions: Any) -> None:
    """A level's real nodes, each among its members and coloured as its coarsest ancestor."""
    members, colours = _clusters(hierarchy, level)
    real = [node for node, group in enumerate(members) if group]
    points = [np.asarray(positions)[members[node]].mean(axis=0) for node in real]
    edge_index = hierarchy.graphs[level].to_dense()[real][:, real].nonzero().T
    labels = [_name(members[node]) for node in real]
    draw_graph(axes, edge_index, points, [colours[n] for n in real], labels, 300 * (level + 1))


def draw_tree(axes: Axes, hierarchy: Hierarchy) -> None:
    """Every level in the order in which it is stored, the finest at the top."""
    levels = len(hierarchy.graphs)
    for level in range(levels):
        for node, (group, colour) in enumerate(zip(*_clusters(hierarchy, level), strict=True)):
            x, parent = (node + 0.5) * 2**level, (node // 2 + 0.5) * 2 ** (level + 1)
            if level + 1 < levels:
                axes.plot([x, parent], [level, level + 1], color=GREY, linewidth=0.8)
            look = {"fc": colour, "ec": BLACK} if group else {"fc": "white", "ls": "--"}
            box = {"boxstyle": "round,pad=0.4", "lw": 0.6} | look
            axes.text(x, level, _name(group), ha="center", va="center", bbox=box)
    axes.set(xlim=(0, len(hierarchy.slots)), ylim=(levels - 0.6, -0.4), xticks=[])
    axes.set_yticks(range(levels), [f"level {level}" for level in range(levels)])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)


def _clusters(hierarchy: Hierarchy, level: int) -> tuple[list[list[int]], list[str]]:
    runs = hierarchy.slots.view(-1, 2**level)
    roots = torch.arange(len(runs)) * hierarchy.graphs[-1].shape[0] // len(runs)
    return [sorted(run[run != FAKE].tolist()) for run in runs], [CLUSTER_COLOURS[r] for r in roots]


def _name(members: Sequence[int]) -> str:
    return "".join(map(str, members)) or "fake"


def draw_molecule(axes: Axes, mutag: Data, index: int, size: float = 110) -> None:
    graph, skeleton = mutag.subgraph(mutag.batch == index), Chem.RWMol()
    for label in graph.x.argmax(dim=1):
        skeleton.AddAtom(Chem.Atom(ATOMS[label]))
    for one, other in graph.edge_index.T.tolist():
        if one < other:
            skeleton.AddBond(one, other, Chem.BondType.SINGLE)
    _draw_atoms(axes, skeleton, size)


def draw_smiles(
    axes: Axes, smiles: str, highlighted: Collection[int] = (), size: float = 110
) -> np.ndarray:
    """Returns the atoms' positions."""
    positions = _draw_atoms(axes, Chem.MolFromSmiles(smiles), size)
    x, y = positions[list(highlighted)].T
    axes.scatter(x, y, 3 * size, ORANGE, alpha=0.6, linewidths=0, zorder=0, clip_on=False)
    return positions


def within(smiles: str, atom: int, radius: int) -> list[int]:
    """The atoms that are at most ``radius`` bonds from one."""
    bonds = Chem.GetDistanceMatrix(Chem.MolFromSmiles(smiles))
    return np.flatnonzero(bonds[atom] <= radius).tolist()


def _draw_atoms(axes: Axes, molecule: Chem.Mol, size: float) -> np.ndarray:
    """As chemists lay them out. Carbons have no label."""
    rdDepictor.Compute2DCoords(molecule)
    positions = molecule.GetConformer().GetPositions()[:, :2]
    atoms = [atom.GetSymbol() for atom in molecule.GetAtoms()]
    colours = [ATOM_COLOURS.get(atom, GREEN) for atom in atoms]
    labels = ["" if atom == "C" else atom for atom in atoms]
    edge_index = torch.from_numpy(Chem.GetAdjacencyMatrix(molecule)).nonzero().T
    draw_graph(axes, edge_index, positions, colours, labels, size)
    return positions
