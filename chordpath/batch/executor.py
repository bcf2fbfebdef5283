"""Calling one function on many items: in this process, on every core, or on a Dask cluster.

The last two are both a `concurrent.futures.Executor`, fed by the same loop.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.limits import MAX_BYTES

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")
Results = Generator[tuple[Item, Result | ChordpathError], None, None]

# A forked worker shares what is already imported. Elsewhere system libraries make that unsafe.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_MOST_ON_WINDOWS = 61  # processes that one pool can wait for
# Enough that no worker waits for its next item, and few enough to keep memory flat.
_ITEMS_A_PROCESS, _ITEMS_A_CLUSTER_THREAD, _FEWEST_ON_A_CLUSTER = 3, 8, 64
_CONNECT_SECONDS, _POLL_SECONDS, _SENDING_SECONDS = 10, 1.0, 2.0

_working = threading.Event()  # in a worker: it is inside the function, and may be ended


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def run_each(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    size: Callable[[Item], int] = lambda item: 0,
) -> Results[Item, Result]:
    """Each item with its result or its error, as they finish. One failure never ends the run.

    `size` is the bytes that an item holds. No process is started for a single item or job.
    """
    items = iter(items)
    if jobs is not None and jobs < 1:
        raise ChordpathError(f"jobs is {jobs}; it must be at least 1")
    jobs = min(jobs or cores(), _MOST_ON_WINDOWS if sys.platform == "win32" else sys.maxsize)
    first = list(islice(items, jobs))
    count, items = len(first), chain(first, items)
    if scheduler and count:
        with _cluster(scheduler) as (executor, window, check):
            yield from _feed(executor, function, items, window, size, check)
    elif count > 1:
        yield from _in_processes(function, items, count, size)
    else:
        yield from ((item, _guarded(function, item)) for item in items)


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], **settings: Any
) -> Results[Item, Result]:
    """`run_each`, in the order of the items. No two may be the same object."""
    due: dict[int, Item] = {}
    early: dict[int, Result | ChordpathError] = {}
    for item, result in run_each(function, (due.setdefault(id(i), i) for i in items), **settings):
        early[id(item)] = result
        while (first := next(iter(due), None)) in early:
            yield due.pop(first), early.pop(first)


def _guarded(function: Callable[[Item], Result], item: Item) -> Result | ChordpathError:
    _working.set()
    try:
        return function(item)
    except ChordpathError as error:
        error.__context__ = error.__cause__ = None  # a traceback would keep the whole file alive
        return error.with_traceback(None)
    except MemoryError:
        return ChordpathError("out of memory")
    except Exception as error:
        return ChordpathError(f"a fault in chordpath: {error!r}")
    finally:
        _working.clear()


def _feed(
    executor: "Executor",
    function: Callable[[Item], Result],
    items: Iterator[Item],
    window: int,
    size: Callable[[Item], int],
    check: Callable[[], None] = lambda: None,
) -> Generator[tuple[Item, Result | ChordpathError], None, list[Item]]:
    """Keep `window` items under way. If the executor breaks, return the unfinished ones."""
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait

    running: dict[Future[Result | ChordpathError], Item] = {}
    held_bytes = 0
    while True:
        for item in islice(items, window - len(running) if held_bytes < MAX_BYTES else 0):
            try:
                running[executor.submit(_guarded, function, item)] = item
            except BrokenExecutor:
                return [*running.values(), item]
            if (held_bytes := held_bytes + size(item)) >= MAX_BYTES:
                break
        if not running:
            return []
        finished, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
        check()
        for future in finished:
            try:
                result = future.result()
            except BrokenExecutor:
                return list(running.values())
            except Exception as error:  # Dask gives an item up after it has killed several workers
                result = ChordpathError(f"its worker gave no result ({type(error).__name__})")
            held_bytes -= size(running[future])
            yield running.pop(future), result


def _in_processes(
    function: Callable[[Item], Result],
    items: Iterator[Item],
    count: int,
    size: Callable[[Item], int],
) -> Results[Item, Result]:
    """A death breaks the whole pool, so what was under way is run singly to find the cause."""
    while True:
        with _pool(count) as pool:
            unfinished = yield from _feed(pool, function, items, count * _ITEMS_A_PROCESS, size)
        if not unfinished:
            return
        suspects = iter(unfinished)
        while unfinished:
            with _pool(1) as pool:
                unfinished = yield from _feed(pool, function, suspects, 1, size)
            for item in unfinished:
                yield item, ChordpathError("the process that was working on it died")


@contextmanager
def _pool(count: int) -> Iterator["Executor"]:
    """Processes that end at once when the pool is left, or when this process is killed."""
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    context = multiprocessing.get_context(_START_METHOD)
    theirs, ours = context.Pipe(duplex=False)
    inherited = [ours] if _START_METHOD == "fork" else []
    pool = ProcessPoolExecutor(count, context, _start_worker, (theirs, *inherited))
    with theirs, pool, ours:
        try:
            pool.submit(int).result()
        except BrokenExecutor as error:
            raise ChordpathError(
                "no worker process could start; in a script, put the call under "
                '`if __name__ == "__main__":`, or ask for one job'
            ) from error
        yield pool


def _start_worker(lifeline: Any, *inherited: Any) -> None:
    from multiprocessing.connection import wait

    def leave_with_parent() -> None:
        wait([lifeline])  # nothing is ever sent, so this returns when the other end is closed
        # The pool would wait for ever for the rest of a result, so let one that is being sent go.
        _working.wait(_SENDING_SECONDS)
        os._exit(0)

    _working.clear()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for parents_end in inherited:
        parents_end.close()
    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple["Executor", int, Callable[[], None]]]:
    """A Dask executor, how many items to give it, and a check that it is still there."""
    import logging

    try:
        from distributed import Client
    except ImportError as error:
        raise ChordpathError("a cluster needs Dask: pip install distributed") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors come as tracebacks
    connect: Any = Client
    with errors_for_file(address):
        try:
            client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ChordpathError(f"no Dask scheduler answers: {error}") from error

    def check() -> None:
        if client.status != "running":
            raise ChordpathError(f"{address}: the connection to the scheduler was lost")

    with client:
        window = _ITEMS_A_CLUSTER_THREAD * sum(client.nthreads().values())
        yield client.get_executor(pure=False), max(window, _FEWEST_ON_A_CLUSTER), check
