"""The moments at which a chord may start: the decoder chooses among these."""

import numpy as np

from chordpath_core.arrays import Floats, nearest_of
from chordpath_core.rhythm.tempo import ONSET_RATE
from chordpath_plugin.features import onsets
from chordpath_plugin.features.audio_features import AudioFeatures
from chordpath_plugin.rhythm.bar_pointer import Beats

AUDIBLE = 0.5  # the envelope's height at an onset that counts

_SHORTEST_SECONDS = 0.07  # notes closer than this are one spread chord
_FILLING_SECONDS = 0.25  # a chord that fades in can start no further than half this from a time
_SURE_CHANGE = 0.35  # the probability over three frames that makes room for a chord off the grid
_DOUBT_SECONDS = 0.1  # how far the network usually misplaces a change: about a frame
_SMEAR_SECONDS = 0.08  # the chroma's long window hears a sound well before it starts
_SWING_REACH = 16  # beats to each side that show whether the eighths are swung


def on_onsets(envelope: Floats, features: AudioFeatures) -> Floats:
    """For free time: the onsets, and enough between them for a change that has no attack."""
    struck = _onsets(envelope)
    return _audible(_filled(struck, features.duration, _FILLING_SECONDS), struck, features)


def on_beats(beats: Beats, envelope: Floats, features: AudioFeatures, change: Floats) -> Floats:
    """The beats and their halves or thirds, and any sure change that falls between them."""
    times, lengths = beats.seconds, np.diff(beats.seconds)
    starts, compound = times[:-1], (beats.metres[:-1, 0] % 3 == 0) & (beats.metres[:-1, 0] > 3)
    frames = np.arange(len(envelope)) / ONSET_RATE
    straight, swung = (np.interp(starts + p * lengths, frames, envelope) for p in (1 / 2, 2 / 3))
    lilt = np.convolve(swung - straight, np.ones(2 * _SWING_REACH + 1))[_SWING_REACH:-_SWING_REACH]
    late = np.where(compound | (lilt > AUDIBLE * _SWING_REACH), 2 / 3, 1 / 2)
    grid = np.sort(np.r_[times, starts + late * lengths, (starts + lengths / 3)[compound]])

    struck = _onsets(envelope)
    outside = _filled(struck, features.duration, _FILLING_SECONDS)
    outside = outside[
        (outside < grid[0] - _FILLING_SECONDS) | (outside > grid[-1] + lengths[-1] / 3)
    ]
    sure = _sure_changes(features, change)
    if len(struck):
        nearest = nearest_of(struck, sure)
        sure = np.where(np.abs(nearest - sure) < _DOUBT_SECONDS, nearest, sure)
    between = sure[np.abs(nearest_of(grid, sure) - sure) > 2 * _DOUBT_SECONDS]
    allowed = _filled(np.sort(np.r_[grid, outside, between]), features.duration, np.inf)
    return _audible(allowed, struck, features)


def _audible(times: Floats, struck: Floats, features: AudioFeatures) -> Floats:
    """Without the times in a silence, but for the first, at which the last chord can end."""
    frames = np.searchsorted(features.edges[1:-1], np.append(0, times) - _SMEAR_SECONDS)
    silent = features.silent[frames]
    if len(struck):
        silent[1:] &= np.abs(nearest_of(struck, times) - times) > _SHORTEST_SECONDS
    audible: Floats = times[~(silent[1:] & silent[:-1])]
    return audible


def _onsets(envelope: Floats) -> Floats:
    times, heights = onsets.peaks(envelope)
    times, heights = times[heights > AUDIBLE], heights[heights > AUDIBLE]
    close, rising = np.diff(times) < _SHORTEST_SECONDS, np.diff(heights) > 0
    masked = np.append(close & rising, False) | np.append(False, close & ~rising)
    kept: Floats = times[~masked[: len(times)]]
    return kept


def _sure_changes(features: AudioFeatures, change: Floats) -> Floats:
    padded = np.pad(change, 1)
    before, after = padded[:-2], padded[2:]
    peaks = (change > before) & (change >= after) & (before + change + after > _SURE_CHANGE)
    return features.edges[:-1][peaks]


def _filled(times: Floats, duration: float, longest: float) -> Floats:
    """Rising times well inside the recording, with every gap over `longest` divided evenly."""
    margin = _SHORTEST_SECONDS / 2
    apart = np.diff(times, prepend=0) > margin
    edges = np.r_[0, times[apart & (times > margin) & (times < duration - margin)], duration]
    parts = np.maximum(np.ceil(np.diff(edges) / longest), 1)
    return np.interp(np.arange(1, parts.sum()), np.append(0, np.cumsum(parts)), edges)
