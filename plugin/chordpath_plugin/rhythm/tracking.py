"""The beats and bars of a recording, settled before its chords are decoded."""

from dataclasses import dataclass

import numpy as np

from chordpath_core.arrays import Floats
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.errors import ChordpathError
from chordpath_core.rhythm.pulses import find_pulses
from chordpath_core.rhythm.tempo import ONSET_RATE, check_timing, tempo_curve
from chordpath_core.theory.timeline import Timeline
from chordpath_plugin.features.audio_features import AudioFeatures
from chordpath_plugin.features.onsets import has_attacks
from chordpath_plugin.rhythm import change_times
from chordpath_plugin.rhythm.bar_pointer import Beats, decode_beats
from chordpath_plugin.rhythm.bars import beat_timeline
from chordpath_plugin.rhythm.cues import Cues, rhythm_cues
from chordpath_plugin.rhythm.grids import beat_grids, beat_ratios
from chordpath_plugin.rhythm.network import beat_logits, shipped_weights

_SHORTEST_SECONDS = 3  # less than this shows no repetition worth the name
_FEWEST_PULSES = 6
_EDGE_SECONDS = 0.07  # a beat this near to the first or last onset is part of the music


@dataclass(frozen=True, eq=False)
class Rhythm:
    """The bars of a recording, and the moments at which a chord may start."""

    timeline: Timeline | None  # None without a steady beat
    change_times: Floats | None  # seconds, rising strictly inside (0, duration); None: any frame


def track_rhythm(features: AudioFeatures, change: Floats, hints: Hints = NO_HINTS) -> Rhythm:
    """Beats and bars, given each chroma frame's probability that a chord starts with it.

    Music in free time gets no bars, unless a hint says that it has them.
    """
    bpm, downbeat = hints.tempo_bpm, hints.downbeat_seconds
    hinted = (bpm, hints.metre, downbeat) != (None, None, None)
    if features.onsets is None and not hinted:
        return Rhythm(None, None)
    check_timing(bpm, downbeat, features.duration)
    if features.onsets is None and bpm is None:
        raise ChordpathError("a table of chroma shows no beats; give the tempo too")
    cues = rhythm_cues(features, change)
    struck = features.onsets is not None and has_attacks(features.onsets)
    pulses = track_pulses(cues, bpm, insist=hinted) if struck or hinted else None
    rigid = pulses is None
    if pulses is not None:
        first, last = _span(cues)
    elif bpm:  # nothing to follow, so the hints are all there is
        first, last = 0.0, features.duration
        pulses = (downbeat or 0) % (60 / bpm) + np.arange(-1, last * bpm / 60 + 1) * 60 / bpm
    elif hinted:
        raise ChordpathError("has no beat to count bars by; give the tempo too")
    else:
        return Rhythm(None, change_times.on_onsets(cues.envelope, features))

    weights = shipped_weights()
    grids = beat_grids(pulses, [1] if bpm else beat_ratios(pulses), cues.channels)
    scored = [(grid, beat_logits(weights, inputs)) for grid, inputs in grids]
    found = decode_beats(pulses, scored[:1] if rigid else scored, hints.metre, downbeat)
    if downbeat is not None:
        first, last = min(first, downbeat), max(last, downbeat)
    beats = _within(found, first, last)
    return Rhythm(
        beat_timeline(beats, features.duration),
        change_times.on_beats(beats, cues.envelope, features, change),
    )


def track_pulses(cues: Cues, near_bpm: float | None = None, *, insist: bool) -> Floats | None:
    """Seconds, or None where they are too few. Without `insist`, they must be steady too."""
    first, last = _span(cues)
    if last <= first or len(cues.envelope) < _SHORTEST_SECONDS * ONSET_RATE:
        return None
    tempo = tempo_curve(cues.envelope, near_bpm)
    if not (insist or tempo.steady):
        return None
    span = slice(round(first * ONSET_RATE), round(last * ONSET_RATE) + 1)
    pulses = first + find_pulses(
        cues.pulse_strength[span], tempo.periods[span], subdivided=cues.sharp
    )
    return pulses if len(pulses) >= _FEWEST_PULSES else None


def _span(cues: Cues) -> tuple[float, float]:
    """From the first onset to the last, in seconds."""
    audible = np.flatnonzero(cues.envelope > change_times.AUDIBLE) / ONSET_RATE
    return (audible[0], audible[-1]) if len(audible) else (0.0, 0.0)


def _within(beats: Beats, first: float, last: float) -> Beats:
    """At least two beats."""
    start, stop = np.searchsorted(beats.seconds, [first - _EDGE_SECONDS, last + _EDGE_SECONDS])
    kept = slice(start, max(stop, start + 2))
    return Beats(beats.seconds[kept], beats.positions[kept], beats.metres[kept])
