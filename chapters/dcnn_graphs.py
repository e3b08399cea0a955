# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why DCNN fails on whole graphs
#
# {doc}`The last chapter <dcnn>` showed a method that classifies nodes well. On whole graphs, such as molecules, the
# same paper finds that it does no better than its baselines, and that more hops do not help. The
# authors suspect the mean over nodes that summarises a graph, and leave it there. This chapter
# tests five possible causes.
#
# - **The published results need no edges.** On three of the paper's five data sets they are about what
#   always guessing the commonest class scores. On the molecules of NCI1, counting the atoms gives {glue:text}`size_nci1`%, and the
#   paper has {glue:text}`paper_nci1`%.
# - **There are three faults, and each hides the others.** The mean loses the graph's size. It is
#   taken before anything has combined a node's features, which leaves the hops nearly identical.
#   And the training stops far short of what the features allow.
# - **Fixing all three works.** {ref}`The repair <dcnn-repair>` sums in place of averaging, puts a small network on each node, and fits its last layer to convergence. NCI1 rises from {glue:text}`mean_nci1`% to {glue:text}`repair_nci1`%.
#   The repaired model beats every baseline without edges on {glue:text}`wins`, but not on the other data sets.
# - **Graphs that DCNN cannot tell apart are not the cause**, unless the nodes have no features. Such graphs exist, but are rare.
#
# You can {ref}`run the whole diagnosis on your own graphs <dcnn-diagnosis>`. The chapter ends with {ref}`edge classification <edge-classification>`, which the paper defines and does not try.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
dataset = "mutag"  # for "Run it yourself": a name, a TU folder, or a table of SMILES strings
target = ""  # the column of that table to predict
hyperparameters = ""  # for its runs, in the form that the section shows
seeds = 5  # its runs of each variant
out = ""  # a folder for each figure as SVG, its numbers as CSV, and runs.csv
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun every recorded experiment of this chapter

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.testing import assert_close
from torch_geometric.data import Batch
from torch_geometric.utils import scatter

import reprolib
from reprolib.book import diagnosis, live
from reprolib.book.diagnosis import VIEWS
from reprolib.book.page import keep_runs, listed, quote, show, show_retrained, start
from reprolib.datasets import load
from reprolib.figures import graphs, tables
from reprolib.figures.curves import plot_curve, plot_intervals
from reprolib.figures.style import BLACK, GREY, ORANGE, look, panels, shared_legend
from reprolib.figures.tables import plot_grid
from reprolib.graph import adjacency, diffuse, random_walk
from reprolib.methods import EdgeDCNN, GraphDCNN
from reprolib.papers.dcnn import graph_plans as plans
from reprolib.papers.dcnn import structure
from reprolib.papers.dcnn.edges import DCNN_EDGES
from reprolib.papers.dcnn.graph_plans import AUTHORS, EQUATION_5, REPAIR, TASKS, WITH_PTC
from reprolib.papers.dcnn.graphs import DCNN_GRAPHS
from reprolib.study.claims import judge, read_claims, read_quoted, select
from reprolib.study.statistics import compare, t_interval

where = start(
    dataset=dataset,
    target=target,
    hyperparameters=hyperparameters,
    seeds=seeds,
    out=out,
    device=device,
    jobs=jobs,
    scheduler=scheduler,
    retrain=retrain,
)
data = diagnosis.prepared(reprolib.read(dataset, target or ()))
torch.manual_seed(0)
torch.set_printoptions(precision=2, sci_mode=False)

# %% [markdown]
# ## The derivation
#
# DCNN describes each node by its rows of $P^h X$ for the hops $h = 0, \dots, H$, which together are called $P^* X$. Here $P$ is the random walk, and $X$ has $F$ features for each of $N$ nodes.
# A whole graph needs one description, of the same shape whatever its size, and the same however its nodes are numbered. A function that makes
# one is called a **readout**. {cite:t}`atwood2016` take the mean over nodes, and then apply the weights $W^c$ and the nonlinearity $f = \tanh$:
#
# $$
# \begin{gathered}
# m_h = \frac{1}{N}\, \one^\top P^h X, \\
# Z = f\bigl( W^c \odot m \bigr).
# \end{gathered}
# $$ (eq-graph-dcnn)
#
# The row $m_h$ has $F$ entries, so $m$, $W^c$ and $Z$ have shape $(H + 1) \times F$. The dense layer
# and the loss are those of {eq}`eq-dcnn-output` and {eq}`eq-hinge`.
#
# The numbering does not matter. By {eq}`eq-dcnn-equivariance`, a permutation $\Pi$ of the nodes turns $P^h X$ into $\Pi P^h X$, and
# $\one^\top \Pi = \one^\top$. So graphs that differ only in their numbering, which are called **isomorphic**, get the same $Z$.
#
# The division by $N$ keeps $m$ on the scale of $X$. In the data sets below $X$ is a one-hot code of
# the node's label, such as an atom's element. Then $m_0$ is the share of each element in the molecule.
#
# The authors' code does something else. `scnn/scnn.py` pads every graph with zeros to the size of
# the largest, $N_\text{max}$, and averages over the padded length:
#
# $$ m_h^\text{padded} = \frac{1}{N_\text{max}}\, \one^\top P^h X = \frac{N}{N_\text{max}}\, m_h . $$ (eq-padded)
#
# That is a sum, scaled by a constant. Unlike {eq}`eq-graph-dcnn`, it knows how large the graph is.
#
# ### What the mean keeps
#
# We want to know what a further hop can add once the mean is taken. So multiply from the left first. With $c_h^\top = \one^\top P^h / N$,
#
# $$ m_h = \sum_j c_{hj}\, X_j . $$ (eq-reweighted)
#
# The weight $c_{hj}$ is the chance that a walker who starts at a random node stands on $j$ after $h$
# steps. It depends on the edges and not on the features. So every hop is one more average of the
# same rows $X_j$. It can say that the nitrogen atoms sit in well-connected places. It cannot say
# that they sit next to oxygen. The weights also soon stop changing with $h$, as the next theorem says.
#
# A graph is *bipartite* if its nodes fall into two sides and every edge joins the two. It is *regular* if all nodes have the same degree.
#
# ```{admonition} Theorem: the hops collapse
# Take a connected, undirected graph with at least one edge. Let $d$ hold the degrees, and $\pi = d / \sum_i d_i$.
#
# 1. If it is not bipartite, $m_h \to \pi^\top X$, the mean of the features weighted by degree.
# 2. If it is bipartite, let $\sigma_i = \pm 1$ be the side of node $i$. Then $m_h$ approaches
#
#    $$ \pi^\top X + (-1)^h\, \frac{\one^\top \sigma}{N}\, (\sigma \odot \pi)^\top X . $$ (eq-collapse)
#
# 3. If it is regular, $m_h = m_0$ for every $h$.
#
# In a graph of several components, each contributes its own limit, weighted by its share of the
# nodes. An isolated node contributes zero from hop 1 on.
# ```
#
# **Proof.** We expand $P^h$ in eigenvectors, and find the terms that do not decay. Write $P = D^{-1/2} S D^{1/2}$, where $S = D^{-1/2} A D^{-1/2}$ is symmetric. With its eigenvalues $\mu_k$ and
# orthonormal eigenvectors $u_k$,
#
# $$ P^h = \sum_k \mu_k^h\; D^{-1/2} u_k u_k^\top D^{1/2} . $$ (eq-powers)
#
# To bound the eigenvalues, write a vector as $u = D^{1/2} v$ and expand:
#
# $$ u^\top (I \mp S)\, u = \tfrac12 \sum_{ij} A_{ij}\, (v_i \mp v_j)^2 \ge 0 . $$
#
# So every $\mu_k$ lies in $[-1, 1]$. The value $+1$ needs $v_i = v_j$ along every edge, which on a
# connected graph makes $v$ a multiple of $\one$. Its term in {eq}`eq-powers` is $\one \pi^\top$. The
# value $-1$ needs $v_i = -v_j$ along every edge, which is possible only on a bipartite graph, with
# $v$ a multiple of $\sigma$. Its term is $(-1)^h \sigma (\sigma \odot \pi)^\top$. All other terms
# decay geometrically. Multiplying by $\one^\top / N$ and by $X$ gives cases 1 and 2.
#
# On a regular graph $P$ is symmetric. Its columns then sum to one like its rows, so
# $\one^\top P^h = \one^\top$, which is case 3. With several components $P$ is block diagonal, and the
# sum over nodes splits by block. The block of an isolated node is zero. ∎
#
# ## By hand
#
# Take one graph for each case of the theorem. Give it one feature, which is 1 at node 0 and 0 elsewhere.

