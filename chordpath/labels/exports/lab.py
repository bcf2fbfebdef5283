"""Chord labels: start, end and Harte label, separated by tabs."""

from collections.abc import Iterable

from chordpath.labels.exports.spans import DECIMALS, Span, merged, spans
from chordpath_core.decoding.analysis import Analysis


def text(analysis: Analysis, time: str) -> str:
    return lines((start, end, str(segment.chord)) for start, end, segment in spans(analysis, time))


def lines(labelled: Iterable[Span[str]]) -> str:
    return "".join(
        f"{start:.{DECIMALS}f}\t{end:.{DECIMALS}f}\t{label}\n"
        for start, end, label in merged(labelled)
    )
