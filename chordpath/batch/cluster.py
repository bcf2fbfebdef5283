"""Tasks on a Dask cluster, through its `concurrent.futures` executor."""

import logging
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice
from typing import Any

from chordpath.batch.work import Outcome, Perform, Task
from chordpath_core.errors import ChordpathError, errors_for_file

_CONNECT_SECONDS = 10
# Enough to hide the round trip to the scheduler, and few enough to keep its memory flat.
_TASKS_A_THREAD, _FEWEST_TASKS = 8, 64
_POLL_SECONDS = 1.0


def on_cluster(perform: Perform, tasks: Iterator[Task], address: str) -> Iterator[Outcome]:
    with _connected(address) as client:
        executor: Executor = client.get_executor(pure=False)
        in_flight = max(_TASKS_A_THREAD * sum(client.nthreads().values()), _FEWEST_TASKS)
        running: dict[Future[Outcome], Task] = {}
        while True:
            for task in islice(tasks, in_flight - len(running)):
                running[executor.submit(perform, task)] = task
            if not running:
                return
            finished, _ = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
            if client.status != "running":
                raise ChordpathError(f"{address}: the connection to the scheduler was lost")
            for future in finished:
                yield _outcome(future, running.pop(future))


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise ChordpathError("a cluster needs Dask: pip install distributed") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors come as tracebacks
    with errors_for_file(address):
        try:
            client: Any = Client
            return client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise ChordpathError(f"no Dask scheduler answers: {error}") from error


def _outcome(future: Future[Outcome], task: Task) -> Outcome:
    """Dask gives a task up after it has killed several workers."""
    try:
        return future.result()
    except Exception as error:
        return Outcome(task.number, failure=f"the cluster gave it up ({type(error).__name__})")