# %%
shapes = {
    "not bipartite": [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)],
    "bipartite": [(0, 1), (1, 2), (2, 3), (3, 4)],
    "regular": [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0)],
}
three = Batch.from_data_list([graphs.marked(pairs, marked=[0]) for pairs in shapes.values()])
m = structure.hop_means(three, hops=201)[:, :, 0]

# %% tags=["hide-input", "remove-output"]
figure, axes = panels(3, 2, height=4.8, width_ratios=[1, 1.3])
for (drawing, plot), name, graph, means in zip(axes, shapes, three.to_data_list(), m, strict=True):
    places = graphs.layout(graph.edge_index)
    colours = [ORANGE if on else "white" for on in graph.x[:, 0]]
    graphs.draw_graph(drawing, graph.edge_index, places, colours, range(len(places)), size=170)
    drawing.set(title=name, ylim=(-1.2, 1.2))
    plot.plot(means[:11], "o-")
    plot.set(ylabel="$m_h$", ylim=(0, 0.25), xticks=range(0, 11, 2))
axes[-1, 1].set_xlabel("hop, $h$")
show("collapse-by-hand", figure)

# %% [markdown]
# ```{glue:figure} collapse-by-hand
# :name: fig-collapse-by-hand
# :alt: Two joined triangles, a path of five nodes and a ring of five. Beside each, the mean against the hop. The first settles, the second alternates, and the third is constant.
#
# The three cases of the theorem. The mean settles, swings with period two, or never moves.
# ```
#
# In the first graph node 0 has 2 of the 14 edge ends, so the limit is $\tfrac17$. In the path it
# has 1 of 8, and its side has one node more than the other. By {eq}`eq-collapse` the mean then swings
# between $\tfrac18 (1 \pm \tfrac15)$. In the ring it stays at $\tfrac15$.

# %%
limits = [[1 / 7, 1 / 7], [(1 + 1 / 5) / 8, (1 - 1 / 5) / 8], [1 / 5, 1 / 5]]
assert_close(m[:, 200:].float(), torch.tensor(limits))

# %% [markdown]
# The theorem also holds for every molecule of MUTAG, the smallest of the paper's data sets. `steady` and `swing` are the two terms of {eq}`eq-collapse`.

# %%
mutag = load("mutag")
steady, swing = structure.limiting_means(mutag)
far = structure.hop_means(mutag, hops=2001)
assert_close(far[:, 2000], steady + swing)
assert_close(far[:, 2001], steady - swing)

# %% [markdown]
# ## The code
#
# Here is {eq}`eq-graph-dcnn` as a module. Many graphs are stored as one large graph with no edges between them, and `batch` says which graph each node belongs to.
# With the same weights, the module should give what the layer inside `reprolib`'s `GraphDCNN` gives.


# %% tags=["layer"]
class MeanDiffusion(nn.Module):
    def __init__(self, in_channels, hops):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(hops + 1, in_channels))

    def forward(self, x, edge_index, batch):
        P = random_walk(adjacency(edge_index, len(x)))
        rows = diffuse(P, x, hops=len(self.weight) - 1)
        return torch.tanh(self.weight * scatter(rows, batch, reduce="mean"))


# reprolib appends a constant feature, as the authors' code does.
mine, model = MeanDiffusion(8, hops=2), GraphDCNN(7, 2, hops=2)
mine.weight = nn.init.normal_(model.conv.weight)
x = torch.column_stack([mutag.x, torch.ones(mutag.num_nodes)])
scores = model.dense(mine(x, mutag.edge_index, mutag.batch).flatten(1)).tanh()
expected = model(mutag.x, mutag.edge_index, mutag.batch)
print("Agrees with reprolib:", torch.allclose(scores, expected, atol=1e-5))

# %% [markdown]
# A dense layer makes it a classifier, which we train as {doc}`any custom model <message_passing>`. That is brief, and not the paper's training, so the score is a check and no reproduction.
# Edit the layer and run both cells again. Try `reduce="sum"` in place of the mean.


# %% tags=["layer"]
class Net(nn.Module):
    def __init__(self, in_channels, out_channels, hops=2):
        super().__init__()
        self.conv = MeanDiffusion(in_channels, hops)
        self.dense = nn.Linear((hops + 1) * in_channels, out_channels)

    def forward(self, x, edge_index, batch):
        return self.dense(self.conv(x, edge_index, batch).flatten(1))


brief = "learning_rate=0.05 min_steps=300"
reprolib.train(
    Net, "mutag", split="thirds", hyperparameters=brief, seeds=1, baselines=False, **where
)

# %% [markdown]
# `GraphDCNN` has three stages: describe each node, read out, and classify. With the defaults the
# first stage does nothing, and the other two are {eq}`eq-graph-dcnn`. Its options are the variants
# that this chapter tests.
#
# ```{literalinclude} ../reprolib/methods/dcnn_graphs.py
# :start-at: def describe_nodes
# :end-before: def with_size
# :dedent:
# ```
#
# ## The reproduction
#
# ### Protocol
#
# Four of the paper's data sets are molecules, labelled by whether they cause mutations (MUTAG) or
# cancer (PTC), or act against a cancer (NCI1 and NCI109). ENZYMES has proteins in six classes. We
# add PROTEINS, and IMDB-BINARY, whose graphs of actors have no node labels. There a node's one
# feature is a constant ("IMDB constant") or, as a second task, its degree ("IMDB degree"). {doc}`manual/data` credits them all.
#
# Each run draws a random split into thirds, for training, validation and testing. One seed gives every method the same split.
# The authors ran the padded readout, so that is what we compare with their results.
# From here until "Run it yourself", every score comes from recorded runs.

# %% tags=["hide-input", "side"]
tables.hyperparameters_table(
    DCNN_GRAPHS.hyperparameters, "The hyperparameters, with the source of each."
)

# %% [markdown]
# The paper has three baselines. Two are logistic regressions on $m_0$, with an L1 or an L2 penalty. The third, deepwl, is a learned graph kernel. The plain
# {doc}`Weisfeiler-Lehman (WL) kernel <patchy_san>` stands in for it here, so those rows get no verdict.
#
# PTC comes in two versions. The verdicts are on the authors' own copy. The search for causes uses the commoner PTC_MR, which has the same molecules without their hydrogens.
#
# ### The paper's Table 2

# %% tags=["hide-input"]
table_2, baselines, factorial, repaired, measures = (
    reprolib.runs(f"dcnn_graphs_{name}")
    for name in ("table", "baselines", "factorial", "repair", "structure")
)
NAMES = {each["dataset"]: task for task, each in WITH_PTC.items()}
TEST_SHARE = 1 / 3


def dcnn(task, readout="padded", hops=2):
    return select(table_2, **WITH_PTC[task], readout=readout, hops=hops).accuracy


def baseline(task, model, split="thirds"):
    return select(baselines, **WITH_PTC[task], model=model, split=split).accuracy


claims = read_claims().query("paper == 'dcnn' and table == 'Table 2'")
judged = judge(claims, {"dcnn_graphs_table": table_2, "dcnn_graphs_baselines": baselines})
judged = judged.set_index("id").replace({"method": {"deepwl": "WL for deepwl"}})


def part_of_table_2(rows, caption):
    tasks = rows.dataset.map(NAMES)
    majority = tasks.map(lambda task: baseline(task, "majority").mean())
    caption += f" The majority class is scored on the first {plans.SPLITS} splits."
    return tables.claims_table(rows, caption, Data=tasks, Majority=majority)


