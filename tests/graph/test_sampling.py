import torch
from helpers import dense_adjacency, random_graph
from torch.testing import assert_close

from reprolib.graph import adjacency
from reprolib.graph.sampling import Sampler


def test_draws_are_uniform_over_those_a_node_listens_to_or_else_itself():
    _, edge_index = random_graph(0, directed=True)
    a = dense_adjacency(edge_index, 9)
    a += torch.diag(a.sum(dim=1) == 0)
    drawn = Sampler(adjacency(edge_index, 9)).neighbours(torch.arange(9), 20_000)
    shares = torch.stack([row.bincount(minlength=9) for row in drawn]).double() / 20_000
    assert torch.equal(shares > 0, a > 0)
    assert_close(shares, a / a.sum(dim=1, keepdim=True), atol=0.015, rtol=0)


def test_walks_follow_the_edges_and_their_generator():
    _, edge_index = random_graph(0)
    sampler, starts = Sampler(adjacency(edge_index, 9)), edge_index[0]
    walks, again = (sampler.walks(starts, 5, torch.Generator().manual_seed(1)) for _ in range(2))
    assert torch.equal(walks, again)
    assert torch.equal(walks[:, 0], starts)
    assert dense_adjacency(edge_index, 9)[walks[:, :-1], walks[:, 1:]].all()
