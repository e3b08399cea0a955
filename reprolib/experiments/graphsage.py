"""GraphSAGE: training on sampled neighbourhoods, with labels and without."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, Self

import torch
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.utils import index_to_mask

from reprolib.baselines.linear import sgd_logits
from reprolib.datasets import load
from reprolib.datasets.registry import SOURCES
from reprolib.datasets.splits import GraphwiseSplit, NodeSplit, Split, make_split, shuffled
from reprolib.experiments import inductive
from reprolib.experiments.nodes import NodeSettings
from reprolib.graph import Sampler, adjacency, sample_blocks
from reprolib.methods.graphsage import Aggregator, GraphSAGE, proximity_loss
from reprolib.study.experiment import Outcome, Predictions
from reprolib.study.settings import Settings, setting
from reprolib.training.seeds import generator
from reprolib.training.trace import Trace

SageSplit = Literal[GraphwiseSplit, NodeSplit]

WALK_STEPS = 4
NEGATIVES = 20
CLIP = 5


@dataclass(frozen=True)
class SageRecipe(Settings):
    split: SageSplit = setting("by-graph", "paper", "how nodes are split")
    aggregator: Aggregator = setting("mean", "paper", "how neighbours are combined")
    hidden: int = setting(256, "paper", "width of each layer", 2)
    layers: int = setting(2, "paper", "layers", 1, 4)
    near: int = setting(10, "paper", "neighbours that a target draws", 1)
    far: int = setting(25, "paper", "neighbours drawn in each earlier layer", 1)
    as_released: bool = setting(True, "authors' code", "their layer, and not Algorithm 1's")
    inductive: bool = setting(True, "paper", "hide validation and test nodes in training")
    supervised: bool = setting(True, "paper", "train on the labels, or on random walks")
    batch_size: int = setting(512, "paper", "nodes, or pairs of nodes, in a step", 1)
    learning_rate: float = setting(0.01, "authors' code", "Adam's rate", 1e-10)
    epochs: int = setting(10, "paper", "epochs with labels; the last weights are tested", 1)
    steps: int = setting(170, "ours", "steps without labels", 0)

    @classmethod
    def for_dataset(cls, name: str) -> Self:
        if SOURCES[name].task == "labels":
            return cls(name)
        # All the labelled nodes of a citation network fit in one batch, so an epoch is one step.
        return cls(name, NodeSettings.for_dataset(name).split, epochs=30)


class Training:
    """One minibatch at a time, on the device of ``data``."""

    def __init__(self, recipe: SageRecipe, data: Data, split: Split, seed: int) -> None:
        self.recipe, self.x, self.labels, self.train = recipe, data.x, data.y, split.train
        self.sizes = [*[recipe.far] * (recipe.layers - 1), recipe.near]
        self.whole = self.seen = Sampler(adjacency(data.edge_index, data.num_nodes))
        self.visible = torch.ones_like(self.whole.degrees, dtype=torch.bool)
        if recipe.inductive:
            hidden = index_to_mask(torch.cat(split[1:]), data.num_nodes)
            self.visible = data.train_mask if "graph" in data else ~hidden
            among_visible = data.edge_index[:, self.visible[data.edge_index].all(dim=0)]
            self.seen = Sampler(adjacency(among_visible, data.num_nodes))
        shape = data.num_features, inductive.outputs(data.y), recipe.hidden, recipe.layers
        self.model = GraphSAGE(*shape, recipe.aggregator, recipe.as_released)
        self.model.reset_parameters(generator(seed, "weights"))
        weights = self.model.to(data.x).parameters()
        self.optimiser = torch.optim.Adam(weights, recipe.learning_rate, fused=True)
        self.random = generator(seed, "training", data.x.device)

    def embed(self, nodes: Tensor, graph: Sampler) -> Tensor:
        inputs, blocks = sample_blocks(graph, nodes, self.sizes, self.random)
        return self.model.embed(self.x.index_select(0, inputs), blocks)

    def supervised_losses(self) -> Iterator[Tensor]:
        """One epoch's, each computed when it is asked for."""
        for batch in shuffled(self.train, self.random).split(self.recipe.batch_size):
            logits = self.model.classify(self.embed(batch, self.seen))
            yield inductive.supervised_loss(logits, self.labels[batch])

    def unsupervised_losses(self) -> Iterator[Tensor]:
        size, noise = self.recipe.batch_size, self.visible * self.seen.degrees**0.75
        for _ in range(self.recipe.steps):
            starts = self.visible.float().multinomial(size, True, generator=self.random)
            walks = self.seen.walks(starts, WALK_STEPS, self.random)
            # The starts are in random order, so taking the lengths in turn picks them at random.
            turns = torch.arange(size, device=starts.device)
            ends = walks[turns, 1 + turns % WALK_STEPS]
            starts, ends = starts[ends != starts], ends[ends != starts]
            if not len(starts):
                continue
            negatives = noise.multinomial(NEGATIVES, True, generator=self.random)
            z = self.embed(torch.cat([starts, ends, negatives]), self.seen)
            yield proximity_loss(*z.split([len(starts), len(ends), NEGATIVES]))

    def losses(self) -> Iterator[Tensor]:
        if not self.recipe.supervised:
            return self.unsupervised_losses()
        return (loss for _ in range(self.recipe.epochs) for loss in self.supervised_losses())

    def step(self, loss: Tensor, trace: Trace | None = None) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        if trace is not None:
            trace.add(loss, self.model)
        torch.nn.utils.clip_grad_value_(self.model.parameters(), CLIP)
        self.optimiser.step()

    @torch.no_grad()
    def embeddings(self, nodes: Tensor, graph: Sampler) -> Tensor:
        # Consecutive nodes share most of their neighbours, so large batches save work.
        return torch.cat([self.embed(batch, graph) for batch in nodes.split(4096)])

    def classifier(self, seed: int) -> Callable[[Tensor], Tensor]:
        """The network's own or, if it has seen no label, one fitted now to its embeddings."""
        if self.recipe.supervised:
            return lambda z: self.model.classify(z).detach()
        return sgd_logits(self.embeddings(self.train, self.seen), self.labels[self.train], seed)


def run(recipe: SageRecipe, seed: int, device: str) -> Outcome:
    data = load(recipe.dataset)
    split = make_split(recipe.split, data, generator(seed, "split")).to(device)
    training, steps = Training(recipe, data.to(device), split, seed), 0
    # Processor time, which another process on the same core does not lengthen.
    start = time.process_time()
    for loss in training.losses():
        training.step(loss)
        steps += 1
    seconds, classify = time.process_time() - start, training.classifier(seed)
    test, validation = (
        classify(training.embeddings(nodes, training.whole))
        for nodes in (split.test, split.validation)
    )
    scores = {
        inductive.metric(data.y): inductive.score(test, data.y[split.test]),
        "validation": inductive.score(validation, data.y[split.validation]),
    }
    tested = Predictions.of(test, split.test) if data.y.dim() == 1 else None
    extras = {"test_size": len(split.test), "step_ms": round(1000 * seconds / max(steps, 1), 1)}
    return Outcome(scores, recipe.epochs if recipe.supervised else 0, extras, tested)


def probe(recipe: SageRecipe) -> Trace:
    (data, split), trace = inductive.small_multilabel_problem(recipe.dataset), Trace()
    training = Training(recipe.changed({"batch_size": 8, "steps": 3}), data, split, 0)
    for loss in islice(training.losses(), 3):
        training.step(loss, trace)
    return trace
