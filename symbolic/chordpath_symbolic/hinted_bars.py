"""Bars as the user says they are. The seconds of the notes never change."""

from dataclasses import replace

import numpy as np

from chordpath_core.arrays import Floats, median
from chordpath_core.decoding.hints import Hints
from chordpath_core.errors import ChordpathError
from chordpath_core.io.limits import check_bars
from chordpath_core.rhythm.metre import Metre, beat_quarters, felt_beats
from chordpath_core.rhythm.pulses import find_pulses
from chordpath_core.rhythm.tempo import ONSET_RATE, ROUGHLY, check_timing, tempo_curve
from chordpath_core.theory.timeline import Bars, Timeline
from chordpath_symbolic.midi.downbeats import (
    OFFBEAT_RATIO,
    bars_at,
    bass_weights,
    downbeat_cue,
    likeliest_downbeats,
    lowness,
)
from chordpath_symbolic.notes import NoteTable

_NEAR_BEATS = 0.3  # a hinted downbeat this close to a beat is on it
_NEAR_SECONDS = 0.15  # or, without a grid, to a note
_DOWNBEAT_STRENGTH = 10.0  # times the strongest onset, so that the beats pass through it
_FEWEST_ONSETS = 8
_LOCKED = 0.4  # the length of the onsets' mean phase at a period that they keep to


def with_hinted_bars(table: NoteTable, hints: Hints) -> NoteTable:
    """The table with bars that agree with the hinted tempo, metre and downbeat.

    A score keeps its quarters. A MIDI file's are counted anew where the felt beat is not the
    file's, and tracked from the notes where the file's ticks are not beats.
    """
    if (hints.tempo_bpm, hints.metre, hints.downbeat_seconds) == (None, None, None):
        return table
    check_timing(
        hints.tempo_bpm, hints.downbeat_seconds, float(table.timeline.to_seconds(table.end))
    )
    own, own_metre = table.timeline.bars, table.timeline.metre
    metre = hints.metre or own_metre or (4, 4)
    if own is None:
        table, origin = _tracked(table, metre, hints)
    else:
        scale = beat_quarters(metre) / _felt_beat(table, own, metre, hints.tempo_bpm)
        if scale == 1 and metre == own_metre and _on_barline(table.timeline, own, hints):
            return table
        longest = int(np.diff(own.starts, append=own.end).argmax())
        origin = scale * float(own.starts[longest] - own.lead_ins[longest])
        timeline = Timeline(scale * table.timeline.knot_quarters, table.timeline.knot_seconds, None)
        table = table.recounted(timeline) if scale != 1 else table
    bars = _bars(table, metre, origin % beat_quarters(metre), hints.downbeat_seconds)
    return replace(table, timeline=replace(table.timeline, bars=bars))


def _felt_beat(table: NoteTable, bars: Bars, metre: Metre, bpm: float | None) -> float:
    """The file's quarters in a beat of this metre, at about this tempo."""
    written, compound = beat_quarters(metre), felt_beats(metre) != metre[0]
    onsets = table.notes["onset"]

    def lock(period: float) -> float:
        return float(abs(np.exp(2j * np.pi * onsets / period).sum())) / max(len(onsets), 1)

    if table.notated:
        lengths = [written]
    elif compound:  # sequenced in eighths, or as triplets in a bar of four
        lengths = [1.5, 3, 0.75, *(beat for beat in (1, 2, 0.5, 4) if lock(beat / 3) > _LOCKED)]
    else:
        lengths = [written, 1, 2, 0.5, 4, 0.25, *(b for b in (2 / 3, 1 / 3) if lock(b) > _LOCKED)]
    if bpm is None:
        triplets = compound and not table.notated and lock(written / 3) < _LOCKED
        return lengths[3] if triplets and len(lengths) > 3 else lengths[0]
    seconds = table.timeline.to_seconds([bars.starts, bars.starts + 1])
    tempos = 60 / median(seconds[1] - seconds[0]) / np.array(lengths)
    misses = np.abs(np.log(tempos / bpm))
    if misses.min() > np.log(ROUGHLY):
        raise ChordpathError(f"has no beat near the tempo {bpm:g}; its own is {tempos[0]:.0f}")
    return lengths[int(misses.argmin())]


