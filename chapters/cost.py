# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What it costs
#
# One training run gives a number. It takes many to give an interval, and the book's record has
# thousands. So speed is what buys our error bars. How fast can these methods be on one processor core,
# with layers that still read like their equations?
#
# This chapter shows the benchmark, and explains the shortcuts behind it. None of them changes the model.
# In short:
#
# - **GCN is {glue:text}`gcn_stock` times as fast** as torch-geometric used as in its examples, and
#   {glue:text}`gcn_tuned` times as fast as torch-geometric with sparse inputs. ChebNet is
#   {glue:text}`cheb_stock` times as fast.
# - **With all methods in the same network, each layer alone is {glue:text}`layer_gain` times as fast** as torch-geometric's on Cora and Minesweeper. On small molecules it is {glue:text}`layer_gain_molecules` times.
# - **The gain comes from work left undone.** We skip zeros, build nothing twice, and leave out the
#   nodes that cannot affect the loss.
# - **Seeds are cheaper together.** Trained as one model, each of 100 runs of GCN on Cora is
#   {glue:text}`stack_alone` times as fast again, and {glue:text}`stack_stock` times as fast as stock torch-geometric.
# - **Cost grows with the edges.** Ten times the edges takes at most {glue:text}`memory_factor` times the memory
#   and {glue:text}`time_factor` times the time, up to a million nodes.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
seeds = 3  # random choices of weights on which the shortcuts are checked
out = ""  # a folder for each figure as SVG, and its numbers as CSV
device = "auto"  # auto, cpu or cuda
retrain = False  # no effect here: `make bench` measures the timings afresh

# %% tags=["hide-input"]
import pandas as pd
import torch
from IPython.display import display
from matplotlib.ticker import LogLocator
from torch.testing import assert_close

from reprolib.book.page import benchmark, local_device, quote, show, span, start
from reprolib.datasets import load
from reprolib.datasets.registry import SOURCES
from reprolib.figures import tables
from reprolib.figures.style import BLACK, BLUE, GREY, ORANGE, PINK, SKY, panels, shared_legend
from reprolib.graph.receptive_field import receptive_field
from reprolib.papers.gcn.protocols import GCN_NODES
from reprolib.training.loop import run_on
from reprolib.training.stacking import run_together

where = start(seeds=seeds, out=out, device=device, retrain=retrain)

# %% [markdown]
# ## The method
#
# `make bench` writes the timings to `data/benchmarks`, and this page reads them. An *epoch* is one pass
# of training and then of validation, by each method's own protocol. The implementations that we compare run the same model in
# one process, on one thread, and on a CPU we count processor time. After a warm-up they take turns for seven rounds, so that a slow spell hits them all, and we
# report the median round. Work that is done once, before the first epoch, is left out. Even the ratios depend on the
# processor, so expect others on yours.

# %% tags=["hide-input"]
epochs = benchmark("epochs")
machines = epochs[["device", "hardware", "torch", "torch-geometric", "date"]].drop_duplicates()
tables.table(
    machines, "Where the benchmark has been run. A device that is not listed has not been measured."
)

# %% [markdown]
# ## Every method in one network
#
# To compare the layers, we put each into {ref}`the shared backbone <common-protocol>`: three layers of width 64, with residual connections and batch normalisation. On molecules, AGCN, Neural FP, PATCHY-SAN and DCNN have
# networks of their own. Where torch-geometric has the layer, we swap it in and change nothing else. *Stock* is that layer with a list of edges, as its examples use it. *Sparse* gives it a compressed adjacency matrix.
#
# The *floor* is the time that a step's dense matrix products would take alone, at this processor's rate. The equations ask for those, so no implementation of them can be much faster here.

