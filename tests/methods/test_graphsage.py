import math

import pytest
import torch
from helpers import dense_adjacency, lively, random_graph
from torch.nn.functional import normalize
from torch.testing import assert_close
from torch_geometric.nn import SAGEConv as PygSAGEConv

from reprolib import ReprolibError
from reprolib.figures.graphs import undirected
from reprolib.graph import Sampler, adjacency, sample_blocks
from reprolib.methods import GraphSAGE, SAGEConv
from reprolib.methods.graphsage import AGGREGATORS, proximity_loss


def plain_aggregate(layer, name, x, own, neighbours):
    if name == "pool":
        return layer.aggregate.dense(x[neighbours]).relu().amax(dim=0)
    if name == "lstm":
        return layer.aggregate.lstm(x[neighbours])[0][-1]
    return x[neighbours + [own] * (name == "gcn")].mean(dim=0)


@pytest.mark.parametrize("name", AGGREGATORS)
@pytest.mark.parametrize("separate", [False, True])
def test_the_layer_agrees_with_a_loop_over_nodes(name, separate):
    layer, (x, edge_index) = lively(SAGEConv(3, 5, name, separate)).eval(), random_graph(0, 12)
    lists = [row.nonzero().flatten().tolist() for row in dense_adjacency(edge_index, 12)]
    heard = [plain_aggregate(layer, name, x, i, others or [i]) for i, others in enumerate(lists)]
    expected = torch.stack(heard) @ layer.others
    if name != "gcn":
        kept = x @ layer.own
        expected = torch.cat([kept, expected], dim=1) if separate else kept + expected
    assert expected.shape == (12, 5)
    assert_close(layer(x, edge_index), expected)


def test_mean_and_gcn_by_hand():
    x, path = torch.tensor([[3.0], [0], [9]]), undirected([(0, 1), (1, 2)])
    mean, gcn = SAGEConv(1, 2, "mean", separate=True), SAGEConv(1, 1, "gcn")
    for weight in (mean.own, mean.others, gcn.others):
        weight.data.fill_(1)
    assert mean(x, path).tolist() == [[3, 0], [0, 6], [9, 0]]
    assert gcn(x, path).flatten().tolist() == [1.5, 4, 4.5]


def test_the_mean_is_torch_geometrics_except_at_an_isolated_node():
    ours, (x, edge_index) = lively(SAGEConv(3, 4)), random_graph(0, directed=True)
    theirs = PygSAGEConv(3, 4, bias=False).double()
    theirs.lin_l.weight.data, theirs.lin_r.weight.data = ours.others.T, ours.own.T
    listeners = edge_index[1].unique()
    assert_close(ours(x, edge_index)[listeners], theirs(x, edge_index)[listeners])


def test_algorithm_1_normalises_every_layer_and_the_released_code_only_the_last():
    x, edge_index = random_graph(0)
    paper, code = (lively(GraphSAGE(3, 2, 6, as_released=flag)) for flag in (False, True))
    hidden = normalize(paper.convs[0](x, edge_index).relu())
    assert_close(paper.embed(x, edge_index), normalize(paper.convs[1](hidden, edge_index).relu()))
    hidden = code.convs[0](x, edge_index).relu()
    assert_close(code.embed(x, edge_index), normalize(code.convs[1](hidden, edge_index)))


@pytest.mark.parametrize("name", ["mean", "pool"])
def test_large_samples_approach_the_whole_neighbourhood(name):
    model, (x, edge_index) = lively(GraphSAGE(3, 2, 6, aggregator=name)), random_graph(0)
    targets = torch.tensor([4, 8, 0, 4])
    nodes, blocks = sample_blocks(Sampler(adjacency(edge_index, 9)), targets, [4000, 4000])
    assert_close(model(x[nodes], blocks), model(x, edge_index)[targets], atol=0.03, rtol=0)


def test_the_lstm_sees_its_neighbours_shuffled_in_training():
    layer, (x, edge_index) = lively(SAGEConv(3, 4, "lstm")), random_graph(0)
    assert not torch.allclose(layer(x, edge_index), layer(x, edge_index))


def test_the_unsupervised_loss_by_hand():
    east, north = torch.tensor([[1.0, 0]]), torch.tensor([[0.0, 1]])
    loss = proximity_loss(east, east, torch.cat([north, -east]))
    assert loss.item() == pytest.approx(2 * math.log(1 + math.exp(-1)) + math.log(2))


def test_bad_arguments_are_named():
    with pytest.raises(ReprolibError, match="pool"):
        SAGEConv(3, 2, "max")
    with pytest.raises(ReprolibError, match="at least one layer"):
        GraphSAGE(3, 2, layers=0)
