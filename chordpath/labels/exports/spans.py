"""Segments with the times that files show."""

from collections.abc import Iterable
from typing import TypeVar

from chordpath_core.decoding.analysis import Analysis, Segment
from chordpath_core.errors import ChordpathError

DECIMALS = 6  # finer than a sample, and enough to tell a triplet

Value = TypeVar("Value")
Span = tuple[float, float, Value]


def spans(analysis: Analysis, time: str) -> list[Span[Segment]]:
    """Start, end and segment. Each boundary is rounded once, so neighbours share it exactly."""
    if not analysis.segments:
        return []
    edges = [round(edge, DECIMALS) for edge in _edges(analysis, time)]
    timed = zip(edges[:-1], edges[1:], analysis.segments, strict=True)
    return [(start, end, segment) for start, end, segment in timed if end > start]


def merged(labelled: Iterable[Span[Value]]) -> list[Span[Value]]:
    """Neighbours with equal values as one span."""
    runs: list[Span[Value]] = []
    for start, end, value in labelled:
        if runs and runs[-1][2] == value:
            start = runs.pop()[0]
        runs.append((start, end, value))
    return runs


def _edges(analysis: Analysis, time: str) -> list[float]:
    segments = analysis.segments
    seconds = [float(segment.start) for segment in segments] + [float(analysis.duration)]
    if time == "seconds":
        return seconds
    quarters = [*(segment.start_quarters for segment in segments), segments[-1].end_quarters]
    known = [float(quarter) for quarter in quarters if quarter is not None]
    if len(known) == len(quarters):
        return known
    if analysis.timeline is None:
        raise ChordpathError("has no steady beat, so its times cannot be given in quarters")
    return [float(quarter) for quarter in analysis.timeline.to_quarters(seconds)]
