"""Timings of reprolib beside its peers. ``make bench`` runs them."""

from reprolib.allocation import keep_freed_memory, use_huge_pages

use_huge_pages()
keep_freed_memory()
