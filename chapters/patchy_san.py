# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # PATCHY-SAN: putting neighbours in order
#
# An image filter has one weight for the pixel above and another for the pixel below. {doc}`Neural FP <neural_fp>` sums a node's neighbours,
# so it must treat them alike. Could we put the neighbours in an order, and give each place its own weight?
#
# {cite:t}`niepert2016` do. They cut a graph into patches of one size, sort each patch, and hand the result to an ordinary convolutional network. In short:
#
# - **The order can be made independent of how the nodes are numbered.** That takes care in breaking ties. On a grid, the layer is an image convolution.
# - **We mostly land below the paper.** On two sets of molecules, MUTAG and NCI1, its best network gets {glue:text}`mutag_paper`% and {glue:text}`nci1_paper`%. With the epoch chosen on validation,
#   we get {glue:text}`mutag`% and {glue:text}`nci1`%. Both are clear misses. Nowhere can we show that the network beats a classical baseline, the Weisfeiler–Lehman (WL) kernel.
# - **Choosing the epoch on the test data would nearly close the gap on MUTAG,** if each fold had its own best epoch. The same runs then score {glue:text}`mutag_peeking`%. One best epoch for all folds would not close it. We do not know that the paper did either.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
dataset = "mutag"  # for "Run it yourself": a name, a TU folder or a table of SMILES strings
target = ""  # that table's column to predict, or several with semicolons
hyperparameters = ""  # for its runs, in the form that the section shows
seeds = 4  # its runs of each variant
out = ""  # a folder for each figure as SVG, its numbers as CSV, and runs.csv
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun the recorded experiments of this chapter

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import conv2d
from torch.testing import assert_close

import reprolib
from reprolib.book import live
from reprolib.book.page import benchmark, quote, show, show_retrained, start
from reprolib.datasets import load
from reprolib.datasets.registry import SOURCES
from reprolib.figures import graphs, ideas, tables
from reprolib.figures.style import BLACK, GREY, ORANGE, look, panels, shared_legend
from reprolib.figures.tables import plot_grid
from reprolib.graph.fields import assemble, coloured_graphs, field_nodes, normalise
from reprolib.graph.labelling import ranking
from reprolib.graph.neighbours import pixel_grid
from reprolib.methods import PatchyConv
from reprolib.methods.patchy_san import read
from reprolib.papers.patchy_san.plans import DATASETS
from reprolib.papers.patchy_san.protocols import PATCHY_GRAPHS
from reprolib.study.claims import judge, read_claims, select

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
data = reprolib.read(dataset, str(target).split(";"))
live.require(data, "graphs")
_ = torch.manual_seed(0)

# %% tags=["remove-input", "remove-output"]
show("idea", ideas.patchy_san())

