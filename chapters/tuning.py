# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What decides the score?
#
# The other chapters check what a paper claims. With all the methods behind one trainer, we can ask three questions that none of those papers could. Each study's design was committed before its runs.
#
# - **What surrounds a layer can move the score more than the layer does.** On Cora and Citeseer, four ordinary choices cause {glue:text}`around_share`% of the variance in accuracy, and the layer {glue:text}`layer_share`%. From good defaults, though, tuning them gains only {glue:text}`around_gain` points.
# - **On Squirrel, a benchmark for heterophily, we find no loss when GCN is denied the node features.** It scores {glue:text}`squirrel_featureless`% without them and {glue:text}`squirrel_gcn`% with them. It can read the degrees, to which a layer that takes a mean is blind.
# - **Choosing on the test set buys as much as most of the leads that these papers claim.** The best epoch of five seeds adds {glue:text}`seeds_gain` points on the citation networks, and {glue:text}`mutag_seeds` on MUTAG.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
dataset = "cora-linqs"  # for "Run it yourself": a name, or a folder with nodes.csv and edges.csv
hyperparameters = ""  # to hold fixed in its runs, as in "hidden=64"
trials = 1  # its trials of each variant in each split
seeds = 3  # its splits
out = ""  # a folder for each figure as SVG, its numbers as CSV, and runs.csv
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
scheduler = ""  # the address of a Dask cluster to run them on
retrain = False  # also rerun every recorded experiment of this chapter

# %% tags=["hide-input"]
import pandas as pd
import torch

import reprolib
from reprolib.benchmark import leaderboard
from reprolib.benchmark.studies import aggregation, selection, surroundings
from reprolib.benchmark.studies.findings import STUDIES, findings, headline_ranges, value_of
from reprolib.book import live
from reprolib.book.page import listed, quote, show, show_retrained, span, start
from reprolib.datasets.registry import SOURCES
from reprolib.figures import tables
from reprolib.figures.studies import LOOKS, draw_ablations, draw_inflation, draw_shares
from reprolib.study.claims import read_claims
from reprolib.study.statistics import compare, t_interval

where = start(
    dataset=dataset,
    hyperparameters=hyperparameters,
    trials=trials,
    seeds=seeds,
    out=out,
    device=device,
    jobs=jobs,
    scheduler=scheduler,
    retrain=retrain,
)
data = reprolib.read(dataset)
live.require(data, "nodes")
live.require_features(data)

# %% [markdown]
# (surroundings)=
# ## The layer, or what surrounds it?
#
# A paper proposes a layer, but its score also depends on the rest of the network. We put nine layers into {ref}`the shared backbone <common-protocol>`, and trained each with every combination of four choices:
#
# | Choice | Values, with the default first |
# |---|---|
# | Feature scaling | each column by itself; or also each node's row, to a sum of 1 |
# | *Residual connection*, which adds a linear map of a layer's input to its output | no; yes |
# | Batch normalisation after each layer | no; yes |
# | Weight decay | 0.0005; 0.00005; 0.005 |
#
# We call these the layer's *surroundings*. All else has its default. The nine are the book's methods but for PATCHY-SAN, which does not classify nodes, and AGCN, for which two of the graphs are too large.
# With four splits each of Cora, Citeseer and Chameleon, that makes {glue:text}`factorial_runs` runs.
#
# Their test accuracy varies widely. An *analysis of variance* says how much of that each factor causes: average the runs that share a factor's value, and take the variance of those averages.
# An *interaction* is what several factors do together, beyond the sum of their own effects.

# %% tags=["hide-input", "remove-output"]
factorial = reprolib.runs("surroundings")
by_graph = {SOURCES[name].title: runs for name, runs in factorial.groupby("dataset", sort=False)}
shares = {name: surroundings.share_intervals(runs) for name, runs in by_graph.items()}
together = {name: own.pop("surroundings") for name, own in shares.items()}
show("shares", draw_shares(shares))
quote(",d", factorial_runs=len(factorial))
quote(**{name: span(*each) for name, each in headline_ranges().items()})

