"""What every network promises. A new method adds a line to ``CASES``."""

from collections.abc import Callable
from copy import deepcopy
from itertools import product
from typing import NamedTuple, get_args

import pytest
import torch
from helpers import lively, needs_cuda, no_default_device, random_graph
from torch.func import functional_call
from torch.testing import assert_close
from torch_geometric.utils import to_undirected

from reprolib import ReprolibError
from reprolib.graph import SparseMatrix
from reprolib.methods import (
    AGCN,
    DCNN,
    DGCN,
    GCN,
    LGCN,
    AGCNConv,
    ChebConv,
    ChebNet,
    DGCNConv,
    DiffusionConv,
    EdgeDCNN,
    GCNConv,
    GraphDCNN,
    GraphSAGE,
    LGCNConv,
    MoNet,
    NeuralFingerprint,
    NeuralFP,
    NeuralFPConv,
    PatchyConv,
    PatchySan,
    SAGEConv,
    SpectralConv,
    SpectralNetwork,
)
from reprolib.methods.dcnn_graphs import Nonlinearity, Readout
from reprolib.methods.gcn import RULES
from reprolib.methods.graphsage import AGGREGATORS


class Case(NamedTuple):
    build: Callable[[], torch.nn.Module]
    rows: str
    depends_on_batch: bool = False
    depends_on_order: bool = False
    takes_batch: bool = False


CASES = (
    {
        "spectral-free": Case(lambda: SpectralNetwork(3, 2, 4, 6, 0).eval(), "nodes", True, True),
        "spectral-smooth": Case(
            lambda: SpectralNetwork(3, 2, normalized=True).eval(), "nodes", True, True
        ),
        "chebnet": Case(lambda: ChebNet(3, 2, degree=3).eval(), "nodes", takes_batch=True),
        "chebnet-damped": Case(
            lambda: ChebNet(3, 2, degree=3, damped=True).eval(), "nodes", takes_batch=True
        ),
        "agcn": Case(lambda: AGCN(3, 2, 4).eval(), "graphs"),
        "agcn-identity": Case(lambda: AGCN(3, 2, 4, residual="identity").eval(), "graphs"),
        "neural-fp": Case(
            lambda: NeuralFP(NeuralFingerprint(3, 5, 2, 4), 2, 6).eval(), "graphs", takes_batch=True
        ),
        "neural-fp-algorithm-2": Case(
            lambda: NeuralFP(NeuralFingerprint(3, 5, 2, 4, as_released=False), 2, 0).eval(),
            "graphs",
            takes_batch=True,
        ),
        "patchy-san": Case(
            lambda: PatchySan(PatchyConv(3, 4, 12, 4), 2).eval(), "graphs", takes_batch=True
        ),
        "patchy-san-edges": Case(
            lambda: PatchySan(PatchyConv(3, 4, 5, 4, 1, 2, "betweenness"), 2).eval(),
            "graphs",
            takes_batch=True,
        ),
        "dcnn": Case(lambda: DCNN(3, 2), "nodes"),
        "dcnn-edges": Case(lambda: EdgeDCNN(3, 3, 2), "edges"),
        "dcnn-directed-edges": Case(lambda: EdgeDCNN(3, 3, 2, directed=True), "edges"),
        "dgcn": Case(lambda: DGCN(3, 2).eval(), "nodes"),
        "dgcn-as-released": Case(lambda: DGCN(3, 2, as_released=True).eval(), "nodes"),
        "lgcl": Case(lambda: LGCNConv(3, 2, k=3), "nodes"),
        "lgcn": Case(lambda: LGCN(3, 2, 4, k=3).eval(), "nodes", depends_on_batch=True),
        "lgcn-gcn-layers": Case(lambda: LGCN(3, 2, 4, layer="gcn").eval(), "nodes"),
        "monet": Case(lambda: MoNet(3, 2, 4).eval(), "nodes"),
        "monet-many-kernels": Case(
            lambda: MoNet(3, 2, 16, kernels=12, normalized=False).eval(), "nodes"
        ),
        "graphsage-algorithm-1": Case(lambda: GraphSAGE(3, 2, 12, as_released=False), "nodes"),
        "gcn-residual": Case(lambda: GCN(3, 2, 4, layers=4, residual=True).eval(), "nodes"),
    }
    | {
        f"gcn-{rule}": Case(
            lambda r=rule: GCN(3, 2, propagation=r).eval(), "nodes", "chebyshev" in rule
        )
        for rule in RULES
    }
    | {
        f"graphsage-{name}": Case(
            lambda n=name: GraphSAGE(3, 2, 6, aggregator=n).eval(),
            "nodes",
            depends_on_order=name == "lstm",
        )
        for name in AGGREGATORS
    }
    | {
        f"dcnn-{readout}-{place}": Case(
            lambda r=readout, p=place: GraphDCNN(3, 2, 2, r, p, 9), "graphs"
        )
        for readout, place in product(get_args(Readout), get_args(Nonlinearity))
    }
)