# %% [markdown]
# ```{glue:figure} idea
# :name: fig-patchy-san-idea
# :alt: A graph with three roots marked, one root with its four neighbours coloured, and those five nodes in a row above five weights.
#
# The idea. A few nodes are chosen as *roots*. Each root's neighbourhood is laid out as a row of fixed length, so that an ordinary filter can read it.
# ```
#
# ## The derivation
#
# An image convolution does four things. It visits the pixels in a sequence. At each, it takes the pixels nearby. It reads those in a fixed order. And it
# multiplies them by weights. The first three come free with the grid. On a graph we must build them: **s**elect, **a**ssemble and **n**ormalise, the SAN of the name. To normalise here means to put in order.
#
# The third is the heart of the method. A filter's weight for place 2 is useful only if place 2 means the same in every patch, as "the pixel above" does. So the aim of normalising is
# **to give nodes of like role, in different graphs, like positions.** The paper shows that finding the best such order is NP-hard, so no fast algorithm is known. It settles for ranking the nodes by their connections.
#
# ### A labelling
#
# We first need a way to rank nodes that does not depend on their numbers. The paper calls this a *labelling*, and uses that of
# Weisfeiler and Lehman (WL). Rank the nodes by falling degree. Call node $i$'s rank $\ell_i$. Then break ties by the neighbours' ranks, and repeat until nothing changes:
#
# $$ \ell_i \leftarrow \text{the rank of } \bigl( \ell_i,\ \text{sorted} [\, \ell_j : A_{ij} > 0 \,] \bigr) . $$ (eq-wl-labelling)
#
# The list keeps its repeats. Lists are compared as words in a dictionary are, so two kinds of node come in the same order in every graph.
#
# Another labelling is *betweenness*: the
# share of two nodes' shortest paths that pass through $i$, summed over all pairs.
#
# Ties remain. We break them by the nodes' features, which the paper calls *attributes*, larger first, and then by the graph's **canonical form**: a numbering that
# comes out the same for all graphs that are the same up to numbering. The paper finds it with the program NAUTY, and we with BLISS, from the library igraph.
#
# ### The four steps
#
# The aim is to turn any graph into $w$ ordered lists of $k$ nodes. Each list is the receptive field of one output, or *field* for short.
#
# 1. **Select.** Rank the whole graph. Go down the ranking and take every $s$-th node as a *root*, until there are $w$. The step $s$ is the *stride*. If the nodes run out, add empty fields.
# 2. **Assemble.** From each root, add its neighbours, then theirs, a whole ring at a time, until there are at least $k$ nodes or no more to add.
# 3. **Normalise.** Rank that neighbourhood by distance from the root. Break ties by the labelling, applied to the neighbourhood as a graph of its own. If it is too large, keep the first $k$ nodes and rank those
#    again. If it is too small, add dummy nodes. The result is the field of root number $t$, the nodes $v_{t,0}, \dots, v_{t,k-1}$.
# 4. **Convolve.** Give each place $p$ in the field its own weights. A dummy's features are zero.
#
# $$ Z_t = f\Bigl( \sum_{p=0}^{k-1} X_{v_{t,p}}\, W_p + b \Bigr) . $$ (eq-patchy-nodes)
#
# If the $w$ fields are laid end to end, this is a one-dimensional convolution whose size and stride are both $k$.
#
# The filter can also read the edges inside a field, through *edge channels*. Each ordered pair of places gets weights for the features $E(i, j)$ of the edge between their nodes, which are zero if there is none:
#
# $$ Z'_t = f\Bigl( \sum_{p=0}^{k-1} \sum_{q=0}^{k-1} E(v_{t,p}, v_{t,q})\, W'_{pq} + b' \Bigr) . $$ (eq-patchy-edges)
#
# We append the columns of $Z'$ to those of $Z$. The paper marks this form with an E, so **$k$ = 10E** means fields of ten nodes, with edge channels.
#
# Any graph is now an array of $w$ rows, and the rest is an ordinary network.
#
# With a stride above 1 we depart from the paper's Algorithm 1, which keeps the first $w$ nodes before it strides, and so leaves most fields empty. All our recorded runs have $s = 1$, where the two agree.
#
# ## By hand
#
# Here is a graph of six nodes, each with one attribute. Take $w = 3$, $s = 2$ and $k = 4$.

# %%
edges = graphs.undirected([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (4, 5)])
X = torch.tensor([[1.0], [2], [3], [4], [5], [6]])
_, graph = next(coloured_graphs(X, edges, None, None))

order = ranking(graph, "wl")
roots = order[::2]
hops = assemble(graph, roots[1], size=4)
field = normalise(graph, hops, size=4, labelling="wl")

# %% tags=["hide-input", "remove-output"]
places, names = [(0, 0.8), (0, -0.8), (1.3, 0), (2.6, 0), (3.9, 0), (5.2, 0)], "abcdef"
figure, axes = panels(2, 2, height=3.9)
fields = field_nodes(X, edges, None, None, width=3, size=4, stride=2)
steps = {
    "1. Select: ranks, and the roots": ({i: order.index(i) for i in order}, roots),
    "2. Assemble: hops from the second root": (hops, hops),
    "3. Normalise: places in its field": ({i: place for place, i in enumerate(field)}, field),
}
for panel, (title, (numbers, chosen)) in zip(axes.flat, steps.items(), strict=False):
    colours = [ORANGE if i in chosen else "white" for i in range(6)]
    graphs.draw_graph(
        panel, edges, places, colours, [numbers.get(i, "") for i in range(6)], size=330
    )
    for name, value, (x, y) in zip(names, X.flatten(), places, strict=True):
        height = y + 0.45 if y > 0 else y - 0.62
        panel.text(x, height, f"{name} = {value:.0f}", ha="center", size=8, color=BLACK)
    panel.set(title=title, ylim=(-1.6, 1.6))
rows = pd.DataFrame(read(X, fields)[0], index=[f"root {names[root]}" for root in roots])
plot_grid(axes[1, 1], rows, cmap="Oranges", vmin=0, vmax=12)
axes[1, 1].set(title="4. Convolve: what the filter reads", xlabel="place in the field")
show("steps", figure)