# %% tags=["remove-input"]
AROUND, DEFAULTS = list(surroundings.LEVELS), pd.Series(surroundings.DEFAULTS)


def worth(runs):
    def from_defaults(factors):
        held = DEFAULTS.drop(factors, errors="ignore")
        own = runs[(runs[held.index] == held).all(axis=1)]
        return surroundings.tuned_scores(own, factors).mean()

    choices = {"nothing": []} | {surroundings.TITLES[name]: [name] for name in AROUND}
    choices |= {"all four": AROUND, "the layer": ["method"]}
    return {name: from_defaults(factors) for name, factors in choices.items()} | {
        f"best of {count} at random": surroundings.tuned_scores(runs, AROUND, count).mean()
        for count in (1, 4, 8, 16)
    }


chosen = pd.DataFrame({name: worth(runs) for name, runs in by_graph.items()})
gained = chosen - chosen.loc["nothing"]
HOMOPHILOUS = ["Cora", "Citeseer"]
plain = factorial.query("not norm and not residual and scaling == 'rows' and weight_decay == 0.005")
by_norm = factorial.query("scaling == 'columns'").groupby(["norm", "dataset"]).accuracy.mean()
quote(
    ".0f",
    collapsed=listed(plain.groupby("dataset").accuracy.mean()[["cora", "citeseer"]], ".0f"),
    norm_cost=span((by_norm[False] - by_norm[True])[["cora", "citeseer"]], ".0f"),
)
quote(
    decay_gain=span(gained.loc["weight decay", HOMOPHILOUS]),
    norm_gain=gained.Chameleon["batch normalisation"],
    around_gain=span(gained.loc["all four"]),
    layer_gain=span(gained.loc["the layer"]),
)

# %% [markdown]
# ```{glue:figure} shares
# :name: fig-shares
# :alt: On Cora and Citeseer the interactions of the surroundings have the largest share, well above the layer's. On Chameleon the split and the rest have the largest, with wide intervals.
#
# Each source's share of the variance, with 95% intervals from leaving out one split at a time. “The rest” is what changes from split to split for one network, the luck of training included.
# ```
#
# **On the citation networks the surroundings cause {glue:text}`around_share`% of the variance, and the layer {glue:text}`layer_share`%.** On Chameleon the split and luck cause about half, and the other shares are too uncertain to rank.
#
# Most of the surroundings' share is interaction. Scaled rows or strong weight decay cost a few points at most alone. Together, in a plain network, they bring Cora and Citeseer down to {glue:text}`collapsed`%.
# Batch normalisation prevents that, but with the default scaling it costs {glue:text}`norm_cost` points on those graphs.
#
# Shares depend on the values that one tries, and a large one may only mean many ways to lose. So what is there to win? In the next table, validation chooses one thing in each split, and the rest keeps its default.
# We decided to start from the defaults after seeing Cora's scores. The leaderboard's trials cannot serve here, since they have no test scores.

# %% tags=["remove-input"]
tables.table(
    chosen.reset_index(names="Validation chooses"),
    "Mean test accuracy (%) over the layers and splits. The last four rows draw that many of the 24 surroundings, and give the expected score of the best on validation.",
)

# %% [markdown]
# **From good defaults, the layer is worth as much as all four together, or more.** Tuning the four gains {glue:text}`around_gain` points, and choosing the layer {glue:text}`layer_gain`. That is over the average layer, and some layers suit these graphs badly.
#
# **Of the surroundings, tune weight decay first.** Its two further trials gain {glue:text}`decay_gain` points on the citation networks. On Chameleon, batch normalisation gains most, {glue:text}`norm_gain`.
#
# **Always try the defaults, and then 8 to 16 trials.** On the citation networks a random search needs about eight just to match the defaults. After sixteen, less than a point is left to gain on any graph.

