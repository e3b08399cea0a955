"""A user's class or function that makes a network, and its failures in a few lines."""

import hashlib
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from reprolib import paths
from reprolib.errors import ReprolibError

LIBRARIES = str(paths.PACKAGE), sys.prefix, sys.base_prefix, "<frozen"


@dataclass(frozen=True)
class CustomModel:
    """The callable itself, or where to find it. A file's ``source`` travels to other machines."""

    name: str
    given: Callable[..., Any] | None = None
    place: str = ""
    source: bytes = b""

    @classmethod
    def of(cls, choice: str | Callable[..., Any]) -> Self:
        if callable(choice):
            return cls(getattr(choice, "__name__", "model"), choice)
        if not isinstance(choice, str):
            raise ReprolibError(f"A method is a name, a class or a function, and not {choice!r}.")
        place = choice.rpartition(":")[0]
        if not place.endswith(".py"):
            return cls(choice, place=place)
        try:
            return cls(choice, place=str(Path(place).resolve()), source=Path(place).read_bytes())
        except OSError as error:
            raise ReprolibError(f"Cannot read {place}: {error.strerror}.") from None

    @property
    def make(self) -> Any:
        if self.given:
            return self.given
        with self.blamed():
            is_file = self.place.endswith(".py")
            module = _executed(self.place, self.source) if is_file else import_module(self.place)
        if not callable(found := getattr(module, name := self.name.rpartition(":")[2], None)):
            raise ReprolibError(f"{self.place} has no class or function {name!r}.")
        return found

    def code(self) -> list[bytes]:
        """Its file and those beside it, its package, and what is imported from no library."""
        package = self.make.__module__.partition(".")[0]
        files = set(Path(self.place).parent.glob("*.py") if self.source else [])
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file and (name.partition(".")[0] == package or not file.startswith(LIBRARIES)):
                files.add(Path(file))
        return [self.source, *(file.read_bytes() for file in sorted(files) if file.is_file())]

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn an exception into a message with the last line that is the user's."""
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [each for each in frames if each.filename == self.place] or [
                each for each in frames if not each.filename.startswith(LIBRARIES)
            ][:1]
            where = (
                f" at {own[-1].filename}, line {own[-1].lineno}:\n  {own[-1].line}" if own else ":"
            )
            cause = f"{type(error).__name__}: {error}"
            raise ReprolibError(f"{self.name} failed{where}\n{cause[:500]}") from error


@cache
def _executed(path: str, source: bytes) -> ModuleType:
    """As if it were imported from its folder. torch-geometric reads a layer's source."""
    module = ModuleType(f"reprolib_custom_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__, sys.modules[module.__name__] = path, module
    linecache.cache[path] = len(source), None, source.decode().splitlines(keepends=True), path
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)
    exec(compile(source, path, "exec"), vars(module))
    return module