# %% [markdown]
# ```{glue:figure} steps
# :name: fig-patchy-steps
# :alt: A triangle with a tail of three nodes, drawn three times with ranks, distances and places, and then a table of three rows and four columns of attributes.
#
# The four steps. Each node's name and attribute are beside it. Nodes a and b are symmetric, so only their attributes can put them in order.
# ```
#
# Node c has the highest degree, so it ranks first. Nodes a, b, d and e all have degree 2, and their neighbours' ranks put a and b ahead. The larger attribute then puts b before a. A stride
# of 2 picks c, a and e. From a, the first ring gives only three nodes, so the second is added. Within the first ring, c has the higher degree and comes before b.
#
# Give the four places the weights 1000, 100, 10 and 1. Then each output spells its field's attributes, and shuffling the nodes changes nothing.

# %%
layer = PatchyConv(1, 1, width=3, size=4, stride=2)
layer.nodes.weight.data, layer.nodes.bias.data = (
    torch.tensor([[1000.0, 100, 10, 1]]),
    torch.zeros(1),
)
shuffled = torch.randperm(6)
assert torch.equal(layer(X[shuffled], shuffled.argsort()[edges]), layer(X, edges))
layer(X, edges).detach().flatten()

# %% [markdown]
# ### A grid gives back an image patch
#
# Join each pixel to the eight round it, and take $k = 9$. Away from the border, one ring fills the field, so it holds the $3 \times 3$ patch. Its centre comes first. Within the patch the
# four sides have degree 5 and the corners 3, so the sides come next. No labelling can tell left from right, though, and the attributes decide. Let those be the pixel's
# row and column. Then every field lists its patch in the same order, and {eq}`eq-patchy-nodes` is an image convolution.

# %%
pixels, image, kernel = pixel_grid(5), torch.rand(5, 5), torch.rand(3, 3)
grid = (torch.cdist(pixels, pixels, p=torch.inf) == 1).nonzero().T
inner = field_nodes(pixels, grid, None, None, width=9, size=9)[0].long()
inner = inner[inner[:, 0].argsort()]

row, column = (pixels[inner[0]] - pixels[inner[0, 0]] + 1).long().T
ours = image.flatten()[inner] @ kernel[row, column]
assert_close(ours, conv2d(image[None], kernel[None, None]).flatten())
inner[0].argsort().view(3, 3)

# %% [markdown]
# The output gives each pixel's place in the field. Without the coordinates, the sides would be sorted by brightness, and so would the corners. The field would hold the right pixels, but the filter
# could not know which was on the left.
#
# ## The code
#
# The first three steps have no weights. `field_nodes` does them, and gives the node in each place of each field. What is left is {eq}`eq-patchy-nodes`, here as a module without its nonlinearity.


# %% tags=["layer"]
class Patches(nn.Module):
    def __init__(self, in_channels, out_channels, size):
        super().__init__()
        self.linear = nn.Linear(size * in_channels, out_channels)  # all the W_p, and b

    def forward(self, x, fields):
        with_dummy = torch.cat([x, torch.zeros_like(x[:1])])  # a dummy has the number -1
        return self.linear(with_dummy[fields].flatten(2))


x, mine, library = torch.randn(6, 3), Patches(3, 2, size=4), PatchyConv(3, 2, width=3, size=4)
mine.linear, ordered = library.nodes, field_nodes(x, edges, None, None, width=3, size=4)
print("Agrees with reprolib:", torch.allclose(mine(x, ordered), library(x, edges), atol=1e-5))

# %% [markdown]
# A dense layer makes it a classifier, which we train on MUTAG as {doc}`any custom model <message_passing>`. Building the fields is slow, so it keeps those of each minibatch that it has seen.
# This is not the paper's network, and one fold has so few test graphs that luck counts for much. So the score is a check and no reproduction. Edit the layer, run both cells again, and see whether the score moves. Try one matrix for all places.


# %% tags=["layer"]
class Net(nn.Module):
    def __init__(self, in_channels, out_channels, width=10, size=5):
        super().__init__()
        self.conv, self.dense = Patches(in_channels, 16, size), nn.Linear(width * 16, out_channels)
        self.layout, self.fields = (width, size), {}

    def forward(self, x, edge_index, batch):
        key = x.device, *(each.cpu().numpy().tobytes() for each in (x, edge_index, batch))
        if key not in self.fields:
            self.fields[key] = field_nodes(x, edge_index, None, batch, *self.layout)
        return self.dense(self.conv(x, self.fields[key]).relu().flatten(1))


reprolib.train(Net, "mutag", split="10-fold", min_steps=300, seeds=1, baselines=False, **where)