# %% tags=["hide-input", "remove-output"]
steps = benchmark("steps").query("device == 'cpu'")
steps = steps.assign(data=[SOURCES[name].title for name in steps.dataset])
MARKS = {"ours": (BLUE, "o"), "stock": (GREY, "s"), "sparse": (ORANGE, "D")}
figure, axes = panels(2, 2, 6.2)
for panel, (name, rows) in zip(axes.flat, steps.groupby("data", sort=False), strict=False):
    models = list(rows.query("path == 'ours'").sort_values("ms").model)
    for path, (colour, marker) in MARKS.items():
        own = rows[rows.path == path]
        label = path if path == "ours" else f"torch-geometric, {path}"
        panel.plot(own.ms, own.model.map(models.index), marker, color=colour, label=label)
    panel.plot(rows.floor_ms, rows.model.map(models.index), "|", color=BLACK, ms=8, label="floor")
    panel.set(title=name, xscale="log", xlabel="ms a training step", ylim=(len(models) - 0.5, -0.5))
    panel.set_yticks(range(len(models)), models)
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.xaxis.set(major_formatter="{x:g}", minor_formatter="")
axes[1, 1].legend(*axes[0, 0].get_legend_handles_labels(), loc="center")
axes[1, 1].set_axis_off()
show("steps", figure)

# %% [markdown]
# ```{glue:figure} steps
# :name: fig-cost-steps
# :alt: For Cora, Minesweeper and a set of molecules, the time of a training step of each method, beside that with torch-geometric's layer and beside the floor. LGCN and AGCN are the slowest.
#
# A training step of each method, on a logarithmic scale. GAT is one of the benchmark's baselines. AGCN does not take graphs as large as the first two.
# ```

# %% tags=["hide-input"]
by_path = steps.pivot_table(["ms", "layer_ms", "floor_ms"], ["model", "data"], "path", sort=False)
gains = pd.DataFrame(
    {part: by_path[part, "stock"] / by_path[part, "ours"] for part in ("layer_ms", "ms")}
).dropna()
most = by_path["ms", "stock"] / by_path["floor_ms", "ours"]
texts = (
    gains.layer_ms.map("{:.1f}".format)
    + " / "
    + gains.ms.map("{:.1f}".format)
    + " / "
    + most[gains.index].map("{:.1f}".format)
)
tables.table(
    texts.unstack(fill_value="", sort=False).rename_axis(columns=None).reset_index(names="Method"),
    "How many times as fast as stock torch-geometric: our layer alone / our whole step / a step at the floor.",
)

# %% tags=["remove-input"]
on_nodes = gains.index.get_level_values("data").isin(["Cora", "Minesweeper"])
mines = by_path["ms", "ours"].xs("Minesweeper", level="data")
quote(
    layer_gain=span(gains.layer_ms[on_nodes]),
    layer_gain_molecules=span(gains.layer_ms[~on_nodes]),
    lgcn_over_gcn=mines["LGCN"] / mines["GCN"],
    monet_over_gcn=mines["MoNet"] / mines["GCN"],
    **{f"{row.work}_seconds": row.seconds for row in benchmark("workloads").itertuples()},
)

# %% [markdown]
# A whole step gains less than its layer, because both sides share the rest of the network. A molecule's atoms have two or three neighbours, so there is little propagation to save, and the dense products are most of a layer.
#
# On Minesweeper a step of LGCN takes {glue:text}`lgcn_over_gcn` times as long as one of GCN, since its filter has nine matrices where GCN has one. It sorts each feature's values with a *sorting network*, a fixed list of comparisons that the
# processor makes for many nodes at once. MoNet takes {glue:text}`monet_over_gcn` times as long. Its edge weights are learned, and their gradient is a matrix product that we evaluate only at the edges.
#
# Three things that a reader waits for:
#
# | Work | Seconds |
# |---|---|
# | reading a table of 2,000 nodes and 3,000 columns | {glue:text}`read_seconds` |
# | 200 steps on it, of GCN and of SGC | {glue:text}`gcn_seconds` and {glue:text}`sgc_seconds` |
# | DCNN on Cora with each of 0 to 10 hops, which share their diffusion | {glue:text}`hops_seconds` |
#
# ## Each method by its paper's protocol

