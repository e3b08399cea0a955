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
# GCN on 140. One paper tests its last epoch, and another its best. So which gains are left when all methods get the same splits, the same training and the same search for hyperparameters?
#
# - **The large gains survive, and the small ones are not confirmed.** On the citation networks GCN leads a network without edges by {glue:text}`over_mlp` points. No other method of the book is significantly better than GCN on any group of data sets.
# - **Tuning can matter more than the method.** On Squirrel it gives GCN {glue:text}`squirrel_gain` points, and the best other method then leads by {glue:text}`squirrel_lead`.
# - **Most of these data sets are too small to rank the methods.** On MUTAG, PROTEINS and Delaney we cannot even show that the edges help.
#
# {doc}`leaderboard` has the data sets, the protocol and every score with its interval.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
seeds = 3  # live runs of each method
out = ""  # a folder for each figure as SVG, its numbers as CSV, and runs.csv
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun every recorded experiment of this chapter

# %% tags=["hide-input"]
import pandas as pd
import torch
from torch.testing import assert_close

import reprolib
from reprolib.benchmark import designs
from reprolib.benchmark.leaderboard import contrasts, gains, groups, leads, overlap, tolerance
from reprolib.book import live
from reprolib.book.page import listed, quote, show, show_retrained, span, start
from reprolib.book.searches import group_title, search_seconds, winners
from reprolib.datasets.registry import SOURCES
from reprolib.figures import graphs, tables
from reprolib.figures.leaderboard import draw_overview
from reprolib.methods import GCNConv, LGCNConv, NeuralFPConv, SAGEConv
from reprolib.registry import paper_methods, title_of
from reprolib.study.claims import read_papers, read_quoted
from reprolib.study.statistics import compare, t_interval

where = start(seeds=seeds, out=out, device=device, jobs=jobs, scheduler=scheduler, retrain=retrain)
_ = torch.manual_seed(0)

# %% [markdown]
# (advice)=
# ## What to use when
#
# First train a network without edges, such as a multilayer perceptron (MLP). If a graph network does not beat it on validation data, you do not need one. Otherwise start from the table.
# Its times are for one core, and for tuning the method on one split.
#
# | Your data | Start with | Because | Time |
# |---|---|---|---|
# | Nodes whose neighbours tend to share their class | GCN; then APPNP, a later method | APPNP leads GCN on each citation network, by {glue:text}`appnp_leads` points. Over the three together that is significant. | on Cora, {glue:text}`gcn_on_cora`&nbsp;s and {glue:text}`appnp_on_cora`&nbsp;s |
# | Nodes whose neighbours often differ (heterophily) | the MLP and a tuned GCN; then ChebNet | The MLP is best on Actor, and at chance on Minesweeper. ChebNet is a little ahead of GCN on all four such graphs, mostly within the noise. {ref}`Avoid layers that take a mean <aggregation>` where the degrees tell the class. | on Squirrel, {glue:text}`gcn_on_squirrel`&nbsp;s for GCN and {glue:text}`chebnet_on_squirrel`&nbsp;s for ChebNet |
# | Nodes without features | label propagation | It needs no training, and on Cora it scores {glue:text}`propagation_score`%. | under a second |
# | Molecules or other graphs with a class | the Weisfeiler-Lehman (WL) kernel, which counts subtrees; then ChebNet | On NCI1 these two are best, with {glue:text}`nci1_leaders`%, against {glue:text}`nci1_edgeless`% without edges. MUTAG and PROTEINS cannot rank them. | on NCI1, {glue:text}`wl_on_nci1`&nbsp;s for the kernel and {glue:text}`chebnet_on_nci1`&nbsp;s for ChebNet |
# | Molecules with a regression target | Neural FP or ChebNet | They have the lowest errors on Delaney, though not significantly lower than without edges. | {glue:text}`on_delaney`&nbsp;s |
#
# Three more cases lie outside this comparison. For a graph too large for one pass, {doc}`GraphSAGE <graphsage>` bounds the cost of a step. Where nodes have positions,
# {doc}`MoNet <monet>` uses the directions that the others discard. For many signals on one fixed graph, {doc}`ChebNet's <chebnet>` filters are local and cheap.
#
# We found no task on which the Spectral Network, AGCN or PATCHY-SAN is clearly the best choice. Read them for their ideas.
# All these data sets are small, and most differences on them are uncertain. {doc}`your_graph` compares the methods on your data, which is the test that counts.
#
# ## All methods on all data sets
#
# In each split a method tries 24 choices of its hyperparameters, or 8 on whole graphs. The one that is best on that split's validation examples is tested once.

