"""Timing whole processes and calls, and the rows that the speed benchmark prints."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

CHORDPATH = str(Path(sys.executable).with_name("chordpath"))

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None  # the peak of a whole process


@dataclass(frozen=True)
class Row:
    """One job, beside the peer or the floor that it is compared with."""

    job: str
    ours: Cost
    peer_name: str = ""
    peer: Cost | None = None

    @property
    def ratio(self) -> float:
        """The peer's time over ours, or 0 if there is none."""
        return self.peer.seconds / self.ours.seconds if self.peer else 0

    def __str__(self) -> str:
        memory = f"{self.ours.megabytes:.0f}" if self.ours.megabytes else ""
        peer = f"{self.peer.seconds:.3f}" if self.peer else ""
        ratio = f"{self.ratio:.{1 + (self.ratio < 1)}f}" if self.peer else ""
        cells = [self.job, f"{self.ours.seconds:.3f}", memory, self.peer_name, peer, ratio]
        return f"| {' | '.join(cells)} |"


HEADER = "| job | seconds | MB | beside | seconds | ratio |\n|---|--:|--:|---|--:|--:|"


def process(
    command: Command,
    *,
    repeats: int = 3,
    median: bool = False,
    one_core: bool = False,
    environment: Mapping[str, str] | None = None,
    stdin: Path | None = None,
    status: int = 0,
) -> Cost:
    """The fastest of several runs of a command, or their median. Each must exit with `status`."""
    # GNU time measures the memory: a child forked from here would be charged with ours.
    prefix = ["time", "--format=%M", *(["taskset", "--cpu-list", "0"] if one_core else [])]
    costs = []
    for _ in range(repeats):
        with (stdin or Path(os.devnull)).open("rb") as source:
            start = time.perf_counter()
            run = subprocess.run(
                [*prefix, *command],
                stdin=source,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env={**os.environ, **(environment or {})},
            )
            seconds = time.perf_counter() - start
        if run.returncode != status:
            raise RuntimeError(f"{command} exited with {run.returncode}: {run.stderr[-2000:]!r}")
        costs.append(Cost(seconds, int(run.stderr.split()[-1]) / 1024))
    return sorted(costs, key=lambda cost: cost.seconds)[repeats // 2 if median else 0]


def call(function: Callable[[], object], *, repeats: int = 3) -> Cost:
    """The fastest of several calls in this process."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - start)
    return Cost(min(seconds))