# %% [markdown]
# `reprolib`'s layer adds the edge channels of {eq}`eq-patchy-edges`. Here is how it assembles and normalises a field.
#
# ```{literalinclude} ../reprolib/graph/fields.py
# :start-at: def assemble
# :end-before: def field_nodes
# ```
#
# ## The reproduction
#
# ### Protocol
#
# The task is to classify whole graphs. MUTAG, PTC and NCI1 are sets of molecules, and PROTEINS and D&D of proteins. The IMDB sets, COLLAB and REDDIT-BINARY are social networks.
#
# The network is the paper's. It has 16 filters on the fields, then 8 filters that each read ten consecutive fields, and then a dense layer of 128 units. The number of roots, $w$, is the mean number of nodes. It comes in three variants: $k = 5$, $k = 10$ and $k$ = 10E.
#
# The social networks have no attributes, so as in the paper a node gets its degree, rescaled, and there is no dropout. Where edges have no labels, the edge channel reads the adjacency matrix.
#
# There are two baselines, and validation chooses the regularisation strength of both.
#
# - **PSLR** is PATCHY-SAN with logistic regression: a linear classifier on the fields of $k = 10$.
# - **The WL kernel** runs rounds like {eq}`eq-wl-labelling` from the nodes' labels, and counts how many nodes of a graph get each result, or *colour*. A support vector machine (SVM) classifies the graphs by those counts. We use the paper's "height" of 2 rounds, and normalise each graph's counts to unit length.
#
# We found no code by the authors. The paper says that it tuned the epochs and the batch size, gives neither, and describes no validation set. We use ten folds, each with the same shares of the classes. We hold another tenth of the
# graphs out of training, and let those choose the epoch.
#
# We repeat that cross-validation five times on new folds, or three times on NCI1 and COLLAB. There are two exceptions.
#
# - Those repeats left the verdict on $k = 10$ undecided on NCI1 and IMDB-BINARY, so it has {ref}`more <more-replicates>` there: eight and fifty.
# - On D&D and REDDIT-BINARY, whose graphs have hundreds of nodes, a cross-validation takes up to ten minutes, and the networks get only one. We had planned three on REDDIT-BINARY, and cut that after seeing five folds.

# %% tags=["hide-input", "side"]
tables.hyperparameters_table(
    PATCHY_GRAPHS.hyperparameters, "The hyperparameters, with the source of each."
)

# %% [markdown]
# ### The paper's Tables 1 and 2
#
# These runs are recorded. The paper's standard deviations are large, so most tolerances, the differences that still count as agreement, are more than a point here. {doc}`methods` explains the verdicts.

# %% tags=["hide-input"]
claims = read_claims().query("paper == 'patchy-san'")
results = {name: reprolib.runs(name) for name in claims.experiment.unique()}
every_claim = judge(claims, results).set_index("id")
judged = every_claim[every_claim.dataset.isin(DATASETS)]
TITLES = {name: source.title for name, source in SOURCES.items()}
tables.claims_table(
    judged,
    "Test accuracy (%), with the epoch chosen on validation.",
    Data=judged.dataset.map(TITLES),
)

# %% tags=["remove-input"]
on_mutag, on_nci1 = judged.loc["patchy-san-mutag-k10e"], judged.loc["patchy-san-nci1-k10e"]
quote(mutag=on_mutag["mean"], nci1=on_nci1["mean"])
quote(".2f", mutag_paper=on_mutag.published, nci1_paper=on_nci1.published)
nci1_runs = select(results["patchy_san_table"], dataset="nci1", edges=True)
quote(".0f", nci1_training=nci1_runs.training.mean())
by_variant = every_claim.pivot(index="dataset", columns="method", values="published")
quote(edge_gap=(by_variant["k = 10E"] - by_variant["k = 10"]).abs().max())

# %% [markdown]
# The baselines agree with the paper, except that our WL kernel does better on PTC. The networks agree on PTC. Elsewhere seven of our results are *worse* than the paper's: all three on PROTEINS, two on MUTAG, and two on NCI1.
#
# We looked for a fault of ours and found none. The fields equal those of a separate, plain implementation. PSLR reads the same fields and gets the paper's results, and on NCI1 our $k = 5$ scores above the paper's.
#
# The networks are not short of training: on NCI1 they fit {glue:text}`nci1_training`% of their training graphs. Two later sections try what the paper leaves open.


# %% tags=["hide-input", "side"]
def variants(name):
    networks, baselines = results["patchy_san_table"], results["patchy_san_baselines"]
    return {
        "k = 5": select(networks, dataset=name, size=5),
        "k = 10": select(networks, dataset=name, size=10, edges=False),
        "k = 10E": select(networks, dataset=name, edges=True),
        "PSLR": select(baselines, dataset=name, baseline="logistic"),
        "WL": select(baselines, dataset=name, baseline="wl"),
    }


rows = {
    TITLES[name]: {kind: runs.accuracy for kind, runs in variants(name).items()}
    for name in ("imdb-binary", "imdb-multi")
}
for row in rows.values():
    row["k = 10"] = row["k = 10"].mean()
