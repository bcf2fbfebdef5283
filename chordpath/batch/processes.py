"""An executor whose calls run in worker processes, of which any one may die.

Not ProcessPoolExecutor. There a death fails every call under way, and as all its workers share one
pipe, a death in mid-send hangs it for good: with results of 30 kB, that came within 30 kills at
random moments. Here a thread of the standard pool talks to each worker over a pipe of its own.
"""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

from chordpath_core.errors import ChordpathError

Pipe = Any  # a Connection, or on Windows a PipeConnection

# A forked worker shares what is already imported. Elsewhere system libraries make that unsafe.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"


class Processes(ThreadPoolExecutor):
    """Shutting it down ends the workers at once, whatever they are doing."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._workers: dict[Pipe, BaseProcess] = {}
        self._idle: SimpleQueue[Pipe] = SimpleQueue()
        self._lock, self._ended = threading.Lock(), False
        for _ in range(count):  # before any thread is there to hold a lock across the fork
            self._idle.put(self._start())

    def __enter__(self) -> Processes:
        try:
            self._call(int)
        except ChordpathError as error:
            self.shutdown()
            raise ChordpathError(
                "no worker process could start; in a script, put the call under "
                '`if __name__ == "__main__":`, or ask for one job'
            ) from error
        return self

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return super().submit(self._call, function, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._lock:
            self._ended = True
            for process in self._workers.values():
                process.kill()
        super().shutdown(cancel_futures=True)
        for pipe, process in self._workers.items():
            process.join()
            pipe.close()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        pipe = self._idle.get()
        try:
            pipe.send((function, arguments))
            # On Windows, a worker that dies as it starts leaves its end of the pipe open.
            if pipe not in connection.wait([pipe, self._workers[pipe].sentinel]):
                raise EOFError
            return pipe.recv()
        except (EOFError, OSError) as error:
            with self._lock:
                process = self._workers[pipe]
                process.join()
                if not self._ended:
                    dead, pipe = pipe, self._start()
                    del self._workers[dead]
                    dead.close()
            status = process.exitcode or 0
            how = str(signal.strsignal(-status)).lower() if status < 0 else f"status {status}"
            raise ChordpathError(f"the process that was working on it died ({how})") from error
        finally:
            self._idle.put(pipe)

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
