"""Worker processes of which any one may die.

The standard pools lose every running task when one worker dies, or hang. Here each worker has a
pipe of its own, so the task that it died on is known, and it leaves when its parent is killed.
"""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from chordpath.batch.work import Outcome, Perform, Task

# A forked worker shares what is already imported. Elsewhere system libraries make that unsafe.
_FORK = sys.platform == "linux"
_TASKS_IN_HAND = 2  # so that a worker never waits for the parent


@dataclass
class _Worker:
    process: BaseProcess
    tasks: deque[Task] = field(default_factory=deque)  # it is working on the first


def in_processes(perform: Perform, tasks: Iterator[Task], count: int) -> Iterator[Outcome]:
    workers: dict[Connection, _Worker] = {}
    waiting: deque[Task] = deque()
    try:
        while True:
            # Near the end a task is kept for whichever worker is free first.
            while len(waiting) < count * _TASKS_IN_HAND and (task := next(tasks, None)):
                waiting.append(task)
            while waiting and len(workers) < count:
                _start(perform, workers)
            _hand_out(waiting, workers)
            if not any(worker.tasks for worker in workers.values()):
                return
            for pipe in wait(list(workers)):
                assert isinstance(pipe, Connection)
                yield from _collect(pipe, workers, waiting)
    finally:
        for worker in workers.values():
            worker.process.kill()
        for pipe, worker in workers.items():
            worker.process.join()
            pipe.close()


def _start(perform: Perform, workers: dict[Connection, _Worker]) -> None:
    context = multiprocessing.get_context("fork") if _FORK else multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    inherited = [ours, *workers] if _FORK else []
    process = context.Process(target=_serve, args=(perform, theirs, inherited), daemon=True)
    process.start()
    theirs.close()
    workers[ours] = _Worker(process)


def _hand_out(waiting: deque[Task], workers: dict[Connection, _Worker]) -> None:
    for in_hand in range(_TASKS_IN_HAND):
        for pipe, worker in workers.items():
            if len(worker.tasks) == in_hand and len(waiting) > in_hand * len(workers):
                worker.tasks.append(waiting.popleft())
                with suppress(OSError):  # a death is noticed on reading
                    pipe.send(worker.tasks[-1])


def _collect(
    pipe: Connection, workers: dict[Connection, _Worker], waiting: deque[Task]
) -> Iterator[Outcome]:
    worker = workers[pipe]
    try:
        outcome = pipe.recv()
    except (EOFError, OSError):
        del workers[pipe]
        pipe.close()
        worker.process.join()
        if worker.tasks:
            fatal = worker.tasks.popleft()
            waiting.extendleft(worker.tasks)
            yield Outcome(fatal.number, failure=_cause_of_death(worker.process.exitcode or 0))
    else:
        worker.tasks.popleft()
        yield outcome


def _cause_of_death(status: int) -> str:
    how = signal.strsignal(-status) if status < 0 else f"status {status}"
    return f"the process that was analysing it died ({str(how).lower()})"


def _serve(perform: Perform, pipe: Connection, inherited: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for parents_end in inherited:  # or the parent's death would not close the pipes
        parents_end.close()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(perform(pipe.recv()))
