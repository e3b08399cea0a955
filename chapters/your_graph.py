# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Your own graph
#
# Which of these methods suits your data, and does its graph help at all? Give this chapter your
# files, and it becomes a report that answers both. It describes the graph, tunes every method that
# applies by {ref}`the common protocol <common-protocol>`, and tests the best against the best model without edges.
#
# With the package {doc}`installed <manual/install>`:
#
# ```bash
# reprolib book your_graph -p nodes nodes.csv -p edges edges.csv --out report
# ```
#
# The report is then `report/html/chapters/your_graph.html`. For a set of graphs, give `tu`, or `smiles`
# and `target`. `reprolib compare` gives the same answer in a terminal.
# {doc}`manual/own-data` has the formats, files to copy, and the limits.

# %% tags=["parameters"]
# Change these before you run the notebook, or let papermill set them.
nodes = ""  # a table of nodes; with no data at all, an example is used
edges = ""  # a table of edges
tu = ""  # or a folder of graphs in the TU format
smiles = ""  # or a table of molecules,
target = ""  # and the column to predict, or several with semicolons
columns = ""  # other names of columns; the manual shows how
ignore = ""  # columns of the nodes that are no features, with commas
unlabelled = ""  # marks that stand for no label, with commas
keep = ""  # columns to use though they may leak, with commas
categorical = ""  # columns that hold categories, with commas
keep_label = ""  # labels that only look like a mark for none, with commas
spellings = ""  # merge or distinct, for labels such as Cat and cat
missing = ""  # marks that stand for a gap in a feature, with commas
zero = ""  # marks that stand for 0, with commas
decimal = ""  # the decimal mark; by default the cells decide
repeats = ""  # sum or max, for the weights of a repeated edge
bipartite = None  # True if sources and targets have ids of their own
keep_unlisted = False  # True if an id that only the edges name is no mistake
directed = False  # True keeps the edges' direction, for dcnn
encoding = ""  # that of the files, if it is not UTF-8
task = ""  # classification or regression; by default the values decide
metric = ""  # such as auc; by default one that suits the target
split = ""  # such as scaffold; by default the data's own, or random
methods = ""  # as in "gcn, graphsage"; by default, all that apply
predictions = ""  # a CSV file to write them to
save = ""  # a file to keep the chosen model in
trials = 2  # of the hyperparameter search, for each method in each split
seeds = 3  # splits
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
retrain = False  # no effect here, since nothing is recorded

# %% tags=["hide-input"]
from pathlib import Path

import reprolib
from reprolib.book import your_graph
from reprolib.book.page import show, start
from reprolib.figures import tables
from reprolib.models.predictions import write_table
from reprolib.writing import check_destinations

files = {"nodes": nodes, "edges": edges, "tu": tu, "smiles": smiles, "target": target, "task": task}
files |= {"columns": columns, "ignore": ignore, "unlabelled": unlabelled, "encoding": encoding}
files |= {"keep": keep, "categorical": categorical, "keep_label": keep_label, "zero": zero}
files |= {"spellings": spellings, "missing": missing, "decimal": decimal}
rules = {"repeats": repeats, "bipartite": bipartite, "keep_unlisted": keep_unlisted}
outputs = {"predictions": predictions, "save": save}
budget = {"methods": methods, "metric": metric, "split": split, "trials": trials, "seeds": seeds}
budget |= {"directed": directed, "device": device, "jobs": jobs, "retrain": retrain}
_ = start(**files, **rules, **outputs, **budget)

# %% [markdown]
# ## The data
#
# Check first that it was read as you meant it.

# %% tags=["hide-input"]
request = your_graph.requested(**{name: str(text) for name, text in files.items()}, **rules)
outputs = {name: Path(str(text)).expanduser() for name, text in outputs.items() if text}
check_destinations(list(outputs.values()), request.paths)
data = request.as_dataset() if request.paths else your_graph.example(task or None)
tables.table(your_graph.facts(request, data), "What was read.")

# %% tags=["hide-input", "remove-output"]
show("shape", your_graph.draw_shape(data))

# %% [markdown]
# ```{glue:figure} shape
# :name: fig-your-graph-shape
# :alt: Two histograms, of the nodes' degrees and of the sizes of the connected components.
#
# The degrees, and the sizes of the components. Look for hubs, which make a sum over neighbours
# erratic, and for many small components, whose nodes receive few messages.
# ```
#
# For one graph, the table gives the **homophily**: the share of the edges between labelled nodes that
# join two of one class. Set it beside the share that chance would give. Well above that, averaging
# over neighbours should help. Near it or below, the edges may still help, by other means than smoothing. They do on
# Minesweeper, and seem to on Squirrel. {ref}`What to use when <advice>` has our advice for each case, but let the test below decide. {doc}`The chapter on what decides the score <tuning>` can then tell you whether the structure helps, or the neighbours' features.
#
# ## The answer
#
# All methods get the same splits. In each, a method makes a few trials of hyperparameters, and the one that is best on that split's validation set is tested.
# Three baselines see the features and no edge: `linear`, `boosting`, and a network, which is `mlp` for nodes and `no-edges` for graphs.

# %%
comparison = reprolib.compare(
    your_graph.listed(methods) or None,
    data,
    trials=trials,
    seeds=seeds,
    metric=metric or None,
    device=device,
    jobs=jobs,
    hyperparameters={name: budget[name] for name in ("split", "directed") if budget[name]},
)
tables.paragraph(comparison.verdict)

# %% [markdown]
# The best of many test scores would be an overestimate, so the choice and the order below go by *validation*.
# The last row is a constant baseline: it predicts the majority class or, for a regression target, the training mean.
# `reprolib compare` prints the same table, and `comparison.latex` gives its scores for a paper.

# %%
tables.table(comparison.table, your_graph.caption(comparison))

# %% tags=["hide-input", "remove-output"]
show("scores", your_graph.draw_scores(comparison))

# %% [markdown]
# ```{glue:figure} scores
# :name: fig-your-graph-scores
# :alt: The test score of every run of each method and baseline, with a mark at each mean.
#
# Each dot is a run, and each bar a mean. Where the dots of two rows mingle, more `seeds` may tell them apart.
# ```
#
# ## The predictions

# %%
predicted = comparison.best.predictions_table()
if predictions:
    write_table(predicted, outputs["predictions"])
if save:
    comparison.best.save(outputs["save"])

# %% tags=["hide-input"]
unknown = your_graph.unlabelled_rows(predicted, data)
which = "The first rows without a label" if len(unknown) else "No label is missing. The first rows"
shown = (unknown if len(unknown) else predicted).head(10)
tables.table(
    shown.astype(str), f"{which}, by the ensemble of the runs of {comparison.best.method.name}."
)

# %% [markdown]
# Set `predictions` to a file's name to keep all the rows, and `save` to keep the model for `reprolib predict`.
# A confidence is the network's own probability, which is not calibrated, and on the training set the predictions are optimistic.
