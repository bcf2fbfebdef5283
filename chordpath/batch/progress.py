"""The one progress display, for folder runs and for training. It is drawn on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

from chordpath.labels.exports.plain import printable

if TYPE_CHECKING:
    import rich.progress


_REDRAW_SECONDS = 0.2


def on_terminal() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


class Progress:
    """A line that is redrawn as work goes on, and erased at the end of a `with` block."""

    def __init__(self, shown: bool) -> None:
        self._shown = shown
        self._line: rich.progress.Progress | None = None
        self._drawn_at = -_REDRAW_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.erase()

    def show(self, status: str, done: int = 0, total: int | None = None) -> None:
        """With a `total`, a bar and the time left follow the status."""
        if not self._shown or time.monotonic() - self._drawn_at < _REDRAW_SECONDS:
            return
        status = printable(status)
        if self._line is None:
            self._line = _line(with_bar=total is not None)
            self._line.add_task(status, total=total, completed=done)
        self._line.update(self._line.task_ids[0], description=status, completed=done)
        self._line.start()
        self._line.refresh()
        self._drawn_at = time.monotonic()

    def track[Item](self, items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
        self._line, self._drawn_at = None, -_REDRAW_SECONDS
        for done, item in enumerate(items, 1):
            yield item
            self.show(f"{done:,} of {total:,} {unit}", done, total)
        self.erase()

    def erase(self) -> None:
        """Make room for a message. The next `show` draws the line again."""
        if self._line and self._line.live.is_started:
            self._line.stop()


def _line(*, with_bar: bool) -> rich.progress.Progress:
    from rich import console, progress

    status = progress.TextColumn("{task.description}", markup=False)
    bar = [progress.BarColumn(), progress.TimeRemainingColumn()] if with_bar else []
    return progress.Progress(
        status,
        *bar,
        console=console.Console(stderr=True),
        transient=True,
        auto_refresh=False,  # its thread could hold a lock at the moment a worker is forked
        redirect_stdout=False,
        redirect_stderr=False,
    )


UNSEEN = Progress(shown=False)
