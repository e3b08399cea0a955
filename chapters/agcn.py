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
# The adaptive graph convolution of {cite:t}`li2018` does. It learns which nodes are alike, joins them, and filters on both graphs at
# once. In short:
#
# - **AGCN may be a little ahead of ChebNet.** Its mean is better on {glue:text}`ahead` of the 6 sets of molecules, on Tox21 by {glue:text}`tox21` points of AUC. But no lead is significant, and it does not beat Neural FP.
# - **We cannot show that *learning* the graph is what helps.** On the two sets where we test it, a frozen random metric does nearly as well.
# - **The rule can only join like with like.** Equal atoms get the strongest link under every metric.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
seeds = 2  # live runs of each kind
dataset = "freesolv"  # what the live cells train on
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun the recorded experiments of this chapter

# %% tags=["hide-input"]
import torch
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from torch.testing import assert_close

import reprolib
from reprolib.book.page import live_data, quote, show, show_retrained, start
from reprolib.datasets.molecules import from_smiles
from reprolib.datasets.registry import SOURCES
from reprolib.figures import graphs, ideas, tables
from reprolib.figures.graphs import draw_smiles
from reprolib.figures.style import look, panels
from reprolib.graph import PaddedGraphs, adjacency, normalized_laplacian
from reprolib.methods import AGCNConv
from reprolib.methods.agcn import neighbourhood_max
from reprolib.papers.agcn.plans import ASSAYS, REGRESSION, RUNS, SMALL
from reprolib.papers.agcn.protocols import AGCN_GRAPHS
from reprolib.study.claims import judge, read_claims, select
from reprolib.study.statistics import compare, compare_effects
from reprolib.training.loop import train

compute = start(
    seeds=seeds, dataset=dataset, device=device, jobs=jobs, scheduler=scheduler, retrain=retrain
)
LIVE, LIVE_TITLE = live_data(dataset, "molecules")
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
# This is the ordinary distance after a linear map $V$, which can stretch the features that matter and shrink the others. It has $F^2$ weights, whatever the graph's size.
# It is called a **Mahalanobis** distance, and the paper writes it with the matrix $V V^\top$ between two copies of $X_i - X_j$.
#
# ### The residual Laplacian
#
# Near nodes should get a strong link, and far ones a weak one. The paper's Gaussian kernel turns distances into such weights, on a complete graph:
#
# $$ G_{ij} = \exp\Bigl( -\frac{r_{ij}}{2 \sigma^2} \Bigr) . $$ (eq-agcn-kernel)
#
# Despite the name, the distance is not squared. Scaling $V$ does the work of $\sigma$, so we fix $\sigma = 1$. A filter needs a Laplacian, so we normalise $G$ by its degrees, as in {eq}`eq-normalised`:
#
# $$
# \begin{gathered}
# S_G = D_G^{-1/2}\, G\, D_G^{-1/2}, \\
# L_\text{res} = I - S_G .
# \end{gathered}
# $$ (eq-residual-laplacian)
#
# At the start $V$ is random, and so is this graph. The bonds are known to matter, so it does not replace them. It is a *residual*, added with a weight $\alpha$:
#
# $$ \hat L = L_\text{sym} + \alpha\, L_\text{res} . $$ (eq-agcn-laplacian)
#
# ### The filter
#
# We want ChebNet's filter on this combined graph. Chebyshev polynomials blow up outside $[-1, 1]$, so we need a bound on its spectrum. The eigenvalues of $L_\text{sym}$ are at most 2. The kernel
# {eq}`eq-agcn-kernel` is positive semi-definite, so $S_G$ has no negative eigenvalue, and those of $L_\text{res}$ are at most 1. Hence those of $\hat L$
# lie in $[0, 2 + \alpha]$, and {eq}`eq-scaled-laplacian` becomes
#
# $$ \tilde L = \frac{2 \hat L}{2 + \alpha} - I = \frac{\frac{\alpha}{2} I - S - \alpha S_G}{1 + \frac{\alpha}{2}} . $$ (eq-agcn-scaled)
#
# ```{dropdown} Why the kernel is positive semi-definite
# With $Y_i = X_i V$, a true Gaussian is $e^{-t r_{ij}^2} = e^{-t \|Y_i\|^2}\, e^{2t\, Y_i \cdot Y_j}\, e^{-t \|Y_j\|^2}$. The matrix of the products $Y_i \cdot Y_j$ is positive semi-definite.
# So are its powers entry by entry, by Schur's product theorem, and so is their sum, the exponential. The outer factors only scale rows and columns alike, which keeps that.
# Our kernel is a mixture of such Gaussians with positive weights:
#
# $$ e^{-r/2} = \int_0^\infty \frac{e^{-1/(16t)}}{4 \sqrt{\pi t^3}}\; e^{-t r^2}\, dt . $$
# ```
#
# The layer is ChebNet's, {eq}`eq-chebnet`, with this $\tilde L$ and a bias. At $\alpha = 0$ it is ChebNet. Otherwise it differs in two ways. $\tilde L$
# depends on $X$, so the layer is not linear. And $\tilde L$ is dense, so one step reaches every node.
#
# ### The network
#
# We want one prediction for a whole molecule, so the network must describe its atoms and then combine them. A block is that layer, batch normalisation, ReLU and **graph max pooling**, which gives each node the largest value of each feature among itself and its neighbours:
#
# $$ Z_{ik} \leftarrow \max_{j = i \text{ or } A_{ij} > 0} Z_{jk} . $$ (eq-graph-max-pool)
#
# No node is removed. Each block has its own metric, and so its own graph. After the blocks, a dense layer acts on each node. Then **gathering** sums the nodes into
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
# A layer of degree 1 that keeps only its term $T_1$ should give $\tilde L X$. It differs a little, for a reason that the code explains.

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
# Here is the layer of degree 1 in a few lines, with $\alpha = 1$, trained on {glue:text}`live_data`. Edit it and run it, and the score moves. Try another kernel, or none.

