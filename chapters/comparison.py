# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # One fair comparison
#
# Each paper beats the ones before it, and yet their scores cannot be set side by side. On Cora, DCNN trains on 902 labels and
# GCN on 140. One paper tests its last epoch, and another its best. Later studies found that rankings change with the
# split {cite:p}`shchur2018`, and that a model without edges often does as well as any {cite:p}`errica2020`. So which gains are left when all
# methods get the same splits, the same brief training and almost no tuning? In short:
#
# - **The large gains survive, and the small ones mostly do not.** On the citation networks GCN leads a network without edges by {glue:text}`over_mlp` points.
#   No other method leads GCN there by as much as one point.
# - **Edges do not always help.** On two data sets, Actor and PROTEINS, nothing clearly beats a network that ignores them. On the molecules of NCI1 they are worth up to {glue:text}`nci1_best_gain` points.
# - **On whole graphs, no network clearly beats the Weisfeiler-Lehman (WL) kernel,** which only counts subtrees. On NCI1 the kernel has the best score, {glue:text}`nci1_kernel`%.
# - **GCN is a good first choice.** It is among the cheapest. Its defaults fail where neighbours differ in class.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
seeds = 3  # live runs of each method
out = ""  # a folder for each figure as SVG, its numbers as CSV, and runs.csv
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun every recorded experiment of this chapter

# %% tags=["hide-input"]
from dataclasses import replace

import pandas as pd
import torch
from torch.testing import assert_close

import reprolib
from reprolib.benchmark import tuned, untuned
from reprolib.benchmark.catalogue import experiments
from reprolib.book import live, searches, standings
from reprolib.book.page import quote, show, show_retrained, span, start
from reprolib.book.searches import HETEROPHILOUS
from reprolib.book.standings import TITLES, against, standings_table
from reprolib.figures import graphs, tables
from reprolib.figures.standings import draw_costs, draw_differences
from reprolib.methods import GCNConv, LGCNConv, NeuralFPConv, SAGEConv
from reprolib.protocols.common_graphs import LAYERS, ON_GRAPHS
from reprolib.protocols.common_nodes import NETWORK, ON_NODES
from reprolib.protocols.planetoid import PLANETOID
from reprolib.registry import paper_methods
from reprolib.study.claims import read_papers, read_quoted
from reprolib.study.statistics import compare

where = start(seeds=seeds, out=out, device=device, jobs=jobs, scheduler=scheduler, retrain=retrain)
_ = torch.manual_seed(0)

