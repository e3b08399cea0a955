# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (benchmark)=
# # The leaderboard
#
# This page has the protocol behind {doc}`the comparison <comparison>`, and every score in a form that you can cite.
# Each method gets its own search for hyperparameters in every split, and is then tested once. So no test example has any say in the tuning.
# `reprolib compare` does the same on {doc}`your data <manual/own-data>` and for {doc}`your method <manual/own-method>`.

# %% tags=["remove-input", "remove-stderr"]
import pandas as pd
from IPython.display import display

import reprolib
from reprolib.benchmark import designs, pruning
from reprolib.benchmark.leaderboard import contrasts, groups, overlap
from reprolib.book.other_studies import STUDIES, beside_ours
from reprolib.book.page import quote, show, span
from reprolib.book.searches import group_title, spaces_table
from reprolib.figures import tables
from reprolib.figures.leaderboard import cells_table, draw_scores
from reprolib.figures.style import use_style
from reprolib.report.citation import find
from reprolib.study.statistics import t_interval

use_style()
board = reprolib.leaderboard()
scored = board.query("runs > 0")

# %% [markdown]
# (benchmark-data)=
# ## The data and the methods
#
# | Data | Examples | Splits |
# |---|---|---|
# | Cora, Citeseer, Pubmed | papers, joined by citations | random: 20 labels a class for training, 500 nodes for validation and 1,000 for the test; and also the one *public split* of those sizes that most papers use |
# | Chameleon, Squirrel | Wikipedia pages, in the copies without duplicate nodes {cite:p}`platonov2023` | published; about half of the nodes train |
# | Actor | actors, joined if one page names both | the same |
# | Minesweeper | the cells of a generated grid, of which a fifth are mines {cite:p}`platonov2023` | the same |
# | MUTAG | molecules with a class | ten stratified folds |
# | NCI1, PROTEINS | molecules and proteins with a class | the folds of {cite:t}`errica2020` |
# | Delaney, or ESOL | molecules with their solubility | ten folds |
#
# The book's methods run wherever they apply. On whole graphs DCNN is {doc}`the repaired one <dcnn_graphs>`, and no method sees the kinds of chemical bond. Four later methods and five baselines join them.
#
# | Method | For | What it is |
# |---|---|---|
# | SGC {cite:p}`wu2019` | nodes | a logistic regression on features that are averaged over neighbours |
# | APPNP {cite:p}`gasteiger2019` | nodes | an MLP whose predictions spread by a random walk that now and then returns to its start |
# | GAT {cite:p}`velickovic2018` | nodes | a network that learns a weight for each neighbour |
# | GIN {cite:p}`xu2019` | graphs | a sum over neighbours, followed by an MLP in each layer |
# | no edges | both | the shared backbone with dense layers alone; on nodes, a multilayer perceptron (MLP) |
# | label propagation {cite:p}`zhou2004` | nodes | spreads the training labels along the edges, and sees no feature |
# | size only | graphs | a logistic regression on the number of nodes |
# | WL kernel {cite:p}`shervashidze2011` | graphs | a logistic regression on how often each rooted subtree occurs |
# | fingerprint forest | Delaney | a random forest on {doc}`circular fingerprints <neural_fp>` |
#
# (common-protocol)=
# ## The common protocol
#
# One code trains every network, with Adam, and keeps the weights that are best on validation.
#
# - **On nodes** it takes up to 1,000 steps on the whole training set, and stops 100 steps after the best.
# - **On sets of graphs** it takes up to 30 epochs of minibatches, and stops 10 after the best. The learning rate falls to a tenth. A small set gets more of both, so that it too may take 1,000 steps.
#
# A method's layer can run in its paper's network, or in the *shared backbone*. That is a dense layer, the convolutions and a linear classifier, which are the same for all methods.
# Only there can it have residual connections and batch normalisation. For whole graphs the backbone always normalises, and sums over the nodes.
# The Spectral Network, AGCN and Neural FP have no network for nodes in their papers, so on nodes they always have the backbone.
#
# (benchmark-space)=
# ## The search
#
# A *trial* trains a method once, with one choice of hyperparameters. In each split a method gets {glue:text}`on_nodes` trials on nodes, or {glue:text}`on_graphs` on graphs, and they see only that split's validation labels.
# The first has the method's defaults, which gives its *untuned* score. Optuna {cite:p}`akiba2019` chooses the others: at random at first, and then near those that did well.

