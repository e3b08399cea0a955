"""How a command gets and frees its memory."""

import atexit
import gc
import os


def use_huge_pages() -> None:
    """Call this before PyTorch is imported. Worker processes inherit it.

    Linux hands out a large tensor afresh each time, in pages of 4 kB. On a million nodes, faulting
    those in takes as long as the arithmetic.
    """
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def collect_garbage_seldom() -> None:
    """Importing PyTorch makes millions of objects that stay, and checking them takes seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
