import torch
from helpers import dense_adjacency, random_graph
from torch_geometric.utils import to_undirected

from reprolib.graph import Sampler, adjacency, sample_blocks


def test_the_targets_draw_the_last_size_and_every_row_is_a_true_neighbour():
    _, edge_index = random_graph(0, nodes=40)
    a, targets = dense_adjacency(edge_index, 40), torch.tensor([5, 1, 5])
    nodes, blocks = sample_blocks(Sampler(adjacency(edge_index, 40)), targets, [4, 2])
    assert [block.tables[0].size(1) for block in blocks] == [4, 2]
    for own, (table,), _ in blocks:
        assert len(nodes.unique()) == len(nodes)
        assert a[nodes[own, None], nodes[table]].all()
        nodes = nodes[own]
    assert torch.equal(nodes, targets)


def test_a_hub_does_not_enlarge_the_sample():
    star = to_undirected(torch.stack([torch.zeros(50_000).long(), torch.arange(1, 50_001)]))
    nodes, _ = sample_blocks(Sampler(adjacency(star, 50_001)), torch.tensor([0, 1]), [25, 10])
    assert 25 < len(nodes) <= 2 * 11 * 26
