"""Putting decoded chords in time: on beats and in bars, or else on onsets."""

import numpy as np

from chordpath_core.analysis import Analysis
from chordpath_core.arrays import Floats, Ints, unit_rows, window_sums
from chordpath_core.decoder import placed
from chordpath_core.timeline import Timeline
from chordpath_plugin import onsets
from chordpath_plugin.beats import find_beats
from chordpath_plugin.heard import Heard
from chordpath_plugin.metre import beat_timeline, count_beats
from chordpath_plugin.onsets import HIGH, LOW, MIDDLE, ONSET_RATE

_BEAT_CONTEXT = 4  # chroma frames to each side that are compared to place beats: most of a beat
_BAR_CONTEXT = 2  # beats to each side that are compared to place barlines
_DECODED_WEIGHT = 0.3

_DOUBT_SECONDS = 0.1  # how far off the decoder usually is: about a frame
# Log odds for a change at each kind of place, against staying where the decoder put it.
_ON_BEAT, _ON_DOWNBEAT = 3.0, 1.0
_OFF_BEAT = 0.0
_STAYING = -1.0
_ON_ONSET = 0.5  # of a usual strength


def in_time(analysis: Analysis, heard: Heard) -> Analysis:
    """The analysis with its changes on beats or onsets, and with bars if the beat is steady."""
    if heard.onsets is None or not len(heard.onsets) or analysis.trace is None:
        return analysis
    accents = onsets.accents(heard.onsets)
    envelope = onsets.envelope(accents)
    chroma = np.hstack([heard.bass, heard.treble])
    frame_change = _differences(chroma, np.arange(len(chroma) + 1), _BEAT_CONTEXT)
    onset_times = np.arange(len(envelope)) / ONSET_RATE
    beats = find_beats(envelope, np.interp(onset_times, heard.edges, frame_change))

    edges = np.array([*(segment.start for segment in analysis.segments), analysis.duration])
    places, heights = onsets.peaks(envelope)
    odds = _ON_ONSET + np.log(heights)
    timeline = None
    if beats is not None:
        harmony = _differences(chroma, np.searchsorted(heard.times, beats), _BAR_CONTEXT)
        decoded = _near_each(beats, heard.edges[:-1], analysis.trace.change)
        decoded += _near_each(beats, edges[1:-1], np.ones(len(edges) - 2))
        low, middle, high = (_strongest_at(beats, accents[:, r]) for r in (LOW, MIDDLE, HIGH))
        cues = np.c_[harmony + _DECODED_WEIGHT * decoded / 2, low, middle + high]
        positions, metres = count_beats(cues)
        timeline = beat_timeline(beats, positions, metres, heard.duration)
        on_grid, grid_odds = _grid(timeline, envelope)
        outside = (places < beats[0] - _DOUBT_SECONDS) | (places > beats[-1] + _DOUBT_SECONDS)
        places, odds = np.append(places[outside], on_grid), np.append(odds[outside], grid_odds)
    edges[1:-1] = _moved(edges[1:-1], places, odds).clip(0, heard.duration)
    return placed(analysis, timeline, np.maximum.accumulate(edges))


def _differences(chroma: Floats, cuts: Ints, context: int) -> Floats:
    """How unlike the chroma is in the `context` spans before and after each cut, from 0 to 1."""
    index = np.arange(len(cuts))
    first, stop = cuts[np.maximum(index - context, 0)], cuts[np.minimum(index + context, index[-1])]
    before, after = window_sums(chroma, first, cuts), window_sums(chroma, cuts, stop)
    alike = np.vecdot(unit_rows(before), unit_rows(after))
    return np.where(alike > 0, np.maximum(1 - alike, 0), 0)


def _near_each(beats: Floats, times: Floats, amounts: Floats) -> Floats:
    """The amounts added up by beat. A chord that comes half a beat early belongs to the next."""
    limits = beats[:-1] + 0.35 * np.diff(beats)
    return np.bincount(np.searchsorted(limits, times), amounts, len(beats)).astype(float)


def _strongest_at(times: Floats, strength: Floats) -> Floats:
    frames = np.round(times * ONSET_RATE).astype(int)[:, None] + np.arange(-1, 2)
    return strength.take(frames, mode="clip").max(axis=1)  # type: ignore[no-any-return]


def _grid(timeline: Timeline, envelope: Floats) -> tuple[Floats, Floats]:
    """The times of beats and half beats, and the log odds of a change at each."""
    assert timeline.bars is not None
    quarters = timeline.bars.beats()
    beats, halves = timeline.to_seconds(quarters), timeline.to_seconds(quarters[:-1] + 0.5)
    downbeats = timeline.bars.locate(quarters)[1] == 1
    half_odds = _OFF_BEAT + np.log(_strongest_at(halves, envelope) + 0.1)
    return np.append(beats, halves), np.append(_ON_BEAT + _ON_DOWNBEAT * downbeats, half_odds)


def _moved(changes: Floats, places: Floats, odds: Floats) -> Floats:
    """Each change at the likeliest place near it, or where it was if none is likely."""
    if not len(places):
        return changes
    order = np.argsort(places)
    near = order.take(
        np.searchsorted(places[order], changes)[:, None] + np.arange(-4, 4), mode="clip"
    )
    scores = odds[near] - 0.5 * ((places[near] - changes[:, None]) / _DOUBT_SECONDS) ** 2
    best = near[np.arange(len(changes)), scores.argmax(axis=1)]
    return np.where(scores.max(axis=1) > _STAYING, places[best], changes)
