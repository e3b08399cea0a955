# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Graph Convolutions, Reproduced
#
# A convolution shares one small filter among all the places in an image. A graph has no grid to slide a
# filter along, and between 2014 and 2018 researchers proposed many ways round that. This book derives them
# in one notation, implements each from its equations, and tests its paper's claims on the paper's data.
#
# You need linear algebra and a first course on neural networks. Start with {doc}`graph_signals`.
#
# | Chapter | The idea | What we find |
# |---|---|---|
# | {doc}`The Spectral Network <spectral_network>` | Learn a multiplier for each of the graph's frequencies. | It works, but its filters are global, costly and tied to one basis. |
# | {doc}`ChebNet <chebnet>` | Make the multipliers a polynomial. | That mends all three faults, and comes near a classical network on MNIST. |
# | {doc}`GCN <gcn>` | Keep one hop, and renormalise. | Its lead is small, and survives random splits. |
# | {doc}`AGCN <agcn>` | Learn which nodes to join. | A small gain over ChebNet. We cannot show that it comes from the learning. |
# | {doc}`Neural FP <neural_fp>` | Make a chemist's fingerprint smooth. | It more than halves the error on solubility. On two larger sets we find no gain. |
# | {doc}`PATCHY-SAN <patchy_san>` | Put each neighbourhood in order. | We mostly land below the paper. On MUTAG, choosing epochs on test data would close the gap. |
# | {doc}`DCNN <dcnn>` | Weigh what a random walk sees at each step. | Two hops are enough to classify nodes. |
# | {doc}`DCNN on whole graphs <dcnn_graphs>` | Average that over the nodes. | It fails. We separate the causes, and repair what can be repaired. |
# | {doc}`DGCN <dgcn>` | Make two views of the graph agree. | Agreement can help. The "global" view is nearly the adjacency matrix. |
# | {doc}`LGCN <lgcn>` | Sort each feature among the neighbours. | No better than GCN layers. The authors' code picks its score on the test set. |
# | {doc}`MoNet <monet>` | Give each neighbour a position. | It wins where positions are real, and does not beat GCN on citations. |
# | {doc}`GraphSAGE <graphsage>` | Sample the neighbourhood. | The cost of a step is bounded. Without labels, an untrained network does as well. |
# | {doc}`What it costs <cost>` | Touch only what reaches the loss. | An epoch of GCN takes milliseconds on one core. |
#
# ## The results
#
# Each published figure that we test gets a verdict, by {doc}`a rule <manual/record>` that was fixed before
# the runs. A figure is *reproduced* when our whole 95% interval lies within a tolerance of it. Misses are
# published too, with what we tried.

# %% tags=["remove-input"]
import pandas as pd

from reprolib.experiments.catalogue import recorded_claims
from reprolib.figures.tables import table

PAPERS = {
    "spectral-network": "Spectral Network",
    "chebnet": "ChebNet",
    "gcn": "GCN",
    "agcn": "AGCN",
    "neural-fp": "Neural FP",
    "patchy-san": "PATCHY-SAN",
    "dcnn": "DCNN",
    "dgcn": "DGCN",
    "lgcn": "LGCN",
    "monet": "MoNet",
    "graphsage": "GraphSAGE",
}
VERDICTS = ["reproduced", "consistent", "better", "worse", "inconclusive", "not comparable"]
claims = recorded_claims()
counts = pd.crosstab(claims.paper, claims.verdict).reindex(
    index=list(PAPERS), columns=VERDICTS, fill_value=0
)
table(
    counts.rename(index=PAPERS).reset_index(names="Paper"),
    "Published figures by verdict, baselines included.",
)

# %% [markdown]
# ## Three ways to use the book
#
# - **Read it.** A chapter derives its method, works it by hand on a small graph, shows the code, reproduces the
#   paper, and ends where the method breaks. {doc}`notation` lists the symbols.
# - **Re-execute it.** Every chapter is a notebook, and the results in its prose are computed. You can
#   {doc}`change its parameters <manual/re-executing>`, or use {doc}`the layers <manual/library>` in your own work.
# - **Cite a result.** `reprolib claims` lists every tested figure under an id that never changes. Cite the
#   original paper for the method, and give that id with the book's version for our figure.
