"""Chord labels: start, end and Harte label, separated by tabs."""

from collections.abc import Iterable

from chordpath.labels.exports.times import DECIMALS, timed_segments
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.theory.spans import Spans


def text(analysis: Transcription, time: str) -> str:
    return lines(chord_labels(analysis, time).known())


def chord_labels(analysis: Transcription, time: str) -> Spans[str]:
    """A chord that lasts through a change of key is one span."""
    return timed_segments(analysis, time).mapped(lambda segment: str(segment.chord)).merged()


def lines(labelled: Iterable[tuple[float, float, str]]) -> str:
    return "".join(
        f"{start:.{DECIMALS}f}\t{end:.{DECIMALS}f}\t{label}\n" for start, end, label in labelled
    )
