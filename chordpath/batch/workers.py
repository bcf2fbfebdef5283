"""Where tasks run: in this process, in one process a core, or on a Dask cluster.

Each way yields one outcome for every task, in the order that they finish.
"""

import os
from collections.abc import Generator, Iterator
from itertools import chain, islice

from chordpath.batch.work import Outcome, Perform, Task


def outcomes(
    perform: Perform, tasks: Iterator[Task], jobs: int | None, scheduler: str | None
) -> Generator[Outcome, None, None]:
    """No process is started for a single task, nor for `jobs` of 1."""
    first = list(islice(tasks, jobs or cores()))
    tasks = chain(first, tasks)
    if scheduler and first:
        from chordpath.batch.cluster import on_cluster

        yield from on_cluster(perform, tasks, scheduler)
    elif len(first) > 1:
        from chordpath.batch.pool import in_processes

        yield from in_processes(perform, tasks, len(first))
    else:
        yield from map(perform, tasks)


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
