"""Moving chord changes from the edges of frames to where the music has an event."""

import numpy as np

from chordpath_core.arrays import Floats, running_mean
from chordpath_core.theory.timeline import Bars, Timeline
from chordpath_plugin.features import onsets

_DOUBT_SECONDS = 0.1  # how far off the decoder usually is: about a frame
_NEIGHBOURS = 6  # places to each side that a change could move to
# Log odds for a change at each kind of place. An onset adds the logarithm of its strength.
_ON_BEAT = 4.0
_ON_DOWNBEAT = 1.5  # on top of that
_ON_HALF_BEAT = 1.5
_STAYING = -3.0
_TRUST_REACH = 12  # changes to each side that show whether the beat is where the chords move
_FULL_TRUST = 0.3  # their mean cosine with the beat's phase; at 0 a beat is no better than an onset


def snapped(changes: Floats, envelope: Floats, timeline: Timeline | None) -> Floats:
    """Each change at the likeliest beat or onset near it, or where it was if there is none."""
    places, heights = onsets.peaks(envelope)
    moved, score = _likeliest(changes, places, np.log(heights))
    if timeline and timeline.bars and len(changes):
        grid, odds = _grid(timeline, timeline.bars, envelope)
        on_grid, grid_score = _likeliest(changes, grid, odds)
        agreement = running_mean(np.cos(2 * np.pi * timeline.to_quarters(changes)), _TRUST_REACH)
        grid_score -= _ON_BEAT * (1 - np.clip(agreement / _FULL_TRUST, 0, 1))
        # An onset right beside a beat is that beat.
        better = (grid_score > score) | (np.abs(on_grid - moved) < _DOUBT_SECONDS / 2)
        moved, score = np.where(better, on_grid, moved), np.maximum(score, grid_score)
    return np.where(score > _STAYING, moved, changes)


def _grid(timeline: Timeline, bars: Bars, envelope: Floats) -> tuple[Floats, Floats]:
    """The times of beats and half beats in order, and the log odds of a change at each."""
    quarters = bars.beats()
    times = timeline.to_seconds(quarters[:, None] + [0, 0.5])
    on_beats = _ON_BEAT + _ON_DOWNBEAT * (bars.locate(quarters)[1] == 1)
    between = _ON_HALF_BEAT + np.log(onsets.strongest_near(times[:, 1], envelope) + 1e-3)
    return times.ravel()[:-1], np.c_[on_beats, between].ravel()[:-1]


def _likeliest(changes: Floats, places: Floats, odds: Floats) -> tuple[Floats, Floats]:
    """The best of the sorted places for each change, and its score."""
    if not len(places):
        return changes, np.full(len(changes), -np.inf)
    near = np.searchsorted(places, changes)[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)
    near = near.clip(0, len(places) - 1)
    distances = (places[near] - changes[:, None]) / _DOUBT_SECONDS
    scores = odds[near] - distances**2 / 2
    return places[near[np.arange(len(changes)), scores.argmax(axis=1)]], scores.max(axis=1)
