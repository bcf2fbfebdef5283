"""Counting how chords move in each scale, and where in the bar they change."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.model.harmony import NO_CHORD_SYMBOL, PLACES, SYMBOLS, Harmony, places, symbols
from training.synthesis.progressions import Progression

_PIECES = 2000  # what the shares of all kinds add up to
_PRIOR_MOVES, _PRIOR_PIECES = 12.0, 10.0  # how many made-up ones pull a count to its fallback
_LARGEST = 4.0  # no log ratio goes further from 0


def counted_harmony(
    progressions: Iterable[tuple[str, Progression]],
    shares: Mapping[str, float],
    scales: tuple[str, ...],
) -> Harmony:
    """From progressions of each kind, which together weigh as much as that kind's share."""
    songs = [(kind, song) for kind, song in progressions if kind in shares and any(song.chords)]
    kinds = Counter(kind for kind, _ in songs)
    moves = np.zeros((len(scales), SYMBOLS, SYMBOLS))
    time, opening, ending = np.zeros((3, len(scales), SYMBOLS))
    changes, chances = np.ones((2, len(PLACES))) * [[1], [2]]
    for kind, song in songs:
        weight = _PIECES * shares[kind] / sum(shares.values()) / kinds[kind]
        scale = np.array([scales.index(key.scale) for key in song.keys])
        tonics = np.array([key.tonic.pitch_class for key in song.keys])
        table = symbols(list(song.chords), np.arange(12))
        own, lengths = table[np.arange(len(tonics)), tonics], np.diff(song.edges)
        before = table[np.arange(len(tonics) - 1), tonics[1:]]  # as heard in the key that follows
        moved = np.array([a != b for a, b in zip(song.chords, song.chords[1:], strict=False)], bool)
        cells = np.ravel_multi_index((scale[1:], before, own[1:]), moves.shape)[moved]
        cells, counts = np.unique(cells, return_counts=True)
        moves.flat[cells] += weight * np.sqrt(counts)  # a loop played forty times is one habit
        np.add.at(time, (scale, own), weight * lengths / lengths.sum())
        first, last = np.flatnonzero(own != NO_CHORD_SYMBOL)[[0, -1]]
        opening[scale[first], own[first]] += weight
        ending[scale[last], own[last]] += weight
        beats = song.bars.beats()
        grid = np.append(beats, (beats[:-1] + beats[1:]) / 2)
        chances += weight * np.bincount(places(song.bars, grid), minlength=len(PLACES))
        started = places(song.bars, song.edges[1:-1][moved])
        changes += weight * np.bincount(started, minlength=len(PLACES))

    usual_time = _in_any_key(time.sum(axis=0))
    in_scale = _smoothed(time, usual_time, _PRIOR_PIECES)
    usual_goal = _in_any_key(moves.sum(axis=(0, 1)))
    goals = _smoothed(moves.sum(axis=1), usual_goal, _PRIOR_MOVES)
    fallback = goals[:, None] * _by_interval(moves.sum(axis=0), usual_goal)
    fallback /= fallback.sum(axis=2, keepdims=True)
    transitions = _ratio(_smoothed(moves, fallback, _PRIOR_MOVES), usual_goal)
    occupancy = _ratio(in_scale, usual_time)
    transitions[:, :, NO_CHORD_SYMBOL] = occupancy[:, NO_CHORD_SYMBOL] = 0  # silence has no key
    odds = changes / np.maximum(chances - changes, 1)
    return Harmony(
        transitions,
        occupancy,
        _ratio(_smoothed(opening, in_scale, _PRIOR_PIECES), usual_time),
        _ratio(_smoothed(ending, in_scale, _PRIOR_PIECES), usual_time),
        _ratio(odds, changes[:-1].sum() / (chances - changes)[:-1].sum()),
    )


def _in_any_key(counts: Floats) -> Floats:
    """Each symbol's probability if only its family mattered."""
    families = counts[:-1].reshape(-1, 12).mean(axis=1)
    even: Floats = np.append(np.repeat(families, 12), counts[-1]) + 1e-3
    even /= even.sum()
    return even


def _by_interval(moves: Floats, usual: Floats) -> Floats:
    """How much likelier each move is than usual, given only the families and the root's step."""
    grid = moves[:-1, :-1].reshape(-1, 12, NO_CHORD_SYMBOL // 12, 12)
    summed = moves.copy()
    turned = sum(np.roll(grid, (step, step), axis=(1, 3)) for step in range(12))
    summed[:-1, :-1] = np.reshape(turned, (NO_CHORD_SYMBOL, -1))
    return _smoothed(summed, usual, _PRIOR_MOVES) / usual


def _smoothed(counts: Floats, fallback: Floats, strength: float) -> Floats:
    shares: Floats = (counts + strength * fallback) / (counts.sum(-1, keepdims=True) + strength)
    return shares


def _ratio(own: Floats, usual: Floats) -> Floats:
    return np.log(own / usual).clip(-_LARGEST, _LARGEST).astype(np.float32)