ours = judged.method.str.contains("DCNN")
part_of_table_2(judged[ours], "DCNN's test accuracy (%).")

# %% tags=["hide-input", "side"]
part_of_table_2(judged[~ours], "The baselines' test accuracy (%).")

# %% tags=["remove-input"]
stopping = reprolib.runs("dcnn_graphs_stopping")
budgets = reprolib.runs("dcnn_graphs_epochs").groupby(["dataset", "epochs"]).accuracy.mean()
epochs = {
    name: select(table_2, dataset=name, readout="padded", hops=2).epochs
    for name in ("mutag", "nci1")
}
stalled = dcnn("NCI109") < 55
quote(".0f", nci1_epochs=epochs["nci1"].median(), stalled=stalled.sum(), nci109_runs=len(stalled))
quote(
    nci1_short=budgets["nci1", 25],
    nci109_short=budgets["nci109", 25],
    mean_nci1=dcnn("NCI1", "mean").mean(),
    nci1_gap=dcnn("NCI1").mean() - judged.published["dcnn-nci1-2hop"],
    step_nci1=select(stopping, dataset="nci1", validation_step=True).accuracy.mean(),
    nci109_rest=dcnn("NCI109")[~stalled].mean(),
    nci109_all=dcnn("NCI109").mean(),
    enzymes_low=dcnn("ENZYMES").min(),
    enzymes_high=dcnn("ENZYMES").max(),
    ptc_spread=dcnn("PTC").std(),
    enzymes_spread=baseline("ENZYMES", "l2").std(),
)

# %% [markdown]
# "Majority" always answers with the commonest class of the training third. On MUTAG, PTC and ENZYMES
# the published DCNN is within four points of it, and so is ours. Scores on test sets of 63 to 200
# graphs vary a great deal, so we gave {ref}`more splits <more-replicates>` to the rows that were inconclusive at first.
#
# Counting the baselines in the folded table, three rows are better than published, and four are worse.
#
# - **NCI1** is {glue:text}`nci1_gap` points higher. The baselines reproduce there, so the data and
#   the splits agree. The authors' {ref}`update on validation data <validation-update>` does not
#   explain it: with that we get {glue:text}`step_nci1`%.
#
#   Shorter training would explain it. Our runs stop after a median of {glue:text}`nci1_epochs` epochs, and cut to 25 they score {glue:text}`nci1_short`%.
#   But NCI109 then has only {glue:text}`nci109_short`%, and none of the four lengths that we tried gives both of the paper's results.
# - **NCI109** is lower, with two hops and with five. With two, {glue:text}`stalled` of our {glue:text}`nci109_runs` runs stop early, near chance.
#   They take the mean from {glue:text}`nci109_rest`% to {glue:text}`nci109_all`%. Without such runs both rows would be within the tolerance, but we count them all.
#   We do not know how many such runs the paper had.
# - **ENZYMES** with two hops is higher. The published result is below chance, which is one in six. Our
#   single splits range from {glue:text}`enzymes_low`% to {glue:text}`enzymes_high`%, so a mean over a few splits could be that low.
# - **PTC** with two hops is lower, and so is the **L2 baseline on ENZYMES**. The causes are unknown. On PTC our network scores what the majority class does on the same splits.
#   Single splits have standard deviations of {glue:text}`ptc_spread` and {glue:text}`enzymes_spread` points, and the paper does not say how many it took.
#
# The WL kernel is far stronger than the paper's deepwl, so the edges do hold information.
# The folded table below has all eight tasks, with the paper's mean beside the padded readout of its code.


# %% tags=["hide-input", "side"]
def unless_judged(task, scores):
    """Runs that have an interval in Table 2 get no second one."""
    return scores.mean() if WITH_PTC[task]["dataset"] in set(judged.dataset) else scores


JUDGED = "A mean that stands alone has its interval in Table 2."
overview = {
    task: {
        "Majority": baseline(task, "majority"),
        "Size only": baseline(task, "size"),
        "Mean, 2": dcnn(task, "mean"),
        "Mean, 5": dcnn(task, "mean", 5),
        "Padded, 2": unless_judged(task, dcnn(task)),
        "Padded, 5": unless_judged(task, dcnn(task, hops=5)),
        "WL": unless_judged(task, baseline(task, "wl")),
    }
    for task in TASKS
}
caption = (
    f"Test accuracy (%) on all eight tasks. DCNN's columns give its readout and its hops. {JUDGED}"
)
tables.scores_table(overview, caption, test_share=TEST_SHARE)

# %% tags=["hide-input", "remove-output"]
figure, axes = panels(3, 2, height=6, sharex=True)
for panel, task in zip(axes.flat, plans.HOP_TASKS, strict=True):
    runs = table_2[(table_2.dataset == WITH_PTC[task]["dataset"]) & (table_2.readout == "padded")]
    shared = runs.groupby("hops").seed.max().min()
    runs = runs[runs.seed <= shared]
    panel.plot(runs.hops, runs.accuracy, ".", color=look("DCNN")["color"], ms=3, alpha=0.25)
    panel.plot(runs.groupby("hops").accuracy.mean(), **look("DCNN"))
    for model, name, line, colour in [
        ("size", "size only", "--", BLACK),
        ("majority", "majority", ":", GREY),
    ]:
        panel.axhline(baseline(task, model).loc[:shared].mean(), ls=line, color=colour, label=name)
    panel.set(title=f"{task}, {shared + 1} splits", xlabel="hops, $H$", xticks=range(0, 11, 2))
    panel.tick_params(labelbottom=True)
shared_legend(figure)
figure.supylabel("test accuracy (%)", size="medium")
show("flat-hops", figure)

# %% [markdown]
# ```{glue:figure} flat-hops
# :name: fig-flat-hops
# :alt: Accuracy against hops from zero to ten on six data sets. No curve rises.
#
# The paper's flat hop curves reproduce. A model with zero hops uses no edges, and does as well as any other. Lines are means, and small dots single splits. Those near chance on NCI109 are runs that stopped early.
# ```
#
# ## Five suspects
#
# Why does the model fail? We test five possible causes:
#
# 1. The mean loses the graph's size.
# 2. The hops collapse, as the theorem says.
# 3. The mean comes before the nonlinearity.
# 4. The training stops too soon.
# 5. Different graphs get the same description.
#
# Causes 1, 3 and 4 are choices that we can change, and they may interact. So we run all 24 combinations of the choices below, with two hops and on the same splits. This is called a *factorial design*.
#
# | Hyperparameter | Values |
# |---|---|
# | readout | `mean`; `mean+size`, which appends $N / N_\text{max}$; `padded`; `sum` |
# | nonlinearity | `after` the readout; `before` it; `network`, which is `before` and then a layer of 64 ReLUs on each node |
# | optimiser | `adagrad`, the paper's training; `converged` |
#
# We call that layer of ReLUs the *node network*. The *converged fit* trains only the last layer, but finds its best weights. It sets each entry of $W^c$ to one over its input's root mean
# square, and leaves the node network at its random initialisation. It then standardises the
# readout and solves a logistic regression, whose L2 penalty is chosen on validation.


# %% tags=["hide-input", "remove-output"]
def variant(task, **changes):
    """Accuracy by seed of the paper's model with these changes."""
    return select(factorial, **TASKS[task], **(EQUATION_5 | changes)).accuracy


cells = sorted(plans.CELLS, key=lambda cell: (cell["optimiser"], cell["nonlinearity"]))
rows = ["{optimiser}, {nonlinearity}, {readout}".format(**cell) for cell in cells]
grid = pd.DataFrame(
    {task: [variant(task, **cell).mean() for cell in cells] for task in TASKS}, rows
)
grid.loc["majority"] = [baseline(task, "majority").mean() for task in TASKS]