# %% tags=["hide-input", "remove-output"]
DATA = {"cora": "Cora", "cora-linqs": "Cora", "pubmed": "Pubmed"}
PATHS = {
    "stock": "torch-geometric, stock",
    "tuned": "torch-geometric, sparse inputs",
    "dense": "the paper's dense tensor",
    "whole graph": "ours, whole graph",
    "receptive field": "ours, receptive field",
    "precomputed": "ours, diffused once",
    "Fourier basis": "ours, 300 frequencies",
    "two branches": "ours, two branches",
    "all nodes": "ours, whole graph",
    "sub-graphs": "ours, sub-graphs",
    "patches": "ours, receptive field",
    "sampled": "ours, sampled",
}
epochs["label"] = epochs.model + ": " + epochs.path.map(PATHS)
labels = list(epochs.label.unique())
groups = epochs.groupby(["device", "dataset"])
figure, _ = panels(1, len(groups), 0.32 * len(labels), sharex=True, sharey=True)
for panel, ((hardware, dataset), rows) in zip(figure.axes, groups, strict=True):
    places = rows.label.map(labels.index)
    colours = [BLUE if "ours" in label else GREY for label in rows.label]
    panel.barh(
        places, rows.ms, xerr=[rows.ms - rows.fastest, rows.slowest - rows.ms], color=colours
    )
    for place, row in zip(places, rows.itertuples(), strict=True):
        panel.text(
            1.15 * row.slowest,
            place,
            f"{row.ms:.1f}" if row.ms < 20 else f"{row.ms:.0f}",
            va="center",
            size=8.5,
        )
    panel.set(title=f"{DATA[dataset]}, {hardware.upper()}", xscale="log", xlabel="ms an epoch")
    panel.set(xlim=(epochs.ms.min() / 2, epochs.ms.max() * 4), ylim=(len(labels) - 0.4, -0.6))
    panel.set_yticks(range(len(labels)), labels)
    panel.grid(visible=False, axis="y")
show("epochs", figure)

# %% tags=["remove-input"]
ms = epochs.query("device == 'cpu'").set_index(["model", "path", "dataset"]).ms.sort_index()
quote(
    gcn_stock=span(ms["GCN", "stock"] / ms["GCN", "receptive field"], ".0f"),
    gcn_tuned=span(ms["GCN", "tuned"] / ms["GCN", "receptive field"], ".0f"),
    cheb_stock=span(ms["ChebNet", "stock"] / ms["ChebNet", "receptive field"], ".0f"),
)

