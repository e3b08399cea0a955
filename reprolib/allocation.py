"""How a command gets and frees its memory."""

import atexit
import ctypes
import gc
import os
import platform

# The names of glibc's settings, with their numbers for `mallopt` and our values in bytes.
MALLOC = {"TRIM_THRESHOLD": (-1, 256 << 20), "MMAP_THRESHOLD": (-3, 32 << 20)}
# The first line for another interpreter that will import PyTorch.
QUICK_START = "from reprolib.allocation import collect_garbage_seldom as tune; tune(); del tune"


def use_huge_pages() -> None:
    """Call this before PyTorch is imported. Worker processes inherit it.

    Linux hands out a large tensor afresh each time, in pages of 4 kB. On a million nodes, faulting
    those in takes as long as the arithmetic.
    """
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def keep_freed_memory() -> None:
    """Each epoch frees what the next one needs. Given back to Linux, it is faulted in again."""
    if platform.libc_ver()[0] == "glibc":
        for name, (number, value) in MALLOC.items():
            # The variable is for worker processes, which read it when they start.
            chosen = os.environ.setdefault(f"MALLOC_{name}_", str(value))
            ctypes.CDLL(None).mallopt(number, int(chosen))


def collect_garbage_seldom() -> None:
    """Importing PyTorch makes millions of objects that stay, and checking them takes seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
