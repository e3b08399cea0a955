# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Data sets
#
# A name selects data, not a split. Case does not matter, and `_` may stand for `-`.

# %% tags=["remove-input", "remove-stderr"]
import pandas as pd

from reprolib.datasets.files import files_of
from reprolib.datasets.registry import SOURCES
from reprolib.figures.tables import table

rows = [
    (name, source.task, "fetched" if files_of(name)[0].url else "bundled", source.credit)
    for name, source in SOURCES.items()
]
table(
    pd.DataFrame(rows, columns=["Name", "Of", "Copy", "Made by"]),
    "The data sets, and whom to cite.",
)

# %% [markdown]
# `cora-linqs` is the original Cora, which DCNN's authors used. `cora` is the same network in
# another row order, with the Planetoid split. The folds for `--split errica` are fetched from the
# repository of {cite:t}`errica2020`, which is under GPL-3.0.
#
# ## Bundled
#
# ```{include} ../../data/README.md
# :start-after: "## Bundled data"
# ```
#
# ## Fetched
#
# The others are downloaded on first use, from URLs in
# `reprolib/datasets/files.csv`. All but PPI's and 20NEWS's are pinned to a commit, and several are third parties' copies. Every file is checked by
# its sha256 before it is parsed, so half a download or an error page is never read as data.
#
# | Variable | Effect |
# |---|---|
# | `REPROLIB_CACHE` | where downloads, parsed molecules, receptive fields, eigenvectors, superpixels and unfinished studies are kept; the default is `~/.cache/reprolib`; if it is read-only, the work is done again each time |
# | `REPROLIB_MIRROR` | a folder to take the files from, laid out like the cache; no request is made |
#
# A download is tried five times. If it fails, the message gives the file's URL and where to save it by hand.
#
# ## How the files are read
#
# - Citation networks are made undirected. Repeated links count once, and loops are kept.
# - `chameleon-filtered`, `squirrel-filtered`, `actor`, `minesweeper` and `tolokers` are made undirected too. Their masks have a column for each of ten published splits.
#   The last two have a rare class, and are usually scored with `--metric auc`.
# - Citeseer has 15 nodes without features or a label. They keep their edges, and are in no random
#   split.
# - `nell` has Planetoid's 105 training labels and 969 test labels, but not its validation labels. Each of its 55,864 relation nodes gets a feature of its own,
#   so the features are a sparse tensor, and only `gcn` and `dgcn` take it, by their papers' protocols.
# - `20news` counts the 10,000 commonest words of each message, cleaned as for {doc}`ChebNet <../chebnet>`. Our runs used a repacked copy of its archive,
#   which is read from `newsgroups/20news-bydate-repacked.tar.gz` if the original is absent. We have not run on the original.
# - `dd`, `collab` and `reddit-binary` are a third party's copies, in the text format of DGCNN. `collab` has 12 million edges, and its first run takes 7 GB and nine minutes.
# - In a set of graphs, the features are the one-hot node labels, or a constant if there are none.
#   The continuous attributes of ENZYMES and PROTEINS are not used. Isolated nodes are kept, and
#   IMDB's doubled edges count once.
# - `ptc` is the copy of the DCNN and PATCHY-SAN papers, with hydrogens and without types of bonds. `ptc-mr` has the same molecules the other way round.
# - *Molecules* have one measurement each, and *assays* several yes-or-no labels, some of them missing.
#   A row that RDKit cannot read is left out with its labels, and `train` names it.
# - An atom has 69 features: its element, degree, hydrogens, implicit valence and aromaticity, which are
#   Neural FP's 62, and then its charge, radical electrons and hybridisation. A bond has six: single, double,
#   triple, aromatic, conjugated, and in a ring.
# - `esol` is Delaney's cleaned file of 1,128 rows. `cep` is the first 20,000 rows of its file, as in the Neural FP paper.
# - MNIST's pixels are scaled to [0, 1]. `mnist-5k` has 500 images of each digit, of which we set 100
#   aside for testing. Its scores cannot be set beside published ones.
# - PPI's 24 tissues are one graph of many components, with 121 yes-or-no labels a node. See below.
# - A Bitcoin rating is a directed edge, whose class is its sign. Its size and time are not used.
#
# ## Two copies of PPI
#
# A download gives you the archive that DGL distributes. We have not run on it: its checksum is a third
# party's record. Our runs used a copy that was rebuilt from the public sources, in the same layout and with the same
# nodes, edges, features and split. It lacks the labels of 684 of the 56,944 nodes, or 1.2%. Those nodes
# pass messages, and are left out of the loss and the score. It also numbers stray components otherwise: each is in its own tissue, where the original puts them in the first graph of their split.
# The record's checksum says which copy a run used. The
# rebuilt one is read from `ppi/ppi-rebuilt.zip` in the cache or mirror, and only if `ppi/ppi.zip` is absent.
