"""Calling one function on many items: in this process, on every core, or on a Dask cluster.

The last two both give a `concurrent.futures.Future` for each call, and are fed by the same loop.
"""

import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_core.io.limits import MAX_BYTES

if TYPE_CHECKING:
    from concurrent.futures import Future

type Results[Item, Result] = Generator[tuple[Item, Result | ChordpathError]]
type _Submit = Callable[..., Future[Any]]
type _Wait = Callable[[Collection[Future[Any]]], Iterable[Future[Any]]]  # gives those that are done

# Enough that a worker seldom waits for its next item, and few enough to keep memory flat.
_ITEMS_A_PROCESS, _ITEMS_A_CLUSTER_THREAD, _FEWEST_ON_A_CLUSTER = 3, 8, 64
_CONNECT_SECONDS, _POLL_SECONDS = 10, 1.0


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def run_each[Item, Result](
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
    first = list(islice(items, jobs or cores()))
    count, items = len(first), chain(first, items)
    if scheduler and count:
        with _cluster(scheduler) as (submit, wait, window):
            yield from _feed(submit, wait, function, items, window, size)
    elif count > 1:
        from chordpath.batch.processes import Processes

        with Processes(count) as pool:
            window = count * _ITEMS_A_PROCESS
            yield from _feed(pool.submit, pool.wait, function, items, window, size)
    else:
        yield from ((item, _guarded(function, item)) for item in items)


def in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], **settings: Any
) -> Results[Item, Result]:
    """`run_each`, in the order of the items. No two may be the same object."""
    due: dict[int, Item] = {}
    early: dict[int, Result | ChordpathError] = {}
    for item, result in run_each(function, (due.setdefault(id(i), i) for i in items), **settings):
        early[id(item)] = result
        while (first := next(iter(due), None)) in early:
            yield due.pop(first), early.pop(first)


def _guarded[Item, Result](
    function: Callable[[Item], Result], item: Item
) -> Result | ChordpathError:
    try:
        return function(item)
    except ChordpathError as error:
        error.__context__ = error.__cause__ = None  # a traceback would keep the whole file alive
        return error.with_traceback(None)
    except MemoryError:
        return ChordpathError("out of memory")
    except Exception as error:
        return ChordpathError(f"a fault in chordpath: {error!r}")


def _feed[Item, Result](
    submit: _Submit,
    wait: _Wait,
    function: Callable[[Item], Result],
    items: Iterator[Item],
    window: int,
    size: Callable[[Item], int],
) -> Results[Item, Result]:
    """Keep `window` items under way, or fewer if they are large."""
    running: dict[Future[Result | ChordpathError], Item] = {}
    held_bytes = 0
    while True:
        for item in islice(items, window - len(running) if held_bytes < MAX_BYTES else 0):
            running[submit(_guarded, function, item)] = item
            if (held_bytes := held_bytes + size(item)) >= MAX_BYTES:
                break
        if not running:
            return
        for future in wait(running):
            try:
                result = future.result()
            except ChordpathError as error:
                result = error
            except Exception as error:  # Dask gives an item up after it has killed several workers
                result = ChordpathError(f"its worker gave no result ({type(error).__name__})")
            held_bytes -= size(running[future])
            yield running.pop(future), result


@contextmanager
def _cluster(address: str) -> Iterator[tuple[_Submit, _Wait, int]]:
    """How to give a Dask cluster a call and wait for it, and how many to keep under way."""
    import logging
    from concurrent import futures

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

    def wait(running: Collection[Future[Any]]) -> Iterable[Future[Any]]:
        done, _ = futures.wait(running, _POLL_SECONDS, futures.FIRST_COMPLETED)
        if client.status != "running":
            raise ChordpathError(f"{address}: the connection to the scheduler was lost")
        return done

    with client:
        window = _ITEMS_A_CLUSTER_THREAD * sum(client.nthreads().values())
        yield client.get_executor(pure=False).submit, wait, max(window, _FEWEST_ON_A_CLUSTER)
