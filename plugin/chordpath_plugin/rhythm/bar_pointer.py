"""Tempo, beat, metre and downbeat together: an HMM over the position in the bar.

A state is a grid of beats, a metre, and which of the grid's beats start bars. To stay in a state
from pulse to pulse is to move on through the bar. The model follows Whiteley, Cemgil and Godsill's
bar pointer, with the tracked pulse for its clock.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from chordpath_core.arrays import Bools, Floats, Ints, run_starts, softmax
from chordpath_core.rhythm.metre import Metre, felt_beats
from chordpath_plugin.rhythm.grids import BeatGrid
from chordpath_plugin.rhythm.network import CLASSES, METRES

# Scores are log probabilities times seconds, so a cost is about so many seconds of evidence.
_HALF_BAR_COST = 20.0  # a bar of two among bars of four
_SLIP_COST = 45.0  # any other short bar, or a beat that the pulse lost
_SWITCH_COST = 120.0  # another metre, or another level of the pulse as the beat
_DOUBT = 0.002  # added to each probability, so that no odd bar outweighs many plain ones
_NEW_PULSE = 0.12  # a pulse whose length changes by this much may start a new count
_SETTLING_PULSES = 4
_PULSES_AT_ONCE = 1024  # bounds the memory
# What the network's opinion of other metres counts for, beside that of a hinted one.
_RELATED, _UNRELATED = 0.3, 0.01
_CHANGE_WEIGHT = 6.0  # in a metre that the network does not know, the chords show the barlines
_DOWNBEAT_BEATS, _DOWNBEAT_SECONDS = 0.3, 0.2  # how far off a hinted downbeat may be
_SHORTEST_BEAT = 0.6  # of its neighbour's length, where one grid gives way to another


@dataclass(frozen=True, eq=False)
class Beats:
    seconds: Floats
    positions: Ints  # in the bar, from 0
    metres: Ints  # (beats, 2)


@dataclass(frozen=True, eq=False)
class State:
    grid: BeatGrid
    metre: Metre
    offset: int  # a beat of the grid that starts a bar

    def positions(self, beats: Ints) -> Ints:
        return (beats - self.offset) % felt_beats(self.metre)


def decode_beats(
    pulses: Floats,
    grids: Sequence[tuple[BeatGrid, Floats]],
    metre: Metre | None,
    downbeat_seconds: float | None,
) -> Beats:
    """The likeliest beats, from each grid's (beats, CLASSES) logits. They overrun both ends."""
    states, scores = _state_scores(grids, metre)
    lengths = np.gradient(pulses)
    for rows in np.array_split(scores, len(scores) // _PULSES_AT_ONCE + 1):
        rows[:] = np.log(softmax(rows) + np.float32(_DOUBT))
    scores *= lengths[:, None]
    totals = scores.sum(axis=0)
    path = _viterbi(scores, states, _switch_costs(lengths))
    if downbeat_seconds is not None:
        agreeing = _agreeing(states, downbeat_seconds)
        if not agreeing[path[np.searchsorted(pulses[:-1], downbeat_seconds)]]:
            # The user counts otherwise than the network, and means the whole piece: a path that
            # may slip would agree for one bar and then slip back.
            path[:] = np.where(agreeing, totals, -np.inf).argmax()
    return _beats_along(path, states, pulses)


def _state_scores(
    grids: Sequence[tuple[BeatGrid, Floats]], hinted: Metre | None
) -> tuple[list[State], Floats]:
    """The states, with those of one tempo and metre together, and their (pulses, states) logits."""
    metres = [hinted] if hinted else METRES
    beats_in_all = sum(map(felt_beats, metres)) * len(grids)
    scores = np.empty((len(grids[0][0].at_pulses), beats_in_all), np.float32)
    states: list[State] = []
    for metre in metres:
        offsets = np.arange(felt_beats(metre))
        for grid, logits in grids:
            first = 0 if hinted else CLASSES.index((metre, 0))
            own = _hinted_logits(grid, logits, metre) if hinted else logits
            beats, columns = grid.at_pulses[:, None], slice(len(states), len(states) + len(offsets))
            scores[:, columns] = own[beats, first + (beats - offsets) % len(offsets)]
            states += [State(grid, metre, offset) for offset in offsets.tolist()]
    return states, scores


def _hinted_logits(grid: BeatGrid, logits: Floats, metre: Metre) -> Floats:
    peak = logits.max(axis=1, keepdims=True)
    own: Floats = np.log(np.exp(logits - peak) @ _support(metre) + np.float32(1e-30)) + peak
    if metre not in METRES:
        own[:, 0] += _CHANGE_WEIGHT * grid.changes
    return own


def _support(hinted: Metre) -> Floats:
    """(CLASSES, beats): how far each class speaks for each beat of any metre, 5/4 or 9/8 too."""
    positions = np.arange(felt_beats(hinted))
    rows = []
    for metre, position in CLASSES:
        shorter, longer = sorted((felt_beats(metre), len(positions)))
        if longer % shorter == 0:
            weight = 1 if metre == hinted else _RELATED
            rows.append(weight * (positions % shorter == position % shorter))
        else:
            rows.append(_UNRELATED * ((positions == 0) == (position == 0)))
    return np.array(rows, np.float32)


def _switch_costs(lengths: Floats) -> Floats:
    padded = np.log(np.pad(lengths, _SETTLING_PULSES, "edge"))
    change = np.abs(padded[2 * _SETTLING_PULSES :] - padded[: -2 * _SETTLING_PULSES])
    return np.where(change > _NEW_PULSE, _HALF_BAR_COST, _SWITCH_COST)


def _viterbi(best: Floats, states: Sequence[State], switch_costs: Floats) -> Ints:
    """The best path. The (pulses, states) scores are overwritten with those of the best to each."""
    is_new = [(a.grid.ratio, a.metre) != (b.grid.ratio, b.metre) for a, b in pairwise(states)]
    kinds = np.cumsum([0, *is_new])  # a move within a kind is a slip, and any other a switch
    firsts = run_starts(kinds)
    half_bars = [(s.offset ^ 2) - s.offset if felt_beats(s.metre) == 4 else 0 for s in states]
    partners = np.arange(len(states)) + half_bars
    for before, now, cost in zip(best, best[1:], switch_costs[1:].tolist(), strict=False):
        leaders = np.maximum.reduceat(before, firsts)
        arrivals = np.maximum(leaders - _SLIP_COST, leaders.max() - cost)[kinds]
        now += np.maximum(np.maximum(before, before[partners] - _HALF_BAR_COST), arrivals)
    path = np.empty(len(best), int)
    path[-1] = state = best[-1].argmax()
    peaks = best.max(axis=1)
    for pulse in range(len(best) - 1, 0, -1):
        before = best[pulse - 1]
        if before[state] < peaks[pulse - 1] - _HALF_BAR_COST:
            costs = np.where(kinds == kinds[state], _SLIP_COST, switch_costs[pulse])
            costs = np.minimum(costs, switch_costs[pulse])
            costs[partners[state]], costs[state] = _HALF_BAR_COST, 0
            state = (before - costs).argmax()
        path[pulse - 1] = state
    return path


def _agreeing(states: Sequence[State], seconds: float) -> Bools:
    """Which states start a bar at about this time."""
    misses = []
    for state in states:
        times = state.grid.seconds
        after = int(np.searchsorted(times, seconds).clip(1, len(times) - 1))
        length = times[after] - times[after - 1]
        count = felt_beats(state.metre)
        within = (after + (seconds - times[after]) / length - state.offset) % count
        leeway = min(_DOWNBEAT_BEATS, _DOWNBEAT_SECONDS / length)
        misses.append(min(within, count - within) / leeway)
    return np.array(misses) <= max(1, min(misses))


def _beats_along(path: Ints, states: Sequence[State], pulses: Floats) -> Beats:
    firsts = run_starts(path)
    limits = [-np.inf, *(pulses[firsts[1:]] - 0.01), np.inf]
    runs, last = [], -np.inf
    for first, (start, end) in zip(firsts, pairwise(limits), strict=True):
        state = states[path[first]]
        times = state.grid.seconds
        clear = times - last > _SHORTEST_BEAT * np.gradient(times)
        beats = np.flatnonzero((times >= start) & (times < end) & clear)
        runs.append((times[beats], state.positions(beats), np.tile(state.metre, (len(beats), 1))))
        last = times[beats].max(initial=last)
    return Beats(*map(np.concatenate, zip(*runs, strict=True)))
