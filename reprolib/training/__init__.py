"""The one loop, its rules and observers, and what it trains. Start reading at ``loop.py``.

These are the names that recipes are written with. They are not among the released ones.
"""

from reprolib.training.batches import Batches, Examples, Feed
from reprolib.training.fitted import Fitted
from reprolib.training.learner import Learner, Measure
from reprolib.training.loop import trace
from reprolib.training.observers import Observer, Watch
from reprolib.training.problem import Problem, Scaling
from reprolib.training.recipe import Recipe
from reprolib.training.rules import Patience, Window
from reprolib.training.schedule import Schedule
from reprolib.training.seeds import generator

__all__ = [
    "Batches",
    "Examples",
    "Feed",
    "Fitted",
    "Learner",
    "Measure",
    "Observer",
    "Patience",
    "Problem",
    "Recipe",
    "Scaling",
    "Schedule",
    "Watch",
    "Window",
    "generator",
    "trace",
]