# %% tags=["hide-input", "remove-output"]
board = reprolib.leaderboard()
show("overview", draw_overview(board), board)

# %% [markdown]
# ```{glue:figure} overview
# :name: fig-comparison
# :alt: A grid of scores, with a row for each method and a column for each data set. On the citation networks most graph networks are near GCN, and the two baselines far below it. On Minesweeper and NCI1 the methods differ widely. On the other data sets most differences are smaller than their uncertainty.
#
# Mean test accuracy (%). On Minesweeper it is the area under the ROC curve, AUC (%), and on Delaney the root mean squared error (RMSE), where {glue:text}`esol_point` counts as a point. The book's methods come first, then four later ones, and then the baselines.
# Blue is better than GCN. Under each column is half the width of the 95% interval of such a lead, as the median over the methods. A cell is empty where a method does not apply, or the graph is too large for it. On the last four data sets DCNN is the repaired one.
# ```
#
# (answers)=
# ### Which differences are real?
#
# Most colours in the figure are within the uncertainty under their column. So we fixed a few {ref}`tests <planned-tests>` before the runs, each on a method's mean lead over a group of data sets.
# A method that is neither better nor worse than GCN is *undecided*: we could not show that it is the same either.


# %% tags=["hide-input"]
def answered(found, verdict):
    """The methods with this verdict, or the fewer without it."""
    yes, no = found.index[found.verdict == verdict], found.index[found.verdict != verdict]
    if len(yes) > len(no):
        return f"all but {listed(no)}" if len(no) else "all"
    return listed(yes) if len(yes) else "none"


tests = {
    (group, against): contrasts(names, against)
    for group, names in groups().items()
    for against in ("gcn", "no edges")
}
answers = {
    group_title(names): {
        "Better than GCN": answered(tests[group, "gcn"], "better"),
        "Worse than GCN": answered(tests[group, "gcn"], "worse"),
        "Better than no edges": answered(tests[group, "no edges"], "better"),
    }
    for group, names in groups().items()
}
tables.table(
    pd.DataFrame(answers).T.reset_index(names="Data"),
    "The planned tests, with Holm's correction over the methods. No two methods are shown to be the same.",
)

# %% [markdown]
# On the citation networks the edges plainly help, and the better layers are within a few points of each other. The public splits decide more, but only about their own test nodes.
#
# Two groups owe their answers to one data set. Among the heterophilous graphs it is Minesweeper, whose cells can only be told from their neighbours: without it, no method is significantly better than the MLP. Nor is the Spectral Network then worse than GCN. On Minesweeper its every search chose the most frequencies that we allow.
# Among the sets of graphs with a class, the answer rests on NCI1, the largest.
#
# Almost everything else is undecided. That does not make the methods equal: the intervals allow leads of several points.
#
# ## What tuning changed
#
# A search's first trial has the method's defaults, and we test that too. The difference from the winner is what tuning gave.

# %% tags=["hide-input"]
BASELINES = ["mlp", "no-edges", "label-propagation", "size-only", "wl-kernel", "forest"]
means = board.pivot(index="dataset", columns="method", values="mean")
gained = {name: gains(name).drop(columns=BASELINES, errors="ignore") for name in designs.DESIGNS}
rows = []
for name, own in gained.items():
    spec = "+z.2f" if designs.DESIGNS[name].metric == "rmse" else "+z.1f"
    best_lead = max(leads(name, method, "gcn").mean() for method in own)
    rows.append(
        {
            "Data": designs.DESIGNS[name].title,
            "GCN's gain": format(t_interval(own.gcn, overlap(name)), spec),
            "Median gain": format(own.mean().median(), spec).replace("-", "−"),
            "Best lead": format(best_lead, spec),
        }
    )
