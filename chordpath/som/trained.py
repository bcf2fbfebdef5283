"""A trained map, with the bars that it was trained on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chordpath.som import training
from chordpath.som.bars import BarTable, LeftOut
from chordpath.som.genres import Classifier, fit_classifier
from chordpath.som.nodes import Nodes, States
from chordpath.som.settings import Settings
from chordpath_core.arrays import Floats, Ints, unit_rows
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_size

Node = tuple[int, int]  # row and column, from 0

MAX_GENRES = 500
_DISTANT = 3  # nodes apart


@dataclass(frozen=True, eq=False)
class Trained:
    settings: Settings
    size: training.Size
    nodes: Nodes
    bars: BarTable  # with the repeats, which show how tunes move but do not shape the nodes
    winners: Ints  # each bar's node
    names: tuple[str, ...]  # of the pieces, each of which has a bar
    genre_names: tuple[str, ...]
    genres: Ints  # each piece's place in `genre_names`, or -1
    classifier: Classifier | None
    left_out: LeftOut
    likeness: tuple[float, float] | None  # of neighbouring nodes, and of distant ones

    @cached_property
    def wins(self) -> Ints:
        """How many bars each node won, repeats apart."""
        return np.bincount(self.winners[~self.bars.repeats], minlength=len(self.nodes))

    def node(self, index: int) -> Node:
        return divmod(int(index), self.size[1])

    def genre(self, piece: int) -> str | None:
        return self.genre_names[self.genres[piece]] if self.genres[piece] >= 0 else None


def train_map(
    bars: BarTable,
    names: Sequence[str],
    genres: Sequence[str | None],
    left_out: LeftOut,
    settings: Settings,
    watch: training.Watch = training.unwatched,
) -> Trained:
    """`names` and `genres` have an entry for each piece that `bars.pieces` counts."""
    states = training.states_for(bars, settings)
    bars, strangers = in_known_metres(bars, states)
    used, pieces = np.unique(bars.pieces, return_inverse=True)
    bars = bars.with_pieces(pieces)
    genre_names, genre_numbers = _numbered([genres[piece] for piece in used.tolist()])

    counts = states.counts(bars)
    distinct = counts[~bars.repeats]
    size = settings.size or training.suitable_size(distinct.shape[0])
    numbers = math.prod(size) * (states.parameter_count + 2 * len(genre_names))
    check_size(4 * numbers + sum(column.nbytes for column in bars.columns().values()))
    nodes = training.train_nodes(states, distinct, size, settings, watch)
    winners = nodes.winners(counts, settings.winner).astype(np.int16)
    return Trained(
        settings,
        size,
        nodes,
        bars,
        winners,
        tuple(names[piece] for piece in used.tolist()),
        genre_names,
        genre_numbers,
        fit_classifier(nodes, bars, genre_numbers, settings.seed),
        left_out + strangers,
        likeness(training.totals(winners[~bars.repeats], len(nodes), distinct), size),
    )


def in_known_metres(bars: BarTable, states: States) -> tuple[BarTable, LeftOut]:
    known = states.metre_index(bars) >= 0
    strangers = LeftOut({"are in a metre that the map lacks": int(np.count_nonzero(~known))})
    return (bars, LeftOut()) if known.all() else (bars.select(known), strangers)


def likeness(won: Floats, size: training.Size) -> tuple[float, float] | None:
    """The mean cosine between the counts that two nodes won: side by side, and far apart.

    The nodes' own parameters would flatter the map, since neighbours share their bars.
    """
    filled = np.flatnonzero(won.any(axis=1))
    directions = unit_rows(won[filled])
    cosines = directions @ directions.T
    rows, columns = np.divmod(filled, size[1])
    apart = np.hypot(np.subtract.outer(rows, rows), np.subtract.outer(columns, columns))
    near, far = cosines[apart == 1], cosines[apart >= _DISTANT]
    return (float(near.mean()), float(far.mean())) if len(near) and len(far) else None


def _numbered(genres: list[str | None]) -> tuple[tuple[str, ...], Ints]:
    names = sorted({genre for genre in genres if genre})
    if len(names) > MAX_GENRES:
        raise ChordpathError(
            f"the pieces fall in {len(names):,} genres and the limit is {MAX_GENRES}; "
            "name fewer in a table of genres"
        )
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return tuple(names), np.array([numbers.get(genre, -1) for genre in genres], np.int16)
