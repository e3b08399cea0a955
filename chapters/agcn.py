# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # AGCN: learning the graph
#
# {doc}`ChebNet <chebnet>` and {doc}`GCN <gcn>` take the graph as given. But the graph that we are given need not be the one that
# matters. Two atoms can affect each other with no bond between them. Could the network add the links that it needs?
#
# The adaptive graph convolutional network, AGCN, does. It learns which nodes are alike, joins them, and filters on both graphs at
# once. It is by Ruoyu Li and colleagues {cite:p}`li2018`. (The last chapter's paper on oversmoothing, of the same year, is by another author, Qimai Li.) In short:
#
# - **Its published lead on regression comes mostly from weak baselines.** The paper's ChebNet does about as well as a linear model that only counts atoms. Our ChebNet has {glue:text}`baseline_cut`% less error, and comes close to AGCN.
# - **It is a little ahead of ChebNet on toxicity,** by about two percentage points on the data sets Tox21 and ToxCast, and significantly so on the second. Its mean is better on {glue:text}`ahead` of the 7 sets of molecules. It is nowhere shown to beat the other baseline, {doc}`Neural FP <neural_fp>`.
# - **We cannot show that *learning* the graph helps.** A rule for linking nodes that stays at its random initialisation is not significantly worse. The authors' released code learns no graph at all.
# - **The rule can only join like with like.** Equal atoms get the strongest link, whatever is learned.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
dataset = "freesolv"  # for "Run it yourself": a name, a TU folder or a table of SMILES strings
target = ""  # that table's column to predict, or several with semicolons
hyperparameters = ""  # for its runs, in the form that the section shows
seeds = 3  # its runs of each variant
out = ""  # a folder for each figure as SVG, its numbers as CSV, and runs.csv
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun the recorded experiments of this chapter

# %% tags=["hide-input"]
import torch
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from torch import nn
from torch.testing import assert_close
from torch_geometric.nn import global_add_pool
from torch_geometric.utils import to_dense_adj

import reprolib
from reprolib.book import live
from reprolib.book.page import listed, quote, show, show_retrained, span, start
from reprolib.datasets.molecules import from_smiles
from reprolib.datasets.registry import SOURCES
from reprolib.figures import graphs, ideas, tables
from reprolib.figures.graphs import draw_smiles
from reprolib.figures.style import BLACK, GREY, look, panels, shared_legend
from reprolib.graph import PaddedGraphs, adjacency, normalized_laplacian
from reprolib.methods import AGCNConv
from reprolib.methods.agcn import neighbourhood_max
from reprolib.papers.agcn.plans import MULTI_LABEL, RUNS, SMALL
from reprolib.papers.agcn.protocols import AGCN_GRAPHS
from reprolib.study.claims import judge, read_claims, select
from reprolib.study.statistics import compare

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
torch.manual_seed(0)
torch.set_printoptions(precision=2, sci_mode=False)

# %% tags=["remove-input", "remove-output"]
show("idea", ideas.agcn())

