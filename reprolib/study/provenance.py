"""Which code and which machine made a run."""

import hashlib
import platform
import subprocess
from contextlib import suppress
from datetime import date
from functools import cache
from importlib.metadata import version

from reprolib import __version__, paths

LIBRARIES = ("torch", "torch-geometric", "numpy", "scipy", "scikit-learn")


def environment(device: str, hardware: str) -> dict[str, str]:
    return {
        "date": date.today().isoformat(),
        "reprolib": __version__,
        "commit": _commit(),
        "python": platform.python_version(),
        **{library: version(library) for library in LIBRARIES},
        "device": device,
        "hardware": hardware,
    }


@cache
def code_digest() -> str:
    """Changes with any edit to the package, and with the version of any numerical library."""
    digest = hashlib.sha256(" ".join(map(version, LIBRARIES)).encode())
    for source in sorted([*paths.PACKAGE.rglob("*.py"), *paths.PACKAGE.rglob("files.csv")]):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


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