tables.scores_table(
    rows,
    "All five models on the IMDB sets. Test accuracy (%). The paper gives only k = 10, whose interval is above.",
    test_share=1 / 10,
)

# %% [markdown]
# The paper's conclusions rest on three comparisons: larger fields against smaller, the network against PSLR, and the network against the WL kernel. We make each fold by fold.

# %% tags=["hide-input"]
effects = {
    f"{a} over {b}": {
        TITLES[name]: (variants(name)[a].accuracy - variants(name)[b].accuracy).dropna()
        for name in DATASETS
    }
    for a, b in [("k = 10", "k = 5"), ("k = 10", "PSLR"), ("k = 10E", "WL")]
}
tables.effects_table(effects, "Differences in test accuracy.", test_share=1 / 10)


# %% [markdown]
# We cannot confirm that larger fields help. The network beats logistic regression on the same fields on NCI1, and we cannot tell elsewhere. It loses to the WL kernel on NCI1 and IMDB-MULTI, and its mean is ahead only on MUTAG.
#
# The paper also says that ranking by betweenness does about as well as ranking by WL. Our means, in the folded table below, agree with that.

# %% tags=["hide-input", "side"]
variations = reprolib.runs("patchy_san_variations")
rows = {}
for name in ("mutag", "ptc-mr", "proteins"):
    betweenness = select(variations, dataset=name, labelling="betweenness").accuracy
    usual = variants(name)["k = 10"].accuracy[betweenness.index]
    rows[TITLES[name]] = {"WL labelling": usual, "Betweenness": betweenness}
tables.scores_table(
    rows,
    "The two labellings compared. Test accuracy (%) with k = 10, on the same ten folds.",
    test_share=1 / 10,
)

# %% [markdown]
# ### Large graphs
#
# The paper's other sets are D&D's proteins, COLLAB's networks of co-authors and REDDIT-BINARY's discussions. Their largest graphs have from 500 to nearly 6,000 nodes.

# %% tags=["hide-input"]
large = every_claim.drop(judged.index)
tables.claims_table(large, "Test accuracy (%) on the large graphs.", Data=large.dataset.map(TITLES))


# %% [markdown]
# On D&D the WL kernel agrees with the paper, and no network's verdict is a clear miss. The best network there is only level with PSLR, which scores far above the paper's PSLR.
#
# On COLLAB we are about three points above the paper, and on REDDIT-BINARY about two below. The counts of graphs, nodes and edges are the published ones, and we do not know the cause of any of these differences.
#
# ### Other readings of the paper
#
# Could a choice that the paper leaves open explain our misses? It does not say whether its labelling starts from the atoms' kinds ("colours from the atoms"), or what batch size it settled on. And with no validation set it may have trained on nine tenths of the graphs, where we use eight.
# We tried each on the first ten folds, after seeing the misses. These runs feed no verdict.

# %% tags=["hide-input"]
follow_ups = reprolib.runs("patchy_san_follow_ups")
READINGS = {
    "Colours from the atoms": ("k = 10", {"labelling": "wl-attributes", "edges": False}),
    "The same, with 10E": ("k = 10E", {"labelling": "wl-attributes", "edges": True}),
    "Nine tenths, last epoch": ("k = 10", {"holdout": False}),
    "Batches of 16": ("k = 10", {"batch_size": 16}),
    "Batches of 128": ("k = 10", {"batch_size": 128}),
}
changes = {"MUTAG": {}, "NCI1": {}}
for name in ("mutag", "nci1"):
    for reading, (kind, settings) in READINGS.items():
        scores = select(follow_ups, dataset=name, **settings).accuracy
        changes[TITLES[name]][reading] = scores - variants(name)[kind].accuracy[scores.index]
tables.effects_table(
    changes, "The change in test accuracy at k = 10.", test_share=1 / 10, heading="Reading"
)


# %% [markdown]
# No change is significant, and none reaches the paper's result. The largest gain comes from starting with the atoms' kinds on NCI1, and it does not recur with edge channels.
#
# The learning rate is our own choice too. Here is $k$ = 10E on NCI1 with our learning rate, with a third of it and with three times as much.

# %% tags=["hide-input"]
by_rate = pd.concat([reprolib.runs("patchy_san_learning_rates").set_index("seed"), nci1_runs[:10]])
rows = {
    f"{rate:g}": {"Test": runs.accuracy, "Training": runs.training}
    for rate, runs in by_rate.groupby("learning_rate")
}
tables.scores_table(rows, "Accuracy (%) on ten folds of NCI1.", "Learning rate", test_share=1 / 10)

