"""Where an analysis agrees with reference labels, by the measures of `chordpath evaluate`."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from chordpath.labels.evaluation.measures import tally_chords
from chordpath.labels.exports.spans import Span, merged
from chordpath.labels.reading import Labels, beside_music, read_chords
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.vocabulary import identity

# From best to worst, dark blue to red by way of light, which also reads without colour vision.
VERDICT_COLOURS = {
    "same chord": "#2166ac",
    "same triad": "#92c5de",
    "same root": "#f4b860",
    "miss": "#c62828",
}
_MEASURES = ("root", "majmin", "sevenths")


@dataclass(frozen=True)
class Comparison:
    """Times are seconds within the music. What the reference leaves unscored is in neither list."""

    reference: list[Span[Chord]]
    verdicts: list[Span[str]]
    summary: str


def compare(analysis: Analysis, reference: PathName, time: str = "seconds") -> Comparison:
    truths = beside_music(read_chords(reference), reference, time, analysis)
    guesses: Labels[Chord | None] = [(s.start, s.end, s.chord) for s in analysis.segments]
    figures = tally_chords(truths, guesses).percentages()
    scored = [f"{name} {figures[name]:.1f}%" for name in _MEASURES if not math.isnan(figures[name])]
    shown = merged(
        (max(start, 0.0), min(end, analysis.duration), chord)
        for start, end, chord in truths
        if start < analysis.duration and end > 0
    )
    starts = [segment.start for segment in analysis.segments]
    verdicts = []
    for start, end, truth in shown:
        first, stop = bisect_right(starts, start), bisect_right(starts, end)
        spans = pairwise([start, *starts[first:stop], end])
        for (begin, until), segment in zip(spans, analysis.segments[first - 1 : stop], strict=True):
            verdicts.append((begin, until, "" if truth is None else _verdict(truth, segment.chord)))
    return Comparison(
        [(start, end, chord) for start, end, chord in shown if chord is not None],
        [span for span in merged(span for span in verdicts if span[1] > span[0]) if span[2]],
        ", ".join(scored) or "nothing to score",
    )


@lru_cache(maxsize=4096)
def _verdict(truth: Chord, guess: Chord) -> str:
    """Inversions and spelling make no difference."""
    if identity(truth)[:2] == identity(guess)[:2]:
        return "same chord"
    right = tally_chords([(0, 1, truth)], [(0, 1, guess)]).right
    return "same triad" if right["majmin"] else "same root" if right["root"] else "miss"
