"""The experiments of the chapter ``dgcn``."""

from typing import Any

from reprolib.papers.dgcn.protocols import DGCN_NODES, RAMPS
from reprolib.protocols.planetoid import SEEDS
from reprolib.study.experiment import Experiment

RANDOM_CORA = DGCN_NODES("cora", "planetoid-random")
CONTROLS: list[dict[str, object]] = [{}, {"weight": 0.0}, {"partner": "adjacency"}]

TABLE = Experiment(
    "dgcn_table",
    "DGCN on the Planetoid split, with and without its second loss",
    {
        DGCN_NODES(name, weight=weight): seeds
        for name, seeds in (SEEDS | {"citeseer": 60}).items()
        for weight in (15.0, 0.0)
    },
)
CONTROLLED = Experiment(
    "dgcn_controls",
    "DGCN, no second loss, and the adjacency in both branches, on shared random splits",
    {
        DGCN_NODES(name, "planetoid-random").override(control): seeds
        for name, seeds in SEEDS.items()
        for control in CONTROLS
    },
)
VARIATIONS = Experiment(
    "dgcn_variations",
    "Longer walks, other shapes of λ(t), and other readings of the method, on Cora",
    dict.fromkeys(
        [
            *(RANDOM_CORA.override(steps=steps) for steps in (2, 3, 5, 7, 10)),
            *(RANDOM_CORA.override(ramp=ramp) for ramp in list(RAMPS)[1:]),
            RANDOM_CORA.override(loss="cross-entropy"),
            RANDOM_CORA.override(as_released=False),
            RANDOM_CORA.override(partner="adjacency", dropout=0.0),
        ],
        10,
    ),
)
LAST_RELU = Experiment(
    "dgcn_last_relu",
    "DGCN on Cora's Planetoid split, with and without the released code's ReLU on the logits",
    {DGCN_NODES("cora", as_released=released): SEEDS["cora"] for released in (True, False)},
)
FIXED_START = Experiment(
    "dgcn_fixed_start",
    "DGCN on the Planetoid split, from the one initialisation that the authors' code draws",
    {DGCN_NODES(name, fixed_start=True): seeds // 2 for name, seeds in SEEDS.items()},
)
# The paper gives the window and no length. This is the shortest walk that the window limits.
PAPERS_WALKS = {"walker": "paper", "steps": 3, "window": 2}
READINGS: dict[str, dict[str, Any]] = {
    "cross-entropy": {"loss": "cross-entropy"},
    "the paper's walks": PAPERS_WALKS,
    "both": {"loss": "cross-entropy", **PAPERS_WALKS},
    "both, no last ReLU": {"loss": "cross-entropy", **PAPERS_WALKS, "as_released": False},
}
FEWER = {"cora": 10, "citeseer": 10, "pubmed": 3}
AS_DESCRIBED = Experiment(
    "dgcn_as_described",
    "DGCN on the Planetoid split with the paper's loss, its walks, and both",
    {DGCN_NODES(name, **each): runs for name, runs in FEWER.items() for each in READINGS.values()},
)
SHIFTS = Experiment(
    "dgcn_shifts",
    "Shifted PPMI on the Planetoid split (Table 5)",
    {DGCN_NODES(name, shift=k): runs for name, runs in FEWER.items() for k in (2, 5, 10, 100)},
)
NELL = Experiment(
    "dgcn_nell",
    "DGCN on NELL with 105 labels, with 500, and with 105 and the larger steps that 500 give",
    {
        DGCN_NODES("nell"): 2,
        DGCN_NODES("nell", "nell-500"): 1,
        DGCN_NODES("nell", learning_rate=0.0095): 1,
    },
)

CHAPTERS = {
    "dgcn": [TABLE, AS_DESCRIBED, SHIFTS, NELL, CONTROLLED, VARIATIONS, LAST_RELU, FIXED_START],
}