figure, panel = panels(height=6.4)
image = plot_grid(panel, grid, grid - grid.loc["majority"], cmap="RdBu", vmin=-24, vmax=24)
panel.hlines(np.arange(3.5, 24, 4), -0.5, len(TASKS) - 0.5, color="white", linewidth=2.5)
panel.xaxis.tick_top()
panel.tick_params(axis="x", labelrotation=45, labelrotation_mode="xtick", length=0)
figure.colorbar(image, shrink=0.5, label="points above the majority rate")
show("factorial", figure)

# %% tags=["remove-input"]
quote(
    **{
        f"size_lead_{task.lower()}": (baseline(task, "size") - dcnn(task, "mean")).mean()
        for task in ("MUTAG", "NCI1", "PROTEINS")
    },
    size_nci1=baseline("NCI1", "size").mean(),
    size_nci1_interval=f"{t_interval(baseline('NCI1', 'size'), TEST_SHARE)}",
    paper_nci1=judged.published["dcnn-nci1-2hop"],
)

# %% [markdown]
# ```{glue:figure} factorial
# :name: fig-factorial
# :alt: A grid of accuracies for 24 variants on eight tasks. The rows trained by AdaGrad are mostly pale, at the majority rate. The converged rows with a network and a readout that keeps size are darkest.
#
# Test accuracy (%) of every variant. The first row is {eq}`eq-graph-dcnn` and the third is the
# authors' code. White is no better than the majority class. Each number is a mean over 10 (NCI), 30 (MUTAG) or 20 splits.
# ```
#
# The tables below give the *effect* of a change: the accuracy with it minus the accuracy without it, on the same splits. Table 2 has its own number of splits, so a
# difference there need not equal an effect here. All splits share their graphs, so the intervals are {doc}`widened <methods>`. A star marks a significant effect, and only large effects get one.
#
# ### 1. Size is lost
#
# The mean is the same for a graph and for two copies of it, so it says nothing of size. Yet size predicts the class. Our baseline "Size only" is a logistic
# regression on the single number $N$. It beats
# {eq}`eq-graph-dcnn` by {glue:text}`size_lead_mutag` points on MUTAG, {glue:text}`size_lead_nci1` on
# NCI1 and {glue:text}`size_lead_proteins` on PROTEINS.
#
# On NCI1, size alone scores {glue:text}`size_nci1_interval`. That interval includes the published {glue:text}`paper_nci1`.


# %% tags=["hide-input"]
def effects_table(effects, caption):
    return tables.effects_table(effects, caption, test_share=TEST_SHARE)


def effect(change, **given):
    """For each task, what a change adds to the paper's model with the ``given`` changes."""
    return {task: variant(task, **given | change) - variant(task, **given) for task in TASKS}


readouts = {name: {"readout": name} for name in ("mean+size", "padded", "sum")}
effects_table(
    {name: effect(change) for name, change in readouts.items()},
    "What each readout adds to the mean, under the paper's training.",
)

# %% tags=["hide-input"]
when_fitted = {name: effect(readouts[name], optimiser="converged") for name in ("mean+size", "sum")}
effects_table(
    when_fitted,
    "The same with a converged fit. Standardising makes padded equal to sum.",
)

# %% [markdown]
# **This cause is real.** The sum gains significantly on NCI1 under the paper's training, and on MUTAG, NCI109 and PROTEINS with a converged fit. Merely appending $N$ recovers much of that.
# But on MUTAG the paper's training hardly uses the size even when the readout has it.
#
# ### 2. The hops collapse
#
# The theorem is about a limit. Do the first ten hops already repeat one another? We subtract from $m_h$ its mean over the
# graphs of a data set, and correlate it with $m_0$. A correlation of 1 means that hop $h$ adds nothing. For comparison we do the same before the readout, with the nodes' rows of $P^h X$.

# %% tags=["hide-input", "remove-output"]
measured = {task: select(measures, **each).iloc[0] for task, each in TASKS.items()}
figure, (nodes, means) = panels(1, 2, height=2.9, sharey=True)
for task, marker in [("MUTAG", "o"), ("NCI1", "s"), ("PROTEINS", "^")]:
    nodes.plot(measured[task].node_correlation, marker=marker, label=task)
    means.plot(measured[task].graph_correlation, marker=marker, label=task)
for panel, title in [(nodes, "nodes, $P^h X$"), (means, "graphs, $m_h$")]:
    panel.set(title=title, xlabel="hop, $h$", xticks=range(0, 11, 2))
nodes.set_ylabel("correlation with hop 0")
shared_legend(figure)
show("hop-correlation", figure)

# %% [markdown]
# ```{glue:figure} hop-correlation
# :name: fig-hop-correlation
# :alt: Correlation with hop zero against the hop on three data sets. For nodes it is much lower at odd hops. For graphs it stays near one.
#
# Diffusion changes what a node sees, and the mean over nodes undoes most of the change. The zigzag
# on molecules comes from eigenvalues at and near $-1$. These are exact values over whole data sets.
# ```
#
# A principal component analysis says the same. It finds the weighted sums, or *mixtures*, of hops 0 to 10 that vary most from graph to graph.
# The folded table below has the share of the variance in the first mixture.


# %% tags=["hide-input", "side"]
def rank(variance):
    return int((np.cumsum(variance) < 0.99).sum()) + 1


collapse = [
    {
        "Data": task,
        "Bipartite": row.bipartite,
        "Swinging": row.oscillating,
        "Regular": row.regular,
        "Disconnected": row.disconnected,
        "First mixture": 100 * row.graph_variance[0],
        "Rank": rank(row.graph_variance),
        "Rank, nodes": rank(row.node_variance),
    }
    for task, row in measured.items()
    if task != "IMDB constant"
]
tables.table(
    pd.DataFrame(collapse),
    "The kinds of graph (%), and how much the hops differ. A graph is swinging if its mean alternates for ever. The rank is the number of mixtures that hold 99% of the variance.",
)

# %% tags=["remove-input"]
quote(".0f", swinging=measured["MUTAG"].oscillating)

# %% [markdown]
# **This cause is real too.** One mixture holds over nine tenths of the variance of all eleven hops. On
# proteins it holds nearly everything. Molecules keep a little more, since many are bipartite: the
# swing of {eq}`eq-collapse` never dies out on {glue:text}`swinging`% of MUTAG.
#
# That is why the curves of {numref}`fig-flat-hops` are flat. Replacing the mean by a sum does not help with this, because that
# only multiplies {eq}`eq-reweighted` by $N$.
#
# ### 3. The mean comes before the nonlinearity
#
# The hops collapse because everything ahead of the mean is linear. There are two ways to change that: apply $f$ `before` the readout, or also add the node `network`.
# The folded table makes each change alone. The open one makes it after the size and the training have been fixed.

# %% tags=["hide-input", "side"]
before, network = ({"nonlinearity": name} for name in ("before", "network"))
effects_table(
    {"before": effect(before), "network": effect(network)},
    "What an earlier nonlinearity adds to the paper's model.",
)

# %% tags=["hide-input"]
others_fixed = {"readout": "padded", "optimiser": "converged"}
earlier = {"before": effect(before, **others_fixed), "network": effect(network, **others_fixed)}
effects_table(
    earlier,
    "What an earlier nonlinearity adds, with the padded readout and a converged fit.",
)

# %% [markdown]
# Tested alone, this cause seems not to matter. With the other faults fixed, **the node network is decisive on IMDB with degrees.**
# On NCI1, NCI109 and ENZYMES its intervals lie above zero too, but those gains are not significant after the correction for so many tests.
#
# Moving $f$ is mostly not enough, because the product $\odot$ works entry by entry. Entry $(h, k)$ of a node's activations
# depends on feature $k$ alone, so nothing can respond to "a nitrogen atom *and* oxygen one step
# away". The node network mixes the entries, and so it can. It does that even with random weights.
#
# The readout itself could be nonlinear. A maximum over nodes is, and so is attention, which is a mean with learned weights. The folded table below tests both.