# %% [markdown]
# ```{glue:figure} idea
# :name: fig-agcn-idea
# :alt: A graph with three kinds of node, curved links between nodes of one kind, and both together.
#
# The idea. Beside the given edges, the layer links nodes whose features are alike. What counts as alike is learned.
# ```
#
# ## The derivation
#
# ### A metric in place of a graph
#
# We could make every entry of $A$ a weight. But that is $N^2$ weights, and they belong to one graph, while each molecule has its own. So learn
# a *rule* that makes a graph from the nodes' features. The rule is: join nodes that are near, under a learned distance
#
# $$ r_{ij} = \| X_i V - X_j V \| . $$ (eq-mahalanobis)
#
# This is the ordinary distance after a linear map $V$, which can stretch the features that matter and shrink the others. We call $V$ the *metric*. With $F$ features it has $F^2$ weights, whatever the graph's size.
# Such a distance is called a **Mahalanobis** distance, and the paper writes it with the matrix $V V^\top$ between two copies of $X_i - X_j$.
#
# ### The residual Laplacian
#
# Near nodes should get a strong link, and far ones a weak one. The paper's Gaussian kernel turns distances into such weights, on a complete graph:
#
# $$ G_{ij} = \exp\Bigl( -\frac{r_{ij}}{2 \sigma^2} \Bigr) . $$ (eq-agcn-kernel)
#
# Despite the name, the distance is not squared. The width $\sigma$ has the same effect as scaling $V$, so we fix $\sigma = 1$.
#
# A spectral filter needs a Laplacian, so we apply degree normalisation to $G$, as in {eq}`eq-normalised`. Here $D_G$ has the row sums of $G$ on its diagonal:
#
# $$
# \begin{gathered}
# S_G = D_G^{-1/2}\, G\, D_G^{-1/2}, \\
# L_\text{res} = I - S_G .
# \end{gathered}
# $$ (eq-residual-laplacian)
#
# At the start $V$ is random, and so is this graph. The given edges, a molecule's bonds, are known to matter, so it does not replace them. It is a *residual*, added to their Laplacian with a weight $\alpha$:
#
# $$ \hat L = L_\text{sym} + \alpha\, L_\text{res} . $$ (eq-agcn-laplacian)
#
# ### The filter
#
# We want ChebNet's filter on this combined graph. Chebyshev polynomials blow up outside $[-1, 1]$, so we must first scale the eigenvalues of $\hat L$ into that range, and for that we need a bound on them.
#
# The eigenvalues of $L_\text{sym}$ are at most 2. The kernel
# {eq}`eq-agcn-kernel` is positive semi-definite, so $S_G$ has no negative eigenvalue, and those of $L_\text{res}$ are at most 1. Hence those of $\hat L$
# lie in $[0, 2 + \alpha]$. With $S = I - L_\text{sym}$, the scaled Laplacian {eq}`eq-scaled-laplacian` becomes
#
# $$
# \begin{aligned}
# \tilde L &= \frac{2 \hat L}{2 + \alpha} - I \\
# &= \frac{\frac{\alpha}{2} I - S - \alpha S_G}{1 + \frac{\alpha}{2}} .
# \end{aligned}
# $$ (eq-agcn-scaled)
#
# ```{dropdown} Why the kernel is positive semi-definite
# We show it for a true Gaussian, and then write our kernel as a mixture of those. With $Y_i = X_i V$ and any $t > 0$,
#
# $$ e^{-t r_{ij}^2} = e^{-t \|Y_i\|^2}\, e^{2t\, Y_i \cdot Y_j}\, e^{-t \|Y_j\|^2} . $$
#
# The matrix of the products $Y_i \cdot Y_j$ is positive semi-definite.
# So are its powers entry by entry, by Schur's product theorem, and so is their sum, the exponential. The outer factors only scale rows and columns alike, which keeps it positive semi-definite.
# Our kernel is a mixture of such Gaussians with positive weights:
#
# $$ e^{-r/2} = \int_0^\infty \frac{e^{-1/(16t)}}{4 \sqrt{\pi t^3}}\; e^{-t r^2}\, dt . $$
# ```
#
# The layer is then ChebNet's, {eq}`eq-chebnet`, on this operator and with a bias:
#
# $$ Z = \sum_{k=0}^{K} T_k(\tilde L)\, X W_k + b . $$ (eq-agcn-layer)
#
# At $\alpha = 0$ it is ChebNet. Otherwise it differs in two ways. $\tilde L$ depends on $X$, so the layer is not linear. And $\tilde L$ is dense, so one step reaches every node.
#
# The authors' code has a matrix $W_k$ for each order $k$, as above. Their paper learns the graph *in place of* the filter's coefficients, so that one matrix serves all orders:
#
# $$ Z = \Bigl( \sum_{k=0}^{K} T_k(\tilde L)\, X \Bigr) W + b . $$ (eq-agcn-tied)
#
# We call that the *tied* layer, and run both. The scaling {eq}`eq-agcn-scaled` is ours, since neither the paper nor the code has one.
#
# ### The network
#
# We want one prediction for a whole molecule, so the network must describe its atoms and then combine them. It describes them by a stack of *blocks*.
# A block is the layer above, then batch normalisation, which standardises each feature over the atoms of a minibatch, and then ReLU. It ends with **graph max pooling**, which gives each node the largest value of each feature among itself and its neighbours:
#
# $$ Z_{ik} \leftarrow \max_{j = i \text{ or } A_{ij} > 0} Z_{jk} . $$ (eq-graph-max-pool)
#
# No node is removed. Each block has its own metric, and so its own graph. After the blocks, a dense layer acts on each node. Then a sum over the nodes, which the paper calls **gathering**, gives
# one vector, and a linear layer predicts from it.
#
# ## By hand
#
# Take a path of five nodes with one feature, which is 2 at both ends and 0 between. Let $V = 1$. Then $G_{ij}$ is 1 between equal
# nodes, and $e^{-1}$ between the others.

