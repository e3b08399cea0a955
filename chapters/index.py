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
# filter along, and between 2014 and 2018 researchers proposed many ways round that. This book derives eleven
# in one notation, implements each from its equations, and tests its paper's claims on the paper's data.
#
# ## What we found
#
# With all the methods behind one trainer, the book also asks {doc}`what decides a score <tuning>`.
#
# - **On Squirrel, a benchmark for heterophily, we find no loss when GCN is denied the node features.** {ref}`It can read the nodes' degrees <aggregation>`, to which a layer that takes a mean is blind.
# - **Choosing on the test set buys as much as most of the leads that these papers claim.** {ref}`The best epoch of five seeds <selection>` adds {glue:text}`seeds_gain` points on the citation networks.
# - **What surrounds a layer can move the score more than the layer does.** On Cora and Citeseer, {ref}`four ordinary choices <surroundings>` cause {glue:text}`around_share`% of the variance in accuracy, and the layer {glue:text}`layer_share`%.
#
# (map)=
# ## A map of the methods

# %% tags=["remove-input", "remove-stderr"]
from reprolib.benchmark.studies.findings import headline_ranges
from reprolib.book.page import listed, quote, show, span
from reprolib.figures.lineage import draw_lineage
from reprolib.figures.scoreboard import draw_verdicts, headline_table
from reprolib.figures.style import use_style
from reprolib.report.scoreboard import headlines, scoreboard
from reprolib.study.claims import read_papers

use_style()
board, papers = scoreboard(), read_papers()
quote(**{name: span(*each) for name, each in headline_ranges().items()})
draw_lineage(papers, "The eleven methods by year, with arrows to those that build on them.")

# %% [markdown]
# Each box opens its chapter. An arrow leads to a method that repairs or generalises another. The line on the left starts from a graph's frequencies, and those on the right from a node's neighbours.
#
# The best known is the graph convolutional network, GCN. The adaptive GCN (AGCN), the dual GCN (DGCN) and the large-scale learnable GCN (LGCN) are three
# proposals to improve on it, and DCNN is the diffusion-convolutional neural network.
#
# You need linear algebra and a first course on neural networks. Start with {doc}`graph_signals`.
#
# ## Do the papers hold?

# %% tags=["remove-input", "remove-output"]
show("verdicts", draw_verdicts(board))

# %% [markdown]
# ```{glue:figure} verdicts
# :name: fig-verdicts
# :alt: A bar for each paper, divided by our verdicts on its results.
#
# Our verdicts on {glue:text}`claims` published results, baselines included. A result is *reproduced* when our whole 95% interval lies within a tolerance of it, and *consistent* when only our mean does.
# We do *better* or *worse* when our whole interval lies beyond the tolerance.
# ```
#
# Here is each paper's main result beside ours. That is its best network in its main table, on Cora if it
# uses Cora, and otherwise on the first of its data sets that we ran.

# %% tags=["remove-input"]
main = headlines(board)
agree = main.verdict.isin(["reproduced", "consistent"]).sum()
quote("d", agree=agree, papers=len(main), claims=len(board))
short = main.name[main.verdict == "worse"]
quote(short=listed(short))

headline_table(main)

# %% [markdown]
# So {glue:text}`agree` of the {glue:text}`papers` agree with ours, and we clearly fall short for {glue:text}`short`.
# The tolerances were fixed before the runs, and {doc}`methods` says what we changed afterwards. {doc}`scoreboard` has every result, with its interval.
#
# - **Small gains over GCN are not confirmed.** With {doc}`one protocol and an equal search <comparison>`, none of the other ten is significantly better than GCN on any group of data sets.
#   The papers on DGCN and LGCN report such a gain, and we reach neither paper's main result.
# - **Edges do not always help.** They plainly do on the citation networks, Minesweeper and NCI1. On MUTAG, PROTEINS and Delaney we cannot show that they do.
# - **Tuning can matter more than the method.** On four graphs whose neighbours differ in class, the search gives GCN more than any other method then leads it by. On two of them that gain is within the noise.
# - **One method fails, and we can say why.** {doc}`DCNN on whole graphs <dcnn_graphs>` averages the structure away.
#
# ## The chapters
#
# | Chapter | The idea | What we find |
# |---|---|---|
# | {doc}`The Spectral Network <spectral_network>` | Learn a multiplier for each of the graph's frequencies. | It works, but its filters are global, costly and tied to one basis. |
# | {doc}`ChebNet <chebnet>` | Make the multipliers a polynomial. | That fixes all three faults, and comes near a classical network on MNIST. On text, its graph of words hardly matters. |
# | {doc}`GCN <gcn>` | Keep one hop, and renormalise. | Its lead is small, and survives random splits. |
# | {doc}`AGCN <agcn>` | Learn which nodes to join. | Its lead on regression comes mostly from weak baselines. We cannot show that learning the graph helps. |
# | {doc}`Neural FP <neural_fp>` | Make a chemist's fingerprint smooth. | It more than halves the error on solubility. It gains on solar cells too, and nearly ties on drug efficacy. |
# | {doc}`PATCHY-SAN <patchy_san>` | Put each neighbourhood in order. | We mostly land below the paper. On MUTAG, a separate best test epoch for each fold would nearly close the gap. |
# | {doc}`DCNN <dcnn>` | Weigh what a random walk sees at each step. | Two hops are enough to classify nodes. |
# | {doc}`DCNN on whole graphs <dcnn_graphs>` | Average that over the nodes. | It fails. We separate the causes, and repair what can be repaired. |
# | {doc}`DGCN <dgcn>` | Make two views of the graph agree. | Agreement can help. The "global" view is nearly the adjacency matrix, and the lead on NELL seems to come from more labels. |
# | {doc}`LGCN <lgcn>` | Sort each feature among the neighbours. | No better than GCN layers. The authors' code picks its score on the test set. |
# | {doc}`MoNet <monet>` | Give each neighbour a position. | It wins where positions are real, and does not beat GCN on citations. |
# | {doc}`GraphSAGE <graphsage>` | Sample the neighbourhood. | The cost of a step is bounded, and the sampler matters more than the choice among its three best aggregators. Without labels, an epoch on PPI adds little, except perhaps to the pool aggregator. |
#
# ## Five ways to use the book
#
# - **Read it.** A chapter derives its method, works it by hand on a small graph, shows the code, reproduces the
#   paper, runs its main experiment on any data that you name, and ends where the method breaks. {doc}`notation` lists the symbols, and the {doc}`glossary` the terms.
# - **Re-execute it.** Every chapter is a notebook, and the results in its prose are computed. The download button
#   at the top of a chapter gives it as executed, and you can {doc}`change its parameters <manual/re-executing>`.
# - **Try it on your data.** {ref}`What to use when <advice>` says where to start, {doc}`your_graph` compares the methods on your files, and
#   {doc}`the layers <manual/library>` drop into your own models.
# - **Cite a result.** {doc}`scoreboard` has every tested result and {doc}`leaderboard` every tuned score, each under an id that never changes.
# - **Teach from it.** {doc}`teaching` has a plan for eight meetings.
#
# ## Get the code
#
# ```{downloads}
# ```
#
# {doc}`manual/install` has the commands.
