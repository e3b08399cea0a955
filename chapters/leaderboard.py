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
# How good is each method when all are tuned alike, and no test example has any say in the tuning? Here every method gets its own search for hyperparameters in every split, and is then tested once.
# `reprolib compare` does the same on {doc}`your data <manual/own-data>` and for {doc}`your method <manual/own-method>`.
#
# **This benchmark is not finished.** It still lacks {glue:text}`missing`. For those, {doc}`tuned_comparison` has a smaller search that chooses on one split. So far:
#
# - **On Cora and Citeseer the edges count, and the choice of network much less.** Every graph network beats the multilayer perceptron (MLP), by {glue:text}`over_mlp` points.
#   Over random splits we cannot tell any of them from GCN, nor show any to be the same.
# - **On their public splits only APPNP, a later method, beats GCN,** by {glue:text}`appnp_lead` points. Neural FP and LGCN are worse than GCN.
# - **Tuning often gives as much as a change of method.** On these two graphs it gives GCN {glue:text}`gcn_gains` points, and no method leads the tuned GCN by more than {glue:text}`best_lead`.
# - **Chameleon and MUTAG settle nothing.** Every planned test is undecided, even that against no edges. A fold of MUTAG has 18 molecules to validate on, and the search leaves {glue:text}`lowered` of the {glue:text}`networks` networks below their defaults.
# - **On Delaney's solubilities, no method is shown to beat a network without edges.** But there {glue:text}`esol_capped`% of the networks' winners train to the last step, so longer training might change the order.

# %% tags=["remove-input", "remove-stderr"]
import pandas as pd
from IPython.display import display

import reprolib
from reprolib.benchmark import designs, pruning
from reprolib.benchmark.leaderboard import contrasts, groups, overlap
from reprolib.book.other_studies import STUDIES, beside_ours
from reprolib.book.page import listed, quote, show, span
from reprolib.book.searches import spaces_table
from reprolib.datasets.registry import SOURCES
from reprolib.figures import tables
from reprolib.figures.leaderboard import cells_table, draw_scores
from reprolib.figures.style import use_style
from reprolib.report.citation import find
from reprolib.study.statistics import t_interval

use_style()
board = reprolib.leaderboard()
scored = board.query("runs > 0")
missing = (each for name, each in designs.DESIGNS.items() if name not in designs.RECORDED)
quote(missing=listed(dict.fromkeys(SOURCES[each.dataset].title for each in missing)))

# %% [markdown]
# (common-protocol)=
# ## The common protocol
#
# One code trains every network, with Adam, and keeps the weights that are best on validation.
#
# - **On nodes** it takes up to 1,000 steps on the whole training set, and stops 100 steps after the best.
# - **On sets of graphs** it takes up to 30 epochs of minibatches, and stops 10 after the best. The learning rate falls to a tenth. A small set gets more of both, so that it too may take 1,000 steps.
#
# A method's layer can run in its paper's network, or in the *shared backbone*. That is a dense layer, the convolutions and a linear classifier, which are the same for all methods.
# Only there can it have residual connections and batch normalisation.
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
# We committed this design before its runs. The results of {doc}`tuned_comparison` informed it. So did a few unpruned searches with GCN, outside the record, whose validation scores set the point at which pruning starts.
# For cost, some data sets have five splits and not ten, for all methods alike. We made that cut for Cora and Delaney after committing the design.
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
# ## The planned tests
#
# We planned two questions for each method, in each group of data sets. Is it better than GCN? And is it better than a network that sees no edges?
#
# A difference that is not significant does not show that two methods are equal. So we call them *the same* only if an equivalence test puts the difference within one point, or for a regression within 5% of the error without edges.
# Where neither test succeeds, the answer is *undecided*. Both have Holm's correction over the methods, so a lead can be undecided though its interval excludes zero.
# A lead is the mean over a group's data sets, and its answer may change as the missing ones join.


# %% tags=["remove-input"]
def named(names):
    titles = listed(SOURCES[designs.DESIGNS[name].dataset].title for name in names)
    return titles + ", public splits" * (designs.DESIGNS[names[0]].split == "planetoid")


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
    named(names): {
        "Better than GCN": answered(tests[group, "gcn"], "better"),
        "Worse than GCN": answered(tests[group, "gcn"], "worse"),
        "Better than no edges": answered(tests[group, "no edges"], "better"),
    }
    for group, names in groups().items()
}
tables.table(
    pd.DataFrame(answers).T.reset_index(names="Data"),
    "The answers, for each group of data sets. No two methods are shown to be the same.",
)