@pytest.fixture(params=CASES.values(), ids=CASES.keys())
def case(request):
    return request.param


def inputs(case, x, edge_index, batch=None):
    if case.takes_batch:
        return x, edge_index, None, batch
    extra = {"nodes": (), "graphs": (batch,), "edges": (x[edge_index[0]] * x[edge_index[1]],)}
    return x, edge_index, *extra[case.rows]


@pytest.mark.parametrize("seed", range(3))
def test_node_order_does_not_matter_unless_declared(case, seed):
    model, (x, edge_index) = lively(case.build()), random_graph(seed)
    # A star has a repeated eigenvalue, which is where a Fourier basis depends on the order.
    star = to_undirected(torch.tensor([[0, 0, 0, 0], [1, 2, 3, 4]])) + len(x)
    x, edge_index = torch.cat([x, torch.randn_like(x[:5])]), torch.cat([edge_index, star], dim=1)
    order = torch.randperm(len(x))
    expected = model(*inputs(case, x, edge_index))
    renamed = model(*inputs(case, x[order], order.argsort()[edge_index]))
    same = torch.allclose(renamed, expected[order] if case.rows == "nodes" else expected)
    assert same != case.depends_on_order


def test_a_graph_is_unaffected_by_its_batch_unless_declared(case):
    model, first, second = lively(case.build()), random_graph(0), random_graph(1, nodes=6)
    x, edge_index = torch.cat([first[0], second[0]]), torch.cat([first[1], second[1] + 9], dim=1)
    together = model(*inputs(case, x, edge_index, torch.tensor([0] * 9 + [1] * 6)))
    apart = torch.cat([model(*inputs(case, *graph)) for graph in (first, second)])
    assert torch.allclose(together, apart) != case.depends_on_batch


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("nodes", "edges"), [(3, [[0, 1], [1, 0]]), (1, [[], []])])
def test_isolated_nodes_and_zero_features_stay_finite(case, nodes, edges):
    model, x = lively(case.build()), torch.randn(nodes, 3).double()
    x[0] = 0
    output = model(*inputs(case, x, torch.tensor(edges, dtype=torch.long)))
    output.sum().backward()
    assert output.isfinite().all()
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


def test_gradients_agree_with_finite_differences(case):
    model, (x, edge_index) = lively(case.build()), random_graph(0)
    names, weights = zip(*model.named_parameters(), strict=True)

    def output(x, *weights):
        given = dict(zip(names, weights, strict=True))
        return functional_call(model, given, inputs(case, x, edge_index))

    assert torch.autograd.gradcheck(output, (x.requires_grad_(), *weights), fast_mode=True)