# %% [markdown]
# (advice)=
# ## What to use when
#
# This advice rests on this chapter and on {doc}`the tuned comparison <tuned_comparison>`. First train a model without edges, such as a multilayer perceptron (MLP) on the features.
# If a graph network does not beat it on validation data, you do not need one. Otherwise start from the table. The data sets that it names are introduced below, or with the tuned comparison.
# Its times are those of our brief recorded runs, and the commands may train for longer.
#
# | Your data | Start with | Because | Time on one core |
# |---|---|---|---|
# | Nodes, and neighbours tend to share a class | GCN, trying a weight decay of 0.01; then APPNP or DGCN | After tuning, APPNP (a later method) or DGCN is best on each citation network. But the best leads this chapter's GCN by only {glue:text}`tuned_leads` points. | {glue:text}`gcn_seconds` s a run of GCN on Cora |
# | Nodes, and neighbours often differ (heterophily) | the MLP, `structure` and a tuned GCN; then a tuned ChebNet and DGCN. `reprolib compare` can tune them. If `structure` rivals the MLP, {ref}`avoid layers that take a mean <aggregation>`. | After tuning, GCN is level with the MLP on Actor, {glue:text}`wikipedia_leads` points ahead on the filtered Chameleon and Squirrel, and far ahead on Minesweeper. ChebNet or DGCN is best on each, but significantly better than GCN only on Minesweeper. | {glue:text}`search_seconds` s for our search for GCN on one split |
# | Nodes without features | label propagation, as `reprolib train label-propagation` | It needs no training. | less than GCN's |
# | Molecules with classes | the WL kernel, as `reprolib train wl-kernel`; then Neural FP or ChebNet | After tuning, the kernel is best on NCI1, and these two networks come next. MUTAG is too small to rank them. | {glue:text}`kernel_seconds` s a run on NCI1; {glue:text}`molecule_seconds` s for those two |
# | Other graphs with classes | the network without edges, as `reprolib train no-edges`; then GCN | On PROTEINS no tuned method is significantly better. GCN is best, by {glue:text}`proteins_lead` points. | {glue:text}`proteins_seconds` s a run of either on PROTEINS |
# | Molecules with a regression target | Neural FP | It has the lowest error on Delaney's solubilities, though it is not significantly better than the network without edges. | {glue:text}`esol_seconds` s a run on Delaney |
#
# Hold the small leads in this table lightly. {doc}`leaderboard` tunes in each split and tests more strictly. It confirms APPNP's lead over GCN only on the public splits, and not DGCN's. Nor can it show that the edges help on Chameleon.
#
# Three more cases lie outside this comparison. For a graph too large for one pass, {doc}`GraphSAGE <graphsage>` bounds the cost of a step. Where nodes have positions,
# {doc}`MoNet <monet>` uses the directions that the others discard. For many signals on one fixed graph, {doc}`ChebNet's <chebnet>` filters are local and cheap.
#
# We found no task on which the Spectral Network, AGCN or PATCHY-SAN is clearly the best choice. Read them for their ideas. And do not classify whole graphs with the mean over nodes that DCNN's paper takes.
#
# **Tuning can matter more than the method.** The rest of this chapter uses one width and at most two hyperparameter configurations a method. On Chameleon that gives GCN {glue:text}`chameleon_gcn`%,
# and a search gives it {glue:text}`chameleon_tuned`%. So differences of a point or two may well reverse, and all these data sets are small. {doc}`your_graph` compares the methods on your data, which is the test that counts.
#
# ## Eleven methods, one form
#
# To see where the methods differ, we write them all as {doc}`message passing <message_passing>`. Each node $j$ in a neighbourhood $\mathcal N(i)$ of node $i$ sends it a *message*, $m_{ij}$.
# An *aggregate*, AGG, combines the messages into $a_i$, which has a fixed size. The node is then *updated* from that and from its own row:
#
# $$
# \begin{gathered}
# a_i = \operatorname*{AGG}_{j \in \mathcal N(i)} m_{ij}, \\
# Z_i = f\bigl( \operatorname{update}(X_i, a_i) \bigr).
# \end{gathered}
# $$ (eq-message-passing)
#
# The methods differ in which nodes send a message, what weight each message gets, and what is lost when they are combined. A mean, for example, loses how many there were.
#
# In the table a layer has $F$ features in and $F'$ out, and we leave out biases. Each row uses the symbols of its method's chapter, and {doc}`notation` lists most of them.
# Some methods send several messages, one for each frequency or polynomial $k$, hop $h$ or kernel $m$. Each of those has its own aggregate, such as $a_{ik}$.
#
# | Method | $\mathcal N(i)$ | Message $m_{ij}$ | AGG | Update |
# |---|---|---|---|---|
# | Spectral Network | all nodes | $U_{ik} U_{jk} X_j$ | sum | $\sum_k a_{ik} W_k$ |
# | ChebNet | within $K$ hops | $T_k(\tilde L)_{ij} X_j$ | sum | $\sum_k a_{ik} W_k$ |
# | GCN | $i$ and its neighbours | $\hat A_{ij} X_j$ | sum | $a_i W$ |
# | AGCN | all nodes | $T_k(\tilde L(X))_{ij} X_j$ | sum | $\sum_k a_{ik} W_k$ |
# | Neural FP | $i$ and its neighbours | $X_j$ | sum | $a_i W_{d_i}$ |
# | PATCHY-SAN | a field of $k$ nodes | $X_j$ | order by structure | $\sum_p a_{ip} W_p$ |
# | DCNN | within $H$ hops | $(P^h)_{ij} X_j$ | sum | $W^c \odot a_i$ |
# | DGCN | as GCN; in training, also the nodes that random walks meet | $\hat A_{ij} X_j$; $\hat Q_{ij} X_j$ | sum | $a_i W$ for each |
# | LGCN | neighbours | $X_j$ | the $k$ largest of each feature | $X_i V_0 + \sum_r a_{ir} V_r$ |
# | MoNet | any patch | $w_m(u_{ij})\, X_j$ | sum | $\sum_m a_{im} W_m$ |
# | GraphSAGE | $n$ sampled neighbours | $X_j$ | mean, pool or LSTM | $[X_i, a_i]\, W$ |
#
# The next table says what follows from each choice. *Cost* is the order of growth of one forward pass, for $N$ nodes and $M$ edges. It leaves out work that is done only once. *Transfer* asks whether
# trained weights mean the same on another graph.
#
# | Method | Weights | Cost | Reach of a layer | Transfer |
# |---|---|---|---|---|
# | Spectral Network | $N_f F F'$, or $q F F'$ | $N N_f (F + F') + N_f F F'$, after $N^3$ once | the whole graph | no |
# | ChebNet | $(K + 1) F F'$ | $K (M F' + N F F')$ | $K$ hops | yes |
# | GCN | $F F'$ | $M F' + N F F'$ | one hop | yes |
# | AGCN | $(K + 1) F F' + F^2$ | $K N F (N + F') + N F^2$ | the whole graph | yes |
# | Neural FP | $(d_{\max} + 1) F F'$ | $M F + N F F'$ | one hop | to degrees that it has seen |
# | PATCHY-SAN | $k F F'$ | $w k F F'$ | $k$ nodes | yes, up to $w$ fields |
# | DCNN | $(H + 1) F$ | $(H + 1) N F$, after $H M F$ once | $H$ hops | yes |
# | DGCN | $F F'$ | GCN's, and the same on $Q$ | one hop | yes |
# | LGCN | $(k + 1) F F'$, with its two convolutions merged | $M F \log k + N k F F'$ | one hop | yes |
# | MoNet | $J F F'$, and the kernels' | $J (M F' + N F F')$ | the patch | where coordinates mean the same |
# | GraphSAGE, mean | $2 F F'$ | $B F (n + F')$ for $B$ nodes | one hop | yes |
#
# ### By hand
#
# Let us check four rows of the table of messages against `reprolib`'s layers. We take node 2 of the two triangles, whose neighbours are 0, 1 and 3.
# With self-loops, their degrees are 3, 3 and 4, and its own is 4.

