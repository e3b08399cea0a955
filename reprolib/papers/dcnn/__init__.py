"""DCNN (Atwood and Towsley 2016)."""

from reprolib.papers.dcnn.common import DcnnOnGraphs, DcnnOnNodes
from reprolib.papers.dcnn.edges import DcnnEdgeRecipe
from reprolib.papers.dcnn.graphs import DcnnGraphRecipe
from reprolib.papers.dcnn.nodes import DcnnNodeRecipe
from reprolib.protocol.method import Method

METHOD = Method(
    "dcnn",
    "blue",
    "o",
    {"nodes": DcnnNodeRecipe, "graphs": DcnnGraphRecipe, "edges": DcnnEdgeRecipe},
    DcnnOnNodes,
    DcnnOnGraphs,
)
