"""The ways in which beats can lie on a tracked pulse: faster or slower, and on it or off it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints
from chordpath_core.rhythm.tempo import ONSET_RATE
from chordpath_plugin.rhythm.cues import CHANGE

PARTS = 12  # of a beat, which holds both its sixteenths and its triplets
MARGIN_BEATS = 4  # that a grid runs on to either side, as context for the network

# Pulses in a beat, and the parts of that beat by which it can follow a pulse. A tracker may lock
# to the bars of a waltz, to swung or straight offbeats, or to dotted notes.
_PHASES = {
    1 / 3: (0,),
    1 / 2: (0, 4, 6),
    2 / 3: (0, 6),
    1: (0, 3, 4, 6, 8, 9),
    4 / 3: (0, 3, 6, 9),
    3 / 2: (0, 4, 8),
    2: (0, 2, 3, 6, 8, 9),
    3: (0, 4, 8),
}
_SLOWEST_BPM, _FASTEST_BPM = 42, 215
_RARE = 0.1  # a tempo that is in range for less than this share of the piece is not tried
_USUAL_BEAT_SECONDS = 0.55


@dataclass(frozen=True, eq=False)
class BeatGrid:
    ratio: float  # pulses in a beat
    seconds: Floats  # (beats,)
    at_pulses: Ints  # (pulses,) the beat that holds the moment just after each pulse
    changes: Floats  # (beats,) the cue for a change of chord on each


def beat_ratios(pulses: Floats) -> list[float]:
    """Those that give a tempo which people count in."""
    bpm = 60 / np.diff(pulses) / np.array(list(_PHASES))[:, None]
    shares = np.mean((bpm > _SLOWEST_BPM) & (bpm < _FASTEST_BPM), axis=1)
    return [ratio for ratio, share in zip(_PHASES, shares, strict=True) if share > _RARE]


def beat_grids(
    pulses: Floats, ratios: Sequence[float], channels: Floats
) -> Iterator[tuple[BeatGrid, Floats]]:
    """Each grid, and the network's input: each beat's cues in each of its parts, and its length."""
    frame_ends = (np.arange(channels.shape[1]) + 0.5) / ONSET_RATE
    totals = np.cumsum(channels, axis=1, dtype=float)
    for ratio in ratios:
        count = int(len(pulses) / ratio) + 2 * MARGIN_BEATS + 1
        parts = np.arange((count + 1) * PARTS + 1) / PARTS - MARGIN_BEATS  # in beats
        edges = _seconds((parts - 0.5 / PARTS) * ratio, pulses)
        cues = np.empty((len(edges) - 1, len(channels)), np.float32)
        for column, total in zip(cues.T, totals, strict=True):
            column[:] = np.diff(np.interp(edges, frame_ends, total))
        # Between the sum, which suits an onset, and the mean, which suits a level.
        cues /= np.sqrt(np.diff(edges, axis=0) * ONSET_RATE).astype(np.float32)[:, None]
        np.log1p(cues, out=cues)
        for phase in _PHASES[ratio]:
            seconds = _seconds(parts[phase::PARTS][: count + 1] * ratio, pulses)
            octaves = np.log2(np.diff(seconds) / _USUAL_BEAT_SECONDS)
            by_beat = cues[phase : phase + count * PARTS].reshape(count, -1)
            inputs = np.column_stack([by_beat, np.float32(2 * octaves), np.float32(2 * octaves**2)])
            beats = (np.arange(len(pulses)) + 0.01) / ratio + MARGIN_BEATS - phase / PARTS
            yield (
                BeatGrid(ratio, seconds[:-1], beats.astype(int), by_beat[:, CHANGE].copy()),
                inputs,
            )


def _seconds(places: Floats, pulses: Floats) -> Floats:
    """The times of places counted in pulses, which keep their pace past either end."""
    last = len(pulses) - 1
    before = np.minimum(places, 0) * (pulses[1] - pulses[0])
    after = np.maximum(places - last, 0) * (pulses[-1] - pulses[-2])
    seconds: Floats = np.interp(places, np.arange(last + 1), pulses) + before + after
    return seconds