# %% [markdown]
# All three means are over two points short of the paper's {glue:text}`nci1_paper`%, so none of these learning rates closes the gap.
#
# Why is our WL kernel better than the paper's on PTC? The paper does not say whether its counts are normalised, or how it chose $C$, the inverse of the SVM's regularisation strength. And "height 2" may mean only one round, if the nodes' own labels count as a level. We tried all eight combinations, on the same folds.

# %% tags=["hide-input"]
kernels = reprolib.runs("patchy_san_kernels").pivot_table(
    "accuracy", ["height", "normalized", "c"], "dataset"
)
wl_claims = judged.query("method == 'WL kernel'").set_index("dataset").loc[["ptc", "mutag"]]
rows = [
    (
        str(height),
        "normalised" if normalized else "raw",
        "1" if c else "by validation",
        row.ptc,
        row.mutag,
    )
    for (height, normalized, c), row in kernels.iterrows()
]
tables.table(
    pd.DataFrame(
        [*rows, ("", "", "the paper", *wl_claims.published)],
        columns=["Rounds", "Counts", "C", "PTC", "MUTAG"],
    ),
    "The WL kernel's mean test accuracy (%), over five cross-validations.",
)


# %% [markdown]
# Our higher score on PTC comes from choosing $C$ on validation. With $C = 1$, the default of the library LIBSVM, all four kernels are within the tolerance there. But none of the eight readings fits both sets, so this is not the whole of what the paper did.
#
# ### How much can the choice of epoch explain?
#
# If epochs are tuned and there is no validation set, they may have been tuned on the test folds. We do not know that they were. But we can measure what it would be worth,
# because each run also recorded its test score after every epoch.
#
# **The last two columns below look at the test data, and are not estimates of accuracy.** One takes the single epoch that is best on average over the
# folds. The other takes each fold's own best.


# %% tags=["hide-input"]
def curves(runs):
    """Test accuracy by fold and epoch."""
    return 100 * np.array(list(runs.correct)) / runs.test_size.to_numpy()[:, None]


