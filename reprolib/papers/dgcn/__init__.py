"""DGCN (Zhuang and Ma 2018)."""

from reprolib.papers.dgcn.recipes import DgcnOnNodes, DgcnRecipe
from reprolib.protocol.method import Method

METHOD = Method("dgcn", "pink", "v", {"nodes": DgcnRecipe}, DgcnOnNodes)