# %% tags=["layer"]
from torch_geometric.nn import global_add_pool
from torch_geometric.utils import to_dense_adj

from reprolib.book.workbench import check_against, small_graph, train_network


def normalised(A):
    roots = A.sum(dim=1).clamp(min=1).rsqrt()
    return roots[:, None] * A * roots


def agcn_layer(X, edges, batch, V, W):
    G = torch.exp(-torch.cdist(X @ V, X @ V) / 2) * (batch[:, None] == batch)  # within a molecule
    S, S_G = normalised(to_dense_adj(edges, max_num_nodes=len(X))[0]), normalised(G)
    return X @ W[0] + (X / 2 - S @ X - S_G @ X) / 1.5 @ W[1]


def network(X, edges, batch, V, W, W_out):
    return global_add_pool(agcn_layer(X, edges, batch, V, W).relu(), batch) @ W_out / 10


x, small = small_graph()
theirs = AGCNConv(3, 2, degree=1)
mine = agcn_layer(x, small, torch.zeros(6), theirs.metric, theirs.linear.weight.T.view(2, 3, 2))
check_against(mine, theirs(x, small), tolerance=0.01)
train_network(network, LIVE, compute, V=("F", "F"), W=(2, "F", 32), W_out=(32, "C"))

# %% [markdown]
# `reprolib`'s layer differs in two ways. It puts a small constant under the square root of {eq}`eq-mahalanobis`, whose slope is infinite between identical atoms. That is the small difference that we met by hand.
#
# And it does not build one matrix for a whole batch, nearly all of which would be zeros. It pads molecules to a common size and multiplies them together. One large molecule would then set the size for all,
# so molecules are sorted into a few *buckets*, each of sizes that round up to the same power of two.

# %% tags=["hide-input", "side"]
ours = reprolib.runs("agcn_table")
waste = ours.groupby("dataset", sort=False)[["waste_plain", "waste_bucketed"]].first()
waste = waste.rename(index=lambda name: SOURCES[name].title).set_axis(
    ["Padded to the largest", "In buckets"], axis=1
)
tables.table(
    waste.reset_index(names="Data"),
    "Matrix entries computed for each real one, in random batches of 256.",
)

# %% [markdown]
# ## The reproduction
#
# ### Protocol
#
# We had only the opening of this paper. Its equations and its classification results come to us second hand, and we could confirm neither its protocol nor
# its regression errors, so we do not quote those. Its results are *not comparable* with ours, and the chapter rests on comparisons among our own runs.
#
# Three networks get the same atoms' features, the same five random folds and the same training. The two smallest sets get a second round of folds.
# *ChebNet* is AGCN with $\alpha = 0$.
# *Neural FP* is {doc}`the next chapter's <neural_fp>` network at the same width. It alone sees the kinds of bond, and its four layers reach four bonds, where ChebNet's two blocks reach six.
# Validation picks the epoch.
# Nothing else is tuned, and the training schedule is short, so these are not the best scores that the methods can reach.
#
# Labels that were not measured count in neither the loss nor the score. A few rows that RDKit cannot read are left out.

# %% tags=["hide-input", "side"]
tables.hyperparameters_table(
    AGCN_GRAPHS.hyperparameters, "The hyperparameters, with the source of each."
)

