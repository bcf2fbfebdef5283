"""What a run says on standard error: each failure, a summary, and on a terminal its progress."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from chordpath_core.errors import ChordpathError

_REDRAW_SECONDS = 0.2


@dataclass
class Progress:
    complain: Callable[[str], None]
    total: int = 0
    analysed: int = 0
    current: int = 0
    failed: int = 0
    _started: float = field(default_factory=time.monotonic)
    _drawn_at: float = 0.0
    _width: int = 0  # of the line on the terminal

    def fail(self, error: ChordpathError) -> None:
        self.failed += 1
        self.erase()
        self.complain(str(error))

    def draw(self) -> None:
        now = time.monotonic()
        if now - self._drawn_at < _REDRAW_SECONDS or not (sys.stderr and sys.stderr.isatty()):
            return
        worked = self.analysed + self.failed
        done = min(worked + self.current, self.total)
        line = f"{done:,} of {self.total:,} files"
        line += f", {self.failed:,} failed" if self.failed else ""
        if worked:
            left = round((now - self._started) / worked * (self.total - done))
            line += f", {timedelta(seconds=left)} left"
        print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        self._drawn_at, self._width = now, len(line)

    def erase(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0

    def summary(self) -> str:
        counts = {"analysed": self.analysed, "up to date": self.current, "failed": self.failed}
        return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