# %% tags=["remove-input"]
quote("d", on_nodes=designs.TRIALS["nodes"], on_graphs=designs.TRIALS["graphs"])

# %% tags=["remove-input", "side"]
tables.table(spaces_table(["cora"]), "The search space on nodes.")

# %% tags=["remove-input", "side"]
tables.table(spaces_table(["mutag", "esol"]), "The search space on sets of graphs.")

# %% [markdown]
# A trial that is behind is stopped early, or *pruned*. On nodes it must be among the best third of the trials so far after 25 steps, and again after 75, 225 and 675. On graphs that is asked once, half way. The first trial is never pruned.
#
# We committed this design before its runs. The results of an earlier search on the same data, which chose on one split alone, informed it. So did a few unpruned searches with GCN, outside the record, whose validation scores set the point at which pruning starts.
# For cost, most data sets have five splits and not ten, for all methods alike. We made that cut for Cora, Delaney, PROTEINS and NCI1 after committing the design.
#
# ### What pruning costs
#
# Pruning may stop a slow starter that would have won. To check, we later recorded GCN's search with it and without it, on five splits of four data sets. We compare the winners on validation, which is all that a search can aim at.

# %% tags=["remove-input"]
pilot = pruning.recorded().pivot(index=["dataset", "seed"], columns="pruning")
lost = pilot.validation[False] - pilot.validation[True]
steps = pilot.trained.groupby("dataset").sum()
kept = 100 * steps[True] / steps[False]
rows = [
    {
        "Data": designs.DESIGNS[name].title,
        "Unpruned": pilot.validation[False][name].mean(),
        "Loss [95% interval]": format(t_interval(lost[name], overlap(name)), "+z.1f"),
        "Steps (%)": f"{kept[name]:.0f}",
    }
    for name in pilot.index.unique("dataset")
]
tables.table(
    pd.DataFrame(rows),
    "The winner's validation accuracy (%), the points that pruning loses, and the share of the training steps that it still takes.",
)

# %% [markdown]
# On nodes, pruning saves about two thirds of the steps, and we find no loss. On MUTAG it saves almost nothing, and changes no winner's score.
#
# ## The scores

# %% tags=["remove-input", "remove-output"]
show("scores", draw_scores(board))

# %% [markdown]
# ```{glue:figure} scores
# :name: fig-leaderboard
# :alt: For each data set, the methods in the order of their tuned test score, each with an interval and a tick at its untuned score.
#
# Each method's mean test score with its 95% interval. The black tick is its untuned score.
# ```
#
# The splits of a data set share most of their examples, so their scores agree more than those on new data would. Every interval and test here is widened for that, as {cite:t}`nadeau2003` propose, on nodes as on graphs.
# A rank's interval comes from resampling the splits, and is widened alike.
#
# The *public split* is the exception. It is the one split that most papers use, so its five runs differ only in their seeds. Its narrow intervals speak of those 1,000 test nodes, and of no others.
#
# (planned-tests)=
# ## The planned tests
#
# We planned two questions for each method, in each group of data sets. Is it better than GCN? And is it better than a network that sees no edges?
#
# A difference that is not significant does not show that two methods are equal. So we call them *the same* only if an equivalence test puts the difference within one point, or for a regression within 5% of the error without edges.
# Where neither test succeeds, the answer is *undecided*. Both have Holm's correction over the methods, so a lead can be undecided though its interval excludes zero.
# A lead is the mean over a group's data sets. {ref}`The comparison <answers>` has the answers at a glance.

