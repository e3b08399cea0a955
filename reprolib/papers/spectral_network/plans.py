"""The experiments of the chapter ``spectral_network``."""

from typing import Any

from reprolib.papers.spectral_network.images import SPECTRAL_IMAGES
from reprolib.study.experiment import Experiment

VARIANTS: list[dict[str, Any]] = [
    *({"network": name} for name in ("nearest", "dense", "local-1", "local-2")),
    *({"splines": q, "frequencies": d} for d in (300, 200) for q in (0, 32)),
    {"maps": 12, "splines": 20},
    {"normalized": True},
]
TABLE = Experiment(
    "spectral_mnist",
    "Spectral, locally connected and dense networks on 400 pixels of MNIST (Table 1)",
    {SPECTRAL_IMAGES("mnist", **variant): 3 for variant in VARIANTS}
    | {SPECTRAL_IMAGES("mnist", maps=12, splines=20): 8},
)
NOISE = Experiment(
    "spectral_mnist_noise",
    "The smooth SP1600 with less noise in its steps: larger batches, or a falling learning rate",
    {SPECTRAL_IMAGES("mnist", batch_size=400): 3, SPECTRAL_IMAGES("mnist", decay=0.85): 3},
)
LONGER = Experiment(
    "spectral_mnist_longer",
    "The smooth SP1600, trained three times as long",
    {SPECTRAL_IMAGES("mnist", epochs=60): 3},
)

CHAPTERS = {
    "spectral_network": [TABLE, NOISE, LONGER],
}