# %% tags=["hide-input", "side"]
others = {
    "max for mean": effect({"readout": "max"}),
    "attention for mean": effect({"readout": "attention"}),
    "max for sum, all fixed": effect({"readout": "max"}, **REPAIR),
}
effects_table(
    others,
    "The maximum and attention as readouts. The first two columns change the paper's model.",
)

# %% [markdown]
# Neither gains significantly over the mean. In the repaired model the maximum, which cannot count nodes, loses to the sum on both NCI sets.
#
# ### 4. Training stops too soon
#
# Here the model sees the same diffused features, and only the fitting differs.

# %% tags=["hide-input"]
converged = {"optimiser": "converged"}
effects_table(
    {
        "mean": effect(converged),
        "padded": effect(converged, readout="padded"),
        "padded, network": effect(converged, readout="padded", **network),
    },
    "What a converged fit adds to the paper's training, for three models.",
)

# %% tags=["remove-input"]
quote(".0f", mutag_epochs=epochs["mutag"].median())
quote(
    patient_mutag=select(stopping, dataset="mutag", validation_step=False).accuracy.mean(),
    converged_mutag=variant("MUTAG", **others_fixed).loc[: stopping.seed.max()].mean(),
)

# %% [markdown]
# **This cause is the most widespread.** The inputs differ little from graph to graph, and $W^c$
# starts near 0.01. So the scores begin almost constant. The quickest way to lower the hinge loss is
# then to push the bias towards the larger class, and soon the validation loss stalls and training stops.
# On MUTAG the median run lasts {glue:text}`mutag_epochs` epochs.
#
# Early stopping is only part of the problem. Training for all 500 epochs gives
# {glue:text}`patient_mutag`% on MUTAG, against {glue:text}`converged_mutag`% for the converged fit. On the NCI sets and ENZYMES it adds less than a point.
#
# One fix can even do harm without the others. In the red row of {numref}`fig-factorial`, AdaGrad trains a node network with a plain sum,
# and does worse than the majority class. The sums are large, and the $\tanh$ on the scores
# has almost no gradient there.
#
# ### 5. What no readout can fix
#
# If two graphs have the same rows of $P^* X$, in some order, then every readout gives them the same
# value. When does that happen? The usual standard of comparison is the Weisfeiler-Lehman test, called **1-WL** or colour refinement. It colours each node
# by its label. In each round it then gives the node a new colour, which stands for its own colour and the number of its neighbours of each colour.
# Two graphs are told apart if their counts of some colour differ.
#
# Nodes with the same colour after $h$ rounds have the same row of $P^h X$. That follows by
# induction, since the row is the mean of the neighbours' rows of $P^{h-1} X$. So DCNN never separates
# two graphs that 1-WL confuses. It separates fewer, because a mean forgets how many neighbours there were.
#
# Here are three pairs of graphs, each harder to tell apart than the one before.

# %%
ring = [(0, 1), (1, 2), (2, 3), (3, 0)]
pairs = {
    "same mean": [graphs.marked(ring, marked=[0, 1]), graphs.marked(ring, marked=[0, 2])],
    "same rows": [graphs.marked([(0, 1), (1, 2), (2, 3)]), graphs.marked([(0, 1), (0, 2), (0, 3)])],
    "same 1-WL colours": [
        graphs.marked([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)]),
        graphs.marked([(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)]),
    ],
}

# %% tags=["hide-input", "remove-output"]
square, star = [(-1, -1), (1, -1), (1, 1), (-1, 1)], [(0, -0.3), (0, 1), (-1.1, -1), (1.1, -1)]
hexagon = [(1.15 * np.cos(turn), 1.15 * np.sin(turn)) for turn in np.arange(6) * np.pi / 3]
triangles = [(-1.15, 0), (-0.4, 1), (-0.4, -1), (1.15, 0), (0.4, 1), (0.4, -1)]
figure, axes = panels(2, 3, height=2.9)
places = [(square, square), (square, star), (hexagon, triangles)]
for column, (name, pair), positions in zip(axes.T, pairs.items(), places, strict=True):
    column[0].set_title(name)
    for panel, graph, points in zip(column, pair, positions, strict=True):
        colours = [ORANGE if on else "white" for on in graph.x[:, 0]]
        graphs.draw_graph(panel, graph.edge_index, points, colours, size=130)
        panel.set(xlim=(-1.5, 1.5), ylim=(-1.4, 1.4))
show("equal-pairs", figure)

# %% [markdown]
# ```{glue:figure} equal-pairs
# :name: fig-equal-pairs
# :alt: Three pairs. Two squares with two marked corners, adjacent in one and opposite in the other. A path and a star with four nodes. A hexagon and two triangles.
#
# Each column is two different graphs that {eq}`eq-graph-dcnn` confuses at every hop. An earlier
# nonlinearity separates the first pair. No readout separates the second, though 1-WL does.
# The third defeats 1-WL too.
# ```
#
# The next table compares six descriptions of a graph. The first three are the mean, the sum and the unordered rows of $P^* X$ with two hops.
# The last is the graph itself, up to isomorphism.

# %% tags=["hide-input"]
told_apart = []
for name, pair in pairs.items():
    classes = structure.classes_by_representation(Batch.from_data_list(pair))
    answers = {
        VIEWS[view]: "yes" if one != other else "no" for view, (one, other) in classes.items()
    }
    told_apart.append({"Pair": name} | answers)
tables.table(pd.DataFrame(told_apart), "Is the pair told apart?")

# %% [markdown]
# Such pairs also occur in real data. How much accuracy do they cost? Group the graphs that have the same description, and give each group its
# commonest label. No classifier can beat that on the whole data set, so we call it the *ceiling*.

# %% tags=["hide-input"]
ceilings = [
    {"Data": task}
    | {name: row[f"ceiling_{view}"] for view, name in VIEWS.items()}
    | {"Pairs": f"{row.pairs['rows']:,}"}
    for task, row in measured.items()
]
tables.table(
    pd.DataFrame(ceilings),
    "The ceiling on accuracy (%). Pairs counts the graphs with equal two-hop rows that are not isomorphic and have different labels.",
)

# %% tags=["remove-input"]
quote(
    ".0f",
    lowest_ceiling=min(row.ceiling_mean for task, row in measured.items() if "IMDB" not in task),
)

# %% [markdown]
# **This cause is negligible wherever nodes have labels.** Even the mean would allow
# {glue:text}`lowest_ceiling`% or more. With constant features it explains the whole failure. The rows of
# $P$ sum to one, so every row of $P^* X$ is all ones, and only $N$ is left. Isomorphism itself
# has a ceiling below 100%, because some sets hold the same graph under two labels.
#
# (dcnn-repair)=
# ## The repair
#
# Which of the 24 variants should replace the paper's model? We chose the rule before the runs. Average each variant's **validation** accuracy over the eight
# tasks. Among those within a point of the best, take the one with the fewest changes to
# {eq}`eq-graph-dcnn`.

# %% tags=["hide-input", "side"]
candidates = plans.rank_repairs(factorial).head(6).rename(columns=str.capitalize)
tables.table(candidates, "The leading variants, by mean validation accuracy (%).")

# %% [markdown]
# No variant with fewer than three changes comes within a point. The repair keeps the authors' padded
# sum, adds the node network, and fits the last layer to convergence:
#
# ```console
# $ reprolib train dcnn --dataset nci1 --set nonlinearity=network --set optimiser=converged
# ```
#
# Beating the published results would prove little, since counting atoms does that. The repair has
# to beat models that ignore the edges: size only, a converged fit to the sum of the node
# features ("Feature sums"), and the repair itself with zero hops.


# %% tags=["hide-input"]
def repair(task, hops=2, split="thirds"):
    return select(repaired, **TASKS[task], **REPAIR, hops=hops, split=split).accuracy


edge_free = {
    "Size only": {task: baseline(task, "size") for task in TASKS},
    "Feature sums": {task: baseline(task, "counts") for task in TASKS},
    "Zero hops": {task: repair(task, hops=0) for task in TASKS},
}
final = {
    task: {"Majority": baseline(task, "majority")}
    | {name: scores[task] for name, scores in edge_free.items()}
    | {"Repaired": repair(task), "WL": unless_judged(task, baseline(task, "wl"))}
    for task in TASKS
}
tables.scores_table(final, f"Test accuracy (%). {JUDGED}", test_share=TEST_SHARE)

