"""The Spectral Network (Bruna, Zaremba, Szlam and LeCun 2014)."""

from reprolib.papers.spectral_network.images import SpectralRecipe
from reprolib.papers.spectral_network.recipes import SpectralNodeRecipe, SpectralOnNodes
from reprolib.protocol.method import Method

METHOD = Method(
    "spectral-network",
    "sky",
    "s",
    {"images": SpectralRecipe, "nodes": SpectralNodeRecipe},
    SpectralOnNodes,
)