# %% [markdown]
# ```{glue:figure} epochs
# :name: fig-cost-epochs
# :alt: Horizontal bars of time per epoch on a logarithmic scale, for the methods that classify nodes and their peers. For ChebNet, GCN and DCNN our bars are shorter by one or two orders of magnitude.
#
# Time for an epoch, on a logarithmic scale. Whiskers span the rounds. Pubmed is too large
# for DCNN's dense tensor. DCNN trains on a third of the nodes in minibatches, so its epoch
# is more work than the others'. DGCN's second loss needs every node, so it cannot be cut to a receptive field.
# ```
#
# Here *stock* also has dense features, and GCN's
# normalisation is cached. *Sparse inputs* is the fastest that we could make them: compressed features, a
# compressed adjacency matrix, and sparse dropout. Both get the same fused optimiser as we do. For
# ChebNet we take $K = 2$, and the stock layer rebuilds its Laplacian at every call, as it cannot cache it.
#
# ## The shortcuts
#
# ### Keep the features sparse
#
# Only {glue:text}`density`% of Cora's features are not zero. Dense dropout draws a random number for
# every entry, nearly four million an epoch. But a dropped zero is still a zero, so we draw
# only for the stored values.
#
# ```{literalinclude} ../reprolib/graph/dropout.py
# :pyobject: dropout
# ```
#
# ### Build the operator and its transpose once
#
# The gradient of a sparse product is a product with the transpose. $\hat A$ is its own, but PyTorch does not
# know that, and the features in $X W$ are not. A compressed matrix
# is stored by rows, so its transpose has to be sorted into place, and PyTorch does that at every step.
# Our `SparseMatrix` keeps it. The features' values change with each dropout, but their positions do not,
# so the sorted order is kept for them too.
#
# ### Compute only what reaches the loss
#
# The loss looks at the labelled nodes. In the last layer we need only their rows, in the layer before only
# those and their neighbours', and so on. On a random split of Cora, the {glue:text}`targets` labelled nodes
# depend on {glue:text}`middle` hidden rows, and on {glue:text}`inputs` of the {glue:text}`nodes` input rows.
# On Pubmed the share is far smaller, and so the gain is larger.
#
# The entries of $\hat A$ keep their values from the whole graph, so this is exact. It would not be under
# batch normalisation, which mixes all nodes. With a loss on every node, there is nothing to leave out.
#
# ### Multiply by the weights first
#
# As {eq}`eq-chebnet` is written, the recurrence runs on $X$, which has 1,433 columns on Cora and fills in
# as it spreads. But $T_k(\tilde L)\, X W_k = T_k(\tilde L)\, Y_k$ with $Y_k = X W_k$, which has 16. Now each
# term has its own input, and running the recurrence for each would take about $K^2 / 2$ products. Clenshaw's
# recurrence starts from $R_{K+1} = R_{K+2} = 0$, runs from $k = K$ down to 1, and needs $K$ products:
#
# $$
# \begin{gathered}
# R_k = Y_k + 2 \tilde L R_{k+1} - R_{k+2}, \\
# \sum_{k=0}^K T_k(\tilde L)\, Y_k = Y_0 + \tilde L R_1 - R_2 .
# \end{gathered}
# $$ (eq-clenshaw)
#
# It is Horner's rule for Chebyshev polynomials. To check it, put $Y_k = R_k - 2 \tilde L R_{k+1} + R_{k+2}$ into
# the sum, for each $k \ge 1$. By {eq}`eq-chebyshev-recurrence`, everything beyond $R_2$ cancels.
#
# ```{literalinclude} ../reprolib/graph/chebyshev.py
# :pyobject: chebyshev_sum
# ```
#
# ### They change nothing
#
# The tests hold each shortcut to the dense formula. This cell does so for GCN on Cora, for the outputs
# and the gradients. Dropout is off here. With it the two agree in distribution, but draw different numbers.

# %%
cora = load("cora-linqs")
cora.x = cora.x.double()
config = GCN_NODES("cora-linqs", "planetoid-random")
problem = config.problem_on(cora, config.draw_split(cora, 0))._replace(device=local_device(where))
train, operator = problem.split.train, problem.prepared.operator
A_hat, X = operator.to_dense().to(problem.device), problem.data.x.to(problem.device)

for seed in range(seeds):
    learner = config.build(problem, seed).eval()
    W0, W1 = learner.parameters()
    dense = (A_hat @ (A_hat @ (X @ W0)).relu() @ W1)[train]
    fast = learner.outputs(learner.send(learner.examples(train)))
    assert_close(fast, dense)
    assert_close(*(torch.autograd.grad(z.square().sum(), (W0, W1)) for z in (fast, dense)))

# %% tags=["remove-input"]
field = receptive_field(operator, train, layers=2)
quote(density=100 * (X > 0).double().mean())
quote(",", targets=len(train), middle=field.keep[0], inputs=len(field.nodes), nodes=cora.num_nodes)

# %% [markdown]
# ## What is left
#
# In these narrow networks, the sparse products are the work that the equations ask for. If they were all of an epoch, only a faster
# kernel could help. The profiler shows how much else there is.