# %% tags=["hide-input"]
leads = {
    name: {task: repair(task) - scores[task] for task in TASKS}
    for name, scores in edge_free.items()
}
effects_table(leads, "The repair minus each baseline without edges.")

# %% tags=["remove-input"]
every_lead = {f"{name}/{task}": lead for name in leads for task, lead in leads[name].items()}
tests = compare(every_lead, test_share=TEST_SHARE)
wins = [
    task for task in TASKS if all(tests.verdict[f"{name}/{task}"] == "supported" for name in leads)
]
quote(
    wins=listed(wins),
    repair_nci1=repair("NCI1").mean(),
    mutag_gain=(repair("MUTAG") - dcnn("MUTAG")).mean(),
)

# %% [markdown]
# **The repair beats all three on {glue:text}`wins`.** Its lead of a point on PROTEINS is not significant. On MUTAG it gains
# {glue:text}`mutag_gain` points on the authors' model, and all of that is size. On PTC_MR it
# is barely above the majority class. On IMDB the degrees themselves predict the class, and diffusing them adds
# nothing. The WL kernel stays well ahead on the NCI sets and ENZYMES.
#
# All our splits draw on the same graphs, so one split's validation graphs are another's test graphs.
# That can flatter a chosen variant a little. One choice was made for all eight tasks, and the three
# large wins also hold for its runners-up in {numref}`fig-factorial`.
#
# ### Beside GIN
#
# The graph isomorphism network, GIN {cite:p}`xu2019`, is a later method. It sums over neighbours and applies a network at every hop, and can separate all the graphs that
# 1-WL does. We run it and DCNN on the ten folds of {cite:t}`errica2020`, which train on 81% of the
# graphs. Our GIN is one configuration from their grid, trained for 100 epochs (50 on NCI1). Theirs
# is the best of a long search.

# %% tags=["hide-input"]
gin = reprolib.runs("dcnn_graphs_gin")
theirs = read_quoted().query("paper == 'errica' and method == 'GIN'").set_index("dataset").published
on_folds = {
    task: {
        "Size only": baseline(task, "size", "errica"),
        "Authors' DCNN": select(repaired, **TASKS[task], **AUTHORS, split="errica").accuracy,
        "Repaired": repair(task, split="errica"),
        "Our GIN": select(gin, **TASKS[task]).accuracy,
        # Their ENZYMES runs also use continuous attributes, so that result is left out.
        "Their GIN": "" if task in ("ENZYMES", "IMDB constant") else theirs[TASKS[task]["dataset"]],
    }
    for task in plans.FOLD_TASKS
}
tables.scores_table(on_folds, "Test accuracy (%) on Errica's folds.", test_share=1 / 10)

# %% tags=["hide-input", "side"]
against_gin = {task: row["Repaired"] - row["Our GIN"] for task, row in on_folds.items()}
tables.effects_table(
    {"Repaired minus our GIN": against_gin},
    "The repair minus our GIN. The runs are paired by fold, with Nadeau and Bengio's correction.",
    test_share=1 / 10,
)


# %% [markdown]
# On four of the five tasks, the repair and our GIN do not differ significantly, but the intervals are too wide to call
# them equal. Their fully tuned GIN is well ahead on NCI1. And GIN does not need the degrees as features, because a
# sum over neighbours counts them.
#
# ### The errors
#
# Which graphs does each model get wrong? We count the errors by class, and then by the size of the graph.


# %% tags=["hide-input", "remove-output"]
def with_errors(task, model):
    return select(repaired, **TASKS[task], **model, hops=2, split="thirds")


MODELS = {"DCNN": AUTHORS, "repaired DCNN": REPAIR}
figure, axes = panels(4, 2, height=6.4, height_ratios=[1, 1, 2.4, 1])
for column, (name, model) in zip(axes.T, MODELS.items(), strict=True):
    for panel, task in zip(column, plans.ERROR_TASKS, strict=True):
        counts = np.sum(with_errors(task, model).confusion.tolist(), axis=0)
        shares = pd.DataFrame(100 * counts / counts.sum(axis=1, keepdims=True))
        plot_grid(panel, shares, cmap="Blues", vmin=0, vmax=100)
        panel.set_title(f"{task}, {name}")
figure.supxlabel("predicted class", size="medium")
figure.supylabel("true class", size="medium")
show("confusion", figure)

# %% [markdown]
# ```{glue:figure} confusion
# :name: fig-confusion
# :alt: Confusion matrices on four data sets. The authors' model puts nearly everything in one column on MUTAG and PROTEINS. The repaired model has a visible diagonal on all four.
#
# Where each class's test graphs go (%), pooled over the recorded splits. On MUTAG and PROTEINS the
# authors' model gives one answer to nearly everything. On ENZYMES its answer hardly depends on the class.
# ```

# %% tags=["hide-input", "remove-output"]
figure, axes = panels(2, 2, height=4.4, sharey=True)
for panel, task in zip(axes.flat, plans.ERROR_TASKS, strict=True):
    for name, model in MODELS.items():
        fifths = with_errors(task, model).explode(["correct", "tested"])
        fifths = fifths.assign(fifth=fifths.groupby("seed").cumcount() + 1).query("tested > 0")
        fifths["accuracy"] = (100 * fifths.correct / fifths.tested).astype(float)
        plot_curve(panel, fifths, "fifth", test_share=TEST_SHARE, **look(name))
    panel.set(title=task, xticks=range(1, 6), xlabel="size, in fifths", ylim=(0, 100))
figure.supylabel("test accuracy (%)", size="medium")
shared_legend(figure)
show("by-size", figure)

# %% [markdown]
# ```{glue:figure} by-size
# :name: fig-by-size
# :alt: Accuracy from the smallest to the largest fifth of graphs. The authors' model fails on small graphs in MUTAG and PROTEINS. On NCI1 both models dip in the middle.
#
# Accuracy from the smallest fifth of the graphs to the largest, with 95% intervals. A constant
# answer is wrong on MUTAG's and PROTEINS' small graphs. A model that goes by size is right at both
# ends and weak in the middle, like the authors' on NCI1. The middle is where the repair gains there.
# ```
#
# ## The causes, side by side
#
# To see how the faults hide one another, we measure each fix twice: as the only change to the paper's model, and as the last change that completes the repair.


# %% tags=["hide-input", "remove-output"]
def alone_and_last(factor):
    """A repair's effect as the first change to the paper's model, and as the last."""
    change = {factor: REPAIR[factor]}
    return effect(change), effect(change, **REPAIR | {factor: EQUATION_5[factor]})


causes = {
    "1. keep size": alone_and_last("readout"),
    "2. two hops against none": (
        {task: (dcnn(task, "mean") - dcnn(task, "mean", 0)).dropna() for task in TASKS},
        leads["Zero hops"],
    ),
    "3. node network": alone_and_last("nonlinearity"),
    "4. converged fit": alone_and_last("optimiser"),
}
figure, axes = panels(3, 2, height=7.6, sharey=True)
*axes, spare = axes.flat
spare.remove()
for panel, (name, (alone, last)) in zip(axes, causes.items(), strict=False):
    plot_intervals(
        panel, alone, -0.14, TEST_SHARE, **look("DCNN") | {"label": "in the paper's model"}
    )
    plot_intervals(
        panel, last, 0.14, TEST_SHARE, **look("repaired DCNN") | {"label": "with the rest repaired"}
    )
    panel.set(title=name, xlim=(-17, 28), xticks=[-10, 0, 10, 20])
for view, shift, name in [("mean", -0.14, "DCNN"), ("rows", 0.14, "repaired DCNN")]:
    lost = [row.ceiling_isomorphism - row[f"ceiling_{view}"] for row in measured.values()]
    axes[4].plot(lost, np.arange(len(lost)) + shift, ls="", **look(name) | {"label": None})
