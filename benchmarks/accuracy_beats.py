"""Beats and downbeats in band MIDI rendered with a held-out SoundFont, beside librosa's tracker."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import librosa
import mir_eval
import numpy as np

from benchmarks.rendered import rendered
from chordpath_core.arrays import Floats
from chordpath_core.theory.timeline import Timeline
from chordpath_plugin.analyze import analyze_audio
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
