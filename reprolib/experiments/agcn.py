"""AGCN on molecules, beside ChebNet and Neural FP under the same training."""

import math
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch_geometric.data import Data

from reprolib.datasets.molecules import CHARGE
from reprolib.experiments import graph_sets
from reprolib.experiments.graph_sets import Feed, GraphSetRecipe, Schedule
from reprolib.experiments.neural_fp import BRIEF, feed_degree_groups
from reprolib.graph import PaddedGraphs
from reprolib.graph.batching import GraphSet, totals
from reprolib.graph.buckets import Buckets
from reprolib.methods import AGCN, NeuralFingerprint, NeuralFP
from reprolib.methods.agcn import Residual
from reprolib.study.experiment import Experiment, Outcome
from reprolib.study.settings import setting
from reprolib.training.seeds import generator

REGRESSION = ("esol", "freesolv", "lipophilicity")
ASSAYS = ("tox21", "clintox", "sider")
# The two small sets are cheap and noisy, so they get a second round of folds.
SMALL = REGRESSION[:2]
RUNS = {name: 10 if name in SMALL else 5 for name in (*REGRESSION, *ASSAYS)}


@dataclass(frozen=True)
class SharedRecipe(GraphSetRecipe):
    batch_size: int = setting(32, "ours", "most molecules in a minibatch", 4)
    steps: int = setting(1500, "ours", "minibatches, rounded up to whole epochs", 1)
    decay: float = setting(0.1, "ours", "factor by which the rate falls over all steps", 1e-8, 1)
    width: int = setting(64, "ours", "features of an atom in a hidden layer", 1)
    layers: int = setting(2, "ours", "graph convolutions", 1)

    def schedule(self, batches: int) -> Schedule:
        return Schedule(math.ceil(self.steps / batches), self.decay)


@dataclass(frozen=True)
class AgcnRecipe(SharedRecipe):
    degree: int = setting(2, "ours", "K", 1, 200)
    alpha: float = setting(1.0, "authors' code", "weight of the residual Laplacian", 0)
    residual: Residual = setting("learned", "paper", "how the residual Laplacian is made")

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        filters = self.degree, self.alpha, self.residual
        model = AGCN(data.num_features, outputs, self.width, self.layers, *filters)
        model.reset_parameters(random)
        return model

    def feed(self, data: Data, seed: int) -> Feed:
        graph_set = GraphSet(data)

        def feed(graphs: Tensor) -> tuple[Tensor, PaddedGraphs]:
            x, edge_index, _, batch = graph_set.take(graphs)
            return x, PaddedGraphs(x, edge_index, batch)

        return feed


@dataclass(frozen=True)
class RivalRecipe(SharedRecipe):
    """Neural FP with AGCN's widths, and twice the layers: its authors' four."""

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return self.network(data, outputs, random, self.width, 2 * self.layers)

    @staticmethod
    def network(data: Data, outputs: int, random: Generator, width: int, layers: int) -> nn.Module:
        sizes = data.num_features, 2 * width, layers, width
        model = NeuralFP(NeuralFingerprint(*sizes, data.num_edge_features), outputs)
        for name, weight in model.named_parameters():
            if "bias" in name:
                nn.init.zeros_(weight)
            else:
                inputs = weight.size(0 if name.endswith("root") else 1)
                nn.init.normal_(weight, std=inputs**-0.5, generator=random)
        return model

    def feed(self, data: Data, seed: int) -> Feed:
        return feed_degree_groups(data)


@dataclass(frozen=True)
class ChargesRecipe(SharedRecipe):
    """A linear model that knows only whether a molecule has a positive or a negative atom."""

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        model = nn.Linear(2, outputs)
        for weight in model.parameters():
            nn.init.zeros_(weight)
        return model

    def feed(self, data: Data, seed: int) -> Feed:
        charge = data.x[:, CHARGE]
        present = totals(torch.column_stack([charge, -charge]).relu(), data.batch).sign()
        return lambda graphs: (present[graphs],)


def padding_waste(sizes: Tensor) -> dict[str, float]:
    """Entries of padded n × n matrices for each real one, in random batches of the authors' 256."""
    batches = sizes[torch.randperm(len(sizes), generator=generator(0, "data"))].split(256)
    masks = [mask for each in batches for mask in Buckets(torch.repeat_interleave(each)).masks]
    padded = {
        "waste_plain": sum(len(each) * int(each.max()) ** 2 for each in batches),
        "waste_bucketed": sum(mask.numel() * mask.size(1) for mask in masks),
    }
    return {name: round(total / int(sizes.square().sum()), 2) for name, total in padded.items()}


def run(recipe: SharedRecipe, seed: int, device: str) -> Outcome:
    data, split = graph_sets.problem(recipe, seed, device)
    fitted, sizes = graph_sets.fit(recipe, data, split, seed), data.batch.bincount().cpu()
    return graph_sets.outcome(fitted, data, split, **padding_waste(sizes))


def probe(recipe: SharedRecipe) -> list[float]:
    """No assays are bundled, so their loss is probed on thresholds of the bundled target."""
    data = recipe.load()
    data.y = (data.y[:, None] > torch.tensor([-5, -2])).float()
    data.y[::3, 0] = torch.nan
    return graph_sets.probe(recipe) + graph_sets.probe(recipe, data)


TABLE = Experiment(
    "agcn_table",
    "AGCN, and the same network with α = 0, on six sets of molecules",
    run,
    {AgcnRecipe(name, alpha=alpha): runs for name, runs in RUNS.items() for alpha in (0.0, 1.0)},
    probe,
    BRIEF,
)
NEURAL_FP = replace(
    TABLE,
    name="agcn_neural_fp",
    summary="Neural FP on the same folds, with the same training",
    plan={RivalRecipe(name): runs for name, runs in RUNS.items()},
)
CHARGES = replace(
    TABLE,
    name="agcn_charges",
    summary="What the presence of charged atoms alone tells about the assays",
    plan={ChargesRecipe(name): RUNS[name] for name in ASSAYS},
)
CONTROLS: list[dict[str, Any]] = [{"residual": "frozen"}, {"residual": "identity"}]
ABLATION = replace(
    TABLE,
    name="agcn_ablation",
    summary="A frozen random metric, and the identity for the residual Laplacian",
    plan={AgcnRecipe(name, **control): RUNS[name] for name in SMALL for control in CONTROLS},
)