# %%
edges = graphs.undirected([(0, 1), (1, 2), (2, 3), (3, 4)])
X = torch.tensor([[2.0], [0], [0], [0], [2]])
G = torch.exp(-(X - X.T).abs() / 2)
S_G = G / (G.sum(dim=1, keepdim=True) * G.sum(dim=0)).sqrt()

# %% tags=["hide-input", "remove-output"]
places = [(-2, 0), (-1.3, 1.5), (0, 2.2), (1.3, 1.5), (2, 0)]
figure, (left, right) = panels(1, 2, height=2.2)
pairs = torch.combinations(torch.arange(5))
links = list(torch.tensor(places)[pairs].numpy())
right.add_collection(
    LineCollection(links, linewidths=4 * G[*pairs.T] ** 2, colors=look("AGCN")["color"], zorder=0)
)
for panel, drawn, title in [
    (left, edges, "the given graph, $A$"),
    (right, edges[:, :0], "the residual graph, $G$"),
]:
    graphs.draw_graph(panel, drawn, places, labels=X.flatten().int().tolist(), size=420)
    panel.set_title(title)
show("by-hand", figure)

# %% [markdown]
# ```{glue:figure} by-hand
# :name: fig-agcn-by-hand
# :alt: A path of five nodes labelled 2, 0, 0, 0, 2, and the complete graph on them, with thick links between equal labels.
#
# Each node shows its feature. The ends are four hops apart in the path, and as close as can be in the residual graph.
# ```
#
# A layer of degree 1 that keeps only its term $T_1$ should give $\tilde L X$. It differs a little, because `reprolib` puts a small constant under the square root of the distance. The next section says why.

# %%
L_hat = normalized_laplacian(adjacency(edges, 5)).to_dense() + torch.eye(5) - S_G
layer = AGCNConv(1, 1, degree=1, alpha=1)
layer.metric.data, layer.linear.weight.data = torch.ones(1, 1), torch.tensor([[0.0, 1]])
assert_close(layer(X, edges), (2 * L_hat / 3 - torch.eye(5)) @ X, atol=0.003, rtol=0)
torch.linalg.eigvalsh(L_hat).abs()

# %% [markdown]
# The eigenvalues stay below $2 + \alpha = 3$.
#
# ## The code
#
# Here is {eq}`eq-agcn-layer` as a module, with $K = 1$ and $\alpha = 1$. A minibatch holds many molecules as one graph, and `batch` gives each atom's molecule, so that $G$ links no two molecules.
# The distance is a square root, whose slope is infinite between identical atoms. A small constant under the root keeps the gradient finite.


# %% tags=["layer"]
def normalised(A):
    roots = A.sum(dim=1).clamp(min=1e-4).rsqrt()
    return roots[:, None] * A * roots


