import numpy as np
import torch
from torch_geometric.data import Data

from reprolib.baselines.wl_kernel import subtree_features, wl_kernels
from reprolib.datasets import load
from reprolib.figures.graphs import undirected


def test_a_path_and_a_star_by_hand():
    edges = undirected([(0, 1), (1, 2), (2, 3), (4, 5), (4, 6), (4, 7)])
    data = Data(x=torch.ones(8, 1), edge_index=edges, batch=torch.arange(8) // 4)
    unrefined, by_degree = wl_kernels(data, np.array([0]), [0, 1])
    # The counts of all nodes, then of degrees 1, 2 and 3, are (4, 2, 2, 0) and (4, 3, 0, 1).
    np.testing.assert_allclose(unrefined, [[1], [1]])
    np.testing.assert_allclose(by_degree, [[1], [22 / np.sqrt(24 * 26)]])
    (raw,) = wl_kernels(data, np.array([0]), [1], normalised=False)
    np.testing.assert_allclose(raw, [[24], [22]])


def test_the_products_of_subtree_features_are_the_kernel():
    data = load("mutag")
    (kernel,), (_, rows) = wl_kernels(data, np.arange(188), [3]), subtree_features(data, 3)
    np.testing.assert_allclose((rows @ rows.T).toarray(), kernel)


def test_the_names_that_saved_models_keep_are_splitmix64s():
    alone = Data(
        x=torch.zeros(1, 1), edge_index=torch.zeros(2, 0).long(), batch=torch.zeros(1).long()
    )
    # The generator's first output from the seed 0.
    assert subtree_features(alone, 0)[0].view(np.uint64).tolist() == [0xE220A8397B1DCDAF]


def test_the_names_after_a_round_are_those_that_saved_models_have():
    x = torch.tensor([[1.0, -0.0], [0.5, 2.0]])
    pair = Data(x=x, edge_index=undirected([(0, 1)]), batch=torch.zeros(2).long())
    assert subtree_features(pair, 1)[0].tolist() == [
        -2021608224008664728,
        -1311731322583932085,
        -140971705074713331,
        3348556533475146504,
    ]
