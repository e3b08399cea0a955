"""Walking through a network's arguments, which hold their tensors in tuples, lists and objects."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from typing import Any

from torch import Generator, Tensor

PLAIN = (type(None), bool, int, float, str, Tensor, Generator)


def like(sequence: Any, items: Iterable[Any]) -> Any:
    """A list or a tuple of the same kind, named or not."""
    return getattr(sequence, "_make", type(sequence))(items)


def with_each_part(value: Any, change: Callable[[Any], Any]) -> Any:
    """A shallow copy with each of its items or attributes changed. A plain value has none."""
    if isinstance(value, PLAIN):
        return value
    if isinstance(value, list | tuple):
        return like(value, map(change, value))
    if isinstance(value, dict):
        return {key: change(item) for key, item in value.items()}
    changed = copy(value)
    vars(changed).update(with_each_part(vars(value), change))
    return changed


def leaves(value: Any) -> Iterator[Any]:
    """The plain values that define it. Those that it has only cached are left out."""
    if isinstance(value, PLAIN):
        yield value
        return
    names = getattr(value, "__match_args__", None)
    for part in [getattr(value, name) for name in names] if names else value:
        yield from leaves(part)