# %% [markdown]
# (aggregation)=
# ## What do the heterophilous benchmarks measure?
#
# A graph is *heterophilous* if neighbours often differ in class. Such graphs are used to test whether a method can learn from neighbours that are unlike a node.
# On one of them, Squirrel, {doc}`the tuned methods <comparison>` fall into two groups. GCN and five others score {glue:text}`upper_group`%. The rest do little better than an MLP, which sees no edge.
#
# An earlier search had shown the same two groups. Our hypothesis was that the first reads the nodes' degrees, and not what the neighbours say.
#
# ### What an aggregation can see of the degrees
#
# Let $S$ be the matrix by which a layer combines neighbours, so that it computes $S X W$. To find what it learns from the edges alone, give all nodes the same features $c$. Then $X = \one c^\top$, and node $i$ gets
#
# $$ (S X W)_i = s_i \, c^\top W, \qquad s_i = \sum_j S_{ij} . $$ (eq-row-sums)
#
# So nodes differ only by the row sums $s_i$. Let $\tilde d_i$ be the degree with a self-loop, and let $j$ run over node $i$ and its neighbours:
#
# | Aggregation | $S_{ij}$ | $s_i$ | It tells a node |
# |---|---|---|---|
# | mean | $1 / \tilde d_i$ | $1$ | nothing |
# | symmetric, as in GCN | $(\tilde d_i \tilde d_j)^{-1/2}$ | $\sum_j (\tilde d_i \tilde d_j)^{-1/2}$ | how its degree compares with its neighbours' |
# | sum | $1$ | $\tilde d_i$ | its degree |
#
# A mean leaves the features constant, and so does any depth of such layers. The other two also pass on $s_i$ when the features are real, since those are a constant, their average, plus deviations from it.
# Here are the row sums for a star round node 0, with node 4 hung on node 3. Nodes 1 and 4 have the same degree, and only the symmetric rule tells them apart.

# %%
A = torch.eye(5)
for i, j in [(0, 1), (0, 2), (0, 3), (3, 4)]:
    A[i, j] = A[j, i] = 1
d = A.sum(dim=1)
rules = {"mean": A / d[:, None], "symmetric": A / d.outer(d).sqrt(), "sum": A}
pd.DataFrame({name: S.sum(dim=1) for name, S in rules.items()}).rename_axis("node").T.round(2)

# %% [markdown]
# GraphSAGE's mean, DCNN's random walk, and the weights of MoNet and of the graph attention network (GAT) all sum to one over a node's neighbours. These four are blind to degrees, and all four are in Squirrel's lower group.
# Every method of the upper group can see them.
#
# The same blindness is part of why {doc}`DCNN fails on whole graphs <dcnn_graphs>`. It takes a mean over neighbours and then a mean over nodes, so with constant features it gives every graph the same description.
#
# ### The test
#
# We took GCN's layer in the shared backbone, and crossed the three aggregations with three kinds of features: real, constant, or *shuffled* among the nodes.
# Shuffled features say nothing of a class, but they give each node a name by which its neighbours can know it. Further variants test the hypothesis from other sides:
#
# | Variant | What it is |
# |---|---|
# | structure alone | gradient boosting on seven statistics of a node: its degree; the least, greatest, mean and standard deviation of its neighbours' degrees; its core number; and its clustering coefficient |
# | degree alone | the same on the degree only |
# | mean, with structure | the mean, with those statistics added to the real features |
# | symmetric, rewired | real features on random edges that keep every node's degree |
# | MLP + constant, MLP + shuffled | an MLP on the node's own features, whose logits are added to those of a GCN on constant or shuffled ones |
#
# The last pair divides GCN's gain over the MLP. The better of the two on validation has the edges and a node's own features, but not those of its neighbours.
# Its lead over the MLP is what *structure* gives. GCN's lead over it is what *the neighbours' features* give.
#
# Each network had {glue:text}`ablation_trials` trials of {ref}`the leaderboard's search <benchmark-space>` in each split, with 32 hidden units and up to three convolutions. We divide the sum by the graph's mean degree, which only rescales the weights. Squirrel and Chameleon have ten splits, Pubmed three and the others five.

