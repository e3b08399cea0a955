"""Which format a file has, by its extension, and the nodes and edges of a graph file."""

import html
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np

from reprolib.errors import ReprolibError

if TYPE_CHECKING:
    import igraph

GRAPH_FILES = (".graphml", ".gml")
UNREAD = {
    "a NumPy file": ".npy .npz",
    "a JSON file": ".json .jsonl .ndjson .cyjs",
    "a pickle, which could run code": ".pkl .pickle .gpickle .joblib",
    "a PyTorch file": ".pt .pth",
    "a GEXF file": ".gexf",
    "a Graphviz DOT file": ".dot .gv",
    "a Pajek file": ".net .paj",
    "a Cytoscape file": ".sif .xgmml .cx .cys",
    "an adjacency list": ".adjlist",
    "an XML file": ".xml",
    "an Excel workbook in another format than .xlsx": ".xls .xlsb .xlsm",
    "an OpenDocument spreadsheet": ".ods",
    "a Feather (Arrow) file": ".feather .arrow",
    "an HDF5 file": ".h5 .hdf5 .h5ad",
    "a MATLAB file": ".mat",
    "an R data file": ".rds .rdata .rda",
    "a Stata, SPSS or SAS file": ".dta .sav .sas7bdat",
    "an SQLite database": ".sqlite .db",
    "an archive, to be unpacked first": ".zip .tar .tgz .7z .rar .bz2 .xz .zst",
    "a compressed GraphML or GML file, to be unpacked first": " ".join(GRAPH_FILES),
}
Cells = dict[str, list[str]]


class GraphFile(NamedTuple):
    """The attributes are text, as a table's cells are.

    Attributes:
        names: Each attribute that could be the nodes' ids, the likeliest first.
        ends: The places of each edge's source and target among the nodes.
    """

    names: list[list[str]]
    nodes: Cells
    ends: np.ndarray
    edges: Cells
    directed: bool


def is_graph_file(path: Path) -> bool:
    return path.suffix.lower() in GRAPH_FILES


def extension(path: Path) -> str:
    """That of the content, if it is compressed."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def refuse_unread(path: Path) -> None:
    for what, extensions in UNREAD.items():
        if extension(path) in extensions.split() and not is_graph_file(path):
            raise ReprolibError(
                f"{path} is {what}. That format is not read. A table can be CSV, .xlsx or "
                ".parquet, and a graph also GraphML, GML or Matrix Market."
            )


def read_graph_file(path: Path) -> GraphFile:
    import igraph  # Training on any other file does without it.

    is_gml = extension(path) == ".gml"
    # The readers warn of what they skip, such as how to draw a node.
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        graph = igraph.Graph.Read_GML(file) if is_gml else _read_graphml(file)
    nodes, edges = (
        {name: [_cell(value, is_gml) for value in each[name]] for name in each.attributes()}
        for each in (graph.vs, graph.es)
    )
    count = graph.vcount()
    names = [nodes.pop("id", [])]
    # Some only number the nodes: igraph has their ids in "name", networkx's GML in "label".
    numbers = [each.removeprefix("n") for each in names[0]]
    numbered = any(numbers == [str(n + first) for n in range(count)] for first in (0, 1))
    for name in ("label", "name")[not is_gml :]:
        if len(set(nodes.get(name, [])) - {""}) == count:
            names = [nodes.pop(name), *names] if numbered else [*names, nodes[name]]
    ends = np.array(graph.get_edgelist(), dtype=int).reshape(-1, 2).T
    for name in "id", "source", "target", "_nx_multiedge_key":
        edges.pop(name, None)
    return GraphFile(names, nodes, ends, edges, graph.is_directed())


def _read_graphml(file: BinaryIO) -> "igraph.Graph":
    """igraph's reader refuses what networkx writes for a weight of 2 beside one of 1.5."""
    import igraph
    import networkx as nx

    graph = nx.read_graphml(file)
    for kind, items in ("node", graph.nodes), ("edge", graph.edges):
        for *_, attributes in items(data=True):
            attributes |= graph.graph[f"{kind}_default"] | attributes
    return igraph.Graph.from_networkx(graph, vertex_attr_hashable="id")


def _cell(value: Any, is_gml: bool) -> str:
    """igraph reads every number as a float, and a missing one as NaN."""
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else html.unescape(str(value)) if is_gml else str(value)
