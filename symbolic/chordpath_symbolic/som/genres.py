"""Guessing a piece's genre from its spread over the map."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints, run_starts, softmax
from chordpath_symbolic.som.bars import BarTable
from chordpath_symbolic.som.nodes import Nodes
from chordpath_symbolic.som.settings import Winner

# A bar is shared among the nodes by its likelihood to these powers. A training bar fits its own
# node far better than a new bar would, and the lower power hides that.
_POWERS: dict[Winner, float] = {"rhythm": 1.0, "melody": 0.5}
_RIDGE = 0.05
_MOST_PIECES = 2000  # fitting takes the cube of this


@dataclass(frozen=True, eq=False)
class Classifier:
    """Ridge regression from a spread to a score for each genre: 1 for its own, 0 for the others."""

    weights: Floats  # (2 * nodes + 1, genres); the last row is the intercept

    def scores(self, spreads: Floats) -> Floats:
        return spreads @ self.weights[:-1] + self.weights[-1]  # type: ignore[no-any-return]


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
    return regression(spreads(nodes, bars.select(np.isin(bars.pieces, chosen))), genres[chosen])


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
