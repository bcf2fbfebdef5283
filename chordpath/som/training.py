"""The batch SOM: give each bar to a node, refit every node from its neighbourhood, and repeat."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from chordpath.som.bars import BarTable
from chordpath.som.nodes import Nodes, States
from chordpath.som.settings import Settings
from chordpath_core.arrays import Floats, Ints

Size = tuple[int, int]
Watch = Callable[[Iterable[Any], int, str], Iterable[Any]]  # items, how many, and what they are

# A radius is the standard deviation, in nodes, of a Gaussian neighbourhood.
LAST_RADIUS = 0.4
SMOOTHING = 1.5  # visits to each state that every node borrows from the one HMM of all the bars
_BARS_A_NODE = 7
_MOST_METRES = 64
_SIDES = (2, 30)
# Until the last round, a fresh sample of this many bars a node orders the map as well as all do.
_SAMPLE_A_NODE = 100


def unwatched(items: Iterable[Any], total: int, what: str) -> Iterable[Any]:
    return items


def suitable_size(bar_count: int) -> Size:
    side = int(np.clip(round(math.sqrt(bar_count / _BARS_A_NODE)), *_SIDES))
    return side, side


def train_nodes(
    states: States, counts: csr_array, size: Size, settings: Settings, watch: Watch = unwatched
) -> Nodes:
    """`counts` is `states.counts` of the bars."""
    overall = Nodes.uniform(states).refitted(counts.sum(axis=0, dtype=float)[None], SMOOTHING)
    random = np.random.default_rng(settings.seed)
    nodes = random_nodes(states, math.prod(size), random)
    bar_count = counts.shape[0]
    sample = min(_SAMPLE_A_NODE * len(nodes), (bar_count + 1) // 2) if settings.halves else None
    for number, radius in watch(enumerate(radii(size, settings)), settings.rounds, "rounds"):
        seen = counts
        if sample and number < settings.rounds - 1:
            seen = counts[np.sort(random.choice(bar_count, sample, replace=False))]
        won = totals(nodes.winners(seen, settings.winner), len(nodes), seen)
        nodes = overall.refitted(blurred(won, size, radius), SMOOTHING)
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


def blurred(values: Floats, size: Size, radius: float) -> Floats:
    """Each node's values plus its neighbours', weighted by the neighbourhood function."""
    down, across = (
        np.exp(-0.5 * (np.subtract.outer(np.arange(side), np.arange(side)) / radius) ** 2)
        for side in size
    )
    by_rows = down @ values.reshape(size[0], -1)
    return (across @ by_rows.reshape(*size, -1)).reshape(values.shape)