# %% tags=["hide-input", "remove-output"]
profiled = epochs.query("device == 'cpu'").dropna(subset="kernels")
parts = pd.DataFrame(list(profiled.kernels), index=profiled.index)
parts["Python and autograd"] = (profiled.ms - parts.sum(axis=1)).clip(lower=0)
shares = 100 * parts.div(parts.sum(axis=1), axis=0)
order = [
    "sparse products",
    "dropout and transposed values",
    "optimiser",
    "other kernels",
    "Python and autograd",
]
names = profiled.model + ", " + profiled.dataset.map(DATA) + ", " + profiled.path
figure, panel = panels(height=3.3)
starts = shares[order].cumsum(axis=1) - shares[order]
for part, colour in zip(order, [BLUE, SKY, PINK, ORANGE, GREY], strict=True):
    panel.barh(names, shares[part], left=starts[part], color=colour, edgecolor="white", label=part)
panel.set(xlabel="share of an epoch (%)", xlim=(0, 100))
panel.invert_yaxis()
shared_legend(figure, columns=3)
show("floor", figure)

# %% tags=["remove-input"]
floor = shares["sparse products"][profiled.path == "receptive field"]
quote(floor_share=span(floor, ".0f"), floor_factor=span(100 / floor, ".1f"))

# %% [markdown]
# ```{glue:figure} floor
# :name: fig-cost-floor
# :alt: Stacked bars that divide an epoch into sparse products, dropout, the optimiser, other kernels and Python. Sparse products take a larger share on the larger graph.
#
# Where an epoch goes on the CPU. Kernels are means over 30 profiled epochs, and the last part is what remains
# of the measured time.
# ```
#
# On the path that we train with, sparse products are {glue:text}`floor_share`% of an epoch. So an epoch
# takes {glue:text}`floor_factor` times as long as they do. On Pubmed, dropping and reordering the stored
# values is the next largest cost. The rest is a long tail: an epoch is about a hundred small
# operations, each with a fixed cost. To get nearer we would have to fuse them or write the gradients by hand,
# and the layers would no longer read like their equations. But we can share them among many runs.
#
# ## Many runs at once
#
# An interval needs many seeds, and their runs all make the same hundred operations. So we *stack* them: each
# weight gets a first dimension with an entry for each run, and `torch.func.vmap` applies the unchanged layers
# along it. The fixed cost of an operation is then paid once for the whole stack. `--stack N` asks for this.
#
# The sparse product needs one rule of ours. With a matrix $M_s$ and an input $Y_s$ for each run $s$, all the
# products are one, with a block-diagonal matrix:
#
# $$
# \begin{pmatrix} M_1 Y_1 \\ M_2 Y_2 \end{pmatrix}
# = \begin{pmatrix} M_1 & 0 \\ 0 & M_2 \end{pmatrix} \begin{pmatrix} Y_1 \\ Y_2 \end{pmatrix} .
# $$ (eq-stacked-product)
#
# The loss is the sum of the runs' losses. They share no weight, so each gets its own gradient. Each also keeps
# its own split, its own dropout and its own moment to stop. So a stacked run is the run that its seed gives
# alone, up to rounding. This cell checks that, with dropout on and a different split for each seed.


# %%
def problem_of(seed):
    return problem._replace(split=config.draw_split(cora, seed), device="cpu")


brief = config.override({"epochs": 10})
together = run_together(brief, problem_of, range(seeds), problem.device)
for seed, stacked in enumerate(together):
    alone = run_on(brief, problem_of(seed)._replace(device=problem.device), seed)
    assert_close(stacked.predictions, alone.predictions)

