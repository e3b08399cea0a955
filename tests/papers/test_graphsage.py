import pytest
import torch
from helpers import random_graph, require
from torch.testing import assert_close

from reprolib import ReprolibError
from reprolib.datasets import load
from reprolib.datasets.splits import Split, make_split
from reprolib.figures.graphs import undirected
from reprolib.graph import adjacency
from reprolib.methods.graphsage import AGGREGATORS, GraphSAGE
from reprolib.papers.graphsage.lists import FixedLists
from reprolib.papers.graphsage.protocols import PPI_BASELINE, SAGE_NODES
from reprolib.training import trace
from reprolib.training.loop import run, train

SMALL = SAGE_NODES("cora-linqs").override({"hidden": 16, "near": 3, "far": 3})
BRIEF = SMALL.override(epochs=2, steps=4, batch_size=64)


def weights_after_training(config, data, split):
    model = train(config, config.problem_on(data, split), 0).model
    return torch.cat([weight.flatten() for weight in model.parameters()])


@pytest.mark.parametrize("change", [{}, {"supervised": False}, {"sampler": "lists"}], ids=str)
def test_training_reads_nothing_of_a_validation_or_test_node(change):
    data, config = load("cora-linqs"), BRIEF.override(change)
    split = make_split(config.split, data, 0)
    honest = weights_after_training(config, data, split)
    data.x[torch.cat(split[1:])], data.y[torch.cat(split[1:])] = torch.nan, 0
    assert torch.equal(weights_after_training(config, data, split), honest)
    with pytest.raises(ReprolibError, match="nan"):
        weights_after_training(config.override(inductive=False), data, split)


def test_no_test_graph_of_ppi_is_seen_in_training():
    require("ppi")
    data = load("ppi")
    split = make_split("by-graph", data, 0)
    assert not torch.isin(data.graph[split.train], data.graph[~data.train_mask]).any()
    data.x[~data.train_mask] = data.y[~data.train_mask] = torch.nan
    for supervised in (True, False):
        config = BRIEF.override(supervised=supervised, batch_size=20_000, epochs=1, steps=2)
        assert weights_after_training(config, data, split).isfinite().all()


def test_unsupervised_training_reads_no_label_and_lowers_its_loss():
    data, config = load("cora-linqs"), BRIEF.override(supervised=False, steps=40)
    split = make_split(config.split, data, 0)
    first = weights_after_training(config, data, split)
    data.y = data.y.roll(1)
    assert torch.equal(first, weights_after_training(config, data, split))
    losses = trace(config, config.problem_on(data, split))[::2]
    assert sum(losses[-10:]) < sum(losses[:10])


def test_a_batch_whose_walks_all_return_is_skipped():
    data = load("cora-linqs").subgraph(torch.arange(30))
    data.edge_index, split = data.edge_index[:, :0], Split(*torch.arange(30).chunk(3))
    config = BRIEF.override(supervised=False)
    assert trace(config, config.problem_on(data, split)) == []


@pytest.mark.parametrize("aggregator", AGGREGATORS)
def test_every_aggregator_learns(aggregator):
    config = SMALL.override(aggregator=aggregator, epochs=15)
    assert run(config, 0, "cpu").scores["accuracy"] > 50


def test_predicting_every_label_scores_what_the_formula_says():
    require("ppi")
    data = load("ppi")
    share = data.y[make_split("by-graph", data, 0).test].mean().item()
    config = PPI_BASELINE("ppi", baseline="all-positive")
    score = run(config, 0, "cpu").scores["micro_f1"]
    assert score == pytest.approx(200 * share / (1 + share))


def test_a_fixed_list_cuts_a_hub_repeats_a_leaf_and_points_a_lone_node_at_the_zero_row():
    star = undirected([(0, leaf) for leaf in range(1, 201)])
    lists = FixedLists(adjacency(star, 202), torch.zeros(203, 1), 100, torch.Generator()).lists
    assert len(lists[0].unique()) == 100
    assert 1 <= lists[0].min() <= lists[0].max() <= 200
    assert lists[1:201].unique().tolist() == [0]
    assert lists[201:].unique().tolist() == [202]


@pytest.mark.parametrize("aggregator", AGGREGATORS)
def test_merging_repeats_and_equal_features_gives_the_embeddings_of_the_whole_tree(aggregator):
    x, edge_index = random_graph(0)
    x, targets = torch.cat([x, x.new_zeros(1, 3)]), torch.tensor([0, 8, 3, 0])
    x[[2, 5]] = x[[1, 3]]
    fixed = FixedLists(adjacency(edge_index, 9), x, 20, torch.Generator())
    model = GraphSAGE(3, 2, 4, aggregator=aggregator).double()
    inputs, blocks = fixed.blocks(targets, [5, 3], torch.Generator())

    def layer(conv, own, neighbours):
        rows = torch.arange(len(own))
        table = len(own) + torch.arange(len(neighbours)).view(len(own), -1)
        return conv(torch.cat([own, neighbours]), blocks[0]._make([rows, [table], rows]))

    random, (first, second) = torch.Generator(), model.convs
    near = fixed.lists[targets][:, torch.randperm(20, generator=random)[:3]].flatten()
    far = fixed.lists[near][:, torch.randperm(20, generator=random)[:5]].flatten()
    hidden = layer(first, x[targets], x[near]).relu(), layer(first, x[near], x[far]).relu()
    expected = torch.nn.functional.normalize(layer(second, *hidden))
    assert len(x[inputs].unique(dim=0)) == len(inputs)
    assert_close(model.embed(x[inputs], blocks), expected)
