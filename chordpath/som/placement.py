"""A new piece on a trained map."""

import os
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from chordpath.som import placing
from chordpath.som.bars import BarTable, LeftOut, cut_bars
from chordpath.som.genres import features
from chordpath.som.settings import Settings
from chordpath.som.trained import Node, Trained, in_known_metres
from chordpath.sources import holds_notes
from chordpath_core.arrays import Floats
from chordpath_core.errors import ChordpathError, errors_for_file
from chordpath_symbolic.read import read_notes

if TYPE_CHECKING:
    from chordpath.views.figure import Picture


class Match(NamedTuple):
    """A piece of the map, or one of its bars. A similarity of 1 is a perfect match."""

    piece: str
    bar: int | None
    genre: str | None
    similarity: float


def read_bars(
    source: object, settings: Settings, track: str | int | None
) -> tuple[BarTable, LeftOut]:
    if not isinstance(source, str | os.PathLike):
        return cut_bars(read_notes(source), settings, track)
    with errors_for_file(source):
        if Path(source).is_file() and not holds_notes(Path(source)):
            raise ChordpathError("is not a MIDI file or a score")
        return cut_bars(read_notes(source), settings, track)


class Placement:
    """Where a piece's bars fall on a map. `Map.place` makes one."""

    def __init__(self, trained: Trained, source: object, track: str | int | None) -> None:
        self._trained = trained
        self._path = source if isinstance(source, str | os.PathLike) else None
        self._name = Path(self._path).name if self._path else "The piece"
        bars, left_out = read_bars(source, trained.settings, track)
        self._bars, strangers = in_known_metres(bars, trained.nodes.states)
        self.left_out: dict[str, int] = dict(left_out + strangers)
        if not len(self._bars):
            reasons = "".join(f"; {count:,} {reason}" for reason, count in self.left_out.items())
            self._refuse(f"has no bar that the map can place{reasons}")
        counts = trained.nodes.states.counts(self._bars)
        self._winners = trained.nodes.winners(counts, trained.settings.winner)

    @property
    def nodes(self) -> dict[int, Node]:
        """By each bar's number, the row and column of the node that wins it."""
        nodes = map(self._trained.node, self._winners)
        return dict(zip(self._bars.numbers.tolist(), nodes, strict=True))

    @cached_property
    def bits(self) -> float:
        """How surprising its distinct bars are to the map, in bits a bar."""
        return float(placing.bits(self._trained, self._bars.select(~self._bars.repeats)).mean())

    @cached_property
    def genres(self) -> dict[str, float]:
        """A score for each genre, best first. They sum to 1, but may lie outside 0 to 1."""
        if not self._trained.classifier:
            return {}
        scores = self._trained.classifier.scores(features(self._trained.nodes, self._bars))[0]
        return {self._trained.genre_names[at]: float(scores[at]) for at in np.argsort(-scores)}

    @property
    def genre(self) -> str | None:
        """The best guess, or None if the map knows fewer than two genres."""
        return next(iter(self.genres), None)

    def similar_pieces(self, top: int = 5) -> list[Match]:
        """The map's pieces that cover most of the same ground, in the same metre."""
        trained = self._trained
        return [
            Match(trained.names[piece], None, trained.genre(piece), similarity)
            for piece, similarity in placing.similar_pieces(trained, self._bars, self._winners, top)
        ]

    def similar_bars(self, bar: int, top: int = 5) -> list[Match]:
        """The map's bars that share most of the rhythm and notes of the bar with this number."""
        trained, matches = self._trained, []
        for row, similarity in placing.similar_bars(trained, self._bars, self._row(bar), top):
            piece, number = int(trained.bars.pieces[row]), int(trained.bars.numbers[row])
            matches.append(Match(trained.names[piece], number, trained.genre(piece), similarity))
        return matches

    def likelihood(self, bar: int) -> Floats:
        """The natural log of one bar's likelihood, shape (rows, columns)."""
        scores = placing.likelihoods(self._trained, self._bars, self._row(bar))
        return scores.reshape(self._trained.size)

    def picture(self, bar: int | None = None) -> "Picture":
        """One bar's likelihood over the map; by default, the first bar's."""
        from chordpath.som.pictures import likelihood_picture

        bar = int(self._bars.numbers[0]) if bar is None else bar
        return likelihood_picture(self.likelihood(bar), f"{self._name}, bar {bar}")

    def _row(self, bar: int) -> int:
        numbers = self._bars.numbers
        if bar not in numbers:
            self._refuse(
                f"bar {bar} is not among those placed, which lie from {numbers.min()} "
                f"to {numbers.max()}"
            )
        return int(np.argmax(numbers == bar))

    def _refuse(self, cause: str) -> None:
        with errors_for_file(self._path) if self._path else nullcontext():
            raise ChordpathError(cause)