# %% tags=["hide-input"]
stacks = benchmark("stacks")
COLUMNS = {("stock", 1): "Stock", ("tuned", 1): "Sparse inputs", ("ours", 1): "Ours, alone"}
stacks["way"] = [
    COLUMNS.get((row.path, row.seeds), f"{row.seeds} stacked") for row in stacks.itertuples()
]
each_seed = stacks.pivot_table("ms", ["device", "model"], "way", sort=False)
shown = each_seed.map("{:.3g}".format, na_action="ignore").fillna("").rename_axis(columns=None)
tables.table(
    shown.reset_index(names=["Device", "Model"]),
    "Milliseconds an epoch for each seed, on Cora. The first two times are torch-geometric's.",
)

# %% tags=["remove-input"]
gcn = each_seed.loc["cpu", "GCN"]
gains = gcn / gcn["100 stacked"]
quote(".0f", stack_stock=gains["Stock"])
quote(stack_tuned=gains["Sparse inputs"], stack_alone=gains["Ours, alone"])
quote(ten_alone=gcn["Ours, alone"] / gcn["10 stacked"])

# %% [markdown]
# On one core, a GCN in a stack of 100 is {glue:text}`stack_alone` times as fast as one alone,
# {glue:text}`stack_tuned` times as fast as torch-geometric with sparse inputs, and {glue:text}`stack_stock` times as fast as
# stock. In a stack of ten the first factor is {glue:text}`ten_alone`, because `vmap` has a fixed cost of its own. Stacking
# saves no arithmetic, so there is little to gain where an epoch is mostly that.
#
# ## Growing the graph
#
# Here is GCN on random graphs with twice as many edges as nodes, as in {numref}`fig-gcn-time`. The features
# are $X = I$, there are 32 hidden units, and every node is in the loss, so nothing can be left out. Memory is
# the peak held in tensors, from building the graph to the end of the second epoch.

# %% tags=["hide-input"]
scaling = benchmark("scaling")
growth = scaling.groupby("device")[["ms", "megabytes"]].pct_change() + 1
factors = growth.map("× {:.1f}".format, na_action="ignore").fillna("")
columns = {
    "Device": scaling.device,
    "Edges": scaling.edges.map("{:,}".format),
    "ms an epoch": scaling.ms,
    "Growth in time": factors.ms,
    "Memory (MB)": scaling.megabytes,
    "Growth in memory": factors.megabytes,
}
tables.table(pd.DataFrame(columns), "Each row has ten times the nodes and edges of the one before.")

# %% tags=["remove-input"]
on_cpu = growth[scaling.device == "cpu"]
quote(memory_factor=on_cpu.megabytes.max(), time_factor=on_cpu.ms.max())

# %% [markdown]
# The arithmetic is exactly in proportion. The time is not, at either end. On the smallest graph the fixed
# costs dominate. On the large ones, the rows that a product fetches at random no longer fit in the processor's
# cache. Fresh memory costs time at that size too, so the commands ask Linux for huge pages, by setting `THP_MEM_ALLOC_ENABLE=1` before PyTorch
# is imported. Your own scripts can do the same.
#
# ## Many signals on a small graph
#
# MNIST is the opposite case. The graph is small and the same for every image, and a batch has thousands of
# columns. The second layer of {doc}`ChebNet <chebnet>`'s deep network has about 250 nodes, 32 maps in and 64 out. The
# recurrence would fill memory with 25 copies of its input. At that size, two dense products with the
# eigenvectors are cheaper, and give the same polynomial.

# %% tags=["hide-input"]
batches = benchmark("batches")
WAYS = {
    "stock": "torch-geometric's layers",
    "recurrence": "ours, by the recurrence",
    "eigenbasis": "ours, second layer in the eigenbasis",
    "classical CNN": "the classical CNN, for comparison",
}
columns = {
    "Device": batches.device,
    "Network": batches.path.map(WAYS),
    "ms a batch": batches.ms,
    "Minutes for the 11,000 batches of a run": batches.ms * 11_000 / 60_000,
}
tables.table(pd.DataFrame(columns), "One training step of GC32-P4-GC64-P4-FC512 on 100 images.")

