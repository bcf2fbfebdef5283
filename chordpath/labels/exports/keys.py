"""Key labels, laid out like chord labels. They say only major or minor."""

from chordpath.labels.exports.lab import lines
from chordpath.labels.exports.times import timed_segments
from chordpath_core.decoding.analysis import Transcription


def text(analysis: Transcription, time: str) -> str:
    keys = timed_segments(analysis, time).mapped(lambda segment: str(segment.key or "N"))
    return lines(keys.merged().known())