# %% tags=["remove-input", "side"]
for group, names in groups().items():
    design, columns = designs.DESIGNS[names[0]], {}
    spec = "{:+z.2f}" if design.metric == "rmse" else "{:+z.1f}"
    for against, heading in [("gcn", "Over GCN"), ("no edges", "Over no edges")]:
        found = tests[group, against]
        columns[heading] = found.difference.map(spec.format) + ", " + found.verdict
    caption = f"Each method's lead, with its 95% interval and the answer. On {named(names)}."
    display(tables.table(pd.DataFrame(columns).fillna("").reset_index(names="Method"), caption))

# %% [markdown]
# ## Beside other studies
#
# Others have tuned some of these methods on the same data. Their protocols differ from ours and from each other's, so a gap of a point or two says little.
#
# | Study | Splits | Networks and tuning |
# |---|---|---|
# | {cite:t}`shchur2018` | 100 random ones, of the largest component only | two layers, with one choice of hyperparameters for all graphs |
# | {cite:t}`luo2024` | one random split of each citation network; otherwise the published ones | up to 512 units, tuned for each graph |
# | {cite:t}`platonov2023` | the published ones | 512 units, with residual connections and layer normalisation; only the depth is tuned |
#
# We took Shchur's and Platonov's scores from later papers that reprint them.

# %% tags=["remove-input"]
beside = beside_ours()
NAMES = {"data": "Data", "title": "Method", "ours": "Ours"} | STUDIES
tables.table(
    beside.filter(NAMES).astype(object).fillna("").rename(columns=NAMES), "Test accuracy (%)."
)

# %% [markdown]
# On Cora we are within {glue:text}`from_shchur` points of Shchur, but {glue:text}`below_luo` below Luo. On Chameleon we lie between Platonov and Luo. On Citeseer we are {glue:text}`below_on_citeseer` points below both studies.
#
# Shchur keeps only the largest component. When we did so too, in five searches outside the record, GCN's gap to that study closed. We have not isolated the cause of the gaps to Luo.
# That study has far wider networks and one split of each citation network. The split matters: on Citeseer's public one, our search gives GCN {glue:text}`public_gcn`%.

# %% tags=["remove-input"]
cells = scored.assign(gain=scored["mean"] - scored.untuned).set_index(["dataset", "method"])
cited = cells.loc[[*groups()["citations"], *groups()["citations, public split"]]]
means = cited["mean"].unstack()
over_mlp = tests["citations", "no edges"].difference.drop("label propagation")
on_mutag = cells.loc["mutag"].drop(["size-only", "wl-kernel"])
ahead = beside.set_index("dataset").filter(STUDIES).sub(list(beside.ours), axis=0)
quote(
    over_mlp=span((lead.mean for lead in over_mlp), ".0f"),
    appnp_lead=tests["citations, public split", "gcn"].difference["APPNP"].mean,
    gcn_gains=span(cited.gain.xs("gcn", level="method")),
    best_lead=(means.max(axis=1) - means.gcn).max(),
    from_shchur=ahead.shchur["cora"].abs().max(),
    below_luo=span(ahead.luo["cora"].dropna(), ".0f"),
    below_on_citeseer=span(ahead.loc["citeseer"].stack().dropna(), ".0f"),
    public_gcn=means.gcn["citeseer-public"],
)
quote(
    ".0f",
    lowered=(on_mutag.gain < 0).sum(),
    networks=len(on_mutag),
    esol_capped=100 * cells.loc["esol"].capped.drop("forest").mean(),
    dcnn_capped=on_mutag.capped["dcnn"] * on_mutag.runs["dcnn"],
)

# %% [markdown]
# ## Every cell
#
# Each cell has an id for `reprolib cite`, which is also a link to its row. *Time* is the processor time of one training of the winner, on a shared machine, and is only a rough guide. A split is *capped* if its winner trained to the last step, and so might still have been improving.
# That is rare on nodes. It is common on Delaney, and on MUTAG it holds for the repaired DCNN in {glue:text}`dcnn_capped` of the ten folds.
#
# In Python the table is `reprolib.leaderboard()`, and `reprolib.trials("benchmark_cora")` has every trial on Cora.

# %% tags=["remove-input"]
cells_table(board, find(list(scored.id)))
