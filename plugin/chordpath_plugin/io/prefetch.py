"""Running a generator ahead of its reader, on a second thread."""

import queue
import threading
from collections.abc import Generator
from contextlib import closing

_AHEAD = 4  # items made but not yet taken


def prefetched[T](source: Generator[T]) -> Generator[T]:
    """The same items and errors in the same order. Closing this one closes the source."""
    made: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(_AHEAD)
    unwanted = threading.Event()

    def make() -> None:
        try:
            with closing(source):
                for item in source:
                    made.put((item,))
                    if unwanted.is_set():
                        return
            made.put(None)
        except BaseException as error:
            made.put(error)

    thread = threading.Thread(target=make, daemon=True)
    thread.start()
    try:
        while isinstance(message := made.get(), tuple):
            yield message[0]
        thread.join()  # a folder run may come next, and must not fork beside it
        if message is not None:
            raise message
    finally:
        unwanted.set()
        while not made.empty():  # so that the thread does not wait for room for ever
            made.get()
