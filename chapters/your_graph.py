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
# files, and it becomes a report that answers both. It describes the graph, trains every method that
# applies by {ref}`the common protocol <common-protocol>`, and sets them beside two baselines.
#
# ```bash
# reprolib book your_graph -p nodes nodes.csv -p edges edges.csv --out report
# ```
#
# The report is then `report/html/chapters/your_graph.html`. For a set of graphs, give `tu`, or `smiles`
# and `target`. To train just one method, `reprolib train` takes the same files.
# {doc}`manual/own-data` has the formats and the limits.

# %% tags=["parameters"]
nodes = ""  # a CSV file of nodes; with no data at all, the example is used
edges = ""  # a CSV file of edges
tu = ""  # or a folder of graphs in the TU format
smiles = ""  # or a CSV file of molecules,
target = ""  # and the column to predict
columns = ""  # other names of columns, as in "id=name, label=kind"
ignore = ""  # columns of the nodes that are no features, separated by commas
methods = ""  # as in "gcn, graphsage"; by default, all that apply
predictions = ""  # a CSV file to write them to
seeds = 3  # runs of each method
device = "auto"  # auto, cpu or cuda
jobs = 1  # runs at a time
retrain = False  # no effect here, since nothing is recorded

# %% tags=["hide-input"]
from pathlib import Path

from reprolib.book import own_report
from reprolib.book.page import show, start
from reprolib.figures import tables
from reprolib.protocol.own import CheckedData
from reprolib.protocol.predictions import predictions_table, write_predictions

data = {"nodes": nodes, "edges": edges, "tu": tu, "smiles": smiles, "target": target}
options = {"columns": columns, "ignore": ignore, "methods": methods, "predictions": predictions}
compute = start(**data, **options, seeds=seeds, device=device, jobs=jobs, retrain=retrain)

# %% [markdown]
# ## An example to copy
#
# Without files of yours, the report is on Zachary's karate club, which split between its instructor and
# its officers. The task is to say which side each member took. Here are some lines of
# {download}`nodes.csv <../data/example/nodes.csv>`. A row with an empty label is one to predict, and any
# further columns would be features.
#
# ```{literalinclude} ../data/example/nodes.csv
# :language: text
# :lines: 1-2,9-12
# ```
#
# In {download}`edges.csv <../data/example/edges.csv>`, a weight counts the settings in which two members met.
#
# ```{literalinclude} ../data/example/edges.csv
# :language: text
# :lines: 1-4
# ```
#
# ## The data
#
# Check first that the files were read as you meant them.

# %% tags=["hide-input"]
files = own_report.requested(**data, columns=columns, ignore=ignore, predictions=predictions)
own = files.read()
checked = CheckedData(own.data, own.name)
tables.table(own_report.facts(files, own, checked), "What was read.")

# %% tags=["hide-input", "remove-output"]
show("shape", own_report.draw_shape(checked))

# %% [markdown]
# ```{glue:figure} shape
# :name: fig-your-graph-shape
# :alt: Two histograms, of the nodes' degrees and of the sizes of the connected components.
#
# The degrees, and the sizes of the components. Look for hubs, which make a sum over neighbours
# erratic, and for many small components, whose nodes have little to hear from.
# ```
#
# For one graph, the table gives the **homophily**: the share of the edges between labelled nodes that
# join two of one class. Set it beside the share that chance would give. Well above that, averaging
# over neighbours should help. Near it or below, expect the model without a graph to be hard to beat,
# as {doc}`comparison` finds.
#
# ## The methods
#
# All are trained now, with their defaults, on the same splits. The *majority* baseline always
# predicts the commonest class or, for a measurement, the mean. *No graph* is a network that sees the features and
# no edge.

# %% tags=["hide-input"]
contest = own_report.Contest(checked, methods, seeds, compute)
tables.table(contest.results(), contest.caption)

# %% tags=["hide-input", "remove-output"]
show("scores", contest.draw())

# %% [markdown]
# ```{glue:figure} scores
# :name: fig-your-graph-scores
# :alt: The test score of every run of each method and baseline, with a mark at each mean.
#
# Each dot is a run, and each bar a mean. A method earns its graph only if it is clear of both baselines.
# ```
#
# Read small gaps with care. The example has so few test nodes that even a perfect score has a wide
# interval. And the best of many test scores is an overestimate, so the method below is chosen on *validation*.
#
# ## The predictions

# %% tags=["hide-input"]
predicted = predictions_table(contest.chosen, own)
if predictions:
    write_predictions(predicted, Path(predictions))
unknown = own_report.unlabelled(predicted, own, checked)
which = "The first rows without a label" if len(unknown) else "No label is missing. The first rows"
shown = (unknown if len(unknown) else predicted).head(10)
tables.table(
    shown.astype(str), f"{which}, by the mean of the runs of {contest.name(contest.chosen)}."
)

# %% [markdown]
# Set `predictions` to a file's name to keep all the rows. A confidence is the network's own
# probability, which is not calibrated, and rows that were trained on are predicted too well.