# %%
edges = graphs.undirected([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
X, near = torch.randn(6, 3), [0, 1, 3]
gcn, fp, lgcn, sage = GCNConv(3, 2), NeuralFPConv(3, 2), LGCNConv(3, 2, k=2), SAGEConv(3, 2)
weights, (V, _) = (4 * torch.tensor([4.0, 3, 3, 4])).rsqrt(), lgcn.collapsed()

by_hand = {
    gcn: weights @ X[[2, *near]] @ gcn.weight,
    fp: X[[2, *near]].sum(dim=0) @ fp.weight[3],
    lgcn: torch.einsum("rf,ofr->o", torch.vstack([X[2], X[near].topk(2, dim=0).values]), V),
    sage: X[2] @ sage.own + X[near].mean(dim=0) @ sage.others,
}
for layer, row in by_hand.items():
    assert_close(layer(X, edges)[2], row)

# %% [markdown]
# (brief-protocol)=
# ## The protocol of these runs
#
# This chapter's recorded runs use a brief form of {ref}`the common protocol <common-protocol>`. They train for fewer steps than its defaults allow, and never stop early.
# So `reprolib train` with its defaults need not give the same scores. Not every method suits every task.

# %% tags=["hide-input"]
NAMES = read_papers().name
TASKS = {
    "Nodes": ("nodes", "classification"),
    "Graphs": ("graphs", "classification"),
    "Regression": ("graphs", "regression"),
    "Edges": ("edges", "classification"),
    "Images": ("images", "classification"),
}
applies = {
    heading: [
        next((kind for kind in ("paper", "common") if method.protocol(kind, *task)), "")
        for method in paper_methods()
    ]
    for heading, task in TASKS.items()
}
tables.table(
    pd.DataFrame({"Method": list(NAMES)} | applies),
    "Which method applies to which task. With “paper” it has its paper's protocol there, and with “common” only the common one. "
    "On the first three, whatever has a paper's protocol also runs by the common one. Regression is on whole graphs.",
)

# %% [markdown]
# **On nodes**, every network takes 200 steps of Adam on the cross-entropy, and keeps the weights that are best on validation. Each is trained
# with two values of weight decay, $5 \times 10^{-4}$ and $10^{-2}$, and on each split validation picks one. Each feature is
# {doc}`scaled <manual/own-data>` by itself. These runs keep the data's own self-loops (`self_loops=true`), which `reprolib train` and {doc}`the tuned comparison <tuned_comparison>` leave out.


# %% tags=["hide-input", "side"]
def as_recorded(examples, hyperparameters):
    """With the values of GCN's recorded runs in place of the defaults."""
    configs = experiments()[untuned.experiment_name(examples, "gcn")].plan
    had = pd.DataFrame(dict(config.values) for config in configs).astype(str)
    return {
        name: replace(each, default=", ".join(had[name].unique()))
        for name, each in hyperparameters.items()
    }


tables.hyperparameters_table(
    as_recorded("nodes", {**ON_NODES.hyperparameters, **NETWORK}),
    "The hyperparameters of the runs on nodes. These are GCN's, and the text gives the other networks' exceptions.",
)

# %% [markdown]
# ChebNet ($K = 2$), GCN, DCNN, DGCN, LGCN (one of its own layers), MoNet and GraphSAGE (mean aggregator) have their chapters' networks. DCNN and GraphSAGE have no
# dropout here, and GraphSAGE's layers have 32 units for the node and 32 for its neighbours. The weight of DGCN's second loss rises to 1. LGCN trains on
# the sub-graph within two hops of the labelled nodes.
#
# The Spectral Network, AGCN and Neural FP have no network for nodes in their papers, so we put their layers between two dense ones. Neural FP gets two layers. The other two get one, since it reaches the whole graph.
# In these runs the Spectral Network keeps the lowest 300 frequencies, spends one of them on each connected component, and is limited to 10,000 nodes.
#
# There are two baselines. The *MLP* is the two dense layers alone, and sees no edge. *Label propagation* {cite:p}`zhou2004` sees no feature: it spreads the training labels along the edges.
# At each step a node takes a share $\alpha$ from its neighbours, and validation picks that from 0.9 and 0.5.
#
# **On whole graphs**, every network gets one run on each fold of a cross-validation, and no tuning. A run has 30 epochs, or more if that is needed for 400 steps, and keeps the epoch that is best on validation.

# %% tags=["hide-input", "side"]
tables.hyperparameters_table(
    as_recorded("graphs", {**ON_GRAPHS.hyperparameters, **LAYERS}),
    "The hyperparameters of the runs on whole graphs. The learning rate falls tenfold in a run.",
)

# %% [markdown]
# AGCN, Neural FP, PATCHY-SAN ($k = 10$) and the graph isomorphism network, GIN {cite:p}`xu2019`, have their own networks. DCNN comes twice: as in its paper, and
# {doc}`repaired <dcnn_graphs>`, with a small network on each node and then a sum over the nodes. Here both are trained like the rest.
#
# The other methods' layers go into one shared network, the *backbone*. It has batch normalisation after each layer, and then a sum over the nodes.
# The baseline *no edges* is that backbone with dense layers in place of the convolutions. No method sees the kinds of chemical bond.
#
# Two more baselines are logistic regressions, with a fixed L2 penalty. *Size only* sees the number of nodes. The *WL kernel* {cite:p}`shervashidze2011` sees how often each rooted subtree of depth 0 to 3 occurs. Its vector of counts is scaled to unit length.
#
# We fixed each method's hyperparameters before its recorded runs, after pilot runs that looked only at validation scores and at time.
#
# The next cell is live. It trains three of the methods on the bundled Cora, for 200 steps and with the smaller weight decay only. Its scores enter none of the recorded results below.

# %% tags=["live"]
fresh = reprolib.sweep(
    "gcn",
    "cora-linqs",
    [{"name": name, "method": name.lower()} for name in ("GCN", "DGCN", "MLP")],
    protocol="common",
    split="planetoid-random",
    epochs=200,
    patience=0,
    seeds=seeds,
    **where,
)
fresh.table.round(1)

# %% tags=["remove-input", "remove-output", "live"]
live.show_sweep("live-methods", fresh, live.draw_rows(fresh))

# %% [markdown]
# ```{glue:figure} live-methods
# :name: fig-comparison-live
# :alt: The test accuracy of GCN, DGCN and the MLP, each with an interval.
#
# The live runs' mean test accuracy, with 95% intervals. The recorded comparison below has ten splits.
# ```
#
# ## Nodes
#
# All that follows is recorded. The three citation networks get ten random splits, each with 20 labels a class for training, 500 nodes for validation and 1,000 for the test.
#
# In the other two graphs most edges join different classes, which is called **heterophily**. Chameleon's nodes are Wikipedia pages, and we use the filtered copy, which has no duplicate nodes {cite:p}`platonov2023`.
# Actor's nodes are actors, joined if they are named on the same page. Each graph has ten published splits, which train on about half of the nodes.

# %% tags=["hide-input"]
node_runs, graph_runs = standings.named_runs("nodes"), standings.named_runs("graphs")
on_nodes, on_graphs = map(standings.side_by_side, (node_runs, graph_runs))
standings_table(
    on_nodes,
    untuned.NODE_SPLITS,
    "Test accuracy (%). Rank is a method's mean place on a split, with 1 the best, among the ten that ran on all five graphs.",
)

# %% tags=["hide-input", "remove-output"]
over_gcn = against(on_nodes, "GCN", untuned.NODE_SPLITS)
show("over-gcn", draw_differences(over_gcn, "GCN", logarithmic=True))

# %% tags=["remove-input"]
node_means = on_nodes.groupby("dataset").mean()
citations, actor = node_means.loc[list(PLANETOID)], node_means.loc["actor"]
quote("d", node_tests=len(over_gcn))
quote(
    over_mlp=span(citations.GCN - citations.MLP, ".0f"),
    over_propagation=span(citations.GCN - citations["label propagation"], ".0f"),
    actor_mlp=actor.MLP,
    actor_gcn=actor.GCN,
    chameleon_gcn=node_means.GCN["chameleon-filtered"],
)

# %% [markdown]
# ```{glue:figure} over-gcn
# :name: fig-comparison-nodes
# :alt: On the three citation networks no method lies clearly to the right of GCN, and the MLP and label propagation lie far to its left. On Chameleon all intervals are near zero. On Actor the MLP, DCNN, GraphSAGE and ChebNet lie to the right.
#
# Each method minus GCN on the same splits, with 95% intervals. A filled mark is significant after {doc}`Holm's correction <methods>` for testing all {glue:text}`node_tests` differences. Beyond ±5 the axis is logarithmic.
# ```
#
# **Where neighbours share a class, average them.** On the citation networks GCN leads the MLP by {glue:text}`over_mlp` points, and label
# propagation by {glue:text}`over_propagation`. So both the edges and the features count. In the figure's tests no method is significantly better than GCN on these three graphs. Only DGCN and ChebNet are never
# significantly worse.
#
# **Under heterophily, averaging can harm.** On Actor the MLP is best, at {glue:text}`actor_mlp`% against GCN's {glue:text}`actor_gcn`%. The three networks that come near it
# are ChebNet, DCNN and GraphSAGE. Each has separate weights for a node's own features, so it can learn to ignore the neighbours. GCN cannot, {doc}`unless it gets a residual connection <tuned_comparison>`.
#
# LGCN's layer has such weights too, but its network starts with a GCN layer, which may be why it gains little on Actor. On Chameleon, a small graph, no method differs significantly from GCN.
#
# Two methods score so low that we suspected a fault: the Spectral Network on Citeseer, and Neural FP on the citation networks. After seeing those scores we ran each again with one hyperparameter changed.
# These runs, in the folded table below, enter no ranking.

# %% tags=["hide-input", "side"]
FOLLOW_UPS = {
    "comparison_cut_off": ("Spectral Network", "1,000 frequencies, not 300"),
    "comparison_one_matrix": ("Neural FP", "one matrix for all degrees"),
}
followed = {
    f"{method}, {TITLES[name]}": {
        "Change": change,
        "Before": on_nodes[method].loc[name],
        "After": runs.accuracy,
        "GCN": on_nodes.GCN.loc[name],
    }
    for experiment, (method, change) in FOLLOW_UPS.items()
    for name, runs in standings.chosen(reprolib.runs(experiment).assign(method=method)).groupby(
        "dataset", sort=False
    )
}
tables.scores_table(followed, "The two low scores, followed up. Test accuracy (%).", "Case")

# %% [markdown]
# The change recovers much of the loss in each case, so the defaults were a poor fit to the task. Citeseer falls into hundreds of components, and each has a frequency of zero. The lowest 300 frequencies then say only
# which component a node is in, as {doc}`an exercise <spectral_network>` foresaw. `reprolib train` avoids this by default: it counts the frequency zero once for all components.
#
# Neural FP keeps a weight matrix for each degree, which suits atoms. On a citation network it leaves each matrix only a part of the few labels. On your own graph, `--set max_degree=0` gives one matrix for all degrees.
#
# (outside-check)=
# ### What tuning can do: an external check
#
# How much does our small budget cost GCN? {cite:t}`luo2024` tuned it on three graphs that are used to study heterophily: the filtered Chameleon, a like graph of Wikipedia pages called Squirrel, and a generated grid called Minesweeper.
# We put our layer into their networks, with their hyperparameters and splits. These have 4 to 12 layers and train for up to 2,000 steps. On Squirrel and
# Minesweeper each layer adds a learned linear map of its input, and is batch-normalised.

# %% tags=["hide-input"]
luo_runs = reprolib.runs("comparison_luo")
luo_published = (
    read_quoted().query("paper == 'luo' and method == 'GCN'").set_index("dataset").published
)
luo_scores = {
    name: runs[runs.metric.iloc[0]] for name, runs in luo_runs.groupby("dataset", sort=False)
}
rows = {
    TITLES[name]: {"Theirs": luo_published[name], "Ours": runs, "Splits": len(runs)}
    for name, runs in luo_scores.items()
}
tables.scores_table(
    rows, "Tuned GCN: test accuracy (%), and on Minesweeper the area under the ROC curve, AUC (%)."
)

# %% tags=["remove-input"]
on_chameleon = luo_scores["chameleon-filtered"].mean()
quote(tuning_gain=on_chameleon - node_means.GCN["chameleon-filtered"])

# %% [markdown]
# All three means are within a point of theirs. On Chameleon their hyperparameters add {glue:text}`tuning_gain` points to our GCN, and lift it above every untuned method. {doc}`Our own search <tuned_comparison>` reaches {glue:text}`chameleon_tuned`%.
#
# ## Whole graphs
#
# MUTAG and NCI1 are sets of molecules, and PROTEINS is one of proteins. PROTEINS and NCI1 have the ten folds of {cite:t}`errica2020`, and MUTAG has ten stratified folds of ours.
# Folds share most of their training graphs, so their scores are not independent. We widen the intervals and tests for that, as {cite:t}`nadeau2003` propose.

# %% tags=["hide-input"]
TEST_SHARE = tuned.overlap("nci1")
standings_table(
    on_graphs,
    untuned.GRAPH_SPLITS,
    "Test accuracy (%), and the mean place on a fold.",
    TEST_SHARE,
)

# %% tags=["hide-input", "remove-output"]
over_none = against(on_graphs, "no edges", untuned.GRAPH_SPLITS, TEST_SHARE)
show("over-none", draw_differences(over_none, "no edges"))

# %% tags=["remove-input"]
graph_means = on_graphs.groupby("dataset").mean()
mutag, proteins = graph_means.loc["mutag"], graph_means.loc["proteins"]
gains = [gap.mean for gap in over_none.loc["NCI1"].query("verdict == 'supported'").difference]
other_gin = reprolib.runs("dcnn_graphs_gin").groupby("dataset").accuracy.mean()
ahead_on_mutag = list(over_none.loc["MUTAG"].query("verdict == 'supported'").index)
quote(
    ".0f",
    graph_tests=len(over_none),
    nci1_gains=span(gains, ".0f"),
    nci1_best_gain=max(gains),
    mutag_lead=span(mutag[ahead_on_mutag] - mutag["no edges"], ".0f"),
    over_size=span(mutag[ahead_on_mutag] - mutag["size only"], ".0f"),
)
quote(
    mutag_size=mutag["size only"],
    nci1_kernel=graph_means.loc["nci1", "WL kernel"],
    proteins_none=proteins["no edges"],
    proteins_best=proteins.drop("no edges").max(),
    proteins_gin=proteins.GIN,
    proteins_gin_other=other_gin["proteins"],
    nci1_gin_other=other_gin["nci1"],
)

# %% [markdown]
# ```{glue:figure} over-none
# :name: fig-comparison-graphs
# :alt: On MUTAG the intervals are wide and mostly to the right of zero. On PROTEINS no method lies clearly to the right, and DCNN and GIN lie to the left. On NCI1 the WL kernel is furthest right, and only the paper's DCNN and size only lie to the left.
#
# Each method minus the baseline without edges, on the same folds. Lines are 95% intervals. A filled mark is significant after Holm's correction for all {glue:text}`graph_tests` differences.
# ```
#
# **On NCI1 the edges matter.** Every method that sees them, except the two DCNNs, gains significantly, by {glue:text}`nci1_gains` points.
#
# **On PROTEINS no method gains significantly from them.** The baseline has {glue:text}`proteins_none`%, and the best network {glue:text}`proteins_best`%. {cite:t}`errica2020` found the same on both sets, with far more tuning.
#
# **MUTAG is too small to say much.** A fold tests on 19 graphs, and only the leads of Neural FP and LGCN are significant, at {glue:text}`mutag_lead` points. Even those overstate what the edges add.
# The number of atoms alone gets {glue:text}`mutag_size`%, and these two networks lead that by only {glue:text}`over_size` points. No method is significantly better than *size only* on MUTAG or on PROTEINS.
#
# **Counting subtrees is hard to beat.** No network is significantly better than the WL kernel on any set. On NCI1 all but ChebNet, Neural FP and LGCN are significantly worse.
# The DCNN of the paper is last on all three sets, for {doc}`the reasons that its chapter gives <dcnn_graphs>`.
#
# **A low score may be the fault of the hyperparameters.** GIN has {glue:text}`proteins_gin`% on PROTEINS. With the hyperparameters that {doc}`the chapter on DCNN's failure <dcnn_graphs>` gives it,
# the same code reaches {glue:text}`proteins_gin_other`% on the same folds. On NCI1 those hyperparameters are the worse ones, with {glue:text}`nci1_gin_other`%.
#
# ## Which published gains survive?
#
# Each row of the next table is a lead that a paper reports over another method, tested here under one protocol. ChebNet's paper compares on images and AGCN's on other molecules, so their rows use
# the nearest data that we have, and say less about the papers. The MLP stands in for the logistic regression in DCNN's paper.
# PATCHY-SAN, Neural FP and GraphSAGE were compared with methods that are not in this chapter.
#
# After seeing the scores we left out ChebNet's lead over the Spectral Network on Citeseer, because it
# only measures the harm of the cut-off at 300 frequencies. That changes no other row's verdict.

# %% tags=["hide-input"]
LEADS = [
    ("ChebNet", "Spectral Network", ["cora"]),
    ("GCN", "ChebNet", PLANETOID),
    ("GCN", "MLP", PLANETOID),
    ("GCN", "label propagation", PLANETOID),
    ("DCNN", "MLP", ("cora", "pubmed")),
    ("DGCN", "GCN", PLANETOID),
    ("LGCN", "GCN", PLANETOID),
    ("MoNet", "GCN", ("cora", "pubmed")),
    ("MoNet", "DCNN", ("cora", "pubmed")),
    ("AGCN", "ChebNet", ["nci1"]),
    ("AGCN", "Neural FP", ["nci1"]),
]
scores = pd.concat([on_nodes, on_graphs])
leads = {
    f"{new} over {old}, {TITLES[name]}": (scores[new] - scores[old]).loc[name]
    for new, old, datasets in LEADS
    for name in datasets
}
survival = compare(
    leads, test_share={row: TEST_SHARE if row.endswith("NCI1") else 0 for row in leads}
)
tables.comparison_table(
    survival, "Published lead", "Paired differences in test accuracy, in points."
)

# %% tags=["remove-input"]
quote("d", refinements=sum(" over GCN" in lead for lead in leads))
quote(dgcn_lead=leads["DGCN over GCN, Citeseer"].mean())

# %% [markdown]
# **The large leads survive.** GCN beats the MLP and label propagation, DCNN beats the MLP, and MoNet beats DCNN, all by three points or more.
#
# **Of the {glue:text}`refinements` published leads over GCN, one survives, and only just.** It is DGCN's {glue:text}`dgcn_lead` points on Citeseer. It is significant after the correction for this table's tests, but not after that for the more numerous tests of
# {numref}`fig-comparison-nodes`. LGCN's lead turns into a loss on two graphs.
#
# GCN's own lead over ChebNet is not significant here. It is significant in {doc}`GCN's chapter <gcn>`, with the paper's protocol and twice the splits.
# An inconclusive row does not refute a paper, whose authors tuned their method where we do not. It says that you should not count on the gain without tuning.
#
# ## Accuracy against time

# %% tags=["hide-input", "remove-output"]
timed = pd.concat(map(standings.chosen, (node_runs, graph_runs)))
shown = ["cora", "pubmed", "actor", "nci1"]
by_data = {TITLES[name]: timed[timed.dataset == name] for name in shown}
show("costs", draw_costs(by_data, {TITLES[name]: tuned.overlap(name) for name in shown}))

# %% tags=["remove-input"]
seconds = timed.groupby(["dataset", "method"]).cpu_seconds.median()
other_seconds = seconds["cora"].drop(["GCN", "MLP", "label propagation"])
nci1, leaders = graph_means.loc["nci1"], ["ChebNet", "Neural FP", "LGCN"]
quote(
    gcn_seconds=seconds["cora", "GCN"],
    slower=span(other_seconds / seconds["cora", "GCN"], ".0f"),
    nci1_over_gcn=span(nci1[leaders] - nci1.GCN),
    nci1_slower=span(seconds["nci1"][leaders] / seconds["nci1", "GCN"], ".0f"),
)

# What the advice takes from the tuned comparison.
tuned_means = searches.side_by_side(tuned.DESIGNS).groupby("dataset").mean()
WIKIPEDIA = ["chameleon-filtered", "squirrel-filtered"]
cited, over_mlp = tuned_means.loc[list(PLANETOID)], tuned_means.GCN - tuned_means.MLP
gcn_trials = pd.concat(map(searches.all_runs, HETEROPHILOUS)).query("method == 'GCN' and seed == 0")
on_proteins, on_nci1, on_esol = map(searches.median_seconds, ["proteins", "nci1", "esol"])
quote(
    tuned_leads=span(cited.max(axis=1) - citations.GCN[cited.index]),
    chameleon_tuned=tuned_means.GCN["chameleon-filtered"],
    wikipedia_leads=span(over_mlp[WIKIPEDIA]),
    proteins_lead=tuned_means.GCN["proteins"] - tuned_means["no edges"]["proteins"],
)
quote(
    ".0f",
    search_seconds=span(gcn_trials.groupby("dataset").cpu_seconds.sum(), ".0f"),
    proteins_seconds=span(on_proteins[["no edges", "GCN"]], ".0f"),
    kernel_seconds=on_nci1["WL kernel"],
    molecule_seconds=span(on_nci1[["Neural FP", "ChebNet"]], ".0f"),
    esol_seconds=on_esol["Neural FP"],
)

# %% [markdown]
# ```{glue:figure} costs
# :name: fig-comparison-costs
# :alt: Four panels of accuracy against time. Methods are listed from the quickest down. On Cora and Pubmed no method below GCN lies clearly to its right. On Actor the MLP is furthest right. On NCI1 the WL kernel is the second quickest and the furthest right.
#
# Mean test accuracy, with the 95% intervals of the tables above. Methods are in the order of the median processor time of a run on one core. The Spectral Network's eigenvectors and PATCHY-SAN's receptive fields are made
# once, and are not counted.
# ```
#
# On the citation networks, more time does not buy as much as a point. A run of GCN on Cora takes {glue:text}`gcn_seconds` s, and the other graph networks take {glue:text}`slower` times as long.
#
# On NCI1 it may buy a little. ChebNet, Neural FP and LGCN score {glue:text}`nci1_over_gcn` points above GCN, at {glue:text}`nci1_slower` times its cost. But the WL kernel is quicker than any of them.
# These are times of our code on small graphs. {doc}`cost` shows what makes GCN fast.

# %% [markdown]
# ## Exercise
#
# *In code.* Write `largest(X, edges)`: message passing in which a neighbour sends its own row, the aggregate is the maximum, and there is no update. Pass it to `check`.


# %%
def check(largest):
    assert_close(largest(X, edges)[2], X[near].amax(dim=0))


# %% tags=["hide-input", "solution"]
def largest(X, edges):
    senders, receivers = edges
    rows = receivers[:, None].expand(-1, X.size(1))
    return torch.zeros_like(X).scatter_reduce(0, rows, X[senders], "amax", include_self=False)


check(largest)

# %% [markdown]
# ## Further reading
#
# {doc}`tuned_comparison` gives every method an equal search for hyperparameters, and {doc}`leaderboard` repeats the search in each split. {cite:t}`shchur2018` and {cite:t}`errica2020` made such comparisons with far larger searches. {doc}`outlook` says what came next.

# %% tags=["remove-input"]
if retrain:
    show_retrained("comparison", where)