# %% [markdown]
# ### Six sets of molecules
#
# These runs are recorded. The first three sets have a regression target: solubility, the free energy of hydration, and how a molecule divides
# between oil and water.

# %% tags=["hide-input"]
neural_fp = reprolib.runs("agcn_neural_fp")


def methods(name):
    return {
        "Neural FP": select(neural_fp, dataset=name),
        "ChebNet": select(ours, dataset=name, alpha=0),
        "AGCN": select(ours, dataset=name, alpha=1),
    }


UNITS = {"esol": "log mol/l", "freesolv": "kcal/mol", "lipophilicity": "log D"}
rows = {
    f"{SOURCES[name].title}, {unit}": {
        method: runs[score] for method, runs in methods(name).items()
    }
    for name in REGRESSION
    for unit, score in [(UNITS[name], "rmse"), ("standardised", "standardised_rmse")]
}
tables.scores_table(rows, "Test RMSE. Lower is better.", test_share=1 / 5, decimals=2)

# %% [markdown]
# The other three are multi-label: each has several binary tasks, on toxicity and side effects. The score is the mean of their areas under the ROC curve.

# %% tags=["hide-input"]
judged = judge(
    read_claims().query("paper == 'agcn'"), {"agcn_table": ours, "agcn_neural_fp": neural_fp}
)
caption = "Test AUC (%). The paper's results are from a secondary source, and its split is unknown."
tables.claims_table(judged, caption, Data=judged.dataset.map(lambda name: SOURCES[name].title))

# %% [markdown]
# The folds are shared, so we can pair them.


# %% tags=["hide-input"]
def gain(name, a, b):
    """How much better a is than b: points of AUC, or percent of b's RMSE."""
    return a.auc - b.auc if name in ASSAYS else 100 * (1 - a.rmse / b.rmse)


gains = {
    f"AGCN over {other}": {
        SOURCES[name].title: gain(name, methods(name)["AGCN"], methods(name)[other])
        for name in (*REGRESSION, *ASSAYS)
    }
    for other in ("ChebNet", "Neural FP")
}
caption = "AGCN's gain: the fall in RMSE in percent for the first three sets, and the rise in AUC for the others."
tables.effects_table(gains, caption, test_share=1 / 5, unit="Means")

# %% tags=["remove-input"]
over_chebnet = {name: gains["AGCN over ChebNet"][SOURCES[name].title].mean() for name in RUNS}
published = judged.set_index("id").published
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
tests = compare_effects(gains, test_share=1 / 5)
assert (tests.p > 0.05).all()
assert [case for case, gap in tests.difference.items() if gap.low > 0] == [
    ("AGCN over ChebNet", "Tox21")
]
assert sum(lead > 0 for lead in over_chebnet.values()) > len(RUNS) / 2
assert methods("tox21")["AGCN"].eval("best_epoch == epochs").mean() > 0.5
assert gains["AGCN over Neural FP"]["Tox21"].mean() < 0

# %% [markdown]
# No difference is significant after the correction for twelve tests. AGCN's lead over ChebNet is clearest on Tox21, where its interval leaves out zero. It is {glue:text}`tox21` points there, where the paper has {glue:text}`tox21_paper`. That set gets only {glue:text}`tox21_epochs` epochs of our training schedule, and
# validation mostly picks the last, so the lead may be in speed of learning. Elsewhere the intervals allow both a useful gain and none.
#
# Neural FP has a better mean than AGCN on {glue:text}`behind` sets, Tox21 among them. So we do not see the clear lead that the paper reports over both.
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
    for name in ASSAYS
}
caption = "Test AUC (%) on the same folds. Chance is 50. The networks' intervals are given above."
tables.scores_table(rows, caption, test_share=1 / 5)

# %% tags=["remove-input"]
quote(charges=select(charges, dataset="clintox").auc.mean())

# %% [markdown]
# On Tox21 and SIDER it is at chance. On ClinTox it gets {glue:text}`charges`%, with no knowledge of toxicity. Our networks see the charges too, so much of their score there may rest on this.
#
# ### Does learning the graph help?
#
# A gain over ChebNet would not show that it does, since AGCN also adds a link between every two atoms. Two more controls separate these.
#
# - **Frozen.** The metric keeps its random initialisation. The graph is still complete, but it is not learned.
# - **Identity.** $L_\text{res} = I$. As we read it, this is what the authors' released `graphconv.py` computes. It multiplies the kernel by diagonal matrices
#   entry by entry, and its kernel's diagonal is zero, so $S_G$ vanishes. The kernel is also made in a NumPy callback, through which no gradient passes.
#   We did not run that code, and it may not be the one behind the paper's tables.
#
# With $S_G = 0$, {eq}`eq-agcn-scaled` is a shifted and scaled $S$. Polynomials in it are polynomials in $S$, so the identity only reparametrises
# ChebNet. It shows how much a score moves when nothing of substance has changed. A seed gives all four variants the same initialisation and the same batches.