axes[4].set(title="5. ceiling lost to equal graphs", xlim=(-8, 44), xticks=[0, 20, 40])
for panel in axes:
    panel.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    panel.set_xlabel("points")
shared_legend(figure)
show("causes", figure)

# %% tags=["remove-input"]
larger_last = [
    sum(last[task].mean() > alone[task].mean() + 2 for task in TASKS)
    for alone, last in list(causes.values())[1:]
]
above_zero = [
    [sum(t_interval(gaps, TEST_SHARE).low > 0 for gaps in effects.values()) for effects in pair]
    for pair in causes.values()
]
for when, counts in zip(("first", "last"), zip(*above_zero, strict=True), strict=True):
    quote(**{f"clear_{when}": listed(counts, "d")})
quote(larger_last=listed(larger_last, "d"))

# %% [markdown]
# ```{glue:figure} causes
# :name: fig-causes
# :alt: Five panels of effects in points for eight tasks. In the first four, many intervals take in zero. Hops and the node network gain clearly only with the rest repaired, on the NCI sets and ENZYMES, and the network also on IMDB with degrees. The fifth is near zero except for IMDB with constant features.
#
# What each change is worth, with 95% intervals over paired splits, widened as in the tables. Blue makes it as the only change to
# {eq}`eq-graph-dcnn`, and red as the last. The last panel is an exact bound, not a trained result.
# ```
#
# On how many of the eight tasks does an interval lie above zero? For causes 1 to 4 in turn, the counts are {glue:text}`clear_first` as the only change, and {glue:text}`clear_last` as the last.
# They are not corrected for the number of tests. Testing one cause at a time would have missed the hops and the node network.
#
# The means tell the same story. For causes 2, 3 and 4 in turn, the effect is over two points larger as the last change on {glue:text}`larger_last` tasks,
# though we did not test these differences.
#
# The authors were right to suspect the mean. But replacing it, alone, does little beyond letting the
# model count nodes. Hops begin to help only when something combines a node's features before the
# readout, and the fit is good enough to use the result.
#
# (dcnn-diagnosis)=
# ## Run it yourself
#
# Does DCNN fail on your graphs, and why? This section repeats the whole diagnosis live, and uses no recorded run.
# {doc}`Set the parameter <manual/re-executing>` `dataset` to a name such as `imdb-multi`, to a folder in {doc}`the TU format <manual/own-data>`, or to a table of SMILES strings with its column `target`.
# `hyperparameters` takes text such as `hops=3 epochs=100`. If the nodes have no features, their degrees are used.
#
# One sweep trains the paper's model with every combination of three fixes, and the baselines, all on the same splits. The table has each one's mean test score and its 95% interval.
#
# The hinge loss and the converged fit are only for classes. For any other target, the book's common protocol trains the same networks, and the third fix is to turn off its early stopping.

# %% tags=["live"]
paper = {"readout": "mean", "nonlinearity": "after"}
fixes = {"keep size": {"readout": "padded"}, "node network": {"nonlinearity": "network"}}
if data.task.kind == "classification":
    paper |= {"protocol": "paper", "optimiser": "adagrad"}
    fixes |= {"converged fit": {"optimiser": "converged"}}
else:
    paper |= {"protocol": "common"}
    fixes |= {"keep size": {"readout": "sum"}, "no early stopping": {"patience": 0}}

variants = diagnosis.variants(data, paper, fixes, hyperparameters)
found = reprolib.sweep(
    "dcnn", data, variants, seeds=seeds, hyperparameters=hyperparameters, **where
)
found.table[["mean", "ci_low", "ci_high"]].round(2)

# %% tags=["remove-input", "live"]
keep_runs("live-diagnosis", found.runs)
live.say(diagnosis.setting(found))

# %% [markdown]
# ### Does the paper's model beat the baselines?
#
# No baseline here diffuses anything. "Feature sums" is a linear model on the size and on the sum and mean of the nodes' features.
# Where degrees are the features, gradient boosting on the counts of each degree takes its place. "Size only" runs only for classes.

# %% tags=["live", "remove-output"]
part = diagnosis.baselines(found)
show("live-baselines", part.figure, part.numbers)

# %% [markdown]
# ```{glue:figure} live-baselines
# :name: fig-diagnosis-baselines
# :alt: The test score of the paper's model and of each baseline, with a line for guessing.
#
# The test scores of this run, with 95% intervals where the runs give one. Guessing uses only the training targets: the shares of their classes, or their mean.
# ```

# %% tags=["remove-input", "live"]
live.say(part.text)

# %% [markdown]
# ### Do the hops differ?
#
# This needs no training. If the curve for graphs stays near 1, the mean has made each further hop a near copy of hop 0.

# %% tags=["live", "remove-output"]
part = diagnosis.hop_correlation(found)
show("live-correlation", part.figure, part.numbers)

# %% [markdown]
# ```{glue:figure} live-correlation
# :name: fig-diagnosis-correlation
# :alt: The correlation with hop zero against the hop, for nodes and for graphs.
#
# Each hop's correlation with hop 0 on this data, before the mean over nodes and after it.
# ```

# %% tags=["remove-input", "live"]
live.say(part.text)

# %% [markdown]
# ### Which of the three faults matter?
#
# A fix that helps only as the last change was hidden by the other faults.

# %% tags=["live", "remove-output"]
part = diagnosis.causes(found, fixes)
show("live-causes", part.figure, part.numbers)

# %% [markdown]
# ```{glue:figure} live-causes
# :name: fig-diagnosis-causes
# :alt: The effect of each of three fixes, as the only change and as the last.
#
# The score with each fix minus the score without it, with 95% intervals where the runs give one. The tests are corrected for making six, and the intervals are not.
# ```

# %% tags=["remove-input", "live"]
live.say(part.text)

# %% [markdown]
# ### Does the repair use the edges?
#
# The repair has all three fixes. To show that diffusion helps, it must beat every baseline, including itself with zero hops.

# %% tags=["live", "remove-output"]
part = diagnosis.repair(found)
show("live-repair", part.figure, part.numbers)

# %% [markdown]
# ```{glue:figure} live-repair
# :name: fig-diagnosis-repair
# :alt: The repair's test score minus that of the paper's model and of each baseline.
#
# The repair's score minus each other model's, paired by split, with 95% intervals where the runs give one.
# ```

# %% tags=["remove-input", "live"]
live.say(part.text)

# %% [markdown]
# ### Which graphs cannot be told apart?
#
# We search for graphs that have the same two-hop rows but different targets. No two-hop DCNN can get both right. Like DCNN, the search ignores any features of the edges, such as the types of bonds.

# %% tags=["live", "remove-output"]
part = diagnosis.look_alikes(found)
show("live-alike", part.figure, part.numbers)

# %% [markdown]
# ```{glue:figure} live-alike
# :name: fig-diagnosis-alike
# :alt: Two graphs with the same two-hop rows and different targets, or a note that there are none.
#
# Two graphs that DCNN cannot tell apart, if this data has such a pair. In a molecule, the unlabelled atoms are carbon. In MUTAG, class 1 causes mutations.
# ```

# %% tags=["remove-input", "live"]
live.say(part.text)
bounds = part.numbers.map(lambda cell: f"{cell:.4g}" if isinstance(cell, float) else cell)
tables.table(bounds, "The best score that each description allows on this data.")

# %% [markdown]
# ### Which graphs does the repair get wrong?
#
# With `out`, the file `live-errors.csv` lists every error of the first split, the worst first.

# %% tags=["live", "remove-output"]
part = diagnosis.errors(found)
show("live-errors", part.figure, part.numbers)

# %% [markdown]
# ```{glue:figure} live-errors
# :name: fig-diagnosis-errors
# :alt: Up to four test graphs, each with its true and its predicted target, or a note that none is wrong.
#
# The repair's worst errors on the first split, if it made any. For classes these are the mistakes that it was surest of. Otherwise they are the largest absolute errors.
# ```

# %% tags=["remove-input", "live"]
live.say(part.text)

