"""AGCN (Li, Wang, Zhu and Huang 2018)."""

from reprolib.papers.agcn.common import AgcnOnGraphs, AgcnOnNodes
from reprolib.papers.agcn.recipes import AgcnRecipe
from reprolib.protocol.method import GRAPH_TASKS, Method

METHOD = Method(
    "agcn", "red", "D", dict.fromkeys(GRAPH_TASKS, AgcnRecipe), AgcnOnNodes, AgcnOnGraphs
)
