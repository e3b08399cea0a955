"""DCNN on edges, which its paper defines and does not run. The whole protocol is ours."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor
from torch_geometric.data import Data

from reprolib.baselines.linear import converged_logistic
from reprolib.datasets.splits import Split
from reprolib.methods import EdgeDCNN
from reprolib.papers.dcnn.hinge import HingeLearner, HingeRecipe, all_scores
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.tasks.edges import counts_at_ends, cross_fitted, split_pairs
from reprolib.training import Learner, Problem, generator, trace
from reprolib.training.batches import with_rows
from reprolib.training.metrics import auc, norms, ranking_scores


@dataclass(frozen=True)
class DcnnEdgeRecipe(HingeRecipe):
    split: Literal["thirds", "tenths"] = setting("thirds", "ours", "how unordered pairs are split")
    batch_size: int = setting(100, "ours", "edges in a minibatch", 1)
    model: Literal["dcnn", "converged", "counts"] = setting(
        "dcnn", "ours", "the paper's training, a converged fit to the same rows, or the baseline"
    )
    directed: bool = setting(False, "paper", "tell an edge's source from its target")
    hide_targets: bool = setting(True, "ours", "hide a training edge's label from itself")

    probe_changes: ClassVar[Mapping[str, Any]] = {"dataset": "mutag-bonds"}

    def draw_split(self, data: Data, seed: int) -> Split:
        split, _ = split_pairs(self.split, data, seed)
        return split

    def described(self, problem: Problem, seed: int) -> tuple[EdgeDCNN, Tensor]:
        """The untrained network, and each edge's features."""
        data, classes = problem.data, len(problem.data.classes)
        network = EdgeDCNN(data.num_features, classes + 1, classes, self.hops, self.directed)
        network.reset_parameters(generator(seed, "weights"))
        describe = partial(network.diffuse, data.x, data.edge_index)
        if self.model == "counts":
            describe = partial(counts_at_ends, data, self.directed)
        _, fold = split_pairs(self.split, data, seed)
        return network, cross_fitted(describe, data, fold, self.hide_targets)

    def build(self, problem: Problem, seed: int) -> Learner:
        model, rows = self.described(problem, seed)

        def scores(rows: Tensor, edges: Tensor) -> Tensor:
            return model.network.classify(rows[edges])

        return HingeLearner(model, problem, with_rows(rows), scores, self.batch_size, seed)

    def converged_scores(self, problem: Problem, seed: int) -> Tensor:
        _, rows = self.described(problem, seed)
        labels, split = problem.data.y, problem.split
        fits = converged_logistic(rows.flatten(1).numpy(), labels, split)
        held = split.validation.numpy()
        return torch.from_numpy(max(fits, key=lambda each: auc(labels.numpy()[held], each[held])))

    def solve(self, problem: Problem, seed: int) -> Outcome | None:
        if self.model == "dcnn":
            return None
        return self.outcome(self.converged_scores(problem, seed), 0, problem)

    def outcome(self, scores: Tensor, epochs: int, problem: Problem) -> Outcome:
        labels = problem.data.y.numpy()
        return Outcome(ranking_scores(labels, scores.numpy(), problem.split), epochs)

    def probe(self) -> list[float]:
        data = self.load()
        data.x, split = data.x.double(), self.draw_split(data, 0)
        few = split._replace(train=split.train[:: len(split.train) // 300][:300])
        problem = self.problem_on(data, few)
        if self.model != "dcnn":
            return norms([self.converged_scores(problem, 0).numpy()])
        learner = self.build(problem, 0)
        steps = trace(self, problem, learner, epochs=1)
        return steps + norms([all_scores(learner).numpy()])
