"""GraphSAGE (Hamilton, Ying and Leskovec 2017)."""

from reprolib.papers.graphsage.recipes import SageOnGraphs, SageOnNodes, SageRecipe
from reprolib.protocol.method import Method

METHOD = Method(
    "graphsage", "sky", "D", {"nodes": SageRecipe, "labels": SageRecipe}, SageOnNodes, SageOnGraphs
)
