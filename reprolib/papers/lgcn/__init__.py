"""LGCN (Gao, Wang and Ji 2018)."""

from reprolib.papers.lgcn.ppi import LgcnPpiRecipe
from reprolib.papers.lgcn.recipes import LgcnOnGraphs, LgcnOnNodes, LgcnRecipe
from reprolib.protocol.method import Method

METHOD = Method(
    "lgcn", "red", "^", {"nodes": LgcnRecipe, "labels": LgcnPpiRecipe}, LgcnOnNodes, LgcnOnGraphs
)
