from copy import deepcopy

import networkx as nx
import pytest
import torch
from helpers import lively
from torch.testing import assert_close
from torch_geometric.data import Data

from reprolib.datasets import load
from reprolib.datasets.splits import Split
from reprolib.figures.graphs import undirected
from reprolib.graph.receptive_field import receptive_field
from reprolib.methods.gcn import RULES
from reprolib.papers.chebnet import CHEBNET_NODES
from reprolib.papers.gcn.protocols import GCN_NODES
from reprolib.papers.spectral_network import SPECTRAL_NODES
from reprolib.protocols import planetoid
from reprolib.registry import applicable
from reprolib.training.loop import fit, run, train

SPLIT = Split(torch.tensor([40, 3, 17]), torch.tensor([90, 5]), torch.tensor([60]))
QUICK = GCN_NODES("cora-linqs", "planetoid-random", epochs=60)


@pytest.fixture
def data():
    edges = undirected(list(nx.watts_strogatz_graph(200, 3, 0.1, seed=0).edges))
    return Data(x=torch.randn(201, 5).relu().double(), edge_index=edges, y=torch.arange(201) % 2)


@pytest.mark.parametrize(
    "config",
    [
        *(GCN_NODES("", propagation=r, layers=n, residual=True) for r in RULES for n in (1, 3)),
        CHEBNET_NODES("", degree=5, damped=True),
        SPECTRAL_NODES("", frequencies=30),
    ],
    ids=str,
)
def test_the_fast_path_gives_the_whole_graphs_outputs_and_gradients(data, config):
    problem = config.problem_on(data, SPLIT)
    learner = config.build(problem, 0).eval()
    model = lively(learner.model)
    cut = learner.outputs(learner.examples(SPLIT.train))
    whole = model(problem.data.x, data.edge_index)[SPLIT.train]
    assert_close(cut, whole)
    assert_close(*(torch.autograd.grad(z.square().sum(), model.parameters()) for z in (cut, whole)))


def test_the_field_on_a_path_by_hand():
    path = Data(x=torch.ones(9, 1), edge_index=undirected([(i, i + 1) for i in range(8)]))
    field = receptive_field(
        GCN_NODES.prepare(GCN_NODES(""), path).operator, torch.tensor([4]), layers=2
    )
    assert (field.nodes.tolist(), field.keep) == ([4, 3, 5, 2, 6], [3, 1])


def test_an_epoch_is_adam_with_the_weight_decay_on_the_first_layer_only(data):
    config = GCN_NODES("", dropout=0, weight_decay=0.1, epochs=3)
    problem = config.problem_on(data, SPLIT)
    learner = config.build(problem, 0)
    model, plain = learner.model, deepcopy(learner.model)
    fit(learner, config.trainer(problem))
    optimiser = torch.optim.Adam(plain.parameters(), 0.01)

    def loss(part):
        scores = plain(problem.data.x, data.edge_index)[part]
        return (
            torch.nn.functional.cross_entropy(scores, data.y[part])
            + 0.05 * plain.convs[0].weight.square().sum()
        )

    for _ in range(3):
        optimiser.zero_grad()
        loss(SPLIT.train).backward()
        optimiser.step()
    assert_close(list(model.parameters()), list(plain.parameters()))
    assert learner.measure(config.validation(learner, problem)).item() == pytest.approx(
        loss(SPLIT.validation).item()
    )


def test_similarity_is_the_mean_cosine():
    rows = torch.randn(6, 3)
    expected = torch.cosine_similarity(rows[:, None], rows[None], dim=2).mean()
    assert planetoid.similarity(rows) == pytest.approx(100 * expected.item(), abs=1e-3)


@pytest.mark.parametrize("protocol", [GCN_NODES, CHEBNET_NODES])
def test_it_learns_cora(protocol):
    config = protocol("cora-linqs").override({"epochs": 60})
    assert run(config, 0, "cpu").scores["accuracy"] > 72


@pytest.mark.parametrize(
    "config", [QUICK, applicable("nodes")["gcn"]("cora-linqs", epochs=20)], ids=["paper", "common"]
)
def test_a_fitted_model_with_its_inputs_predicts_from_the_raw_features(config):
    cora = load("cora-linqs")
    cora.x[:, 0] = 1000 + torch.randn(cora.num_nodes)
    problem = config.problem_on(cora, config.draw_split(cora, 0))
    fitted = train(config, problem, 0)
    rows, scored = config.protocol.score(config, fitted, problem).predictions
    inputs, _ = config.inputs(cora, torch.float32)
    x = inputs(config.transformed(cora), torch.float32).x
    assert_close(fitted.model(x, cora.edge_index).softmax(dim=1)[rows], scored)
    assert not torch.allclose(fitted.model(cora.x, cora.edge_index).softmax(dim=1)[rows], scored)
