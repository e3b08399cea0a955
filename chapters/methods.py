# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How we tested
#
# This page gives the rules behind every interval and verdict in the book.
#
# Each method is written from its equations. We check it against the same formula in dense matrices, and against a graph worked by hand.
# It is then trained by its paper's {doc}`protocol <message_passing>`. Every hyperparameter is marked as the paper's, the authors' code's or ours.
#
# Where the authors' code departs from their paper, the chapter says which we follow. We mostly follow the code, but never where it trains on held-out data or chooses by test scores.
#
# ## Live and recorded numbers
#
# The full protocols take hours, and a build should take minutes. So the book has two kinds of
# number, and each page says which is which.
#
# - **Live** numbers are computed each time a chapter is executed, with few seeds. "Run it yourself" computes them on whatever data
#   you name, and by default on a bundled data set. They never count towards a verdict.
# - **Recorded** numbers come from full runs, kept one to a line in `data/results`. Every build
#   computes its tables, intervals and verdicts from those lines. If runs are missing, the build
#   fails and names the command that makes them.
#
# ## Verdicts on published results
#
# `data/claims.csv` lists the published results that the book tests. Each has a **tolerance**, which says how far our result may lie from it and still agree.
# The tolerances were committed before the runs. The exception is AGCN's Table 1, whose tolerances came after its first folds, by the same rule.
#
# | Result | Tolerance |
# |---|---|
# | a score in percent | 1 point, or a quarter of the published error rate if that is less |
# | a mean squared error | 10% of it, and so 5% for its root |
# | a correlation | 0.05 |
#
# Some papers give their result's standard error, or a spread over folds that implies one. If twice that standard error is more than the tolerance above, we use it instead.
#
# Our interval is the 95% t interval over **replicates**, which are independent repeats of the whole protocol.
# A replicate is one run, or one whole cross-validation. A single fold is not one, since the folds share most of their training data.
# Our first results counted each fold as a replicate, and we corrected that after seeing them. No tolerance moved.
#
# (more-replicates)=
# Most claims that were inconclusive after their first runs got more replicates. We fixed how many before the added runs, but after seeing the first.
# All recorded runs count, and a paired difference uses the seeds that both sides have.
#
# A verdict on fewer than three replicates is marked *provisional*, and its chapter says what a run costs. Its interval is then over the folds, or for a single run
# the exact binomial interval of its test set. That shows the sampling of the test examples, and not the variation between seeds.
# For micro-F1 on multi-label data, its sample size is the number of test nodes, and not of their labels.
# No interval leaves the range of its measure, such as 0 to 100.
#
# | Verdict | When |
# |---|---|
# | reproduced | our whole interval is within the tolerance |
# | consistent | our mean is, but the interval is not |
# | better, worse | our whole interval lies beyond the tolerance |
# | inconclusive | none of these |
# | not comparable | declared beforehand: our data or protocol differs in a way that matters |
#
# An inconclusive result is *at the edge* if our mean only just misses the tolerance. The miss must be less than a quarter of the tolerance, and less than a third of
# the interval's half-width. To settle it, the interval would have to be three times narrower. That takes over nine times the runs, so a few more would not help.
#
# Results that the book only draws or quotes, such as points read off a plot, are in
# `data/quoted.csv` and get no verdict.
#
# (nell-verdicts)=
# NELL is a knowledge graph in the papers of GCN and DGCN. Our copy has no validation labels, so we fixed beforehand what may be said of it. One rough run of each method, outside the record, came before this plan.
#
# - GCN's paper stops early on those labels, so its result is *not comparable*. We train for all 200 epochs, and ask only whether any epoch reaches the published score. If none does, no rule for stopping could.
# - DGCN's code trains for a fixed number of epochs, so its last epoch gets a verdict.
#
# ## Verdicts on claims in words
#
# "A beats B" is judged on splits that both methods share. We take A's score minus B's on each, and test the mean by a two-sided *paired t test* at the 0.05 level.
# Among many tests, some would pass by chance. So we apply **Holm's correction** within each table, which keeps the chance of any false finding there to 0.05. The intervals shown are not corrected for that.
#
# | Claim | Supported | Not supported |
# |---|---|---|
# | A is higher | the difference is positive and significant | it is negative and significant, or not significant with its interval inside ±1 point |
# | A and B are the same | the interval is inside ±1 point | the interval lies wholly beyond that |
#
# Anything else is inconclusive. Where a point is the wrong yardstick, as on MNIST or for a regression
# error, the table names its own tolerance.
#
# ## What an interval covers
#
# Splits of one data set overlap, whether they are folds or random draws. Their scores therefore vary less than scores on fresh data would. {cite:t}`nadeau2003` propose a correction for that, which widens tests and intervals.
#
# | Where | Splits of a set of graphs | Splits of one graph's nodes |
# |---|---|---|
# | a verdict on a published result | not widened | not widened |
# | other recorded results in the papers' chapters, and {ref}`the check of Luo's GCN <outside-check>` | widened | not widened, and nor are splits of its edges |
# | {doc}`comparison` and {doc}`leaderboard` but for their public splits, the differences in {doc}`tuning`, `reprolib train`, `reprolib compare` and the live sections | widened | widened |
#
# A widened interval speaks of further examples of the same kind. One that is not widened speaks only of the examples at hand, as a published result does. The book gives the runs behind a verdict no second interval.
# Likewise, when `train` or a live section follows a paper's protocol on a named data set, the interval of its score is made as for a verdict.
#
# Every interval is conditional on its data set. Random splits of Cora say how a method varies on
# Cora, and nothing about the next citation network. Seeds on one fixed split measure less
# still: only the randomness of training, such as the initialisation.
#
# No epoch, hyperparameter or seed is ever chosen on test scores. Where a chapter follows up a
# low score with further runs, it says so, and those runs count towards no verdict on a published result.
#
# ## Batch normalisation
#
# Batch normalisation standardises each hidden feature by a mean and a variance. At test time PyTorch uses running averages of those, which lag behind the changing weights.
# We compute them afresh from the last 20 training minibatches, before each validation.
# That matters most at a constant learning rate, as in {doc}`neural_fp`. A prediction never depends on the other test examples.
# Only the external check in {doc}`comparison` keeps the running averages, as the code that it follows does.
#
# ## Hardware and compute
#
# The record has {glue:text}`runs` runs in {glue:text}`experiments` experiments. Each ran on one thread, and together they
# took {glue:text}`hours` hours. That is wall time on machines that had other work too, and it leaves out pilot runs.
# {glue:text}`gpu`

