"""Where an analysis agrees with reference labels, by the measures of `chordpath evaluate`."""

import math
from dataclasses import dataclass
from functools import lru_cache

from chordpath.labels.evaluation.measures import tally_chords
from chordpath.labels.reading import read_labels
from chordpath_core.decoding.analysis import Analysis
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.spans import Spans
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

    reference: list[tuple[float, float, Chord]]
    verdicts: list[tuple[float, float, str]]
    summary: str


def compare(analysis: Analysis, reference: PathName, time: str = "seconds") -> Comparison:
    truths = read_labels(reference, time, kind="chord").beside(analysis).chords
    assert truths
    figures = tally_chords(truths, analysis.chords).percentages()
    scored = [f"{name} {figures[name]:.1f}%" for name in _MEASURES if not math.isnan(figures[name])]
    shown = truths.between(0, analysis.duration).merged()
    verdicts = Spans.of(
        (start, end, None if truth is None or guess is None else _verdict(truth, guess))
        for start, end, (truth, guess) in shown.paired(analysis.chords).known()
    )
    return Comparison(
        shown.known(), verdicts.merged().known(), ", ".join(scored) or "nothing to score"
    )


@lru_cache(maxsize=4096)
def _verdict(truth: Chord, guess: Chord) -> str:
    """Inversions and spelling make no difference."""
    if identity(truth)[:2] == identity(guess)[:2]:
        return "same chord"
    right = tally_chords(Spans.of([(0, 1, truth)]), Spans.of([(0, 1, guess)])).right
    return "same triad" if right["majmin"] else "same root" if right["root"] else "miss"
