import pytest
import torch
from helpers import lively, random_graph
from torch.nn.functional import conv1d, pad
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.figures.graphs import undirected
from reprolib.methods import PatchyConv


def test_a_path_by_hand():
    conv = PatchyConv(1, 1, width=4, size=4)
    conv.nodes.weight.data, conv.nodes.bias.data = (
        torch.tensor([[1000.0, 100, 10, 1]]),
        torch.zeros(1),
    )
    z = conv(torch.tensor([[1.0], [2], [3]]), undirected([(0, 1), (1, 2)]))
    assert z.flatten().tolist() == [2310, 3210, 1230, 0]


def test_it_is_the_papers_two_strided_convolutions():
    conv, (x, edge_index) = lively(PatchyConv(3, 5, 11, 4, edge_channels=2)), random_graph(0)
    edge_attr = x[edge_index].sum(dim=0)[:, :2]
    nodes, edges = conv.fields(x, edge_index, edge_attr)

    def strided(attributes, index, linear):
        line = pad(attributes, (0, 0, 0, 1))[index.flatten()].T
        kernel = linear.weight.unflatten(1, (-1, len(line))).mT
        return conv1d(line, kernel, linear.bias, stride=kernel.size(2)).T

    expected = torch.cat([strided(x, nodes, conv.nodes), strided(edge_attr, edges, conv.edges)], 1)
    assert_close(conv(x, edge_index, edge_attr)[0], expected)


def test_rounding_in_an_attribute_can_reorder_a_field():
    conv, star = lively(PatchyConv(2, 1, width=1, size=3)), undirected([(0, 1), (0, 2)])
    x = torch.tensor([[0, 0], [0.3, 1], [0.3, 2]], dtype=torch.float64)
    nudged = x.clone()
    nudged[1, 0] = 0.1 + 0.2
    assert (conv(x, star) - conv(nudged, star)).abs() > 0.01


@pytest.mark.parametrize("options", [{"stride": 0}, {"labelling": "x"}, {"edge_channels": 2}])
def test_bad_options_are_refused(options):
    with pytest.raises(ReprolibError):
        PatchyConv(3, 2, 4, **options).double()(*random_graph(0))


def test_labels_stand_for_their_one_hot_rows():
    labels, conv = torch.randint(3, (9,)), lively(PatchyConv(3, 2, width=10, size=4))
    x = torch.eye(3).double()[labels]
    fields = conv.fields(x, random_graph(0)[1])
    assert_close(conv(labels, fields), conv(x, fields))