# %% tags=["hide-input", "remove-output"]
ablations = dict(list(aggregation.recorded().groupby("dataset", sort=False)))
scores = {name: aggregation.side_by_side(runs) for name, runs in ablations.items()}
test_shares = {name: runs.test_share.mean() for name, runs in ablations.items()}
squirrel, share = scores["squirrel-filtered"], test_shares["squirrel-filtered"]
FEATURES = ["real", "constant", "shuffled", "with structure"]
on_squirrel = {
    rule: {
        kind: t_interval(squirrel[f"{rule}, {kind}"], share)
        for kind in FEATURES
        if f"{rule}, {kind}" in squirrel
    }
    for rule in rules
}
parts = {
    label: {SOURCES[name].title: value_of(f"aggregation-{name}-{part}") for name in scores}
    for part, label in [("structure", "structure"), ("features", "neighbours'\nfeatures")]
}
show("ablations", draw_ablations("Squirrel", on_squirrel, squirrel.MLP.mean(), parts))

# %% tags=["remove-input"]
means = pd.DataFrame({SOURCES[name].title: own.mean() for name, own in scores.items()})
tests = pd.concat(
    {
        f"{one} minus {other}": compare(
            {SOURCES[name].title: own[one] - own[other] for name, own in scores.items()},
            test_share={SOURCES[name].title: each for name, each in test_shares.items()},
        )
        for one, other in aggregation.CONTRASTS
    }
)
on_squirrel = leaderboard.scores("squirrel-filtered").mean().sort_values(ascending=False)
QUOTED = {
    "mlp": "MLP",
    "gcn": "symmetric, real",
    "mean": "mean, real",
    "featureless": "symmetric, constant",
    "statistics": "structure alone",
    "degree": "degree alone",
    "rewired": "symmetric, rewired",
}
quote("d", ablation_trials=aggregation.TRIALS)
quote(**{f"squirrel_{key}": means.Squirrel[name] for key, name in QUOTED.items()})
quote(**{f"chameleon_{key}": means.Chameleon[QUOTED[key]] for key in ("mlp", "featureless")})
quote(
    upper_group=span(on_squirrel[:6]),
    squirrel_gain=value_of("aggregation-squirrel-filtered-gain"),
    squirrel_features=value_of("aggregation-squirrel-filtered-features"),
    degrees_give=tests.difference["symmetric, constant minus mean, constant", "Squirrel"],
    squirrel_gap=value_of("aggregation-squirrel-filtered-normalisation"),
    squirrel_recovered=tests.difference["mean, with structure minus mean, real", "Squirrel"],
    chameleon_gap=value_of("aggregation-chameleon-filtered-normalisation"),
    chameleon_gain=value_of("aggregation-chameleon-filtered-gain"),
    mines_features=value_of("aggregation-minesweeper-features").mean,
)

