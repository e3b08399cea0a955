"""ChebNet (Defferrard, Bresson and Vandergheynst 2016)."""

from reprolib.papers.chebnet.images import ChebRecipe
from reprolib.papers.chebnet.recipes import ChebNodeRecipe, ChebOnGraphs, ChebOnNodes
from reprolib.protocol.method import Method

METHOD = Method(
    "chebnet",
    "pink",
    "o",
    {"images": ChebRecipe, "nodes": ChebNodeRecipe},
    ChebOnNodes,
    ChebOnGraphs,
)