# Some checks are made in a layer and again in its network, so these are also tried alone.
LAYERS = {
    "SpectralConv": Case(lambda: SpectralConv(3, 2, 5, 4), "nodes"),
    "ChebConv": Case(lambda: ChebConv(3, 8, 2), "nodes"),
    "GCNConv": Case(lambda: GCNConv(3, 2), "nodes"),
    "AGCNConv": Case(lambda: AGCNConv(3, 2), "nodes"),
    "NeuralFPConv": Case(lambda: NeuralFPConv(3, 2), "nodes"),
    "DiffusionConv": Case(lambda: DiffusionConv(3), "nodes"),
    "DGCNConv": Case(lambda: LocalBranch(3, 2), "nodes"),
    "SAGEConv": Case(lambda: SAGEConv(3, 2), "nodes"),
}
with_layers = pytest.mark.parametrize("case", (CASES | LAYERS).values(), ids=CASES | LAYERS)


class LocalBranch(DGCNConv):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index)[0]


@pytest.mark.filterwarnings("ignore:Sparse CSR")
@with_layers
def test_sparse_features_give_what_dense_ones_do(case):
    model, (x, *rest) = lively(case.build()), inputs(case, *random_graph(0))
    x = x.relu()
    for sparse in (x.to_sparse(), x.to_sparse_csr(), SparseMatrix.from_dense(x)):
        assert_close(model(sparse, *rest), model(x, *rest))


@with_layers
def test_no_nodes_get_a_message_or_an_empty_graphs_output(case):
    model = case.build()
    arguments = inputs(case, torch.empty(0, 3), torch.empty(2, 0, dtype=torch.long))
    if isinstance(model, PatchySan):
        assert model(*arguments).shape == (1, 2)
    else:
        with pytest.raises(ReprolibError, match="at least one node"):
            model(*arguments)


@with_layers
def test_autocast_changes_only_the_precision(case):
    model, (x, edge_index) = case.build(), random_graph(0)
    arguments = inputs(case, x.float(), edge_index)
    with torch.autocast("cpu"):
        output = model(*arguments).float()
    assert_close(output, model(*arguments), atol=0.1, rtol=0.05)
    output.sum().backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters())


def test_a_hubs_degree_is_not_counted_in_half_precision():
    leaves, layer = torch.arange(1, 2000), GCNConv(1, 1)
    star, x = to_undirected(torch.stack([0 * leaves, leaves])), torch.ones(2000, 1)
    with torch.autocast("cpu"):
        rounded = layer(x.bfloat16(), star)
    assert_close(rounded.float(), layer(x, star), atol=0, rtol=0.02)


@pytest.mark.parametrize("name", ["SpectralConv", "ChebConv", "GCNConv"])
def test_a_compiled_layer_gives_the_same(name):
    layer, arguments = lively(LAYERS[name].build()), random_graph(0)
    assert_close(torch.compile(layer, backend="eager")(*arguments), layer(*arguments))


def test_no_tensor_is_made_without_a_device(case):
    model, arguments = lively(case.build()), inputs(case, *random_graph(0))
    expected = model(*arguments)
    with no_default_device():
        output = model(*arguments)
        output.sum().backward()
    assert_close(output, expected)


def test_the_device_check_catches_a_planted_bug():
    x = torch.ones(3, 3)
    with no_default_device(), pytest.raises(AssertionError, match="without a device"):
        x[torch.arange(2)]


@needs_cuda
def test_cuda_agrees_with_the_cpu(case):
    on_cpu, (x, edge_index) = lively(case.build()), random_graph(0)
    on_gpu = deepcopy(on_cpu).cuda()
    outputs = (
        on_cpu(*inputs(case, x, edge_index)),
        on_gpu(*inputs(case, x.cuda(), edge_index.cuda())),
    )
    for output in outputs:
        output.square().sum().backward()
    assert_close(*outputs, check_device=False)
    for ours, theirs in zip(on_cpu.parameters(), on_gpu.parameters(), strict=True):
        assert_close(ours.grad, theirs.grad, check_device=False)
