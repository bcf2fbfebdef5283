"""CSV with one row for each bar."""

from chordpath.labels.exports import csv
from chordpath.labels.exports.grid import on_grid
from chordpath_core.decoding.analysis import Transcription


def text(analysis: Transcription, time: str) -> str:
    return csv.text(on_grid(analysis, "bar"), time)
