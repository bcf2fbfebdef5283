"""Guessing a piece's genre from its spread over the map, its length and its metre."""

from dataclasses import dataclass

import numpy as np

from chordpath.som.bars import BarTable
from chordpath.som.nodes import Nodes, States
from chordpath.som.settings import Winner
from chordpath_core.arrays import Floats, Ints, run_starts, softmax, unit_rows

# A bar is shared among the nodes by its likelihood to these powers. A training bar fits its own
# node far better than a new bar would, and the lower power hides that.
_POWERS: dict[Winner, float] = {"rhythm": 1.0, "melody": 0.5}
# Lengths in doublings of one bar. Each has a feature, since a dance may have 16 bars but not 32.
_LENGTH_STEP = 0.5
_LENGTHS = np.arange(0, 11, _LENGTH_STEP)
_LENGTH_WEIGHT = 0.3  # beside 1 for each half of the spread
_RIDGE = 0.05
_MOST_PIECES = 2000  # fitting takes the cube of this


@dataclass(frozen=True, eq=False)
class Classifier:
    """Ridge regression from `features` to a score for each genre: 1 for its own, 0 for others."""

    weights: Floats  # (features + 1, genres); the last row is the intercept

    def scores(self, rows: Floats) -> Floats:
        return rows @ self.weights[:-1] + self.weights[-1]  # type: ignore[no-any-return]


def form_count(states: States) -> int:
    """How many of the features come before the spread."""
    return 2 * len(_LENGTHS) + len(states.metres)


def features(nodes: Nodes, bars: BarTable) -> Floats:
    """A row for each piece: its length with repeats and without, its metres, and its spread."""
    distinct = bars.select(~bars.repeats)
    form = _lengths(bars), _lengths(distinct), metre_roots(nodes.states, distinct)
    return np.hstack([*form, spreads(nodes, distinct)])


def metre_roots(states: States, bars: BarTable) -> Floats:
    """A row for each piece: the root of its share in each metre. One node can hold several."""
    _, pieces, sizes = np.unique(bars.pieces, return_inverse=True, return_counts=True)
    counts = np.zeros((len(sizes), len(states.metres)))
    np.add.at(counts, (pieces, states.metre_index(bars)), 1)
    return np.sqrt(counts / sizes[:, None])


def _lengths(bars: BarTable) -> Floats:
    doublings = np.minimum(np.log2(np.unique(bars.pieces, return_counts=True)[1]), _LENGTHS[-1])
    steps_away = np.subtract.outer(doublings, _LENGTHS) / _LENGTH_STEP
    return _LENGTH_WEIGHT * unit_rows(np.exp(-0.5 * steps_away**2))


def spreads(nodes: Nodes, bars: BarTable) -> Floats:
    """A row for each piece: the root of its share in each node by rhythm, and then by melody."""
    _, pieces, sizes = np.unique(bars.pieces, return_inverse=True, return_counts=True)
    counts, halves = nodes.states.counts(bars), []
    for by, power in _POWERS.items():
        shares, done = np.zeros((len(sizes), len(nodes))), 0
        for scores in nodes.scores(counts, by):
            owners = pieces[done : done + len(scores)]
            firsts = run_starts(owners)
            shares[owners[firsts]] += np.add.reduceat(softmax(power * scores), firsts)
            done += len(scores)
        halves.append(np.sqrt(shares / sizes[:, None]))
    return np.hstack(halves)


def fit_classifier(nodes: Nodes, bars: BarTable, genres: Ints, seed: int) -> Classifier | None:
    """`genres` numbers each piece's genre from 0, with -1 for none. It takes two to tell apart."""
    count = int(genres.max()) + 1
    if count < 2:
        return None
    # Taking one piece of each genre in turn keeps all of the small genres.
    order = np.random.default_rng(seed).permutation(np.flatnonzero(genres >= 0))
    order = order[np.argsort(genres[order], kind="stable")]
    turns = np.arange(len(order)) - np.searchsorted(genres[order], genres[order])
    chosen = np.sort(order[np.argsort(turns, kind="stable")[:_MOST_PIECES]])
    return regression(features(nodes, bars.select(np.isin(bars.pieces, chosen))), genres[chosen])


def regression(rows: Floats, genres: Ints) -> Classifier:
    """Every genre weighs the same, however many pieces it has."""
    sizes = np.bincount(genres)
    weights = 1 / (sizes[genres] * len(sizes))
    centre = weights @ rows
    centred = rows - centre
    ridge = _RIDGE * max(weights @ (centred**2).sum(axis=1), 1e-12)
    targets = np.eye(len(sizes))[genres] - 1 / len(sizes)
    slopes = centred.T @ np.linalg.solve(centred @ centred.T + np.diag(ridge / weights), targets)
    return Classifier(np.vstack([slopes, 1 / len(sizes) - centre @ slopes]).astype(np.float32))
