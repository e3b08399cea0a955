"""A trained model, with what it needs in order to predict."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from reprolib.study.experiment import Predictions
from reprolib.study.settings import Settings
from reprolib.training.learner import Learner
from reprolib.training.problem import Scaling
from reprolib.training.progress import History


@dataclass(frozen=True)
class Fitted:
    """What a run hands back.

    Attributes:
        settings: Its recipe.
        learner: The network with the weights that were kept, in evaluation mode. Its objective
            holds the scale of a measurement.
        scaling: What the features went through before the network saw them.
        history: How the training went.
        observed: What each of the recipe's observers saw.
    """

    settings: Settings
    learner: Learner
    scaling: Scaling
    history: History
    observed: dict[str, list[float]]

    @property
    def model(self) -> Any:
        return self.learner.model

    def model_on_cpu(self) -> Any:
        """A copy, for looking into."""
        return deepcopy(self.model).cpu()

    @property
    def parameters(self) -> int:
        return sum(weight.numel() for weight in self.model.parameters())

    def predict(self, rows: Tensor) -> Predictions:
        """For these examples, the classes' probabilities or the measurement in its own units."""
        values = self.learner.objective.predict(self.learner.predict(rows))
        return Predictions(rows, values)

    def scores(self, rows: Tensor) -> dict[str, float]:
        """The headline score comes first."""
        return self.learner.objective.scores(self.learner.predict(rows), self.learner.targets[rows])

    def score(self, rows: Tensor) -> float:
        return next(iter(self.scores(rows).values()))
