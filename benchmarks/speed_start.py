"""What starting the program costs, beside starting Python."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import CHORDPATH, Row, process


def rows(data: Path, scratch: Path) -> Iterator[Row]:
    floor = process([sys.executable, "-c", "pass"])
    yield Row("`chordpath --help`", process([CHORDPATH, "--help"]), "starting Python", floor)
