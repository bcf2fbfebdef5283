"""Keeping NumPy's matrix products on one thread while chordpath works."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy  # noqa: F401 - its library must be loaded before the controller looks for it
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)

# The limit is the whole process's, so the first caller sets it and the last one lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_callers = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """Our matrices are small, and on a busy machine threads wait far longer than they work."""
    global _callers
    with _lock:
        if not _callers:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limit.close()
