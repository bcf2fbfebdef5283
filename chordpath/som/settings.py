"""The choices that shape a map, and the two sets of them that have names."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from chordpath_core.errors import ChordpathError

Winner = Literal["melody", "rhythm"]
Pitch = Literal["key", "absolute"]
Grid = Literal["triplets", "sixteenths"]

MAX_NODES = 2500  # a map of the longest bars then still fits the limit on a file's size
MAX_ROUNDS = 1000


@dataclass(frozen=True)
class Settings:
    size: tuple[int, int] | None = None  # rows and columns; None suits it to the number of bars
    rounds: int = 40
    radius: float | None = None  # of the first round's neighbourhood; None is half the map
    winner: Winner = "melody"  # "rhythm" judges a bar by its onsets alone
    pitch: Pitch = "key"
    grid: Grid = "triplets"
    only_four_four: bool = False
    # Each round but the last sees a random half of the bars. A node that is refitted from a bar
    # nearly always wins it again, so only a bar that has sat out can move to a better node.
    halves: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in {"winner": Winner, "pitch": Pitch, "grid": Grid}.items():
            if (value := getattr(self, name)) not in get_args(choices):
                raise ChordpathError(f"{name} is {value!r}, not {' or '.join(get_args(choices))}")
        if self.size is not None:
            rows, columns = self.size
            if min(rows, columns) < 1 or rows * columns > MAX_NODES:
                raise ChordpathError(f"a map has 1 to {MAX_NODES:,} nodes, not {rows} x {columns}")
        if not 1 <= self.rounds <= MAX_ROUNDS:
            raise ChordpathError(f"rounds is {self.rounds}, not 1 to {MAX_ROUNDS:,}")
        if self.radius is not None and not 0 < self.radius <= MAX_NODES:
            raise ChordpathError(f"radius is {self.radius:g}, not above 0 and within the map")
        if self.seed < 0:
            raise ChordpathError(f"seed is {self.seed}, not 0 or more")


NAMED = {
    "default": Settings(),
    "paper": Settings(
        (10, 10), 8, 2.0, "rhythm", "absolute", "sixteenths", only_four_four=True, halves=False
    ),
}


def named_settings(name: str, **changes: Any) -> Settings:
    """A named set, with each of the changes that is not None."""
    if name not in NAMED:
        raise ChordpathError(f"settings is {name!r}, not {' or '.join(NAMED)}")
    return replace(NAMED[name], **{k: value for k, value in changes.items() if value is not None})
