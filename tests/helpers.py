from contextlib import contextmanager

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves
from torch_geometric.utils import to_undirected

from reprolib.benchmark.catalogue import experiments
from reprolib.datasets.files import is_present
from reprolib.papers.neural_fp.protocols import FINGERPRINT_BASELINE
from reprolib.study import run_checks

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


# Runs each of its arguments as a command, since a start takes longer than most of them.
COMMANDS = """
import shlex, sys
from reprolib.cli import main
for line in sys.argv[1:]:
    sys.argv[1:] = shlex.split(line)
    try:
        main()
    except SystemExit as stop:
        print("\\nstatus:", stop.code)
"""


def require(*datasets):
    for name in datasets:
        if not is_present(name):
            pytest.skip(f"{name} is not bundled; set REPROLIB_MIRROR to test it")


def assert_executed(path):
    """With an address, the build adds a cell that installs the package, which it does not run."""
    import nbformat  # A GPU host does without it.

    cells = nbformat.read(path, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert all(cell.execution_count or "reprolib-added" in cell.metadata.tags for cell in code)
    assert any(cell.outputs for cell in code)


def random_graph(seed, nodes=9, features=3, directed=False):
    """Features and edges, in double precision. The last node is isolated."""
    random = torch.Generator().manual_seed(seed)
    pairs = torch.combinations(torch.arange(nodes - 1))
    kept = pairs[torch.rand(len(pairs), generator=random) < 0.4].T
    x = torch.randn(nodes, features, generator=random, dtype=torch.float64)
    return x, kept if directed else to_undirected(kept, num_nodes=nodes)


def dense_adjacency(edge_index, nodes, weights=None):
    a = torch.zeros(nodes, nodes, dtype=torch.float64)
    for edge, (sender, receiver) in enumerate(edge_index.T):
        a[receiver, sender] += 1 if weights is None else weights[edge]
    return a


def dense_normalized(a):
    root = a.sum(dim=1).rsqrt().nan_to_num(posinf=0)
    return root[:, None] * a * root


def dense_diffusion(a, x, hops):
    p = (a / a.sum(dim=1, keepdim=True)).nan_to_num()
    return torch.stack([p.matrix_power(j) @ x for j in range(hops + 1)], dim=1)


def lively(model):
    """Double precision, with weights large enough for the nonlinearities to matter."""
    for weight in model.double().parameters():
        torch.nn.init.normal_(weight, std=0.3)
    return model


class _RefuseMeta(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        if function is torch.tensor and isinstance(args[0], float):
            # Such as an optimiser's step count. A scalar on the CPU may meet a GPU tensor.
            kwargs = (kwargs or {}) | {"device": "cpu"}
        if any(getattr(leaf, "is_meta", False) for leaf in tree_leaves((args, kwargs))):
            raise AssertionError(f"{function} was given a tensor that was made without a device")
        return function(*args, **(kwargs or {}))


@contextmanager
def no_default_device():
    """On a CPU, catch the tensors that would be on the wrong device on a GPU.

    They land on ``meta``, which indexing and matmul would let through without the mode.
    """
    with torch.device("meta"), _RefuseMeta():
        yield


def brief_configs():
    """The configs of the run checks that take gradient steps, cut to a few epochs."""
    limits = {"epochs": 4, "steps": 4, "min_steps": 0}
    found = {}
    for experiment in experiments().values():
        for config, result in run_checks.stored(experiment).items():
            is_one_network = config.protocol != FINGERPRINT_BASELINE and "history" not in result
            if result["steps"] and is_one_network:
                cuts = {
                    name: min(most, config.values[name])
                    for name, most in limits.items()
                    if name in config.values
                }
                label = f"{experiment.name}-{len(found)}-{config.protocol.method}".rstrip("-")
                found[label] = config.override(cuts)
    return found