# %% [markdown]
# ```{glue:figure} ablations
# :name: fig-ablations
# :alt: Above, on Squirrel the symmetric rule and the sum lie to the right of the MLP with real, constant and shuffled features alike. The mean does so only with structure added. Below, structure gives the whole gain on Squirrel, and the neighbours' features give nearly all of it on Minesweeper and the citation networks.
#
# Above: the variants on Squirrel. Below: GCN's gain over the MLP on each graph, in points of accuracy, and on Minesweeper of the area under the ROC curve (AUC). Lines are 95% intervals, widened for the overlap of the splits.
# ```
#
# **On Squirrel, we find no loss when GCN is denied the features.** It scores {glue:text}`squirrel_gcn`% with them and {glue:text}`squirrel_featureless`% without, against the MLP's {glue:text}`squirrel_mlp`%.
# Of its gain of {glue:text}`squirrel_gain` points, the neighbours' features give {glue:text}`squirrel_features`. Boosting on seven statistics, with no graph network at all, scores {glue:text}`squirrel_statistics`%.
#
# **The degrees alone say much about the class.** With constant features, the symmetric rule leads the mean by {glue:text}`degrees_give` points. That is significant after correction for the seven graphs.
#
# **With real features, the differences go the way that we predicted, but are not settled.** The mean scores {glue:text}`squirrel_mean`%, level with the MLP, and the symmetric rule leads it by {glue:text}`squirrel_gap`.
# Given the statistics, the mean recovers {glue:text}`squirrel_recovered`. Neither is significant after correction. A split tests on few nodes, so the intervals are wide.
#
# A node's own degree does not seem to be enough. It gives {glue:text}`squirrel_degree`% by itself, and GCN on the rewired graph has {glue:text}`squirrel_rewired`%. That points to the neighbours' degrees.
#
# **On Chameleon we cannot confirm it.** GCN without features does match the MLP, at {glue:text}`chameleon_featureless`% against {glue:text}`chameleon_mlp`%. But the symmetric rule leads the mean by only {glue:text}`chameleon_gap` points.
# A pilot that did not retune the mean had shown a large gap. The graph is so small that even GCN's whole gain, {glue:text}`chameleon_gain`, is uncertain.
#
# **The other graphs measure other things.** On Actor we find no gain from either part. On Minesweeper the neighbours' features give {glue:text}`mines_features` points, and structure nothing.
# On the citation networks, too, nearly all of the gain is theirs. On none of these five does the symmetric rule differ significantly from the mean.
#
# The division depends on the split, and the citation networks have only 20 labels a class here. With many more, a node can learn from which labelled nodes its neighbours are, and that counts as structure. The live section shows this on Cora.

# %% tags=["remove-input", "side"]
tables.table(
    means.loc[list(aggregation.VARIANTS)].reset_index(names="Variant"),
    "Every variant's mean test score. It is accuracy (%), and on Minesweeper AUC (%).",
)

# %% tags=["remove-input", "side"]
tables.comparison_table(
    tests.set_axis([f"{graph}: {pair}" for pair, graph in tests.index]),
    "First is higher",
    "The planned tests. Each difference is in points, and has Holm's correction over the seven graphs.",
)

# %% [markdown]
# So a win on Squirrel may show only that a method can see degrees. Seeing them is not sufficient, though. Two later methods, SGC and APPNP, have symmetric normalisation and are in the lower group.
# Neither has a hidden layer after its aggregation, which may be why. We did not test that.
#
# **Before you choose a layer for a heterophilous graph, train the baseline `structure`.** If it rivals the MLP, use symmetric or sum aggregation, or give a mean the statistics as features.

# %% [markdown]
# (selection)=
# ## How much of a published lead can selection buy?
#
# A test score changes from epoch to epoch and from seed to seed. Whoever reports its highest value reports some luck with it. The code of {doc}`DGCN <dgcn>` and of {doc}`LGCN <lgcn>` prints such a maximum.
# How large is that luck, beside the leads that papers claim?
#
# We trained the same nine methods for 200 epochs on the public splits of Cora, Citeseer and Pubmed, with their defaults, and tested after every epoch. Each had ten seeds, or five on Pubmed.
# The nine that classify graphs had 50 epochs and five seeds on each fold of MUTAG. **These test curves feed no verdict and no other choice in the book.**
#
# The fair rule takes the epoch that is best on validation. Another rule's *inflation* is its score minus the fair one, in the same runs. We tried three: the last epoch, the best epoch on test, and the best epoch of the best of five seeds.
# To see what a smaller test set would do, we also cut the 1,000 test nodes into parts, and let each part choose for itself.
#
# A simple model says what to expect. Suppose that late in training each of $n$ test examples is right or wrong at random, independently, with a mean variance $v$ from epoch to epoch.
# Then the accuracy has a standard deviation $\sigma$, its *noise*. If the epochs amount to $k$ independent looks, the best of them gains
#
# $$ m_k \, \sigma, \qquad \sigma = 100 \sqrt{v / n} , $$ (eq-inflation)
#
# in points. Here $m_k$ is the expected maximum of $k$ standard normal numbers, which grows slowly: {glue:text}`maxima` for $k$ = 3, 10 and 30. We measure $v$ over the last three quarters of each run.