# %% tags=["hide-input", "side"]
controls = reprolib.runs("agcn_ablation")


def variants(name):
    return {
        "α = 0": methods(name)["ChebNet"],
        "Identity": select(controls, dataset=name, residual="identity"),
        "Frozen": select(controls, dataset=name, residual="frozen"),
        "Learned": methods(name)["AGCN"],
    }


TITLES = {name: SOURCES[name].title for name in SMALL}
rows = {
    title: {kind: runs.rmse for kind, runs in variants(name).items()}
    for name, title in TITLES.items()
}
tables.scores_table(rows, "Test RMSE in the original units.", test_share=1 / 5, decimals=2)

# %% tags=["hide-input"]
differences = {
    f"{title}: {a} beats {b}": gain(name, variants(name)[a], variants(name)[b])
    for name, title in TITLES.items()
    for a, b in [("Learned", "α = 0"), ("Learned", "Frozen"), ("Identity", "α = 0")]
}
compared = compare(differences, tolerance=10, test_share=1 / 5)
tables.comparison_table(compared, "Claim", "The fall in RMSE, in percent. The tolerance is 10.")

# %% tags=["remove-input"]
quote(
    over_frozen=differences["Delaney: Learned beats Frozen"].mean(),
    by_identity=abs(differences["Delaney: Identity beats α = 0"].mean()),
)
assert "supported" not in set(compared.verdict)
assert compared.difference["Delaney: Learned beats Frozen"].high < 10
assert [min(row, key=lambda kind: row[kind].mean()) for row in rows.values()] == [
    "Learned",
    "Identity",
]
assert (
    -differences["Delaney: Identity beats α = 0"].mean()
    > differences["Delaney: Learned beats Frozen"].mean()
    > 0
)

# %% [markdown]
# No variant is shown to beat another. On Delaney the learned metric has the lowest error, but the frozen one comes within {glue:text}`over_frozen`% of it, and the interval rules out a gain of 10%. On FreeSolv
# the best mean is the identity's, which changes nothing of substance. It also moves Delaney's error by {glue:text}`by_identity`%. That is more than learning the metric does.
#
# So on these small sets we find no evidence that learning the graph helps. A gain of a few percent is still possible, and we did not run the controls on Tox21, where AGCN's lead is clearest.
#
# ## Where it breaks
#
# What links does it learn? This cell trains the network now, on {glue:text}`live_data`.

# %%
config, fits, errors = AGCN_GRAPHS(LIVE, steps=300), [], []
for seed in range(seeds):
    problem = config.problem(seed, compute.local_device)
    fits.append(train(config, problem, seed))
    errors.append(fits[-1].scores(problem.split.test)["rmse"])
print(f"Test RMSE of each fold of {LIVE_TITLE}:", *(f"{error:.2f}" for error in errors))

# %% tags=["hide-input", "remove-output"]
# Curved, so that a link does not seem to end at an atom that lies in its way.
ARC = {"arrowstyle": "-", "connectionstyle": "arc3,rad=0.3", "zorder": 0, "alpha": 0.6}
ARC["color"] = look("AGCN")["color"]
SMILES = "CC(=O)Oc1ccccc1C(=O)O"
aspirin, model = from_smiles([SMILES], torch.zeros(1)), fits[0].model_on_cpu()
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
# $G_{ij}$. No training can make an atom prefer its opposite, as the donor of a hydrogen bond prefers an acceptor. Nor does the rule know where atoms lie in space. In the
# first block it sees only their kinds, and two kinds are joined equally in every place. The residual graph is best read as a way to share averages over the whole molecule.
#
# It also gives up ChebNet's cost. A layer takes time and memory in proportion to $N^2$, which is nothing for a molecule and too much for a citation network.
#
# ### Common misreadings
#
# - **The paper's "GCN" is ChebNet**, and not the GCN of the last chapter.
# - **No graph is stored.** What is learned is $V$. Each molecule's graph is computed afresh from its features.
# - **An RMSE needs its unit.** On Delaney, the standardised error is less than half the one in log mol/l. Setting one beside the other makes a large gain out of nothing.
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
    show_retrained("agcn", compute)