tables.table(
    pd.DataFrame(rows),
    "What tuning gives GCN, with its 95% interval, and the median graph network. Last is the best tuned network's lead over the tuned GCN. All are points, but for Delaney's RMSE.",
)

# %% [markdown]
# GCN's defaults were made for the citation networks, and there the search adds about two points at most. On the heterophilous graphs it adds more than any other method then leads by, though only on Squirrel and Actor does the gain's interval exclude zero. Of all the networks that the searches chose on Squirrel, {glue:text}`norm_on_squirrel`% have batch normalisation, and on Cora {glue:text}`norm_on_cora`%.
#
# On the citation networks Neural FP gains most, {glue:text}`fp_gains` points. By default it has a matrix for each degree, and nearly every search there chose one matrix for all. On whole graphs, eight trials give GCN no clear gain.
#
# (outside-check)=
# ### What a larger budget can do
#
# How much does our budget cost GCN? {cite:t}`luo2024` tuned it with far larger networks on Chameleon, Squirrel and Minesweeper.
# We put our layer into their networks, with their hyperparameters. These have 4 to 12 layers and train for up to 2,000 steps. On Squirrel and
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
    SOURCES[name].title: {"Theirs": luo_published[name], "Ours": runs, "Splits": len(runs)}
    for name, runs in luo_scores.items()
}
tables.scores_table(rows, "Tuned GCN: test accuracy (%), and on Minesweeper AUC (%).")

# %% [markdown]
# All three means are within a point of theirs. They are {glue:text}`luo_leads` points above what our search gives GCN, though only on Chameleon are the splits all the same. The best other method leads it by only two or three points. So a larger budget might well change the order.
#
# ## Which published leads survive?
#
# Each row of the next table is a lead that a paper reports over another method, tested here with both methods tuned. The MLP stands in for the logistic regression in DCNN's paper.
# ChebNet's paper compares on images, so its row says little about that paper. PATCHY-SAN and GraphSAGE were compared with methods that are not in this chapter.

# %% tags=["hide-input"]
CITED = ("cora", "citeseer", "pubmed")
PUBLISHED = [
    ("gcn", "mlp", CITED),
    ("gcn", "label-propagation", CITED),
    ("dcnn", "mlp", ("cora", "pubmed")),
    ("chebnet", "spectral-network", ["cora"]),
    ("gcn", "chebnet", CITED),
    ("dgcn", "gcn", CITED),
    ("lgcn", "gcn", CITED),
    ("monet", "gcn", ("cora", "pubmed")),
    ("monet", "dcnn", ("cora", "pubmed")),
]
cases = {
    (column, f"{title_of(new, 'nodes')} over {title_of(old, 'nodes')}, {SOURCES[data].title}"): (
        data + suffix,
        new,
        old,
    )
    for column, suffix in [("Random splits", ""), ("Public split", "-public")]
    for new, old, datasets in PUBLISHED
    for data in datasets
}
survival = compare(
    {row: leads(*case) for row, case in cases.items()},
    test_share={row: overlap(case[0]) for row, case in cases.items()},
)
tables.tested_table(survival, "The published leads, in test accuracy.", heading="Lead")

# %% [markdown]
# Only the leads over a baseline survive, and with so few splits not all of those pass the correction. None of the published leads over GCN is significant. Most intervals still include a lead of a point or two, so this does not refute them.

# %% tags=["hide-input"]
ON_DELANEY = [("neural-fp", "forest"), ("agcn", "chebnet"), ("agcn", "neural-fp")]
on_molecules = compare(
    {
        f"{title_of(new, 'graphs')} over {title_of(old, 'graphs')}": leads("esol", new, old)
        for new, old in ON_DELANEY
    },
    tolerance=tolerance("esol"),
    test_share=overlap("esol"),
)
tables.comparison_table(
    on_molecules, "Lead", "The published leads on Delaney. A positive one is a lower RMSE."
)

