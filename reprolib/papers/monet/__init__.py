"""MoNet (Monti et al. 2017)."""

from reprolib.papers.monet.recipes import MonetOnGraphs, MonetOnNodes, MonetRecipe
from reprolib.papers.monet.superpixels import SuperpixelRecipe
from reprolib.protocol.method import Method

METHOD = Method(
    "monet",
    "black",
    "P",
    {"nodes": MonetRecipe, "images": SuperpixelRecipe},
    MonetOnNodes,
    MonetOnGraphs,
)
