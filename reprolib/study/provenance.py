"""Which code and which machine made a run."""

import hashlib
import platform
import subprocess
from contextlib import suppress
from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path

from reprolib import __version__, paths

LIBRARIES = ("torch", "torch-geometric", "numpy", "scipy", "scikit-learn")


def environment(device: str, hardware: str) -> dict[str, str]:
    return {
        "date": date.today().isoformat(),
        "reprolib": __version__,
        "commit": _commit(),
        "python": platform.python_version(),
        **_versions(),
        "device": device,
        "hardware": hardware,
    }


@cache
def code_digest() -> str:
    """Changes with any edit to the package, and with the version of any numerical library.

    It is the same on a laptop and a cluster, whatever their builds of PyTorch and their line ends.
    """
    versions = (each.partition("+")[0] for each in _versions().values())
    digest = hashlib.sha256(" ".join(versions).encode())
    sources = [*paths.PACKAGE.rglob("*.py"), *paths.PACKAGE.rglob("files.csv")]
    # A wheel has the chapters inside the package, and a checkout beside it.
    for source in sorted(sources, key=Path.as_posix):
        if "_book" not in source.relative_to(paths.PACKAGE).parts:
            digest.update(source.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:12]


@cache
def _versions() -> dict[str, str]:
    return {library: version(library) for library in LIBRARIES}


@cache
def _commit() -> str:
    """The checkout's commit, marked if the package has changed since."""

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(paths.PACKAGE), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    if paths.IN_CHECKOUT:
        with suppress(OSError, subprocess.CalledProcessError):
            edited = git("status", "--porcelain", "--", ".")
            return git("rev-parse", "--short=12", "HEAD") + ("+edits" if edited else "")
    return "unknown"