def _on_barline(timeline: Timeline, bars: Bars, hints: Hints) -> bool:
    if hints.downbeat_seconds is None:
        return True
    misses = bars.starts - bars.lead_ins - timeline.to_quarters(hints.downbeat_seconds)
    return bool((np.abs(misses) < _NEAR_BEATS * bars.beat_quarters).any())


def _tracked(table: NoteTable, metre: Metre, hints: Hints) -> tuple[NoteTable, float]:
    """A performance counted in beats that follow its notes, and the quarter of some beat."""
    notes, bpm, downbeat = table.notes, hints.tempo_bpm, hints.downbeat_seconds
    onsets, releases = table.timeline.to_seconds([notes["onset"], notes["release"]])
    frames = np.rint(onsets * ONSET_RATE).astype(int)
    beats: Floats = np.zeros(0)
    if np.count_nonzero(np.diff(frames) > 2) >= _FEWEST_ONSETS:
        weights = np.sqrt(np.minimum(releases - onsets, 1)) * (0.5 + lowness(notes))
        size = int((downbeat or 0) * ONSET_RATE) + 1
        envelope = np.convolve(np.bincount(frames, weights, size), [0.5, 1, 0.5])[1:-1] ** 0.7
        envelope /= envelope.std()
        periods = tempo_curve(envelope, bpm).periods
        if downbeat is not None:
            nearest = onsets[np.abs(onsets - downbeat).argmin()]
            struck = nearest if abs(nearest - downbeat) < _NEAR_SECONDS else downbeat
            envelope[int(struck * ONSET_RATE)] = _DOWNBEAT_STRENGTH * envelope.max()
        beats = find_pulses(envelope, periods, subdivided=False)
    if len(beats) < 2:
        if bpm is None:
            raise ChordpathError("has no beat to count bars by; give the tempo too")
        first = downbeat if downbeat is not None else onsets.min() if len(onsets) else 0.0
        beats = first % (60 / bpm) + np.array([0, 60 / bpm])
    beats = np.append(2 * beats[0] - beats[1], beats)
    beats = beats[beats > 0] if (beats > 0).sum() > 1 else np.append(beats, 2 * beats[-1])[-2:]
    run_up = beats[0] / (beats[1] - beats[0]) * beat_quarters(metre)
    quarters = run_up + np.arange(len(beats)) * beat_quarters(metre)
    return table.recounted(Timeline(np.append(0, quarters), np.append(0, beats), None)), run_up


def _bars(table: NoteTable, metre: Metre, origin: float, downbeat_seconds: float | None) -> Bars:
    """Bars on the beats through `origin`: from the hinted downbeat, or else from the notes."""
    beat, count = beat_quarters(metre), felt_beats(metre)
    check_bars(table.end / beat / count)
    parts = 2 if count == metre[0] else 3
    if len(table.notes):  # a new beat may lie across the file's
        bass = bass_weights(table.notes, origin, beat, parts)
        if bass.max() > OFFBEAT_RATIO * bass[0]:
            origin = (origin + beat * int(bass.argmax()) / parts) % beat
    if downbeat_seconds is not None:
        beats = (float(table.timeline.to_quarters(downbeat_seconds)) - origin) / beat
        parts = 1 if abs(beats - round(beats)) < _NEAR_BEATS else parts
        return bars_at([origin + beat * round(beats * parts) / parts], metre, table.end)
    if not len(table.notes):
        return bars_at([origin], metre, table.end)
    firsts, _ = likeliest_downbeats(downbeat_cue(table.notes, origin, beat, table.end), count)
    return bars_at((origin + beat * firsts).tolist(), metre, table.end)
