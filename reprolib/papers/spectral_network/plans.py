"""The experiments of the chapter ``spectral_network``."""

from typing import Any

from reprolib.papers.spectral_network.images import SpectralRecipe
from reprolib.papers.spectral_network.recipes import SpectralOnNodes
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned

VARIANTS: list[dict[str, Any]] = [
    *({"network": name} for name in ("nearest", "dense", "local-1", "local-2")),
    *({"splines": q, "frequencies": d} for d in (300, 200) for q in (0, 32)),
    {"maps": 12, "splines": 20},
    {"normalized": True},
]
TABLE = planned(
    "spectral_mnist",
    "Spectral, locally connected and dense networks on 400 pixels of MNIST (Table 1)",
    {SpectralRecipe("mnist", **variant): 3 for variant in VARIANTS}
    | {SpectralRecipe("mnist", maps=12, splines=20): 10},
)
NOISE = planned(
    "spectral_mnist_noise",
    "The smooth SP1600 with less noise in its steps: larger batches, or a falling rate",
    {SpectralRecipe("mnist", batch_size=400): 3, SpectralRecipe("mnist", decay=0.85): 3},
)
LONGER = planned(
    "spectral_mnist_longer",
    "The smooth SP1600, trained three times as long",
    {SpectralRecipe("mnist", epochs=60): 3},
)

DECOMPOSABLE = [name for name in comparison.NODE_SPLITS if name != "pubmed"]
CUT_OFF = comparison.follow_up(
    "comparison_cut_off",
    "The Spectral Network on Citeseer, with more frequencies than that has components",
    SpectralOnNodes,
    ["citeseer"],
    frequencies=1000,
)

CHAPTERS = {
    "spectral_network": [TABLE, NOISE, LONGER],
    "comparison": [comparison.on_nodes("spectral-network", SpectralOnNodes, DECOMPOSABLE), CUT_OFF],
}
