"""The batch SOM: give each bar to a node, refit every node from its neighbourhood, and repeat."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from chordpath.batch.progress import UNSEEN, Progress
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

Size = tuple[int, int]

# A radius is the standard deviation, in nodes, of a Gaussian neighbourhood.
LAST_RADIUS = 0.4
SMOOTHING = 1.5  # visits to each state that every node borrows from the one HMM of all the bars
_BARS_A_NODE = 7
_MOST_METRES = 64
_SIDES = (2, 30)
# Until the last round, a fresh sample of this many bars a node orders the map as well as all do.
_SAMPLE_A_NODE = 100


@dataclass(frozen=True, eq=False)
class TrainedMap:
    settings: Settings
    size: Size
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
    progress: Progress = UNSEEN,
) -> TrainedMap:
    """`names` and `genres` have an entry for each piece that `bars.pieces` counts."""
    states = states_for(bars, settings)
    bars, other_metres = in_known_metres(bars, states)
    used, pieces = np.unique(bars.pieces, return_inverse=True)
    bars = bars.with_pieces(pieces)
    genre_names, genre_numbers = _numbered([genres[piece] for piece in used.tolist()])

    counts = states.counts(bars)
    distinct = counts[~bars.repeats]
    size = settings.size or suitable_size(distinct.shape[0])
    numbers = math.prod(size) * (states.parameter_count + 2 * len(genre_names))
    check_size(4 * numbers + sum(column.nbytes for column in bars.columns().values()))
    nodes = train_nodes(states, distinct, size, settings, progress)
    winners = nodes.winners(counts, settings.winner).astype(np.int16)
    return TrainedMap(
        settings,
        size,
        nodes,
        bars,
        winners,
        tuple(names[piece] for piece in used.tolist()),
        genre_names,
        genre_numbers,
        fit_classifier(nodes, bars, genre_numbers, settings.seed),
        left_out + other_metres,
        likeness(totals(winners[~bars.repeats], len(nodes), distinct), size),
    )


def in_known_metres(bars: BarTable, states: States) -> tuple[BarTable, LeftOut]:
    known = states.metre_index(bars) >= 0
    other_metres = LeftOut({"are in a metre that the map lacks": int(np.count_nonzero(~known))})
    return (bars, LeftOut()) if known.all() else (bars.select(known), other_metres)


def likeness(won: Floats, size: Size) -> tuple[float, float] | None:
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


def check_genres(genres: Sequence[str | None]) -> None:
    if (count := len({genre for genre in genres if genre})) > MAX_GENRES:
        raise ChordpathError(
            f"the pieces fall in {count:,} genres and the limit is {MAX_GENRES}; "
            "name fewer in a table of genres"
        )


def _numbered(genres: list[str | None]) -> tuple[tuple[str, ...], Ints]:
    names = sorted({genre for genre in genres if genre})
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return tuple(names), np.array([numbers.get(genre, -1) for genre in genres], np.int16)


def suitable_size(bar_count: int) -> Size:
    side = int(np.clip(round(math.sqrt(bar_count / _BARS_A_NODE)), *_SIDES))
    return side, side


def train_nodes(
    states: States, counts: csr_array, size: Size, settings: Settings, progress: Progress = UNSEEN
) -> Nodes:
    """`counts` is `states.counts` of the bars."""
    overall = Nodes.uniform(states).refitted(counts.sum(axis=0, dtype=float)[None], SMOOTHING)
    random = np.random.default_rng(settings.seed)
    nodes = random_nodes(states, math.prod(size), random)
    bar_count = counts.shape[0]
    sample = min(_SAMPLE_A_NODE * len(nodes), (bar_count + 1) // 2) if settings.halves else None
    for number, radius in progress.track(
        enumerate(radii(size, settings)), settings.rounds, "rounds"
    ):
        seen = counts
        if sample and number < settings.rounds - 1:
            seen = counts[np.sort(random.choice(bar_count, sample, replace=False))]
        won = totals(nodes.winners(seen, settings.winner), len(nodes), seen)
        nodes = overall.refitted(neighbourhood_sums(won, size, radius), SMOOTHING)
    return Nodes(states, nodes.transitions.astype(np.float32), nodes.emissions.astype(np.float32))


def states_for(bars: BarTable, settings: Settings) -> States:
    """The metres come commonest first."""
    codes, counts = np.unique(bars.metres @ [2**16, 1], return_counts=True)
    kept = codes[np.argsort(-counts, kind="stable")][:_MOST_METRES].tolist()
    return States(tuple(divmod(code, 2**16) for code in kept), settings.grid == "triplets")


def random_nodes(states: States, count: int, random: np.random.Generator) -> Nodes:
    moves = random.uniform(1, 2, (count, *states.allowed.shape)) * states.allowed
    notes = random.uniform(1, 2, (count, len(states.ticks), 12))
    return Nodes(states, *(part / part.sum(axis=-1, keepdims=True) for part in (moves, notes)))


def radii(size: Size, settings: Settings) -> Floats:
    first = settings.radius or max(size) / 2
    return np.geomspace(first, min(first, LAST_RADIUS), settings.rounds)


def totals(groups: Ints, group_count: int, rows: csr_array) -> Floats:
    """The sum of the rows in each group."""
    members = (np.ones(len(groups), rows.dtype), groups, np.arange(len(groups) + 1))
    sums = csr_array(members, (len(groups), group_count)).T.tocsr() @ rows
    return sums.toarray().astype(float)  # type: ignore[no-any-return]


def neighbourhood_sums(values: Floats, size: Size, radius: float) -> Floats:
    """Each node's values plus its neighbours', weighted by the neighbourhood function."""
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(np.arange(side), np.arange(side)) / radius) ** 2)
        for side in size
    )
    by_rows = down @ values.reshape(size[0], -1)
    return (across @ by_rows.reshape(*size, -1)).reshape(values.shape)