# %% tags=["remove-input", "side"]
for names in groups().values():
    design, columns = designs.DESIGNS[names[0]], {}
    spec = "{:+z.2f}" if design.metric == "rmse" else "{:+z.1f}"
    for against, heading in [("gcn", "Over GCN"), ("no edges", "Over no edges")]:
        found = contrasts(names, against)
        columns[heading] = found.difference.map(spec.format) + ", " + found.verdict
    caption = f"Each method's lead, with its 95% interval and the answer. On {group_title(names)}."
    display(tables.table(pd.DataFrame(columns).fillna("").reset_index(names="Method"), caption))

# %% [markdown]
# (other-studies)=
# ## Beside other studies
#
# Others have tuned some of these methods on the same data. Their protocols differ from ours and from each other's, so a gap of a point or two says little.
#
# | Study | Splits | Networks and tuning |
# |---|---|---|
# | {cite:t}`shchur2018` | 100 random ones, of the largest component only | two layers, with one choice of hyperparameters for all graphs |
# | {cite:t}`luo2024` | one random split of each citation network; otherwise the published ones | up to 512 units, tuned for each graph |
# | {cite:t}`platonov2023` | the published ones | 512 units, with residual connections and layer normalisation; only the depth is tuned |
# | {cite:t}`errica2020` | the same ten folds, of which we take five | a grid search in each fold, whose winner is trained three times |
#
# We took Shchur's and Platonov's scores from later papers that reprint them.

# %% tags=["remove-input"]
beside = beside_ours()
NAMES = {"data": "Data", "title": "Method", "ours": "Ours"} | STUDIES
tables.table(
    beside.filter(NAMES).astype(object).fillna("").rename(columns=NAMES),
    "Test accuracy (%), and on Minesweeper the area under the ROC curve.",
)

# %% [markdown]
# On Cora we are within {glue:text}`from_shchur` points of Shchur, but {glue:text}`below_luo` below Luo. On Citeseer we are {glue:text}`below_on_citeseer` points below both studies.
# On Pubmed we are between the two. On Chameleon, Squirrel and Minesweeper we are above Platonov, and level with Luo or below. On PROTEINS and NCI1 we are within {glue:text}`from_errica` points of Errica, either way.
#
# Shchur keeps only the largest component. When we did so too, in five searches outside the record, GCN's gap to that study on Citeseer closed. We have not isolated the cause of the gaps to Luo.
# That study has far wider networks and one split of each citation network. The split matters: on Citeseer's public one, our search gives GCN {glue:text}`public_gcn`%.
#
# The scaling of the features matters too. On Pubmed's public split GCN has {glue:text}`public_pubmed`% here, about three points above its paper. We scale each word's column, and standardise the five words that most documents have.
# With the paper's scaling in place of ours, five untuned runs outside the record fell back to the paper's score.

# %% tags=["remove-input"]
cells = scored.set_index(["dataset", "method"])
ahead = beside.set_index("dataset").filter(STUDIES).sub(list(beside.ours), axis=0)
quote(
    from_shchur=ahead.shchur["cora"].abs().max(),
    from_errica=format(ahead.errica.abs().max(), ".0f"),
    below_luo=span(ahead.luo["cora"].dropna(), ".0f"),
    below_on_citeseer=span(ahead.loc["citeseer"].stack().dropna(), ".0f"),
    public_pubmed=cells["mean"]["pubmed-public", "gcn"],
    public_gcn=cells["mean"]["citeseer-public", "gcn"],
)
quote(".0f", dcnn_capped=(cells.capped * cells.runs)["mutag", "dcnn"])

# %% [markdown]
# ## Every cell
#
# Each cell has an id for `reprolib cite`, which is also a link to its row. *Time* is the processor time of one training of the winner, on a shared machine, and is only a rough guide. A split is *capped* if its winner trained to the last step, and so might still have been improving.
# That is rare on nodes. It is common on NCI1 and Delaney, and for the repaired DCNN, which on MUTAG is capped in {glue:text}`dcnn_capped` of the ten folds.
#
# In Python the table is `reprolib.leaderboard()`, and `reprolib.trials("benchmark_cora")` has every trial on Cora.

# %% tags=["remove-input"]
cells_table(board, find(list(scored.id)))
