"""An analysis sampled on its own beats or bars, for tables with a fixed step."""

from collections import Counter
from dataclasses import replace

import numpy as np

from chordpath_core.arrays import distinct
from chordpath_core.decoding.analysis import Segment, Transcription
from chordpath_core.errors import ChordpathError
from chordpath_core.theory.spans import Spans

STEPS = ("segment", "beat", "bar")

_SHORTEST_SECONDS = 0.001  # anything less is a rounding error at a barline


def on_grid(analysis: Transcription, per: str) -> Transcription:
    """One segment for each beat or bar: the chord that lasts longest in it, or else the first."""
    if per not in STEPS:
        raise ChordpathError(f"{per!r} is not a step; choose from {', '.join(STEPS)}")
    if per == "segment":
        return analysis
    if not (timeline := analysis.timeline) or not (bars := timeline.bars):
        raise ChordpathError(f"has no steady beat, so it has no {per}s")
    starts = distinct(bars.starts, bars.beats().round(9)) if per == "beat" else bars.starts
    starts = starts[np.append(True, np.diff(starts) > _SHORTEST_SECONDS)]
    starts = starts[timeline.to_seconds(starts) < max(analysis.duration - _SHORTEST_SECONDS, 1e-9)]
    edges = np.append(timeline.to_seconds(starts), analysis.duration)

    shares: list[Counter[object]] = [Counter() for _ in starts]
    firsts: dict[tuple[int, object], Segment] = {}
    cells = Spans(edges, range(len(starts))).paired(Spans(analysis.chords.edges, analysis.segments))
    for start, end, (cell, segment) in cells.known():
        if cell is not None and segment:
            shares[cell][segment.chord] += round((end - start) / _SHORTEST_SECONDS / 10)
            firsts.setdefault((cell, segment.chord), segment)

    quarters = [*starts.tolist(), round(float(timeline.to_quarters(analysis.duration)), 9)]
    numbers, beats = (values.tolist() for values in bars.locate(starts))
    segments = tuple(
        replace(
            firsts[cell, share.most_common(1)[0][0]],
            start=edges.item(cell),
            end=edges.item(cell + 1),
            bar=numbers[cell],
            beat=beats[cell],
            start_quarters=quarters[cell],
            end_quarters=quarters[cell + 1],
        )
        for cell, share in enumerate(shares)
    )
    return replace(analysis, segments=segments)
