"""Putting decoded chords in time: on beats and in bars, or else on onsets."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats, Ints, unit_rows, window_sums
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.decoding.decoder import with_timeline
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.theory.timeline import Timeline
from chordpath_plugin.features import onsets
from chordpath_plugin.features.audio_features import AudioFeatures
from chordpath_plugin.features.onsets import ONSET_RATE
from chordpath_plugin.rhythm.beats import find_beats
from chordpath_plugin.rhythm.metre import beat_timeline, count_beats
from chordpath_plugin.rhythm.snapping import snapped

_BEAT_CONTEXT = 4  # chroma frames to each side that are compared to place beats: most of a beat
_BAR_CONTEXT = 2  # beats to each side that are compared to place barlines
_DECODED_WEIGHT = 0.15  # of each of the decoder's two signs of a change, beside the chroma's own
_LATEST_CHANGE = 0.35  # of a beat: a chord that comes after this anticipates the next beat
_LONGEST_GAP_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class Rhythm:
    """The bars of a recording, and the moments at which a chord may start."""

    timeline: Timeline | None  # None without a steady beat
    change_times: Floats | None  # seconds, rising strictly, inside (0, duration); None: any frame


def track_rhythm(features: AudioFeatures, change: Floats, hints: Hints = NO_HINTS) -> Rhythm:
    """Beats and bars, given each chroma frame's probability that a chord starts with it."""
    if features.onsets is None or not len(features.onsets):
        return Rhythm(None, None)
    accents = onsets.accents(features.onsets)
    struck = onsets.has_attacks(features.onsets)
    likely = features.edges[:-1][change > 0.3]
    timeline = _timeline(features, accents, change, likely) if struck else None
    if timeline and timeline.bars:
        times = timeline.to_seconds(timeline.bars.beats()[:, None] + [0, 0.5]).ravel()
    else:
        times, heights = onsets.peaks(onsets.envelope(accents))
        times = times[heights > 0.5]
    edges = np.r_[0, times[(times > 0.02) & (times < features.duration - 0.02)], features.duration]
    parts = np.ceil(np.diff(edges) / (_LONGEST_GAP_SECONDS * (3 if timeline else 1)))
    filled = np.interp(np.arange(1, parts.sum()), np.append(0, np.cumsum(parts)), edges)
    return Rhythm(timeline, filled)


def snap_to_beats(analysis: Analysis, heard: AudioFeatures) -> Analysis:
    """The analysis with its changes on beats or onsets, and with bars if the beat is steady."""
    if heard.onsets is None or not len(heard.onsets) or analysis.trace is None:
        return analysis
    accents = onsets.accents(heard.onsets)
    changes = np.array([segment.start for segment in analysis.segments[1:]])
    struck = onsets.has_attacks(heard.onsets)
    timeline = _timeline(heard, accents, analysis.trace.change, changes) if struck else None
    moved = snapped(changes, onsets.envelope(accents), timeline).clip(0, heard.duration)
    return with_timeline(analysis, timeline, np.maximum.accumulate(np.r_[0, moved, heard.duration]))


def _timeline(
    heard: AudioFeatures, accents: Floats, change: Floats, changes: Floats
) -> Timeline | None:
    chroma = np.hstack([heard.bass, heard.treble])
    by_frame = _differences(chroma, np.arange(len(chroma) + 1), _BEAT_CONTEXT)
    onset_times = np.arange(len(accents)) / ONSET_RATE
    beats = find_beats(onsets.envelope(accents), np.interp(onset_times, heard.edges, by_frame))
    if beats is None:
        return None
    harmony = _differences(chroma, np.searchsorted(heard.times, beats), _BAR_CONTEXT)
    limits = beats[:-1] + _LATEST_CHANGE * np.diff(beats)
    for times, amounts in ((heard.edges[:-1], change), (changes, None)):
        by_beat = np.bincount(np.searchsorted(limits, times), amounts, len(beats))
        harmony += _DECODED_WEIGHT * by_beat
    low, middle, high = onsets.strongest_near(beats, accents).T
    positions, metres = count_beats(np.c_[harmony, low, middle + high])
    return beat_timeline(beats, positions, metres, heard.duration)


def _differences(chroma: Floats, cuts: Ints, context: int) -> Floats:
    """How unlike the chroma is in the `context` spans before and after each cut, from 0 to 1."""
    index = np.arange(len(cuts))
    first, stop = cuts[np.maximum(index - context, 0)], cuts[np.minimum(index + context, index[-1])]
    before, after = window_sums(chroma, first, cuts), window_sums(chroma, cuts, stop)
    alike = np.vecdot(unit_rows(before), unit_rows(after))
    return np.where(alike > 0, np.maximum(1 - alike, 0), 0)