# %% tags=["remove-input"]
quote(dcnn_factor=span((ms["DCNN", "dense"] / ms["DCNN", "precomputed"]).dropna(), ".0f"))
if "cuda" in set(epochs.device):
    quote(gpu_note="The first figure shows both forms on a GPU too.")
else:
    quote(gpu_note="The benchmark has not been run on a GPU, so the paper's claim is untested.")

# %% [markdown]
# ## DCNN
#
# The paper on {doc}`DCNN <dcnn>` writes the model as dense tensor products, and counts it a strength that
# these run fast on a GPU. On a CPU the dense form is the slow one, by a factor of {glue:text}`dcnn_factor` on
# Cora. $P^* X$ has no weights in it, so we compute it once, by sparse products, and an epoch only draws its
# rows. {glue:text}`gpu_note`
#
# ## Molecules
#
# Neural FP and AGCN train on minibatches of small graphs. Here is an epoch of each by its own protocol, on MUTAG.
# torch-geometric has Neural FP's layer as `MFConv`, which reads no bonds. We put it into our network, and give it our
# minibatches. It has no layer for AGCN.

# %% tags=["hide-input"]
molecules = benchmark("molecules")
columns = {
    "Device": molecules.device,
    "Model": molecules.model + molecules.path.map({"stock": ", MFConv", "ours": ""}),
    "ms": molecules.ms,
    "Steps": molecules.steps,
}
tables.table(
    pd.DataFrame(columns), f"An epoch on {molecules.graphs[0]} molecules, with its validation."
)

# %% [markdown]
# ## On a GPU
#
# One run on these graphs would leave a GPU nearly idle, so there the default is to stack 100. And reading any number back
# makes the CPU wait until the GPU has caught up. So the losses, the rule for stopping and the best weights stay on the GPU, and
# we look at them every tenth epoch. A run that turns out to have stopped gets the weights that it had then.
#
# `make gpu` compares every protocol with the CPU, and takes these timings. {glue:text}`gpu_status`

# %% tags=["remove-input"]
tested = benchmark("tests")
status = "It has not been run, so nothing in this book has been measured on a GPU."
for row in tested.itertuples():
    if row.device == "cuda":
        status = (
            f"It was run on {row.hardware} on {row.date}. Of the CUDA tests, {row.passed} passed, "
            f"{row.failed} failed and {row.skipped} were skipped."
        )
quote(gpu_status=status)

both = benchmark("protocols")
NAMES = {
    "experiment": "Protocol of",
    "method": "Method",
    "metric": "Score",
    "cpu_score": "CPU",
    "score": "GPU",
    "cpu_seconds": "CPU (s)",
    "seconds": "GPU (s)",
    "skipped": "Skipped",
    "failed": "Failed",
}
if len(both):
    shown = both.filter(NAMES).astype(object).fillna("").rename(columns=NAMES)
    caption = "A brief run of each protocol on a small sample. The devices draw different dropout."
    display(tables.table(shown, caption))

# %% [markdown]
# ## Exercise
#
# *In code.* Write `field_size(edges, nodes, layers)`, the number of nodes in the receptive field of some nodes. Pass it to `check`.


# %%
def check(field_size):
    path = torch.tensor([[0, 1, 1, 2, 2, 3, 3, 4], [1, 0, 2, 1, 3, 2, 4, 3]])
    assert [field_size(path, torch.tensor([0]), layers) for layers in (0, 2, 9)] == [1, 3, 5]


# %% tags=["hide-input", "solution"]
def field_size(edges, nodes, layers):
    for _ in range(layers):
        nodes = torch.cat([nodes, edges[0, torch.isin(edges[1], nodes)]]).unique()
    return len(nodes)


check(field_size)

# %% [markdown]
# ## Further reading
#
# {cite:t}`wu2019` move all propagation ahead of training. {cite:t}`chiang2019` bound the receptive field by cutting the graph into clusters.
