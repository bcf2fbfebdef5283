"""Calls that run in worker processes, of which any one may die.

Not ProcessPoolExecutor. There a death fails every call under way, and as all its workers share one
pipe, a death in mid-send hangs it for good: with results of 30 kB, that came within 30 kills at
random moments. Here each worker has a pipe of its own. No thread is started, since one could hold
a lock at the moment that a dead worker's replacement is forked.
"""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import connection
from multiprocessing.process import BaseProcess
from typing import Any

from chordpath_core.errors import ChordpathError

Pipe = Any  # a Connection, or on Windows a PipeConnection

# A forked worker shares what is already imported. Elsewhere system libraries make that unsafe.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"


class Processes:
    """Leaving its `with` block ends the workers at once, whatever they are doing."""

    def __init__(self, count: int) -> None:
        self._workers: dict[Pipe, BaseProcess] = {}
        self._idle = [self._start() for _ in range(count)]
        self._busy: dict[Pipe, Future[Any]] = {}
        self._queued: deque[tuple[Future[Any], object]] = deque()

    def __enter__(self) -> Processes:
        [trial] = self.wait([self.submit(int)])
        if trial.exception():
            self.__exit__()
            raise ChordpathError(
                "no worker process could start; in a script, put the call under "
                '`if __name__ == "__main__":`, or ask for one job'
            )
        return self

    def __exit__(self, *error: object) -> None:
        for process in self._workers.values():
            process.kill()
        for pipe, process in self._workers.items():
            process.join()
            pipe.close()

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:
        """A future that only `wait` brings to an end."""
        future: Future[Any] = Future()
        self._queued.append((future, (function, arguments)))
        self._hand_out()
        return future

    def wait(self, futures: Collection[Future[Any]]) -> list[Future[Any]]:
        """Those that are done, once any is."""
        while not (done := [future for future in futures if future.done()]):
            # On Windows, a worker that dies as it starts leaves its end of the pipe open.
            deaths = {pipe: self._workers[pipe].sentinel for pipe in self._busy}
            ready = set(connection.wait([*deaths, *deaths.values()]))
            for pipe, death in deaths.items():
                if pipe in ready or death in ready:
                    self._collect(pipe, has_sent=pipe in ready)
            self._hand_out()
        return done

    def _hand_out(self) -> None:
        while self._idle and self._queued:
            future, call = self._queued.popleft()
            try:
                with suppress(OSError):  # its worker is dead, as `wait` will find
                    self._idle[-1].send(call)
            except Exception as error:  # it cannot be pickled
                future.set_exception(error)
            else:
                self._busy[self._idle.pop()] = future

    def _collect(self, pipe: Pipe, *, has_sent: bool) -> None:
        future = self._busy.pop(pipe)
        try:
            if not has_sent:
                raise EOFError
            future.set_result(pipe.recv())
        except EOFError, OSError:
            process = self._workers.pop(pipe)
            process.join()
            pipe.close()
            pipe, status = self._start(), process.exitcode or 0
            how = str(signal.strsignal(-status)).lower() if status < 0 else f"status {status}"
            future.set_exception(ChordpathError(f"the process that was working on it died ({how})"))
        except Exception as error:  # it cannot be unpickled
            future.set_exception(error)
        self._idle.append(pipe)

    def _start(self) -> Pipe:
        context: Any = multiprocessing.get_context(_START_METHOD)
        ours, theirs = context.Pipe()
        inherited = [ours, *self._workers] if _START_METHOD == "fork" else []
        process = context.Process(target=_serve, args=(theirs, inherited), daemon=True)
        process.start()
        theirs.close()
        self._workers[ours] = process
        return ours


def _serve(pipe: Pipe, inherited: list[Pipe]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for parents_end in inherited:  # or the parent's death would not close the pipes
        parents_end.close()
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            pipe.send(function(*arguments))