class Adaptive(nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.V = nn.Parameter(nn.init.xavier_uniform_(torch.empty(in_channels, in_channels)))
        self.linear = nn.Linear(2 * in_channels, out_channels)  # W_0, W_1 and b

    def forward(self, x, edge_index, batch):
        r = (torch.cdist(x @ self.V, x @ self.V) ** 2 + 1e-4).sqrt()
        S_G = normalised(torch.exp(-r / 2) * (batch[:, None] == batch))
        S = normalised(to_dense_adj(edge_index, max_num_nodes=len(x))[0])
        return self.linear(torch.hstack([x, (x / 2 - S @ x - S_G @ x) / 1.5]))


x, batch = torch.randn(5, 3), torch.zeros(5, dtype=torch.long)
mine, library = Adaptive(3, 2), AGCNConv(3, 2, degree=1)
mine.V, mine.linear = library.metric, library.linear
print("Agrees with reprolib:", torch.allclose(mine(x, edges, batch), library(x, edges), atol=1e-3))

# %% [markdown]
# A sum over the atoms and a linear layer make it a network, which we train as {doc}`any custom model <message_passing>`. The data is FreeSolv, a small set of molecules, and the target is the energy of dissolving each in water.
# The score is the root mean squared error (RMSE), so lower is better.
#
# This is not the paper's network, so the score is a check and no reproduction. Edit the layer, run both cells again, and the score moves. Try another kernel, or none.


# %% tags=["layer"]
class Net(nn.Module):
    def __init__(self, in_channels, out_channels, hidden=32):
        super().__init__()
        self.conv, self.output = Adaptive(in_channels, hidden), nn.Linear(hidden, out_channels)

    def forward(self, x, edge_index, batch):
        return self.output(global_add_pool(self.conv(x, edge_index, batch).relu(), batch))


brief = {"epochs": 12, "min_steps": 0, "batch_size": 32, "learning_rate": 0.01}
reprolib.train(Net, "freesolv", split="5-fold", seeds=1, baselines=False, **brief, **where)

# %% [markdown]
# `reprolib`'s layer does not build one matrix for a whole minibatch, nearly all of which would be zeros. It pads the molecules to a common size, and multiplies their small matrices together. One large molecule would then set the size for all,
# so molecules are sorted into a few *buckets*, each of sizes that round up to the same power of two. The folded table below shows how much work that saves.

# %% tags=["hide-input", "side"]
ours = reprolib.runs("agcn_table")
waste = ours.groupby("dataset", sort=False)[["waste_plain", "waste_bucketed"]].first()
waste = waste.rename(index=lambda name: SOURCES[name].title).set_axis(
    ["Padded to the largest", "In buckets"], axis=1
)
tables.table(
    waste.reset_index(names="Data"),
    "The cost of padding. Matrix entries computed for each real one, in random batches of 256.",
)

# %% [markdown]
# ## The reproduction
#
# ### Protocol
#
# The paper uses five-fold **cross-validation**: the molecules are divided into five parts, or *folds*, and each in turn is the test set. It gives no width, depth, $K$, $\alpha$, optimiser or atom features, so those are our choices.
# We leave out its "bilateral filter", for which it gives no equation. And we pool over the bonds, since a maximum over the complete learned graph would give every atom the same vector.
#
# AGCN and two baselines get the same features, the same folds and the same training.
#
# - **ChebNet**, which the paper calls GCN, is AGCN with $\alpha = 0$. Its two blocks reach six bonds.
# - **Neural FP** is {doc}`the next chapter's <neural_fp>` network at the same width. Its four layers reach four bonds, and it alone sees the kinds of bond.
#
# Validation picks the epoch. Nothing else is tuned, and training is short, so these are not the best scores that the methods can reach.
#
# Labels that were not measured count in neither the loss nor the score. A few molecules that the chemistry library RDKit cannot read are left out.

# %% tags=["hide-input", "side"]
tables.hyperparameters_table(
    AGCN_GRAPHS.hyperparameters, "The hyperparameters, with the source of each."
)

# %% [markdown]
# ### Regression: the paper's Table 1
#
# The three targets are solubility (Delaney), the free energy of hydration (FreeSolv), and how a molecule divides between oil and water (Lipophilicity, the paper's Az-logD). The paper gives no units, so we infer them.
#
# - **Delaney is in standard deviations of the target.** The paper's learning curves start near 1 and end at the table's value. In the data's own unit, log mol/l, an untrained network would start above 2. We use the 1,128 molecules of the authors' code, where the paper has 1,144.
# - **FreeSolv is in kcal/mol.** In standard deviations, all the published errors would be worse than always predicting the mean.
# - **Lipophilicity is in log units.** This is the least certain. In standard deviations, the paper's ChebNet would be worse than the mean.
#
# These runs are recorded, and {doc}`methods` explains the verdicts. We had seen our first folds when we inferred the units and fixed the number of replicates.

# %% tags=["hide-input"]
neural_fp = reprolib.runs("agcn_neural_fp")
judged = judge(
    read_claims().query("paper == 'agcn'"), {"agcn_table": ours, "agcn_neural_fp": neural_fp}
).set_index("id")
judged["data"] = judged.dataset.map(lambda name: SOURCES[name].title)
table_1, table_2 = (judged[judged.table == name] for name in ("Table 1", "Table 2"))
tables.claims_table(table_1, "Test RMSE. Lower is better.", Data=table_1.data)

# %% [markdown]
# Our AGCN is worse than the paper's on Delaney, and has the lower mean on the other two. But on all three sets, both of our baselines are far better than the paper's. How weak are the paper's?
# As a yardstick we fit a ridge regression, which is a linear model with an L2 penalty, to the sum of each molecule's atom features. It counts kinds of atom, and never passes a message.

# %% tags=["hide-input", "remove-output"]
counted, ridge = reprolib.runs("agcn_atom_counts"), {}
figure, axes = panels(3, 1, height=4.2)
for panel, (name, rows) in zip(axes, table_1.groupby("dataset", sort=False), strict=True):
    ridge[name] = select(counted, dataset=name)[rows.metric.iloc[0]].mean()
    reach = rows.ci_high - rows["mean"]
    style = {"fmt": "D", "color": look("AGCN")["color"], "label": "ours"}
    panel.errorbar(rows["mean"], rows.method, xerr=reach, **style)
    panel.plot(rows.published, rows.method, "x", color=BLACK, markersize=7, label="paper")
    panel.axvline(ridge[name], color=GREY, linestyle="--", label="counting atoms")
    panel.set(xlabel=f"RMSE on {rows.data.iloc[0]} ({rows.unit.iloc[0]})", ylim=(2.6, -0.6))
    panel.set_xlim(left=0)
shared_legend(figure)
show("baselines", figure)
theirs, mine = (
    table_1.pivot(index="dataset", columns="method", values=name) for name in ("published", "mean")
)
quote(
    baseline_cut=span(100 * (1 - mine.ChebNet / theirs.ChebNet), ".0f"),
    their_lead=span(100 * (1 - theirs.AGCN / theirs.ChebNet), ".0f"),
    our_lead=span(100 * (1 - mine.AGCN / mine.ChebNet), ".0f"),
)

# %% [markdown]
# ```{glue:figure} baselines
# :name: fig-agcn-baselines
# :alt: Errors of three networks on three data sets. The paper's ChebNet and Neural FP lie near or beyond the line of a model that only counts atoms. Our three networks lie close together, well to its left.
#
# The published errors beside ours, which have 95% intervals over three cross-validations. The dashed line is the ridge regression.
# ```
#
# **The paper's baselines do about as well as counting atoms, or worse.** Against them, its AGCN cuts ChebNet's error by {glue:text}`their_lead`%. When we train both alike, the cut is {glue:text}`our_lead`%.
# We do not know why theirs are so weak. Only on Delaney does the published AGCN stay ahead of our ChebNet, and there our Neural FP comes within 5% of it.
#
# ### Classification: the paper's Table 2
#
# The other four sets are multi-label: each has several yes-or-no tasks, on toxicity and side effects. A task's score is the area under the ROC curve (AUC): the chance that a random positive molecule is ranked above a random negative one. We give the mean over the tasks.
#
# The paper does not say how it split these sets, so these rows get no verdict. We run one cross-validation.

# %% tags=["hide-input"]
tables.claims_table(table_2, "Test AUC (%).", Data=table_2.data)

# %% [markdown]
# ### Does AGCN beat its baselines?
#
# All three networks had the same folds, so we compare them fold by fold.


# %% tags=["hide-input"]
def methods(name):
    return {
        "Neural FP": select(neural_fp, dataset=name),
        "ChebNet": select(ours, dataset=name, alpha=0),
        "AGCN": select(ours, dataset=name, alpha=1),
    }


def gain(name, a, b):
    """How much better a is than b: points of AUC, or percent of b's RMSE."""
    return a.auc - b.auc if name in MULTI_LABEL else 100 * (1 - a.rmse / b.rmse)


gains = {
    f"AGCN over {other}": {
        SOURCES[name].title: gain(name, methods(name)["AGCN"], methods(name)[other])
        for name in RUNS
    }
    for other in ("ChebNet", "Neural FP")
}
caption = "AGCN's gain: the fall in RMSE in percent for the first three sets, and the rise in AUC for the others."
tables.effects_table(gains, caption, test_share=1 / 5, unit="Means")

# %% tags=["remove-input"]
over_chebnet = {name: gains["AGCN over ChebNet"][SOURCES[name].title].mean() for name in RUNS}
published = judged.published
quote(
    tox21=over_chebnet["tox21"],
    tox21_paper=published["agcn-tox21"] - published["agcn-tox21-chebnet"],
)
quote(
    ".0f",
    ahead=sum(lead > 0 for lead in over_chebnet.values()),
    behind=sum(lead.mean() < 0 for lead in gains["AGCN over Neural FP"].values()),
    tox21_epochs=methods("tox21")["AGCN"].epochs.mean(),
)

# %% [markdown]
# **AGCN beats ChebNet on ToxCast.** Of the table's fourteen differences, only that one stays significant after the correction for multiple tests. On Tox21 too the interval leaves out zero. The lead there is {glue:text}`tox21` points, where the paper has {glue:text}`tox21_paper`.
#
# These two large sets get only about {glue:text}`tox21_epochs` epochs, and validation mostly picks one of the last two. So AGCN's lead may only mean that it learns faster.
#
# Neural FP has a better mean than AGCN on {glue:text}`behind` sets, including Tox21 and ToxCast. So we do not see the clear lead over both baselines that the paper reports.
#
# ### A shortcut in ClinTox
#
# Read the scores on ClinTox with care. In its file, approved drugs are mostly written with charged atoms, and drugs that failed their trials mostly without. The same acid can be written
# either way, so this is a habit of notation. We gave a linear model two facts and nothing else: whether a molecule has a positive atom, and whether it has a negative one.

# %% tags=["hide-input"]
charges = reprolib.runs("agcn_charges")
rows = {
    SOURCES[name].title: {"Charges alone": select(charges, dataset=name).auc}
    | {method: runs.auc.mean() for method, runs in methods(name).items()}
    for name in charges.dataset.unique()
}
caption = "Test AUC (%) on the same folds. Chance is 50. The networks' intervals are given above."
tables.scores_table(rows, caption, test_share=1 / 5)

# %% tags=["remove-input"]
quote(charges=select(charges, dataset="clintox").auc.mean())

# %% [markdown]
# On Tox21 and SIDER that model is at chance. On ClinTox it gets {glue:text}`charges`%, with no knowledge of toxicity. Our networks see the charges too, so much of their score there may rest on this.
#
# ### The released code learns no graph
#
# The authors' `graphconv.py` makes its kernel with a zero diagonal. It then scales it by diagonal matrices as in {eq}`eq-residual-laplacian`, but with `*`, which multiplies NumPy's arrays entry by entry.
# Every entry of that product has a zero among its factors. Here is the effect on our five nodes.

# %%
off_diagonal = G - torch.eye(5)
scaling = off_diagonal.sum(dim=1).rsqrt().diag()
intended, computed = scaling @ off_diagonal @ scaling, scaling * off_diagonal * scaling
print(f"Nonzero entries: {intended.count_nonzero()} intended, {computed.count_nonzero()} computed")

# %% [markdown]
# So $S_G = 0$, and $L_\text{res}$ is exactly the identity for every molecule. The kernel is also made in a NumPy callback, through which no gradient passes, so the metric keeps its random start.
# We read that code and did not run it. It may not be the code behind the paper's tables.
#
# ### Does learning the graph help?
#
# A gain over ChebNet would not answer this, since AGCN does two things: it links every two atoms, and it learns how strongly. The paper has no *ablation*, an experiment that removes one part at a time. So we run four variants.
#
# - **No residual.** $\alpha = 0$, which is ChebNet.
# - **Identity.** $L_\text{res} = I$, as in the released code.
# - **Frozen.** The metric keeps its random initialisation. The graph is complete, but it is not learned.
# - **Learned.** The metric is trained, as the paper intends.
#
# The identity is a control. With $S_G = 0$, {eq}`eq-agcn-scaled` is only $S$, shifted and scaled. Polynomials in that are polynomials in $S$, so this variant can express exactly the filters that
# ChebNet can. It shows how much a score moves when nothing of substance has changed.
#
# A seed gives all four variants the same initialisation and the same minibatches. The folded table below has their errors, and the next one compares them.

# %% tags=["hide-input", "side"]
controls = reprolib.runs("agcn_ablation")


def variants(name):
    folds = controls.seed.unique()
    return {
        "α = 0": methods(name)["ChebNet"].loc[folds],
        "Identity": select(controls, dataset=name, residual="identity"),
        "Frozen": select(controls, dataset=name, residual="frozen"),
        "Learned": methods(name)["AGCN"].loc[folds],
    }


TITLES = {name: SOURCES[name].title for name in SMALL}
rows = {
    title: {kind: runs.rmse for kind, runs in variants(name).items()}
    for name, title in TITLES.items()
}
tables.scores_table(
    rows,
    "The four variants' test RMSE. On ten folds, in log mol/l and kcal/mol.",
    test_share=1 / 5,
    decimals=2,
)

# %% tags=["hide-input"]
differences = {
    f"{title}: {a} beats {b}": gain(name, variants(name)[a], variants(name)[b])
    for name, title in TITLES.items()
    for a, b in [("Learned", "α = 0"), ("Learned", "Frozen"), ("Identity", "α = 0")]
}
compared = compare(differences, tolerance=10, test_share=1 / 5)
tables.comparison_table(
    compared,
    "Claim",
    "The fall in RMSE, in percent. A fall of under 10, the tolerance, counts as small.",
)

# %% tags=["remove-input"]
quote(
    over_frozen=differences["Delaney: Learned beats Frozen"].mean(),
    frozen_freesolv=compared.difference["FreeSolv: Learned beats Frozen"],
)

# %% [markdown]
# No variant is shown to beat another. On Delaney the learned metric has the lowest error, but the frozen one comes within {glue:text}`over_frozen`% of it, and the interval rules out a gain of 10%.
#
# On FreeSolv, learning the metric lowers the error by {glue:text}`frozen_freesolv`%, an interval too wide to tell a gain from a loss. The best mean there is the identity's, which is only ChebNet in another form.
#
# So on these small sets we find no evidence that learning the graph helps. A gain is still possible, and we did not run these variants on Tox21 or ToxCast, where AGCN's lead is clearest.
#
# ### The paper's own layer
#
# The paper's layer {eq}`eq-agcn-tied` has one matrix for all orders, and the runs above follow its code, which has one for each. Could that explain why our error on Delaney is above the paper's?

# %% tags=["hide-input"]
tied = reprolib.runs("agcn_tied")
both = {
    title: {"Tied": select(tied, dataset=name).rmse}
    | {"A matrix for each order": methods(name)["AGCN"].rmse[tied.seed.unique()]}
    for name, title in TITLES.items()
}
caption = "Test RMSE on the same five folds, in log mol/l and kcal/mol."
tables.scores_table(both, caption, test_share=1 / 5, decimals=2)

# %% tags=["remove-input"]
rises = {title: 100 * (a / b - 1) for title, (a, b) in ((k, v.values()) for k, v in both.items())}
tied_tests = compare(rises, test_share=1 / 5)
quote(tied_rises=listed(tied_tests.difference, "+.0f"))

# %% [markdown]
# Tying raises the two errors by {glue:text}`tied_rises` percent, though five folds make neither rise significant. So the paper's own layer does not close our gap on Delaney.
#
# ## Run it yourself
#
# Does learning the graph help on your data? This cell trains the four variants now, on the same folds, with one fold for each seed. It uses no recorded run.
# {doc}`Set the parameter <manual/re-executing>` `dataset` to the name of a set of graphs, to a folder in {doc}`the TU format <manual/own-data>`, or to a table of molecules. Such a table writes each molecule as a line of text, its *SMILES string*, and `target` names the column to predict.
#
# `hyperparameters` takes text such as `learning_rate=0.01 hidden=32`. To be quick, these runs are far shorter than the recorded ones, so they mostly show which variant learns fastest. Set `steps=1500` for the full length, and `seeds` to 5 for a whole cross-validation.

# %% tags=["live"]
residuals = reprolib.sweep(
    "agcn",
    data,
    [
        {"name": "no residual", "alpha": 0.0},
        {"name": "identity", "residual": "identity"},
        {"name": "frozen", "residual": "frozen"},
        {"name": "learned", "residual": "learned"},
    ],
    protocol="paper",
    seeds=seeds,
    steps=90,
    hyperparameters=hyperparameters,
    **where,
)
residuals.table.drop(columns=residuals.varied).round(2)

# %% tags=["remove-input", "remove-output", "live"]
live.show_sweep("live-residuals", residuals, live.draw_rows(residuals, look("AGCN")["color"]))

# %% [markdown]
# ```{glue:figure} live-residuals
# :name: fig-agcn-live
# :alt: The test score of each of the four variants, with its interval.
#
# The four variants in this run, with 95% intervals. Learning the graph helps only if the learned variant beats the frozen one.
# ```

# %% tags=["remove-input", "live"]
pairs = [("learned", "frozen"), ("learned", "no residual"), ("identity", "no residual")]
live.say(
    f"On {data.title}, each variant had {seeds} run{'s' * (seeds > 1)} of "
    f"{residuals.first.config.steps:,} steps, rounded up to whole epochs, on the split "
    f"{residuals.first.config.split}.",
    live.best(residuals),
)
live.say(live.differences(residuals, pairs))

# %% [markdown]
# ## Where it breaks
#
# What links does AGCN learn? This demonstration is live too. It trains a network briefly on FreeSolv, and then gives it a molecule of aspirin.

# %% tags=["live"]
(model,) = reprolib.train("agcn", "freesolv", steps=150, seeds=1, **where).networks

# %% tags=["hide-input", "remove-output", "live"]
# Curved, so that a link does not seem to end at an atom that lies in its way.
ARC = {"arrowstyle": "-", "connectionstyle": "arc3,rad=0.3", "zorder": 0, "alpha": 0.6}
ARC["color"] = look("AGCN")["color"]
SMILES = "CC(=O)Oc1ccccc1C(=O)O"
aspirin = from_smiles([SMILES], torch.zeros(1))
x, padded = aspirin.x, PaddedGraphs(aspirin.x, aspirin.edge_index)
unbonded = (padded.links[0][0] == 0).triu(diagonal=1)
figure, axes = panels(1, 2, height=2.9)
with torch.no_grad():
    for block, (panel, conv, norm) in enumerate(zip(axes, model.convs, model.norms, strict=True)):
        weights = conv.similarities(x, padded)[0][0][unbonded]
        strongest = weights.argsort(descending=True, stable=True)[:8]
        ends = draw_smiles(panel, SMILES, size=190)[unbonded.nonzero()[strongest]]
        widths = 3 * weights[strongest] / weights.max()
        for (a, b), width in zip(ends.tolist(), widths.tolist(), strict=True):
            panel.add_patch(FancyArrowPatch(a, b, linewidth=width, **ARC))
        panel.set_title(f"block {block + 1}")
        x = neighbourhood_max(norm(conv(x, padded)).relu(), padded)
show("links", figure)

# %% [markdown]
# ```{glue:figure} links
# :name: fig-agcn-links
# :alt: Two drawings of aspirin. Curved links mostly join oxygens to oxygens, and carbons to carbons of the same kind.
#
# The arcs are the eight strongest learned links between atoms of aspirin that share no bond, in each block. Grey lines are bonds, and
# unlabelled atoms are carbons. The links join atoms whose features look alike, wherever they are.
# ```
#
# That is all that the rule can do. By {eq}`eq-mahalanobis`, equal atoms are at distance zero under *every* metric, so they always have the largest
# $G_{ij}$. No training can make an atom prefer its opposite, as the donor of a hydrogen bond prefers an acceptor.
#
# Nor does the rule know where atoms lie in space. In the
# first block it sees only their own features, so two given kinds of atom get the same link however far apart they are. The residual graph is best read as a way to share averages over the whole molecule.
#
# AGCN also gives up ChebNet's low cost. A layer takes time and memory in proportion to $N^2$, which is nothing for a molecule and too much for a citation network.
#
# ### Common misreadings
#
# - **The paper's "GCN" is ChebNet**, and not the GCN of the last chapter.
# - **No graph is stored.** What is learned is $V$. Each molecule's graph is computed afresh from its features.
# - **An RMSE needs its unit.** On Delaney, the error in standard deviations of the target is less than half the same error in log mol/l. Comparing one with the other shows a large gain where there is none.
#
# ## Exercises
#
# **1.** What does $S_G$ become as $V \to 0$? And as an invertible $V$ is scaled up without limit, if no two nodes are equal?
#
# ```{dropdown} Answer
# With $V = 0$ every $G_{ij}$ is 1, so $S_G = \one \one^\top / N$, which gives each node the mean of the graph. With a huge $V$, $G = I$ and $L_\text{res} = 0$. The metric
# moves between a global average and nothing.
# ```
#
# **2.** Show that $V$ and $V O$ give the same layer, for any orthogonal $O$. How many numbers does the metric really have?
#
# ```{dropdown} Answer
# An orthogonal map keeps all distances, so only $V V^\top$ matters. A symmetric matrix has $F (F + 1) / 2$ free entries, about half of the $F^2$ in $V$.
# ```
#
# **3.** Why must $G$ be built for each molecule, and not for the batch as one graph?
#
# ```{dropdown} Answer
# It joins every two nodes, bonded or not. Over a batch it would join different molecules, and a prediction would depend on its companions. A sparse
# convolution has no such trouble, because a batch has no edges between its graphs.
# ```

# %% [markdown]
# **4.** *In code.* Write `kernel(X, V)`, which gives $G$ of {eq}`eq-agcn-kernel`. `check` tests it against the example by hand, and that it has no negative eigenvalue.


# %%
def check(kernel):
    assert_close(kernel(X, torch.ones(1, 1)), G)
    assert torch.linalg.eigvalsh(kernel(torch.randn(20, 3), torch.randn(3, 3))).min() > -1e-5


# %% tags=["hide-input", "solution"]
def kernel(X, V):
    return torch.exp(-torch.cdist(X @ V, X @ V) / 2)


check(kernel)

# %% [markdown]
# ## Further reading
#
# {cite:t}`franceschi2019` learn a distribution over the edges themselves. {cite:t}`velickovic2018` keep the given edges and learn their weights, with a rule that need not be symmetric.

# %% tags=["remove-input"]
if retrain:
    show_retrained("agcn", where)
