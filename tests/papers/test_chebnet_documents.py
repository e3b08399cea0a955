import pytest
import torch
from torch.testing import assert_close

from reprolib.datasets import load
from reprolib.datasets.documents import clean
from reprolib.graph import SparseMatrix, scaled_laplacian
from reprolib.methods import ChebConv
from reprolib.papers.chebnet.images import initialise
from reprolib.papers.chebnet.text_networks import GC32, MAPS
from reprolib.papers.chebnet.word_graphs import GRAPHS


@pytest.mark.parametrize(
    ("graph", "shortcut"), [("random", False), ("none", False), ("none", True)]
)
def test_gc32_is_chebnets_layer_and_a_dense_one(graph, shortcut):
    data = load("sample-documents")
    x, scaled = data.x.to_dense()[:7].double(), scaled_laplacian(GRAPHS[graph](data, 0), 2)
    model = GC32(60, 3, degree=4).double()
    initialise(model, 0)
    ours = model(SparseMatrix.from_dense(x), None if shortcut else scaled)

    weights = {"weight": model.filters.weight.T[None]}
    z = torch.func.functional_call(ChebConv(1, MAPS, 4), weights, (x.T[:, :, None], scaled))
    by_word = model.weight.permute(0, 3, 1, 2).flatten(0, 1)
    plain = torch.einsum("nbm,ncm->bc", (z + model.filters.bias).relu(), by_word) + model.bias

    assert_close(ours, plain)
    parameters = list(model.parameters())
    assert_close(*(torch.autograd.grad(each.sin().sum(), parameters) for each in (ours, plain)))


@pytest.mark.parametrize("graph", ["word2vec", "bag-of-words"])
def test_a_word_graph_ignores_the_test_documents(graph):
    if graph == "word2vec":
        pytest.importorskip("gensim")
    data = load("sample-documents")
    before = GRAPHS[graph](data, 0).to_dense()
    data.x = data.x.to_dense().masked_fill(data.test_mask[:, None], 1).to_sparse()
    assert_close(GRAPHS[graph](data, 0).to_dense(), before)
    assert before.equal(before.T) and (before.count_nonzero(dim=1) >= 16).all()


def test_a_message_keeps_only_its_own_words():
    message = "From: a@b\nSubject: c\n\nAnn writes:\n> quoted\nIt's $25, R2D2!\n--\nsignature"
    assert clean(message) == "it s dollar num r num d num"