# %% [markdown]
# (edge-classification)=
# ## Edge classification
#
# To classify edges, the paper turns them into nodes. Each of the $M$ edges becomes a new node,
# joined to its two ends. The incidence matrix $B$ holds these links: it has a row for each edge, with a 1 at each end. With edge features $E$, the new graph is
#
# $$
# \begin{gathered}
# A' = \begin{pmatrix} A & B^\top \\ B & 0 \end{pmatrix}, \\
# X' = \begin{pmatrix} X & 0 \\ 0 & E \end{pmatrix} .
# \end{gathered}
# $$ (eq-augmented)
#
# The node model runs on $A'$ and $X'$, and we read its last $M$ rows. $A'$ has at most $6M$ nonzero
# entries, so it stays sparse. An edge sees its own features at hop 0, its ends' at hop 1, and its
# neighbouring edges' at hop 2.
#
# ```{literalinclude} ../reprolib/methods/dcnn_edges.py
# :pyobject: EdgeDCNN.diffuse
# :dedent:
# ```
#
# ### An edge must not see its own label
#
# The most useful edge features are the known labels of other edges. But take a path of three edges,
# and give a label only to the middle one.

# %%
path, label = torch.tensor([[0, 1, 2], [1, 2, 3]]), torch.tensor([[0.0], [1.0], [0.0]])
seen = EdgeDCNN(1, 1, out_channels=2).diffuse(torch.ones(4, 1), path, label)
seen[1, :, 1]

# %% [markdown]
# The middle edge reads its label at hop 0, and again at hop 2, when the walk has gone to an end and
# come back. Dropping hop 0 would not be enough. So we divide the training edges into ten folds, and
# compute each fold's rows with that fold's labels hidden. Validation and test labels are never in the input.
#
# ### Direction
#
# Bitcoin-Alpha and Bitcoin-OTC are ratings between traders, and the task is a rating's sign. Two
# traders who rate each other mostly agree, so we split by unordered pair, and hide both directions together.
# Each rating is its own node in $A'$. Since $B$ treats both ends alike, the paper's model cannot tell
# the rater from the rated. Our *directed* variant diffuses twice, with edges joined only to their
# sources and then only to their targets, and keeps both results.
#
# The third task is the type of a bond in MUTAG: aromatic, single or double.
#
# The baseline, "Counts", is a logistic regression on each end's features and the log counts of the labels on its edges. It hides an edge's own label in the same way.
# The protocol is ours: random thirds, and otherwise as for nodes. The scores are recorded. They are areas under the ROC curve (AUC), for which guessing gets 50%.

# %% tags=["hide-input"]
edges = reprolib.runs("dcnn_edges")
EDGE_TASKS = {"Alpha": "bitcoin-alpha", "OTC": "bitcoin-otc", "Bonds": "mutag-bonds"}
EDGE_MODELS = {
    "Counts": {"model": "counts"},
    "DCNN": {},
    "DCNN, converged fit": {"model": "converged"},
    "DCNN, own label visible": {"hide_targets": False},
    "Counts, directed": {"model": "counts", "directed": True},
    "DCNN, directed": {"directed": True},
    "DCNN, directed, converged": {"model": "converged", "directed": True},
}


EDGE_DEFAULTS = {name: DCNN_EDGES.defaults[name] for name in ("model", "directed", "hide_targets")}


def edge_runs(task, model):
    return select(edges, dataset=EDGE_TASKS[task], **(EDGE_DEFAULTS | EDGE_MODELS[model]))


def edge_scores(metric):
    return {
        model: {
            task: "" if task == "Bonds" and "directed" in model else edge_runs(task, model)[metric]
            for task in EDGE_TASKS
        }
        for model in EDGE_MODELS
    }


tables.scores_table(edge_scores("auc"), "Test AUC (%).", heading="Model")

# %% tags=["hide-input", "side"]
tables.scores_table(
    edge_scores("macro_f1"), "The same models by test macro-F1 (%).", heading="Model"
)

# %% tags=["hide-input"]
auc = edge_scores("auc")
edge_leads = {
    f"{task}: {model}": auc[model][task] - auc[other][task]
    for model, other in [
        ("DCNN", "Counts"),
        ("DCNN, converged fit", "Counts"),
        ("DCNN, directed", "Counts, directed"),
    ]
    for task in EDGE_TASKS
    if not isinstance(auc[model][task], str)
}
tables.comparison_table(compare(edge_leads), "Beats the counts", "The lead in AUC, in points.")

# %% tags=["remove-input"]
quote(
    leaky=edge_runs("Alpha", "DCNN, own label visible").training_auc.mean(),
    leak_cost=(auc["DCNN"]["Alpha"] - auc["DCNN, own label visible"]["Alpha"]).mean(),
)

# For the misreadings and the exercises.
quote(mean_nci109=dcnn("NCI109", "mean").mean(), size_mutag=baseline("MUTAG", "size").mean())
quote(".0f", bipartite=measured["MUTAG"].bipartite)

# %% [markdown]
# The construction works, but gains little over the baseline. Without direction, DCNN is within a point of counting on
# the ratings and behind it on bonds, and a converged fit puts it ahead on all three. With direction,
# plain counts are the best model of all.
#
# Hiding the labels matters. If each edge can see its own, DCNN reaches a training AUC of
# {glue:text}`leaky`% on Bitcoin-Alpha, and its test AUC falls by {glue:text}`leak_cost` points.
#
# ## Common misreadings
#
# - **The published equation does not give the published table.** The true mean scores only
#   {glue:text}`mean_nci1`% on NCI1 and {glue:text}`mean_nci109`% on NCI109.
# - **Flat hop curves do not show that structure is useless.** They show that this readout discards it.
# - **A good score on MUTAG says little about a graph method.** The number of atoms gives {glue:text}`size_mutag`%.
# - **The paper has no results on PROTEINS or social graphs.** Scores quoted for DCNN there come from later authors.
#
# ## Exercises
#
# **1.** With one-hot labels, show that the padded readout at hop 0 determines $N$, and that the mean does not.
#
# ```{dropdown} Answer
# Each row of $X$ sums to one, so the entries of $\one^\top X$ sum to $N$. Those of
# $m_0^\text{padded}$ sum to $N / N_\text{max}$, and those of $m_0$ to 1 for every graph.
# ```
#
# **2.** A ring of six carbon atoms is bipartite. Does its mean $m_h$ swing from hop to hop? What about a path of four
# nodes, with any features?
#
# ```{dropdown} Answer
# Neither does. Both have sides of equal size, so $\one^\top \sigma = 0$ in {eq}`eq-collapse`. That is
# why {glue:text}`bipartite`% of MUTAG is bipartite and only {glue:text}`swinging`% swings.
# ```
#
# **3.** Replace $P$ by $A$ in {eq}`eq-graph-dcnn`. Which pairs of {numref}`fig-equal-pairs` can then be told apart?
#
# ```{dropdown} Answer
# Only the second, through the constant feature. $\one^\top A^h \one$ counts the walks of $h$ steps, and
# at $h = 2$ it is $\sum_i d_i^2$: 10 for the path and 12 for the star. The other graphs are all
# regular of degree 2, so $A = 2P$ and nothing changes.
# ```

# %% [markdown]
# **4.** *In code.* Write `settled(X, edges)`, the limit of $m_h$ on a connected graph that is not bipartite. Pass it to `check`.


# %%
def check(settled):
    assert_close(settled(three[0].x, three[0].edge_index), m[0, 200:201].float())


# %% tags=["hide-input", "solution"]
def settled(X, edges):
    return X[edges[0]].mean(dim=0)  # a node is in the list once for each of its edges


check(settled)

# %% [markdown]
# ## Further reading
#
# {cite:t}`xu2019` and {cite:t}`morris2019` show that no message passing separates more graphs than 1-WL does, and the former also show that sums reach that bound where means do not. {cite:t}`errica2020` test networks against baselines without edges.

# %% tags=["remove-input"]
if retrain:
    show_retrained("dcnn_graphs", where)
