"""Where new bars fall on a map, and which of the map's own bars and pieces are most like them."""

from collections.abc import Iterator

import numpy as np

from chordpath.som.bars import BarTable
from chordpath.som.genres import metre_roots
from chordpath.som.trained import Trained
from chordpath.som.training import blurred
from chordpath_core.arrays import Floats, Ints, log

_CANDIDATES = 2000  # bars, taken from the likeliest nodes, that are compared note by note
_OVERLAP_RADIUS = 1.0
_PIECES_AT_ONCE = 1000


def bits(trained: Trained, bars: BarTable) -> Floats:
    """What each bar costs under the mixture of all nodes, each weighted by the bars that it won."""
    log_shares = log((trained.wins + 1) / (trained.wins + 1).sum())
    runs = trained.nodes.scores(trained.nodes.states.counts(bars))
    totals = [np.logaddexp.reduce(scores + log_shares, axis=1) for scores in runs]
    return -np.concatenate(totals) / np.log(2)  # type: ignore[no-any-return]


def likelihoods(trained: Trained, bars: BarTable, row: int) -> Floats:
    """One bar's log likelihood at each node, by the rule that chooses the winner."""
    counts = trained.nodes.states.counts(bars.select(np.array([row])))
    return next(trained.nodes.scores(counts, trained.settings.winner))[0]  # type: ignore[no-any-return]


def similar_bars(
    trained: Trained, bars: BarTable, row: int, top: int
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
    trained: Trained, bars: BarTable, winners: Ints, top: int
) -> Iterator[tuple[int, float]]:
    """The map's pieces, and how far the ground and metres of each overlap those of one piece."""
    states, winners = trained.nodes.states, winners[~bars.repeats]
    distinct = ~trained.bars.repeats
    pieces, nodes = trained.bars.pieces[distinct], trained.winners[distinct]
    ours = _ground(trained, np.zeros(len(winners), int), winners)[:, 0]
    overlaps = []
    for first in range(0, len(trained.names), _PIECES_AT_ONCE):
        span = slice(*np.searchsorted(pieces, [first, first + _PIECES_AT_ONCE]))
        overlaps.append(ours @ _ground(trained, pieces[span] - first, nodes[span]))
    metres = metre_roots(states, trained.bars) @ metre_roots(states, bars)[0]
    yield from _best(np.arange(len(trained.names)), metres * np.concatenate(overlaps), top)


def _ground(trained: Trained, pieces: Ints, winners: Ints) -> Floats:
    """A column for each piece: the root of its share around each node."""
    wins = np.zeros((len(trained.nodes), pieces.max() + 1))
    np.add.at(wins, (winners, pieces), 1)
    shares = blurred(wins, trained.size, _OVERLAP_RADIUS)
    return np.sqrt(shares / shares.sum(axis=0))  # type: ignore[no-any-return]


def _best(items: Ints, scores: Floats, top: int) -> Iterator[tuple[int, float]]:
    order = np.argsort(-scores, kind="stable")[:top]
    return zip(items[order].tolist(), scores[order].astype(float).round(4).tolist(), strict=True)