# %% [markdown]
# On Delaney the learned fingerprint beats the fixed one, as its paper says. AGCN is behind the two networks that its paper puts it ahead of.
#
# ## What it costs
#
# All methods get the same number of trials, but not the same time.

# %% tags=["hide-input"]
seconds = search_seconds()
relative = seconds.div(seconds.gcn, axis=0)
examples = [designs.DESIGNS[name].examples for name in seconds.index]
costs = relative.groupby(examples).median().T.drop(BASELINES).sort_values(["nodes", "graphs"])
tables.table(
    pd.DataFrame(
        {
            "Method": [title_of(name, "nodes") for name in costs.index],
            "On nodes": costs.nodes.astype(object).fillna(""),
            "On graphs": costs.graphs.astype(object).fillna(""),
        }
    ),
    "The processor time of a search as a multiple of GCN's: the median over the data sets.",
)

# %% tags=["remove-input"]
CITATIONS = [name for name, design in designs.DESIGNS.items() if design.dataset in CITED]
SQUIRREL = "squirrel-filtered"
cited, nci1 = means.loc[CITATIONS], means.loc["nci1"]
normalised = {
    name: 100 * winners(name).norm.dropna().astype(bool).mean() for name in ("cora", SQUIRREL)
}
quote(
    esol_point=format(tolerance("esol"), ".2f"),
    squirrel_gain=gained[SQUIRREL].gcn.mean(),
    squirrel_lead=means.loc[SQUIRREL].max() - means.gcn[SQUIRREL],
    appnp_leads=span(cited.appnp - cited.gcn),
    propagation_score=means["label-propagation"]["cora"],
    nci1_leaders=listed(nci1.nlargest(2)),
    nci1_edgeless=nci1["no-edges"],
    luo_leads=listed(luo_scores[name].mean() - means.gcn[name] for name in luo_scores),
)
quote(
    ".0f",
    over_mlp=span(cited.gcn - cited.mlp, ".0f"),
    fp_gains=span((gained[name]["neural-fp"].mean() for name in CITATIONS), ".0f"),
    norm_on_cora=normalised["cora"],
    norm_on_squirrel=normalised[SQUIRREL],
    gcn_on_cora=seconds.gcn["cora"],
    appnp_on_cora=seconds.appnp["cora"],
    gcn_on_squirrel=seconds.gcn[SQUIRREL],
    chebnet_on_squirrel=seconds.chebnet[SQUIRREL],
    wl_on_nci1=seconds["wl-kernel"]["nci1"],
    chebnet_on_nci1=seconds.chebnet["nci1"],
    on_delaney=span(seconds.loc["esol", ["neural-fp", "chebnet"]], ".0f"),
    gcn_seconds=span(seconds.gcn, ".0f"),
)

# %% [markdown]
# GCN's own search takes {glue:text}`gcn_seconds` seconds a split. The dearest methods, LGCN and AGCN, are not significantly better than it on any group. These times are from a shared machine, and {doc}`cost` measures single steps with more care.
#
# ## Run a small comparison
#
# The next cell is live. It compares three of the methods on the bundled Cora, with four trials of at most 200 steps in each split. Its scores enter none of the results above.

# %% tags=["live"]
fresh = reprolib.sweep(
    "gcn",
    "cora-linqs",
    [{"name": name, "method": name.lower()} for name in ("GCN", "DGCN", "MLP")],
    protocol="common",
    split="planetoid-random",
    trials=4,
    epochs=200,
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
# The live runs' mean test accuracy, with 95% intervals.
# ```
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
# ### Which method takes which task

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
# {cite:t}`shchur2018` found that rankings change with the split, and {cite:t}`errica2020` that a model without edges often does as well as any. {ref}`The leaderboard <other-studies>` sets our scores beside theirs.
# {doc}`tuning` asks what decides a score, and {doc}`outlook` says what came next.

# %% tags=["remove-input"]
if retrain:
    show_retrained("comparison", where)