# %% tags=["hide-input", "remove-output"]
watched = map(reprolib.runs, ["selection", "selection_graphs"])
inflated = pd.concat(map(selection.inflation, watched), ignore_index=True)
inflated["data"] = inflated.dataset.map(lambda name: SOURCES[name].title)

published = read_claims().set_index("id").published
CITATIONS = ["cora", "citeseer", "pubmed"]
CLAIMED = [
    *((name, f"{new}-{name}", [f"gcn-{name}"]) for new in ("dgcn", "lgcn") for name in CITATIONS),
    *((name, f"monet-{name}", [f"monet-{name}-gcn"]) for name in ("cora", "pubmed")),
    *((name, f"gcn-{name}", [f"gcn-{name}-chebyshev-{k}" for k in (2, 3)]) for name in CITATIONS),
    ("mutag", "patchy-san-mutag-k10e", ["patchy-san-mutag-wl"]),
]
sizes = inflated.groupby("dataset")["size"].max()
leads = pd.DataFrame(
    [(name, sizes[name], published[new] - published[old].max()) for name, new, old in CLAIMED],
    index=[new for _, new, _ in CLAIMED],
    columns=["dataset", "size", "lead"],
)
show("inflation", draw_inflation(inflated, leads), inflated)

# %% tags=["remove-input"]
by_epoch, by_seeds = (
    pd.Series({name: value_of(f"selection-{name}-{rule}").mean for name in sizes.index})
    for rule in ("epoch", "seeds")
)
whole = selection.on_whole_test_sets(inflated)
steadier = whole.query("method != 'neural-fp'").groupby("dataset").seeds.mean()
on_nodes = leads.query("dataset != 'mutag'")
in_sigmas = inflated.epoch / inflated.noise
quote(
    maxima=listed(map(selection.expected_maximum, LOOKS)),
    epoch_gain=span(by_epoch[CITATIONS]),
    steadier_gain=span(steadier[CITATIONS]),
    last_loss=span(-whole.groupby("dataset")["last"].mean()[CITATIONS]),
    mutag_epoch=by_epoch["mutag"],
    mutag_seeds=by_seeds["mutag"],
    mutag_lead=leads.lead["patchy-san-mutag-k10e"],
    sigmas=in_sigmas.median(),
    sigmas_range=span(in_sigmas.quantile([0.1, 0.9])),
)
quote(
    "d",
    leads=len(on_nodes),
    below_epoch=int((on_nodes.lead < on_nodes.dataset.map(by_epoch)).sum()),
    below_seeds=int((on_nodes.lead < on_nodes.dataset.map(by_seeds)).sum()),
)

# %% [markdown]
# ```{glue:figure} inflation
# :name: fig-inflation
# :alt: Above, the inflation of both best-on-test rules falls as the test set grows, and the last epoch's stays near or below zero. Most published leads at 1,000 examples lie at the height of the inflation or below it. Below, the points follow the line for the best of 30 looks.
#
# Above: each rule's inflation, as a mean over the methods with its 95% interval. Lines are the citation networks, and diamonds MUTAG. The published leads are those of DGCN, LGCN and MoNet over GCN, of GCN over ChebNet, and of PATCHY-SAN over the Weisfeiler-Lehman kernel.
# Below: a point for each method, data set and size of test set, with {eq}`eq-inflation` for three values of $k$.
# ```
#
# **On 1,000 test nodes, the best epoch is worth {glue:text}`epoch_gain` points, and the best of five seeds {glue:text}`seeds_gain`.** Neural FP's seeds differ most, and without it the second range is {glue:text}`steadier_gain`.
# On MUTAG, where a fold tests on 19 graphs, the two rules are worth {glue:text}`mutag_epoch` and {glue:text}`mutag_seeds` points. The last epoch buys nothing: on the citation networks it loses {glue:text}`last_loss` points.
#
# **The best epoch gains about twice the noise.** The median ratio is {glue:text}`sigmas`, and four in five lie from {glue:text}`sigmas_range`. That is the model with $k$ near 30, a value that we read off afterwards.
# So a quarter of the test set doubles the inflation, and so does training that is twice as noisy.
#
# **Most of these papers' leads are of this size.** Of {glue:text}`leads` on the citation networks, {glue:text}`below_epoch` are smaller than what the best epoch gains on that graph, and {glue:text}`below_seeds` smaller than what five seeds gain.
# PATCHY-SAN's lead on MUTAG, {glue:text}`mutag_lead` points, is larger than both.
#
# This shows what a protocol can produce, and not what any author did. A lead is inflated only if the method and its baseline were scored by different rules, or differ in noise.
# But that can happen unnoticed when a baseline's score is copied from another paper. So rerun the baseline, and choose on validation.
#
# ## Run it yourself
#
# Does your graph help through its structure, or through what the neighbours say? This section trains now, and uses no recorded run.
# {doc}`Set the parameter <manual/re-executing>` `dataset` to a data set's name, or to a folder with your `nodes.csv` and `edges.csv`.
# By default it makes one trial, and so tunes nothing. With `dataset` as `squirrel-filtered`, 12 `trials` and 10 `seeds`, these are the recorded searches.

