"""GCN (Kipf and Welling 2017)."""

from reprolib.papers.gcn.recipes import GcnOnGraphs, GcnOnNodes, GcnRecipe
from reprolib.protocol.method import Method

METHOD = Method("gcn", "green", "o", {"nodes": GcnRecipe}, GcnOnNodes, GcnOnGraphs)
