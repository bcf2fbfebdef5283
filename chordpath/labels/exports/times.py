"""Segments and sections with the times that files show."""

import numpy as np

from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.spans import Spans

DECIMALS = 6  # finer than a sample, and enough to tell a triplet


def timed_segments(analysis: Transcription, time: str) -> Spans[Segment]:
    """Each boundary is rounded once, so neighbours share it exactly."""
    segments = analysis.segments
    if not segments:
        return Spans.of([])
    quarters = [*(segment.start_quarters for segment in segments), segments[-1].end_quarters]
    if time == "quarters" and None not in quarters:
        edges = np.array(quarters, dtype=float)
    else:
        edges = np.array(in_unit(analysis, analysis.chords.edges.tolist(), time))
    spans = Spans(edges.round(DECIMALS), segments)
    return spans.between(spans.start, spans.end)


def timed_sections(analysis: Transcription, time: str) -> Spans[str]:
    sections = analysis.sections
    seconds = [*(section.start for section in sections), sections[-1].end if sections else 0.0]
    edges = np.round(in_unit(analysis, seconds, time), DECIMALS)
    return Spans(edges, [section.label for section in sections])


def in_unit(analysis: Transcription, seconds: list[float], time: str) -> list[float]:
    if time == "seconds":
        return seconds
    if analysis.timeline is None:
        raise ChordpathError("has no steady beat, so its times cannot be given in quarters")
    quarters: list[float] = analysis.timeline.to_quarters(seconds).tolist()
    return quarters
