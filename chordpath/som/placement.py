"""A new piece on a trained map, and which of the map's own bars and pieces are most like it."""

import os
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from chordpath.som.bars import BarTable, read_bars
from chordpath.som.genres import features, metre_roots
from chordpath.som.training import Node, TrainedMap, in_known_metres, neighbourhood_sums
from chordpath_core.arrays import Floats, Ints, log
from chordpath_core.errors import ChordpathError, errors_for_file

if TYPE_CHECKING:
    from chordpath.views.figure import Picture


_CANDIDATES = 2000  # bars, taken from the likeliest nodes, that are compared note by note
_OVERLAP_RADIUS = 1.0
_PIECES_AT_ONCE = 1000


class Match(NamedTuple):
    """A piece of the map, or one of its bars, that is like a placed piece.

    Attributes
    ----------
    piece : str
        Its path from the folder that the map was trained on.
    bar : int or None
        Its number; None for a whole piece.
    genre : str or None
    similarity : float
        1 is a perfect match.

    Examples
    --------
    >>> from chordpath import som
    >>> tune_map = som.train("song.mid", size=(2, 2))
    >>> tune_map.place("song.mid").similar_pieces(1)
    [Match(piece='song.mid', bar=None, genre=None, similarity=1.0)]
    """

    piece: str
    bar: int | None
    genre: str | None
    similarity: float


class Placement:
    """Where a piece's bars fall on a map. `Map.place` makes one.

    Attributes
    ----------
    left_out : dict
        How many bars could not be placed, by the reason.

    Examples
    --------
    >>> from chordpath import som
    >>> tune_map = som.train("song.mid", size=(2, 2))
    >>> placed = tune_map.place("song.mid")
    >>> placed.likelihood(min(placed.nodes)).shape
    (2, 2)
    """

    def __init__(self, trained: TrainedMap, source: object, track: str | int | None) -> None:
        self._trained = trained
        self._path = source if isinstance(source, str | os.PathLike) else None
        self._name = Path(self._path).name if self._path else "The piece"
        bars, left_out = read_bars(source, trained.settings, track)
        self._bars, other_metres = in_known_metres(bars, trained.nodes.states)
        self.left_out: dict[str, int] = dict(left_out + other_metres)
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
        return float(bits(self._trained, self._bars.select(~self._bars.repeats)).mean())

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
        """The map's pieces that cover most of the same nodes, in the same metre."""
        trained = self._trained
        return [
            Match(trained.names[piece], None, trained.genre(piece), similarity)
            for piece, similarity in similar_pieces(trained, self._bars, self._winners, top)
        ]

    def similar_bars(self, bar: int, top: int = 5) -> list[Match]:
        """The map's bars that share most of the rhythm and notes of the bar with this number."""
        trained, matches = self._trained, []
        for row, similarity in similar_bars(trained, self._bars, self._row(bar), top):
            piece, number = int(trained.bars.pieces[row]), int(trained.bars.numbers[row])
            matches.append(Match(trained.names[piece], number, trained.genre(piece), similarity))
        return matches

    def likelihood(self, bar: int) -> Floats:
        """The natural log of one bar's likelihood, shape (rows, columns)."""
        scores = likelihoods(self._trained, self._bars, self._row(bar))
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


def bits(trained: TrainedMap, bars: BarTable) -> Floats:
    """What each bar costs under the mixture of all nodes, each weighted by the bars that it won."""
    log_shares = log((trained.wins + 1) / (trained.wins + 1).sum())
    runs = trained.nodes.scores(trained.nodes.states.counts(bars))
    totals = [np.logaddexp.reduce(scores + log_shares, axis=1) for scores in runs]
    return -np.concatenate(totals) / np.log(2)  # type: ignore[no-any-return]


def likelihoods(trained: TrainedMap, bars: BarTable, row: int) -> Floats:
    """One bar's log likelihood at each node, by the rule that chooses the winner."""
    counts = trained.nodes.states.counts(bars.select(np.array([row])))
    return next(trained.nodes.scores(counts, trained.settings.winner))[0]  # type: ignore[no-any-return]


def similar_bars(
    trained: TrainedMap, bars: BarTable, row: int, top: int
) -> Iterator[tuple[int, float]]:
    """Rows of the map's bars, and the share of moves and notes that each has in common."""
    best_first = np.argsort(-likelihoods(trained, bars, row), kind="stable")
    enough = np.searchsorted(np.cumsum(trained.wins[best_first]), max(_CANDIDATES, top)) + 1
    rows = np.flatnonzero(np.isin(trained.winners, best_first[:enough]) & ~trained.bars.repeats)
    states = trained.nodes.states
    theirs = states.counts(trained.bars.select(rows))
    ours = states.counts(bars.select(np.array([row]))).toarray()[0]
    yield from _best(rows, 2 * (theirs @ ours) / (theirs.sum(axis=1) + ours.sum()), top)


def similar_pieces(
    trained: TrainedMap, bars: BarTable, winners: Ints, top: int
) -> Iterator[tuple[int, float]]:
    """The map's pieces, and how far the nodes and metres of each overlap those of one piece."""
    states, winners = trained.nodes.states, winners[~bars.repeats]
    distinct = ~trained.bars.repeats
    pieces, nodes = trained.bars.pieces[distinct], trained.winners[distinct]
    ours = _coverage(trained, np.zeros(len(winners), int), winners)[:, 0]
    overlaps = []
    for first in range(0, len(trained.names), _PIECES_AT_ONCE):
        span = slice(*np.searchsorted(pieces, [first, first + _PIECES_AT_ONCE]))
        overlaps.append(ours @ _coverage(trained, pieces[span] - first, nodes[span]))
    metres = metre_roots(states, trained.bars) @ metre_roots(states, bars)[0]
    yield from _best(np.arange(len(trained.names)), metres * np.concatenate(overlaps), top)


def _coverage(trained: TrainedMap, pieces: Ints, winners: Ints) -> Floats:
    """A column for each piece: the root of its share around each node."""
    wins = np.zeros((len(trained.nodes), pieces.max() + 1))
    np.add.at(wins, (winners, pieces), 1)
    shares = neighbourhood_sums(wins, trained.size, _OVERLAP_RADIUS)
    return np.sqrt(shares / shares.sum(axis=0))


def _best(items: Ints, scores: Floats, top: int) -> Iterator[tuple[int, float]]:
    order = np.argsort(-scores, kind="stable")[:top]
    return zip(items[order].tolist(), scores[order].astype(float).round(4).tolist(), strict=True)
