"""Key labels, laid out like chord labels."""

from chordpath.labels.exports.lab import lines
from chordpath.labels.exports.spans import spans
from chordpath_core.decoding.analysis import Analysis


def text(analysis: Analysis, time: str) -> str:
    timed = spans(analysis, time)
    return lines((start, end, str(segment.key or "N")) for start, end, segment in timed)
