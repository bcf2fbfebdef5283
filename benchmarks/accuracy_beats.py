"""Beats, downbeats and metres in MIDI rendered with a held-out SoundFont, beside librosa."""

import warnings
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import librosa
import mir_eval
import numpy as np

from benchmarks.rendered import rendered
from chordpath_core.arrays import Floats
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.decoding.hints import NO_HINTS, Hints
from chordpath_core.theory.timeline import Timeline
from chordpath_plugin.analyze import analyze_audio, analyze_features, extract_features
from chordpath_symbolic.read import read_notes

_TOLERANCE_SECONDS = 0.07  # the field's usual one
_TEMPO_TOLERANCE = 0.04  # likewise


def report(data: Path, scratch: Path) -> Iterator[str]:
    scores = [_scores(path, scratch) for path in sorted((data / "rwc-pop/test").glob("*.mid"))]
    ours, theirs = 100 * np.mean(scores, axis=0)
    yield f"| rwc-pop, {len(scores)} songs rendered | beat F | downbeat F | tempo within 4% |"
    yield "|---|--:|--:|--:|"
    yield f"| chordpath | {ours[0]:.1f} | {ours[1]:.1f} | {ours[2]:.1f} |"
    yield f"| librosa | {theirs[0]:.1f} | | {theirs[2]:.1f} |"
    yield ""
    yield from _metres(data, scratch)


def _metres(data: Path, scratch: Path) -> Iterator[str]:
    right: dict[str, list[tuple[bool, bool]]] = {}
    for midi in sorted((data / "metres/test").glob("*.mid")):
        signature, bpm = midi.with_suffix(".metre").read_text().split()
        count, unit = map(int, signature.split("/"))
        second_chord = float(np.loadtxt(midi.with_suffix(".lab"), usecols=0)[1])
        truth = Hints(tempo_bpm=float(bpm), metre=(count, unit), downbeat_seconds=second_chord)
        features = extract_features(rendered(midi, scratch))
        alone, hinted = (analyze_features(features, hints=hints) for hints in (NO_HINTS, truth))
        for group in (signature, "all"):
            right.setdefault(group, []).append((_is_right(alone, truth), _is_right(hinted, truth)))
    yield "| metres, rendered | pieces | right | with the true metre, tempo and one downbeat |"
    yield "|---|--:|--:|--:|"
    for group, rows in sorted(right.items()):
        shares = 100 * np.mean(rows, axis=0)
        yield f"| {group} | {len(rows)} | {shares[0]:.1f} | {shares[1]:.1f} |"


def _is_right(found: Transcription, truth: Hints) -> bool:
    """The true metre, bars of the true length, and nine in ten of the changes on beat 1."""
    if found.metre != truth.metre or not (found.tempo_bpm and truth.tempo_bpm):
        return False
    changes = [b for a, b in pairwise(found.segments) if a.chord and b.chord and a.chord != b.chord]
    on_downbeats = sum(change.beat == 1 for change in changes)
    right_length = abs(truth.tempo_bpm / found.tempo_bpm - 1) <= _TEMPO_TOLERANCE
    return right_length and on_downbeats >= 0.9 * len(changes) > 0


def _scores(midi: Path, scratch: Path) -> list[list[float]]:
    """Beat F, downbeat F and whether the tempo is right: ours and then librosa's."""
    table = read_notes(midi)
    first, last = table.timeline.to_seconds([table.notes["onset"][0], table.end])
    true_beats, true_downbeats = _beats(table.timeline)

    def f_measure(truth: Floats, found: Floats) -> float:
        playing = [
            times[(times > first - _TOLERANCE_SECONDS) & (times < last)] for times in (truth, found)
        ]
        with warnings.catch_warnings(action="ignore"):  # about an empty list, which scores 0
            return float(mir_eval.beat.f_measure(*playing, _TOLERANCE_SECONDS))

    def scored(beats: Floats, downbeats: Floats) -> list[float]:
        ratio = _period(true_beats) / _period(beats) if len(beats) > 8 else 0
        right_tempo = float(abs(ratio - 1) <= _TEMPO_TOLERANCE)
        return [f_measure(true_beats, beats), f_measure(true_downbeats, downbeats), right_tempo]

    audio = rendered(midi, scratch)
    samples, rate = librosa.load(audio)
    _, theirs = librosa.beat.beat_track(y=samples, sr=rate, units="time")
    return [scored(*_beats(analyze_audio(audio).timeline)), scored(theirs, np.zeros(0))]


def _period(beats: Floats) -> float:
    """Over eight beats at a time, so that a tracker's frame rate does not round it."""
    return float(np.median(beats[8:] - beats[:-8]) / 8)


def _beats(timeline: Timeline | None) -> tuple[Floats, Floats]:
    """The times of the beats, and of the downbeats among them."""
    if timeline is None or timeline.bars is None:
        return np.zeros(0), np.zeros(0)
    quarters = timeline.bars.beats()
    seconds = timeline.to_seconds(quarters)
    return seconds, seconds[timeline.bars.locate(quarters)[1] == 1]
