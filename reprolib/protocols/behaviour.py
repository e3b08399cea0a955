"""What a custom model does before it is trained: whether it may train, and a digest of it."""

import hashlib
import math
import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.parameter import is_lazy

from reprolib.datasets.splits import shuffled
from reprolib.datasets.task import Task
from reprolib.errors import ReprolibError
from reprolib.graph.batching import GraphSet
from reprolib.protocols.custom import network_for
from reprolib.protocols.custom_model import CustomModel
from reprolib.protocols.custom_network import Call, CustomNetwork
from reprolib.seeds import generator, seeded_globally
from reprolib.training import Config

GRAPHS = 32
# Of random weights. Raw scores show themselves in two or three, and then the search ends.
DRAWS = 48
SCALES = (0.3, 1, 3, 10, 30, 100)
TOLERANCE = 1e-4
# No sigmoid, tanh or softmax passes this.
SQUASHED = 1 + TOLERANCE


def agree(one: Tensor, other: Tensor, tolerance: float = TOLERANCE) -> bool:
    """But for rounding, which goes by the largest value."""
    scale = one.nan_to_num(0, 0, 0).abs().max().item()
    return one.shape == other.shape and one.allclose(other.to(one), 0, tolerance * scale, True)


def check_behaviour(model: CustomModel, config: Config) -> None:
    """Refuse a model whose scores or predictions would be wrong.

    If it raises an exception here, it is left to its runs: they report it, or have a GPU it needs.
    """
    fault = None
    with _apart(), torch.no_grad(), suppress(ReprolibError):
        fault = next(_faults(model, config), None)
    if fault:
        raise ReprolibError(f"{model.name} {fault}")


def behaviour_digest(model: CustomModel, config: Config) -> str:
    """Of the seeded network's state, its outputs in both modes, and its first gradient."""
    digest, call = hashlib.sha256(), _calls(config)[-1]
    with _apart(), suppress(ReprolibError), model.blamed():
        network = _started(model, config, call)
        parts = [*network.state_dict().values(), network(*call), network.train()(*call)]
        total = (parts[-1] * torch.randn_like(parts[-1])).sum()
        gradients = torch.autograd.grad(total, _weights(network), materialize_grads=True)
        for part in (*parts, *gradients):
            digest.update(part.detach().to_dense().double().numpy().tobytes())
    return digest.hexdigest()


@contextmanager
def _apart() -> Iterator[None]:
    """Seeded, and with every global generator left as it was."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        with seeded_globally(0, "cpu"):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def _calls(config: Config) -> list[Call]:
    """The one graph. Or one of many, a batch, and a batch of the same size in another order."""
    data = config.problem(0, "cpu").data
    if "batch" not in data:
        return [Call.on_nodes(data.clone())]
    graphs, graph_set = shuffled(torch.arange(len(data.y)), generator(0, "data")), GraphSet(data)
    graphs = graphs[:GRAPHS]
    return [Call.on_graphs(graph_set, each) for each in (graphs[:1], graphs, graphs.flip(0))]


def _started(model: CustomModel, config: Config, call: Call) -> CustomNetwork:
    """After one call, which gives a lazy layer its weights."""
    with seeded_globally(0, "cpu"):
        network = network_for(model, config, call.x.size(1), config.read().task.outputs)
        network.to(call.x.dtype).eval()(*call)
    return network


def _faults(model: CustomModel, config: Config) -> Iterator[str]:
    calls = _calls(config)
    network = _started(model, config, call := calls[-1])
    initial = network(*call).clone()
    # Weights that start at zero would hide whatever comes before them.
    for weight in _weights(network):
        weight.add_(0.1 * torch.rand_like(weight))
    output = network(*call).clone()

    def is_repeated_after(history: list[Call]) -> bool:
        """By a new network with these weights, which is how a saved model predicts."""
        twin = _started(model, config, history[0])
        with suppress(ReprolibError, RuntimeError):
            twin.load_state_dict(network.state_dict())
            return agree(output, [twin(*each) for each in history][-1])
        return False

    if not all(agree(output, network(*call)) for _ in range(2)):
        yield (
            "gives different outputs for the same input in evaluation. Draw random numbers only in "
            "training, as in F.dropout(x, p, training=self.training)."
        )
    if not is_repeated_after([call]):
        yield (
            "gives other outputs when it is made again with the same seed and weights, so it could "
            "not predict. Keep what it draws at random in a buffer, with register_buffer."
        )
    if calls[1:] and not is_repeated_after(calls):
        yield (
            "gives outputs for a batch of graphs that depend on the graphs that it saw before. A "
            "layer with cached=True does that, and is only for one graph: use cached=False."
        )
    x = call.x.clone()
    with suppress(ReprolibError):
        _started(model, config, call).train()(*call)
    if not agree(x, call.x):
        yield "changes x in place, which spoils it for the next step. Use inplace=False, or a copy."
    yield from _faults_of_range(network, call, config.read().task)
    if initial.equal(output):
        yield "gives the same outputs with other weights. It must not keep them from call to call."


def _faults_of_range(network: CustomNetwork, call: Call, task: Task) -> Iterator[str]:
    """Whatever its last function is, weights of all signs and sizes show what it can return."""
    low, high, gap, finite, is_clipped = math.inf, -math.inf, 0.0, 0, False
    varies, is_wide = bool((call.x == call.x[0]).all()), False
    for scale in islice(cycle(SCALES), DRAWS):
        for weight in _weights(network):
            weight.normal_(0, scale)
        with suppress(ReprolibError):
            if not (output := network(*call)).isfinite().all():
                continue
            least, most = output.aminmax(dim=1)
            low, high = min(low, least.min().item()), max(high, most.max().item())
            gap, finite = max(gap, (most - least).max().item()), finite + 1
            varies |= bool((output != output[0]).any())
            is_clipped |= scale == SCALES[0] and bool((output == 0).any())
            # Between classes only the gaps count, so log_softmax is fine there.
            is_wide = gap > 2 * SQUASHED if task.labels else min(-low, high) > SQUASHED
            if is_wide and varies and low < 0:
                return
    if 2 * finite < DRAWS:
        return  # Too few to judge by.
    # A class whose score a ReLU has clipped gets no gradient, and may never be predicted.
    if not is_wide or (is_clipped and low == 0):
        ends = [f"below {low:.2g}"] * (low > -2) + [f"above {high:.2g}"] * (high < 2)
        yield (
            f"must return raw scores for the loss, and its outputs are never "
            f"{' or '.join(ends) or 'far apart'}. Remove the final softmax, "
            f"{'log_softmax, ' * (not task.labels)}sigmoid, ReLU or other activation."
            + " The target is standardised for training."
            * (task.kind == "regression")
        )
    if not varies:
        yield "gives every example the same output, whatever its features and its edges."


def _weights(network: CustomNetwork) -> list[Tensor]:
    """A lazy layer that is never called has none."""
    return [each for each in network.parameters() if each.requires_grad and not is_lazy(each)]
