"""The empty chart of the page: its lines, bars and beats in seconds. The script writes the chords.

Unlike a printed chart it leaves out no silent bar, since a chord may be put in any of them.
"""

from itertools import pairwise

import numpy as np

from chordpath.views import BARS_PER_LINE
from chordpath.views.display import clock
from chordpath_core.arrays import Floats, distinct
from chordpath_core.decoding.analysis import Transcription

DIGITS = 6  # of a time in seconds
SHORTEST_SECONDS = 0.02  # of a bar, and of a chord that an edit leaves
# Without a steady beat, these stand in for bars and beats.
_FREE_BAR_SECONDS, _FREE_BEAT_SECONDS = 4, 0.25


def grid(analysis: Transcription) -> dict[str, object]:
    timeline, duration = analysis.timeline, analysis.duration
    if timeline and (bars := timeline.bars):
        starts, beats = timeline.to_seconds(bars.starts), timeline.to_seconds(bars.beats())
        labels = list(map(str, bars.numbers.tolist()))
        metres = [f"{n}/{d}" for n, d in zip(bars.numerators, bars.denominators, strict=True)]
        opening = "{}/{}".format(*timeline.metre or ())
        marks = [metre * (metre != before) for before, metre in pairwise([opening, *metres])]
        pickup = bool(bars.lead_ins[0])
    else:
        starts = np.arange(0, duration, _FREE_BAR_SECONDS, dtype=float)
        beats = np.arange(0, duration, _FREE_BEAT_SECONDS)
        labels, marks, pickup = list(map(clock, starts.tolist())), [""] * len(starts), False
    starts = np.append(0, starts[1:][starts[1:] < duration - SHORTEST_SECONDS])
    edges = np.append(starts, duration).round(DIGITS).tolist()
    return {
        "barred": bool(timeline and timeline.bars),
        "bars": [
            {"start": start, "end": end, "label": label, "metre": mark}
            for (start, end), label, mark in zip(pairwise(edges), labels, marks, strict=False)
        ],
        "beats": distinct(starts.round(DIGITS), beats[beats < duration].round(DIGITS)).tolist(),
        "lines": _lines(analysis, starts, pickup),
        "shortestSeconds": SHORTEST_SECONDS,
    }


def _lines(analysis: Transcription, starts: Floats, pickup: bool) -> list[dict[str, object]]:
    """They start afresh with each section, and after a pickup or an opening silence."""

    def nearest_bar(seconds: float) -> int:
        return int(abs(starts - seconds).argmin())

    letters = {nearest_bar(section.start): section.label for section in analysis.sections}
    entry = next((segment.start for segment in analysis.segments if segment.chord), 0.0)
    first = max(nearest_bar(entry), int(pickup))
    breaks = sorted({0, first, *letters, len(starts)})
    if 0 in letters and first < len(starts) and not any(0 < bar <= first for bar in letters):
        letters[first] = letters.pop(0)
    return [
        {"section": letters.get(bar, ""), "first": bar, "stop": min(bar + BARS_PER_LINE, stop)}
        for start, stop in pairwise(breaks)
        for bar in range(start, stop, BARS_PER_LINE)
    ]