# %% tags=["live"]
variants = [
    {"name": "MLP", "method": "mlp", "hidden": 32},
    {"name": "symmetric, real"},
    {"name": "mean, real", "aggregation": "mean"},
    {"name": "symmetric, constant", "features": "constant"},
    {"name": "MLP + constant", "features": "constant", "own_features": True},
    {"name": "MLP + shuffled", "features": "shuffled", "own_features": True},
    {"name": "structure alone", "method": "structure"},
]
options = {"trials": trials, "seeds": seeds, "hyperparameters": hyperparameters, **where}
found = reprolib.sweep("ablated-gcn", data, variants, **options)

# %% tags=["remove-input", "remove-output", "live"]
live.show_sweep("live-ablations", found, live.draw_rows(found))

# %% [markdown]
# ```{glue:figure} live-ablations
# :name: fig-live-ablations
# :alt: The test score of each variant, in a row with its interval.
#
# The variants in this run, with 95% intervals.
# ```

# %% tags=["remove-input", "live"]
own = aggregation.gains(aggregation.side_by_side(found.runs, found.first.metric)).mean()
texts = own.map("{:+z.2f}".format).str.replace("-", "−")
live.say(
    live.setting(found),
    f"GCN's mean score minus the MLP's is {texts.gain}. Structure accounts for {texts.structure} "
    f"of that, and the neighbours' features for {texts.features}.",
    live.differences(found, [("symmetric, real", name) for name in ("MLP", "mean, real")]),
)

# %% [markdown]
# (findings)=
# ## Cite a finding
#
# Each main result has an id, as in `reprolib cite aggregation-squirrel-filtered-structure`. The runs are in `reprolib.runs`, under `surroundings`, `aggregation`, `selection` and `selection_graphs`.

# %% tags=["remove-input", "side"]
cited = [each for study in STUDIES for each in findings(study).values()]
tables.table(
    pd.DataFrame(
        [(each.id, f"{each.value:z.1f}{each.unit}") for each in cited],
        columns=["Id", "Result [95% interval]"],
    ),
    "Every finding's id. reprolib cite says what each one measures.",
)

# %% [markdown]
# ## Further reading
#
# Others have seen parts of this. {cite:t}`you2020` searched a large space of designs round the layer, and {cite:t}`shchur2018` and {cite:t}`luo2024` found that tuning lets simple layers match newer ones.
# {cite:t}`dodge2019` proposed to report the expected score for each budget of trials.
#
# {cite:t}`ma2022` showed that GCN can do well under heterophily, and {cite:t}`yan2022` that a node's degree bears on how well. {cite:t}`xu2019` proved that a mean loses what a sum keeps.
# {cite:t}`coupette2025` perturb features and structure to judge sets of graphs, as we do for nodes. {cite:t}`cawley2010` analyse the bias that selection causes.

# %% tags=["remove-input"]
if retrain:
    show_retrained("tuning", where)
