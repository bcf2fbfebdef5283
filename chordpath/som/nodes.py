"""The left-to-right HMMs at a map's nodes.

State 0 is Start, then comes one state for each place on the grid, and last one End for each metre.
A note's onset is its state and its pitch class is the emission. So a bar shows its own path, its
expected counts are plain counts, and its log likelihood is those counts times the log parameters.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from chordpath.som import grid
from chordpath.som.bars import BarTable
from chordpath.som.settings import Winner
from chordpath_core.arrays import Bools, Floats, Ints, log
from chordpath_core.hmm.emissions import normalised

_SCORES_AT_ONCE = 500_000  # 2 MB, which stays in the cache


@dataclass(frozen=True, eq=False)
class States:
    """What all nodes share. Their parameters lie in one row: transitions, and then emissions."""

    metres: tuple[grid.Metre, ...]
    triplets: bool

    @cached_property
    def ticks(self) -> Ints:
        """Of states 1 and up."""
        return grid.places(max(map(grid.bar_ticks, self.metres)), triplets=self.triplets)

    @property
    def first_end(self) -> int:
        return len(self.ticks) + 1

    @cached_property
    def allowed(self) -> Bools:
        """Which moves can happen. There is no row for an End."""
        lengths = np.array([grid.bar_ticks(metre) for metre in self.metres])
        allowed = np.zeros((self.first_end, self.first_end + len(lengths)), bool)
        allowed[0, 1 : self.first_end] = True
        allowed[1:, 1 : self.first_end] = grid.can_follow(self.ticks[:, None], self.ticks)
        allowed[1:, self.first_end :] = self.ticks[:, None] < lengths
        return allowed

    @property
    def parameter_count(self) -> int:
        return self.allowed.size + 12 * len(self.ticks)

    def of_notes(self, bars: BarTable) -> Ints:
        every_tick = np.arange(grid.LONGEST_BAR_QUARTERS * grid.TICKS)
        return (np.searchsorted(self.ticks, every_tick).astype(np.int32) + 1)[bars.ticks]

    def metre_index(self, bars: BarTable) -> Ints:
        """Each bar's place in `metres`, or -1."""
        index = np.full(len(bars), -1, np.int32)
        for place, (numerator, denominator) in enumerate(self.metres):
            index[(bars.metres[:, 0] == numerator) & (bars.metres[:, 1] == denominator)] = place
        return index

    def counts(self, bars: BarTable) -> csr_array:
        """A row for each bar, with a 1 for each move that it makes and each note that it emits."""
        states, width = self.of_notes(bars), self.allowed.shape[1]
        firsts, lasts = bars.edges[:-1], bars.edges[1:] - 1
        before = np.roll(states, 1)
        before[firsts] = 0
        emitted = self.allowed.size + 12 * (states - 1) + bars.classes
        notes = np.stack([width * before + states, emitted], axis=1).ravel()
        ends = width * states[lasts] + self.first_end + self.metre_index(bars)
        columns = np.insert(notes, 2 * bars.edges[1:], ends)
        rows = (2 * bars.edges + np.arange(len(bars) + 1)).astype(np.int32)
        shape = len(bars), self.parameter_count
        return csr_array((np.ones(len(columns), np.float32), columns, rows), shape)

    def split(self, rows: Floats) -> tuple[Floats, Floats]:
        """Rows laid out like `counts`, as transitions and emissions."""
        transitions = rows[:, : self.allowed.size].reshape(-1, *self.allowed.shape)
        return transitions, rows[:, self.allowed.size :].reshape(-1, len(self.ticks), 12)


@dataclass(frozen=True, eq=False)
class Nodes:
    states: States
    transitions: Floats  # (nodes, *states.allowed.shape)
    emissions: Floats  # (nodes, places, 12)

    def __len__(self) -> int:
        return len(self.transitions)

    @classmethod
    def uniform(cls, states: States) -> Nodes:
        """One node that knows nothing."""
        moves = states.allowed / states.allowed.sum(axis=1, keepdims=True)
        return cls(states, moves[None], np.full((1, len(states.ticks), 12), 1 / 12))

    def square(self, node: int) -> Floats:
        """One node's transitions with rows for the Ends too, each of which leads to itself."""
        moves = np.eye(self.transitions.shape[2])
        moves[: self.states.first_end] = self.transitions[node]
        return moves

    def refitted(self, counts: Floats, smoothing: float) -> Nodes:
        """Baum-Welch's update from a row of weighted counts for each new node.

        Each state's old distributions count for `smoothing` visits, and stay if it has no other.
        """
        olds = self.transitions, self.emissions
        transitions, emissions = (
            normalised(new + smoothing * old, old)
            for new, old in zip(self.states.split(counts), olds, strict=True)
        )
        return Nodes(self.states, transitions, emissions)

    def scores(self, counts: csr_array, by: Winner = "melody") -> Iterator[Floats]:
        """Log likelihoods, shape (bars, nodes), for one run of bars after another."""
        logs = self._logs if by == "melody" else self._rhythm_logs
        step = _SCORES_AT_ONCE // len(self)
        for first in range(0, counts.shape[0], step):
            yield counts[first : first + step] @ logs

    def scores_at(self, counts: csr_array, nodes: Ints) -> Floats:
        """Each bar's log likelihood under one node."""
        terms = self._logs[counts.indices, np.repeat(nodes, np.diff(counts.indptr))]
        return np.add.reduceat(terms, counts.indptr[:-1])

    def winners(self, counts: csr_array, by: Winner) -> Ints:
        return np.concatenate([scores.argmax(axis=1) for scores in self.scores(counts, by)])

    @cached_property
    def _logs(self) -> Floats:
        rows = [part.reshape(len(self), -1) for part in (self.transitions, self.emissions)]
        return np.ascontiguousarray(log(np.hstack(rows)).T, np.float32)

    @cached_property
    def _rhythm_logs(self) -> Floats:
        logs = self._logs.copy()
        logs[self.states.allowed.size :] = 0
        return logs
