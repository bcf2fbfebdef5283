"""Keeping NumPy's matrix products on one thread while chordpath works."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy  # noqa: F401 - its library must be loaded before the controller looks for it
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """Our matrices are small, and on a busy machine threads wait far longer than they work."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
