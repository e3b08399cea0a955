"""What the commands, the benchmark and the figures know of a method."""

from collections.abc import Sequence
from dataclasses import dataclass

from reprolib.protocols.custom_model import CustomModel
from reprolib.training import Protocol


@dataclass(frozen=True)
class Method:
    """A paper's method, a baseline or a custom model.

    Attributes:
        name: As the commands take it.
        common: Its networks under the common protocol, for nodes and for graphs.
        paper: What its paper or its authors' code does, for each kind of data.
        colour: A name in the book's palette.
        marker: One of matplotlib's.
        custom: The user's code, if it is not one of the book's.
    """

    name: str
    title: str
    common: Sequence[Protocol]
    paper: Sequence[Protocol] = ()
    colour: str = "grey"
    marker: str = "o"
    custom: CustomModel | None = None

    def protocol(self, kind: str, examples: str, task: str | None = None) -> Protocol | None:
        """Its ``paper`` or ``common`` protocol for these examples, if it has one for the task."""
        own = (each for each in getattr(self, kind) if each.examples == examples)
        return next((each for each in own if task in (None, *each.tasks)), None)
