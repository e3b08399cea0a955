"""The experiments of the chapter ``dgcn``."""

from dataclasses import replace
from typing import get_args

from reprolib.papers.dgcn.recipes import DgcnOnNodes, DgcnRecipe, Ramp
from reprolib.protocol import comparison
from reprolib.protocol.planning import planned
from reprolib.tasks.nodes import SEEDS

RANDOM_CORA = DgcnRecipe("cora", "planetoid-random")
CONTROLS: list[dict[str, object]] = [{}, {"weight": 0.0}, {"partner": "adjacency"}]

TABLE = planned(
    "dgcn_table",
    "DGCN on the Planetoid split, with and without its second loss",
    {
        DgcnRecipe(name, weight=weight): seeds
        for name, seeds in (SEEDS | {"citeseer": 60}).items()
        for weight in (15.0, 0.0)
    },
)
CONTROLLED = planned(
    "dgcn_controls",
    "DGCN, no second loss, and the adjacency in both branches, on shared random splits",
    {
        DgcnRecipe(name, "planetoid-random").changed(control): seeds
        for name, seeds in SEEDS.items()
        for control in CONTROLS
    },
)
VARIATIONS = planned(
    "dgcn_variations",
    "Longer walks, other shapes of λ(t), and other readings of the method, on Cora",
    dict.fromkeys(
        [
            *(replace(RANDOM_CORA, steps=steps) for steps in (2, 3, 5, 7, 10)),
            *(replace(RANDOM_CORA, ramp=ramp) for ramp in get_args(Ramp)[1:]),
            replace(RANDOM_CORA, loss="cross-entropy"),
            replace(RANDOM_CORA, as_released=False),
            replace(RANDOM_CORA, partner="adjacency", dropout=0.0),
        ],
        10,
    ),
)
LAST_RELU = planned(
    "dgcn_last_relu",
    "DGCN on Cora's Planetoid split, with and without the released code's ReLU on the logits",
    {DgcnRecipe("cora", as_released=released): SEEDS["cora"] for released in (True, False)},
)
FIXED_START = planned(
    "dgcn_fixed_start",
    "DGCN on the Planetoid split, from the one set of first weights that the authors' code draws",
    {DgcnRecipe(name, fixed_start=True): seeds // 2 for name, seeds in SEEDS.items()},
)

CHAPTERS = {
    "dgcn": [TABLE, CONTROLLED, VARIATIONS, LAST_RELU, FIXED_START],
    "comparison": [comparison.on_nodes("dgcn", DgcnOnNodes)],
}