def selected(runs):
    """One row for each cross-validation."""
    return pd.DataFrame(
        {
            "By validation": folds.accuracy.mean(),
            "Best on test": curves(folds).mean(axis=0).max(),
            "Best on each test fold": curves(folds).max(axis=1).mean(),
        }
        for _, folds in runs.groupby(runs.index // 10)
    )


published = judged.set_index(["dataset", "method"]).published
rows = [
    {
        "Data": TITLES[name],
        "k": kind.removeprefix("k = "),
        "Paper": published.get((name, kind), "–"),
    }
    | selected(variants(name)[kind]).mean().to_dict()
    for name in judged.dataset.unique()
    for kind in ("k = 5", "k = 10", "k = 10E")
]
by_rule = pd.DataFrame(rows).query("Paper != '–'")
tables.table(by_rule, "Accuracy (%) of the same runs, under three ways to choose the epoch.")

# %% tags=["hide-input", "remove-output"]
draws = selected(variants("mutag")["k = 10E"])
longer = selected(select(variations, dataset="mutag", edges=True, epochs=200)).mean()
headline = published["mutag", "k = 10E"]
figure, panel = panels(height=2.4)
for row, column in enumerate(draws):
    panel.plot(
        draws[column],
        [row] * len(draws),
        linestyle="none",
        **look("PATCHY-SAN") | {"label": "50 epochs"},
    )
    panel.plot(longer[column], row + 0.2, "s", color=GREY, label="200 epochs")
panel.axvline(headline, color=BLACK, linestyle=":", label="paper")
panel.set(
    yticks=range(3),
    yticklabels=draws.columns,
    ylim=(2.6, -0.5),
    xlabel="accuracy on MUTAG (%), mean of ten folds",
)
shared_legend(figure)
show("selection", figure)

# %% tags=["remove-input"]
honest, overall, each = draws.mean()
peeking = by_rule.set_index(["Data", "k"])["Best on each test fold"]
quote(gap=headline - honest, overall=overall - honest, each=each - honest)
quote(mutag_peeking=each, nci1_peeking=peeking["NCI1", "10E"])

# %% [markdown]
# ```{glue:figure} selection
# :name: fig-patchy-selection
# :alt: Three rows of dots. With the epoch chosen on validation they lie far below the paper's result, with the best test epoch overall they lie nearer, and with each fold's best test epoch they lie round it.
#
# MUTAG with $k = 10$E. Each dot is a whole cross-validation, on its own draw of the ten folds. Only the last rule reaches the paper's result.
# ```
#
# Validation leaves us {glue:text}`gap` points below the paper. One epoch tuned on the test folds is worth {glue:text}`overall` points. An epoch for each fold is worth
# {glue:text}`each`, nearly the whole gap.
#
# The reason is noise. A test fold has 19 graphs at most, so each graph is worth over 5 points, and the best of fifty noisy scores lies well above their mean, {ref}`as it does for the other methods <selection>`. Training four times as long does not help.
#
# The last rule also reaches the paper on PROTEINS. That shows what would suffice, and not what the authors did. On NCI1 the folds are large, and it lifts 10E only to {glue:text}`nci1_peeking`%, so there the choice of epoch cannot be the whole cause.
#
# ### Fields per second
#
# The paper builds over a thousand fields a second at $k = 10$. We time ours beside the same steps written plainly with networkx, which the tests hold to the same fields. Both ask igraph for the canonical
# form. The random graphs have twice as many edges as nodes, and every node is a root. The folded table below has the speeds.

# %% tags=["hide-input", "side"]
timed = benchmark("fields")
timed["rate"] = 1000 * timed.fields / timed.ms
rates = timed.pivot_table("rate", ["graphs", "nodes"], "path").reset_index()
columns = {
    "Graphs": rates.graphs,
    "Nodes in each": rates.nodes.map("{:,.0f}".format),
    "networkx": rates.networkx.map("{:,.0f}".format),
    "Ours": rates.ours.map("{:,.0f}".format),
    "Ratio": rates.ours / rates.networkx,
}
tables.table(
    pd.DataFrame(columns),
    "The speed of building fields. Fields of ten nodes in a second, on one core.",
)

# %% tags=["remove-input"]
ratios = rates.ours / rates.networkx
quote(least=ratios.min(), most=ratios.max())

# %% [markdown]
# Ours is {glue:text}`least` to {glue:text}`most` times as fast. It works on plain lists, and asks for a canonical form only when a tie calls for one. A field costs little more in a large graph than in a small one, since it
# looks only at its root's surroundings.
#
# ## Run it yourself
#
# Do larger fields or edge channels help on your graphs, and does the network beat the WL kernel? This cell trains the paper's three variants now, with one fold for each seed. It uses no recorded run.
# The WL kernel here has logistic regression in place of the SVM, and is not tuned. It only predicts classes, so it is left out for other targets.
#
# {doc}`Set the parameter <manual/re-executing>` `dataset` to the name of a set of graphs, to a TU folder, or to a table of SMILES strings with the column `target`. `hyperparameters` takes text such as `labelling=betweenness epochs=100`.
# A few folds of a small data set can be far from the mean of all ten, so set `seeds` to 10 for a whole cross-validation.

# %% tags=["live"]
models = [
    {"name": "k = 5", "size": 5, "edges": False},
    {"name": "k = 10", "size": 10, "edges": False},
    {"name": "k = 10E", "size": 10, "edges": True},
]
if data.task.kind == "classification":
    models.append({"name": "WL kernel", "method": "wl-kernel", "protocol": "common", "rounds": 2})
sizes = reprolib.sweep(
    "patchy-san",
    data,
    models,
    protocol="paper",
    seeds=seeds,
    hyperparameters=hyperparameters,
    **where,
)
sizes.table.drop(columns=sizes.varied).round(2)

# %% tags=["remove-input", "remove-output", "live"]
live.show_sweep("live-fields", sizes, live.draw_rows(sizes, look("PATCHY-SAN")["color"]))

# %% [markdown]
# ```{glue:figure} live-fields
# :name: fig-patchy-live
# :alt: The test score of each model, with its interval.
#
# The models of this run, with 95% intervals. A field has $k$ nodes, and E marks edge channels.
# ```

# %% tags=["remove-input", "live"]
pairs = [("k = 10", "k = 5"), ("k = 10E", "k = 10"), ("k = 10E", "WL kernel")]
live.say(
    f"On {data.title}, each model had {seeds} run{'s' * (seeds > 1)} on the split "
    f"{sizes.first.config.split}.",
    live.best(sizes),
)
live.say(live.differences(sizes, [pair for pair in pairs if pair[1] in sizes.results]))

# %% [markdown]
# ## Where it breaks
#
# ### When does the numbering matter?
#
# With our tie-break, never, as long as attributes that should be equal are exactly equal. Two numberings of a graph may pick different nodes for a field, but only if a symmetry of the graph or of that
# neighbourhood swaps them, attributes and all. Then the filter reads the same numbers. The tests check this on regular graphs, where all nodes have one degree and WL leaves them all tied.
#
# This invariance to the numbering can fail in four ways. Our code avoids the first two, and not the others.
#
# - **Ties broken by node number**, anywhere: among the roots, at the cut to $k$ nodes, or inside the field. The paper's Algorithm 1 has no rule for the first.
# - **A canonical form that ignores attributes.** In {numref}`fig-patchy-steps`, a and b are symmetric, and structure alone could put either first.
# - **Rounding.** If one attribute is $0.3$ and another $0.1 + 0.2$, they are ranked as unequal. Features that are sums over neighbours can thus depend on the order of the edges.
# - **Edge attributes that differ between an edge's two directions.** The canonical form sees only one of them.
#
# A canonical form is also only a convention. Another program, or another version, may choose another, and trained weights do not carry over.
#
# ### A small change moves many fields
#
# Renumbering a graph changes nothing, but a small change to the graph itself can change a lot. Remove one atom of degree 1 from each of MUTAG's molecules, and count the fields that then read something else.

# %%
mutag = load("mutag")
outer = (mutag.edge_index[0].bincount() == 1).nonzero().flatten()
first = outer[np.unique(mutag.batch[outer], return_index=True)[1]]
trimmed = mutag.subgraph(~torch.isin(torch.arange(mutag.num_nodes), first))

before, after = (
    read(g.x, field_nodes(g.x, g.edge_index, None, g.batch, 18, 5)) for g in (mutag, trimmed)
)

# %% tags=["hide-input"]
real = before.any(dim=2)
changed = (before != after).any(dim=2)[real]
gone = (before[:, :, None] != after[:, None]).any(dim=3).all(dim=2)[real]
shares = {
    "differ from the field now in their row": 100 * changed.double().mean().item(),
    "are no longer anywhere in their molecule": 100 * gone.double().mean().item(),
}
tables.table(
    pd.DataFrame(shares.items(), columns=["Fields that", "Share (%)"]),
    "After one atom is removed, with k = 5.",
)

# %% [markdown]
# Most fields that differ still occur in another row, because the ranking of the roots has shifted. The dense layer has other weights for that row, so it must learn each pattern again
# in each place. A sum over the nodes would not have noticed the move.
#
# ### Common misreadings
#
# - **It is not a stack of graph layers.** The graph is used once, before training. Later layers slide along the ranking, in which neighbours need not be near each other in the graph.
# - **It does not see all of a large graph.** Only the fields of $w$ roots are read, and $w$ is the *mean* size.
# - **"PATCHY-SAN" in later tables is one of two rows**, $k = 10$ or 10E. In the paper they differ by up to {glue:text}`edge_gap` points.
#
# ## Exercises
#
# **1.** Show that if all $W_p$ in {eq}`eq-patchy-nodes` are equal, and the field is exactly a node and its neighbours, the layer is Neural FP's with one matrix for all degrees.
#
# ```{dropdown} Answer
# The common matrix comes out of the sum, which leaves $X_i + \sum_j A_{ij} X_j$. The order then has no effect, and step 3 was for nothing.
# ```
#
# **2.** On a grid with four neighbours a pixel, which $k$ give a field of whole rings, and what shape is it?
#
# ```{dropdown} Answer
# Ring $r$ has $4r$ pixels, so $k = 1 + 2r(r + 1)$: 5, 13, 25 and so on. The field is a diamond. With $k = 9$, four of the second ring's eight pixels are kept. WL prefers those with two neighbours
# in the diamond, so the field is the $3 \times 3$ square.
# ```
#
# **3.** Neural FP cannot tell a ring of twelve carbons from two rings of six. Can PATCHY-SAN, with $k = 10$?
#
# ```{dropdown} Answer
# Yes. In a ring of six, assembly runs out, and each field has four dummies. In the ring of twelve it has none. With edge channels, the closed ring shows as well.
# ```

# %% [markdown]
# **4.** *In code.* Write `rings(neighbours, root, size)`, which assembles a neighbourhood as step 2 says and gives each of its nodes' distances. Pass it to `check`.


# %%
def check(rings):
    for root in range(6):
        assert rings(graph.neighbours, root, 4) == assemble(graph, root, 4)


# %% tags=["hide-input", "solution"]
def rings(neighbours, root, size):
    found, ring = {root: 0}, [root]
    while ring and len(found) < size:
        ring = {j: found[i] + 1 for i in ring for j in neighbours[i] if j not in found}
        found |= ring
    return found


check(rings)

# %% [markdown]
# ## Further reading
#
# {cite:t}`shervashidze2011` define the WL kernel. {cite:t}`zhang2018` sort the nodes by learned features in place of a fixed labelling. {cite:t}`errica2020` show how much the choice of epochs and hyperparameters can move such tables.

# %% tags=["remove-input"]
if retrain:
    show_retrained("patchy_san", where)
