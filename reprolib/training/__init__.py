"""The one loop, its rules and observers, and what it trains. Start reading at ``loop.py``.

These are the names that recipes are written with. They are not among the released ones.
"""

from reprolib.training.batches import Batches, Collate, Examples
from reprolib.training.callbacks import Callback, Watch
from reprolib.training.fitted import Fitted
from reprolib.training.learner import Learner, Measure
from reprolib.training.loop import trace
from reprolib.training.problem import Problem, Scaling
from reprolib.training.recipe import Recipe
from reprolib.training.rules import Patience, Window
from reprolib.training.seeds import generator
from reprolib.training.trainer import TrainerConfig

__all__ = [
    "Batches",
    "Callback",
    "Collate",
    "Examples",
    "Fitted",
    "Learner",
    "Measure",
    "Patience",
    "Problem",
    "Recipe",
    "Scaling",
    "TrainerConfig",
    "Watch",
    "Window",
    "generator",
    "trace",
]
