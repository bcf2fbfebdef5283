"""An analysis as the features of each Vamp output."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from chordpath_core.arrays import run_starts
from chordpath_core.decoding.analysis import Segment, Trace, Transcription
from chordpath_core.decoding.form import Section
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.printed_numerals import in_ascii
from chordpath_core.theory.timeline import Timeline
from chordpath_core.theory.vocabulary import nearest
from chordpath_plugin.features.audio_features import FROM_A, AudioFeatures
from chordpath_plugin.vamp.descriptors import POSTERIOR_ROWS

_BASS_C, _MIDDLE_C = 48, 60


class Features(NamedTuple):
    starts: ArrayLike  # seconds
    durations: ArrayLike = 0.0
    values: ArrayLike = ()  # (features, bins)
    labels: Sequence[str] = ()


NO_FEATURES = Features(())


def features_of(
    analysis: Transcription, audio: AudioFeatures, *, harte: bool
) -> dict[str, Features]:
    """By the identifiers in `descriptors.OUTPUTS`."""
    regions = _chord_regions(analysis.segments, harte)
    assert analysis.trace
    return {
        "simplechord": Features(
            np.append(regions.starts, analysis.duration), labels=[*regions.labels, "N"]
        ),
        "chordnotes": _chord_notes(analysis.segments),
        "chordregions": regions,
        "numerals": _numerals(analysis.segments),
        "key": _keys(analysis.segments),
        "beats": _beats(analysis.timeline),
        "chroma": Features(audio.times, values=np.roll(audio.treble, -FROM_A, axis=1)),
        "basschroma": Features(audio.times, values=np.roll(audio.bass, -FROM_A, axis=1)),
        "tuning": _tuning(audio.tuning_hz),
        "metre": _metres(analysis.timeline),
        "sections": _sections(analysis.sections),
        **_by_frame(analysis.trace, audio),
    }


def chord_label(chord: Chord, *, harte: bool) -> str:
    """As Chordino writes them: N for no chord, and no quality on a major triad."""
    if not chord:
        return "N"
    if not harte:
        return chord.name
    return str(chord).replace(":maj", "") if chord.quality == "maj" else str(chord)


def _chord_regions(segments: Sequence[Segment], harte: bool) -> Features:
    runs = [list(run) for _, run in groupby(segments, lambda segment: segment.chord)]
    confidences = [min(segment.confidence for segment in run) for run in runs]
    return _regions(runs, confidences, [chord_label(run[0].chord, harte=harte) for run in runs])


def _chord_notes(segments: Sequence[Segment]) -> Features:
    runs, pitches = [], []
    for segment in segments:
        voiced = segment.chord.voiced(_BASS_C, _MIDDLE_C)
        pitches += voiced
        runs += [[segment]] * len(voiced)
    return _regions(runs, pitches, ())


def _numerals(segments: Sequence[Segment]) -> Features:
    """As in RomanText: `Eb: I`, `V6`, `c: i`."""
    labels, key = [], None
    for segment in segments:
        label = in_ascii(segment.numeral or "N")
        if segment.roman and segment.key and segment.key != key:
            key = segment.key
            label = f"{key.letter_name}: {label}"
        labels.append(label)
    return Features([segment.start for segment in segments], labels=labels)


def _keys(segments: Sequence[Segment]) -> Features:
    runs = [(key, list(run)) for key, run in groupby(segments, lambda segment: segment.key) if key]
    numbers = [1 + key.state for key, _ in runs]
    return _regions([run for _, run in runs], numbers, [key.name for key, _ in runs])


def _regions(
    runs: Sequence[Sequence[Segment | Section]], values: ArrayLike, labels: Sequence[str]
) -> Features:
    starts = [run[0].start for run in runs]
    return Features(starts, [run[-1].end - run[0].start for run in runs], values, labels)


def _beats(timeline: Timeline | None) -> Features:
    if timeline is None or timeline.bars is None:
        return NO_FEATURES
    quarters = timeline.bars.beats()
    places = zip(*timeline.bars.locate(quarters), strict=True)
    labels = [f"{bar}.{beat:.0f}" for bar, beat in places]
    return Features(timeline.to_seconds(quarters), labels=labels)


def _metres(timeline: Timeline | None) -> Features:
    if timeline is None or (bars := timeline.bars) is None:
        return NO_FEATURES
    names = [f"{n}/{d}" for n, d in zip(bars.numerators, bars.denominators, strict=True)]
    firsts = run_starts(np.array(names))
    edges = timeline.to_seconds(np.append(bars.starts[firsts], bars.end))
    # By the bar, so that the silence before the first beat and after the last counts for little.
    seconds = np.diff(timeline.to_seconds(np.append(bars.starts, bars.end)))
    tempos = 60 * (bars.ends - bars.starts) / bars.beat_quarters / seconds
    typical = [np.sort(run)[len(run) // 2] for run in np.split(tempos, firsts[1:])]
    return Features(edges[:-1], np.diff(edges), typical, [names[first] for first in firsts])


def _sections(sections: Sequence[Section]) -> Features:
    labels = [section.label for section in sections]
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels), 1)}
    return _regions([[section] for section in sections], [numbers[x] for x in labels], labels)


def _tuning(hertz: float | None) -> Features:
    return NO_FEATURES if hertz is None else Features([0], 0, [hertz], [f"{hertz:.1f} Hz"])


def _by_frame(trace: Trace, audio: AudioFeatures) -> dict[str, Features]:
    """The decoder works in steps of one frame or more; hosts want a steady rate."""
    steps = np.searchsorted(trace.step_edges[1:-1], trace.frame_edges[:-1], "right")
    # Steps lie on the beats, not on the frames, so their scores are shared out by time.
    totals = np.pad(np.cumsum(trace.path_log_scores, dtype=float), (1, 0))
    log_scores = np.diff(np.interp(trace.frame_edges, trace.step_edges, totals))
    rows = nearest(trace.chords, [Chord.parse(name) for name in POSTERIOR_ROWS])
    posteriors = trace.posteriors @ np.eye(len(POSTERIOR_ROWS), dtype=np.float32)[rows]
    return {
        "harmonicchange": Features(audio.times, values=trace.change),
        "loglikelihood": Features(audio.times, values=log_scores),
        "posteriors": Features(audio.times, values=posteriors.clip(0, 1)[steps]),
    }
