"""A user's class or function that makes a network, and its failures in a few lines."""

import hashlib
import linecache
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Self
from uuid import UUID, uuid4

from reprolib import paths
from reprolib.errors import ReprolibError

LIBRARIES = str(paths.PACKAGE), sys.prefix, sys.base_prefix, "<frozen"
_OPENED: ContextVar[dict[str, bool] | None] = ContextVar("opened", default=None)


@dataclass(frozen=True)
class CustomModel:
    """The callable itself, or where to find it. A file's ``source`` travels to other machines."""

    name: str
    given: Callable[..., Any] | None = None
    place: str = ""
    source: bytes = b""
    identity: UUID = field(default_factory=uuid4, repr=False)
    # Each file that its code has opened, and whether for writing, as a log is.
    opened: dict[str, bool] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, choice: str | Callable[..., Any]) -> Self:
        _watch_files()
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
            executed = partial(_executed, source=self.source, identity=self.identity)
            module = (executed if is_file else import_module)(self.place)
        if not callable(found := getattr(module, name := self.name.rpartition(":")[2], None)):
            raise ReprolibError(f"{self.place} has no class or function {name!r}.")
        return found

    def files(self) -> list[Path]:
        """Its file and those beside it, its package, what is imported from no library, and what
        it has read so far."""
        package = self.make.__module__.partition(".")[0]
        files = set(Path(self.place).parent.glob("*.py") if self.source else [])
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file and (name.partition(".")[0] == package or not file.startswith(LIBRARIES)):
                files.add(Path(file))
        files |= {Path(file) for file, is_written in self.opened.items() if not is_written}
        return sorted({file.resolve() for file in files if file.is_file()})

    def digest(self) -> str:
        """Of the content of its files."""
        digest = hashlib.sha256(self.source)
        for path in self.files():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Around the user's code. An exception becomes a message with the user's last line."""
        watching = _OPENED.set(self.opened)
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
        finally:
            _OPENED.reset(watching)


@cache
def _watch_files() -> None:
    """Once, since an audit hook cannot be removed."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or (opened := _OPENED.get()) is None or isinstance(arguments[0], int):
            return
        file = str(Path(os.fsdecode(arguments[0])).absolute())
        if not file.startswith((*LIBRARIES, "/proc/", "/sys/")) and not file.endswith(".pyc"):
            opened[file] = opened.get(file, False) or bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))

    sys.addaudithook(note)


@lru_cache(maxsize=16)
def _executed(path: str, source: bytes, identity: UUID) -> ModuleType:
    """As if it were imported from its folder. torch-geometric reads a layer's source.

    It is run again each time that it is named, since a file that it reads may have changed.
    """
    module = ModuleType(f"reprolib_custom_{hashlib.sha256(source).hexdigest()[:12]}")
    module.__file__, sys.modules[module.__name__] = path, module
    linecache.cache[path] = len(source), None, source.decode().splitlines(keepends=True), path
    if (folder := str(Path(path).parent)) not in sys.path:
        sys.path.append(folder)
    exec(compile(source, path, "exec"), vars(module))
    return module
