"""What neural fingerprints are compared with: the mean, and ECFP under the same heads."""

import math
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, Literal

from torch import Generator, nn
from torch_geometric.data import Data

from reprolib.baselines.ecfp import ecfp_counts
from reprolib.methods.neural_fp import head
from reprolib.papers.neural_fp.recipes import FingerprintRecipe
from reprolib.study.experiment import Outcome
from reprolib.study.settings import setting
from reprolib.training import Collate, Fitted, Problem
from reprolib.training.loop import train
from reprolib.training.objectives import Regression

RADII = (1, 2, 3)
# The recipe's penalty, and the top of the authors' range.
PENALTY_FACTORS = (1, math.exp(4))


@dataclass(frozen=True)
class FingerprintBaseline(FingerprintRecipe):
    fingerprint: Literal["none", "ecfp"] = setting("ecfp", "paper", "with none, predict the mean")
    length: int = setting(1024, "authors' code", "bits in a fingerprint", 1)
    patience: int = setting(500, "ours", "stop this many steps after the best; 0 for never", 0)

    def solve(self, problem: Problem, seed: int) -> Outcome:
        """With ECFP, the trial that is best on validation."""
        if self.fingerprint == "none":
            known, _, test = (problem.data.y[part] for part in problem.split)
            return Outcome(Regression.of(known).scores(test.new_zeros(len(test), 1), test))
        fits = {trial: train(trial, problem, seed) for trial in self.trials()}
        best = min(fits, key=lambda trial: fits[trial].score(problem.split.validation))
        return best.score(fits[best], problem)

    def trials(self) -> list["EcfpTrial"]:
        shared = {name: value for name, value in asdict(self).items() if name != "fingerprint"}
        return [
            replace(EcfpTrial(**shared), penalty=factor * self.penalty, radius=radius)
            for radius, factor in product(RADII, PENALTY_FACTORS)
        ]

    def probe(self) -> list[float]:
        if self.fingerprint == "none":
            return list(self.solve(self.problem(0, "cpu"), 0).scores.values())
        return [value for trial in self.trials() for value in trial.probe()]


@dataclass(frozen=True)
class EcfpTrial(FingerprintRecipe):
    """One point of the search."""

    length: int = 1024
    radius: int = 2

    def model(self, data: Data, outputs: int, random: Generator) -> nn.Module:
        return self.initialised(nn.Sequential(head(self.length, self.hidden, outputs)), random)

    def collate(self, data: Data, seed: int) -> Collate:
        bits = ecfp_counts(data.smiles, self.radius, self.length) > 0
        return lambda graphs: (bits[graphs].to(data.x),)

    def extras(self, fitted: Fitted, problem: Problem) -> dict[str, Any]:
        return {"radius": self.radius, "chosen_penalty": round(self.penalty, 3)}
