"""Sparing the page faults that NumPy's temporary arrays would cause."""

from functools import cache

import numpy as np

_KEPT_BYTES = 2**24  # more than any array of one block of work


@cache
def keep_freed_memory() -> None:
    """Make glibc reuse what is freed, which saves a sixth of the time for a folder of songs.

    It hands memory back to the system until the process has freed one larger block: see
    M_MMAP_THRESHOLD in mallopt(3). The block is never touched, so elsewhere this costs nothing.
    """
    np.empty(_KEPT_BYTES, np.uint8)
