"""Graphs on a vocabulary. They are made from the training documents alone."""

import scipy.sparse
import torch
from torch_geometric.data import Data
from torch_geometric.utils import remove_self_loops, to_undirected

from reprolib.errors import ReprolibError
from reprolib.graph import SparseMatrix, adjacency
from reprolib.graph.neighbours import cosine_graph
from reprolib.seeds import generator

NEIGHBOURS = 16
# The paper's graph has 132,834 edges on 10,000 words.
EDGES_A_WORD = 13.2834


def word2vec(data: Data, seed: int) -> SparseMatrix:
    """Words are near if they stand between the same words."""
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise ReprolibError(
            "The graph word2vec needs gensim: pip install gensim. The graph bag-of-words does not."
        ) from None
    # A second worker would make the result depend on the threads' timing.
    model = Word2Vec([text.split() for text in data.texts], vector_size=100, seed=seed, workers=1)
    return cosine_graph(model.wv[data.words].astype(float), NEIGHBOURS)


def bag_of_words(data: Data, seed: int) -> SparseMatrix:
    """Words are near if they occur in the same documents."""
    return cosine_graph(as_scipy(data)[~data.test_mask.numpy()].T.tocsr(), NEIGHBOURS)


def random(data: Data, seed: int) -> SparseMatrix:
    words = len(data.words)
    ends = torch.randint(words, (2, round(EDGES_A_WORD * words)), generator=generator(seed, "data"))
    return adjacency(to_undirected(remove_self_loops(ends)[0]), words, dtype=torch.float64)


def no_edges(data: Data, seed: int) -> SparseMatrix:
    return adjacency(torch.zeros(2, 0, dtype=torch.long), len(data.words), dtype=torch.float64)


def as_scipy(data: Data) -> scipy.sparse.csr_array:
    x = data.x.coalesce()
    return scipy.sparse.csr_array((x.values().double().numpy(), x.indices().int().numpy()), x.shape)


GRAPHS = {"word2vec": word2vec, "bag-of-words": bag_of_words, "random": random, "none": no_edges}
