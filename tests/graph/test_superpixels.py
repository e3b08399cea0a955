from itertools import pairwise

import pytest
import torch
from torch.testing import assert_close

from reprolib.datasets import load
from reprolib.graph import SparseMatrix
from reprolib.graph.coarsening import FAKE, match, match_all
from reprolib.graph.patches import polar_patches
from reprolib.graph.superpixels import segment, superpixel_levels, unions


def test_three_superpixels_by_hand():
    segments = torch.tensor([[[0, 1, 2], [0, 1, 2], [0, 1, 2]]])
    image = torch.arange(9.0).double().view(1, 3, 3)
    intensities, levels = superpixel_levels(image, segments, torch.Generator())
    assert intensities.tolist() == [[3, 4, 5]]
    assert levels[0].neighbours.tolist() == [[[0, 1, -1], [0, 1, 2], [1, 2, -1]]]
    assert levels[0].places.tolist() == [[[1, 0], [1, 1], [1, 2]]]
    finest = unions(levels, torch.tensor([0]))[0]
    u = polar_patches(finest.pattern, finest.places).coordinates
    assert_close(u[2:5], torch.tensor([[1, -torch.pi / 2], [0, 0], [1, torch.pi / 2]]))


@pytest.mark.parametrize("seed", range(3))
def test_matching_many_graphs_at_once_is_matching_each(seed):
    a = (torch.rand(6, 12, 12).double() - 0.7).relu().triu(1)
    a, order = a + a.mT, torch.randperm(12, generator=torch.Generator().manual_seed(seed))
    pairs, real = match_all(a, torch.ones(6, 12).bool(), torch.Generator().manual_seed(seed))
    for graph in range(6):
        each = match(SparseMatrix.from_dense(a[graph]), order)
        assert torch.equal(pairs[graph, real[graph]], each.where(each != FAKE, each[:, :1]))


def test_every_node_is_pooled_once_and_within_its_own_image():
    images = load("mnist-5k").x[:10].view(-1, 28, 28).double()
    segments = torch.from_numpy(segment(images.numpy(), 75, 0.33)).long()
    _, levels = superpixel_levels(images, segments, torch.Generator())
    chosen = torch.tensor([7, 2, 3])
    batch = unions(levels, chosen)
    assert batch[0].batch.bincount().tolist() == (segments[chosen].amax(dim=(1, 2)) + 1).tolist()
    for finer, coarser in pairwise(batch):
        pooled = torch.cat([row.unique() for row in coarser.children])
        assert pooled.sort().values.tolist() == list(range(len(finer.batch)))
        assert (finer.batch[coarser.children] == coarser.batch[:, None]).all()
        assert torch.equal(
            *(coarser.batch[ends] for ends in (coarser.pattern.rows, coarser.pattern.columns))
        )
