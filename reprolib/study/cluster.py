"""Sending runs to a Dask cluster."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from reprolib.errors import ReprolibError
from reprolib.study.provenance import code_digest

Work = TypeVar("Work")
Result = TypeVar("Result")

CONNECT_SECONDS = 10

# Thread limits belong to a whole process, so a worker with several threads takes turns.
_TURN = threading.Lock()


def map_on_cluster(
    make: Callable[[Work], Result], work: Sequence[Work], address: str
) -> Iterator[Result]:
    """Yield each result as it is ready. If a worker dies, Dask gives its work to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise ReprolibError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ReprolibError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        futures = client.map(partial(_on_worker, make, code_digest()), work, pure=False)
        try:
            for future in as_completed(futures, loop=client.loop):
                yield future.result()
        except KilledWorker as error:
            raise ReprolibError(f"One run keeps killing its workers: {error}") from error


def _on_worker(make: Callable[[Work], Result], digest: str, work: Work) -> Result:
    if code_digest() != digest:
        raise ReprolibError("A Dask worker has other code or library versions than this machine.")
    with _TURN:
        return make(work)