# %% tags=["remove-input", "remove-stderr"]
import pandas as pd

from reprolib.benchmark.catalogue import chapters, experiments
from reprolib.book.page import quote
from reprolib.figures.tables import table
from reprolib.study.store import RunStore

runs = pd.DataFrame(
    batch.environment | {"chapter": chapter, "hours": run.seconds / 3600}
    for chapter, planned in chapters().items()
    for experiment in planned
    for batch in RunStore.recorded(experiment).batches
    for run in batch.runs.values()
)


def totals(**columns):
    sums = runs.groupby(list(columns.values()), sort=False).hours.agg(Runs="size", Hours="sum")
    return sums.assign(Runs=sums.Runs.map("{:,}".format)).reset_index(names=list(columns))


quote(",.0f", runs=len(runs), experiments=len(experiments()), hours=runs.hours.sum())
quote(gpu="" if (runs.device == "cuda").any() else "None of them was made on a GPU.")
table(totals(Processor="hardware", Python="python", PyTorch="torch"), "Where the runs were made.")

# %% tags=["remove-input"]
table(totals(Chapter="chapter"), "What each chapter's record cost.")

# %% [markdown]
# ## What we did not reproduce
#
# Most of these were left out to keep a chapter's record within a few hours on one core. Leaving one out
# says nothing against it.
#
# | Paper | Left out | Why |
# |---|---|---|
# | Spectral Network | MNIST on the sphere | The data would have to be generated anew, and its graph has ten times the nodes. |
# | ChebNet | on 20NEWS, the graphs from Google's embedding and from approximate neighbours | We had no copy of the first, and scikit-learn has withdrawn the method of the second. |
# | ChebNet | the network with one graph convolution, GC32, in Table 5 | Cost. |
# | GCN | early stopping on NELL; the study of depth on Pubmed; times on a GPU | We had neither NELL's validation labels nor a GPU. Pubmed was left out for its cost. |
# | AGCN | NCI and the point clouds; the bilateral filter; its spectral baseline | We had no copy of those sets. The paper gives no equation for the filter, and does not say how that baseline ran on molecules. |
# | Neural FP | the search over 50 hyperparameter configurations on each fold | It would multiply the cost by fifty. |
# | PATCHY-SAN | the two Reddit sets with many classes; the kernels other than Weisfeiler-Lehman's | We had no copy of those sets. The kernels are other authors' methods. |
# | DCNN | the conditional random field and the deep graph kernel | They are other authors' methods. We quote the first, and a Weisfeiler-Lehman (WL) kernel stands in for the second. |
# | DGCN | simplified NELL; on NELL, the shifted PPMI and the paper's four variants | The paper does not give the threshold that makes that graph. The rest is cost. |
# | LGCN | the full training schedule on PPI | No code was released for it, and a step takes many seconds. |
# | MoNet | meshes; MNIST on grids and on 150 or 300 superpixels | Meshes need geodesic coordinates, which we do not compute. The rest is cost. |
# | GraphSAGE | Reddit; Web of Science; DeepWalk; a full unsupervised epoch with the LSTM | Reddit is too large for our machines, and Web of Science is not public. The rest is cost. |
#
# We ran the authors' code only for DGCN and LGCN, and what we say of the others' comes from reading it.
# Those runs are in `data/authors_runs.csv`, outside the record.
