"""PATCHY-SAN (Niepert, Ahmed and Kutzkov 2016)."""

from reprolib.papers.patchy_san.recipes import PatchyOnGraphs, PatchyRecipe
from reprolib.protocol.method import GRAPH_TASKS, Method

METHOD = Method(
    "patchy-san", "orange", "D", dict.fromkeys(GRAPH_TASKS, PatchyRecipe), on_graphs=PatchyOnGraphs
)
