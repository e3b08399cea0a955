"""Which epoch's test score a run reports, and what other rules would have reported."""

import math

from torch import Tensor


class Selection:
    """Follows a run. Only validation scores decide ``chosen``, and when to stop.

    Attributes:
        validation: The best validation score.
        chosen: The test score of the first epoch that reached it.
        last: The latest test score.
        best_test: The highest test score. It looks at the test set, so it is no result.
        waited: The epochs since the validation score last reached its record.
    """

    def __init__(self) -> None:
        self.validation = self.chosen = self.last = self.best_test = -math.inf
        self.waited = 0

    def add(self, validation: float, test: float | None) -> bool:
        """Whether this epoch is now the chosen one. Below the record, ``test`` may be left out."""
        improved = validation > self.validation
        self.waited = 0 if validation >= self.validation else self.waited + 1
        if test is not None:
            if improved:
                self.validation, self.chosen = validation, test
            self.last, self.best_test = test, max(self.best_test, test)
        return improved


def percent_right(scores: Tensor, labels: Tensor) -> float:
    return 100 * int((scores.argmax(dim=1) == labels).sum()) / len(labels)
