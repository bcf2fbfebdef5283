"""Where an analysis agrees with reference labels."""

import math
from dataclasses import dataclass

from chordpath.labels.evaluation.measures import tally_chords
from chordpath.labels.reading import read_labels
from chordpath_core.decoding.analysis import Transcription
from chordpath_core.io.files import PathName
from chordpath_core.theory.chord import Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import degree_number, degree_semitones
from chordpath_core.theory.quality import degrees
from chordpath_core.theory.spans import Spans
from chordpath_core.theory.vocabulary import identity

UNSCORED = "not scored"
# From best to worst, dark blue to red by way of light, which also reads without colour vision.
VERDICT_COLOURS = {
    UNSCORED: "#c9ccd1",
    "same chord": "#2166ac",
    "same triad": "#92c5de",
    "same root": "#f4b860",
    "miss": "#c62828",
}
_MEASURES = ("root", "majmin", "sevenths")


@dataclass(frozen=True)
class Comparison:
    reference: Spans[Chord]  # over just the music's seconds; None where it is not scored
    summary: str  # by the measures of `chordpath evaluate`


def compare(analysis: Transcription, reference: PathName, time: str = "seconds") -> Comparison:
    truths = read_labels(reference, time, kind="chord").beside(analysis).chords
    assert truths
    figures = tally_chords(truths, analysis.chords).percentages()
    scored = [f"{name} {figures[name]:.1f}%" for name in _MEASURES if not math.isnan(figures[name])]
    # Many references write sharps only, and A sharp beside B flat would look like a miss.
    in_keys = truths.between(0, analysis.duration).paired(analysis.keys)
    shown = in_keys.mapped(lambda pair: _spelled(*pair)).merged()
    return Comparison(shown, ", ".join(scored) or "nothing to score")


def verdicts(reference: Spans[Chord], found: Spans[Chord]) -> Spans[str]:
    """To the millisecond, so that a rounding error makes no miss."""
    reference, found = (Spans(each.edges.round(3), each.values) for each in (reference, found))
    return reference.paired(found).mapped(lambda pair: _verdict(*pair)).merged()


def triad_of(quality: str) -> frozenset[int]:
    """The semitones above the root, up to the fifth."""
    return frozenset(degree_semitones(d) for d in degrees(quality) if degree_number(d) <= 5)


def _spelled(chord: Chord | None, key: Key | None) -> Chord | None:
    return key.spell(chord) if key and chord else chord


def _verdict(truth: Chord | None, guess: Chord | None) -> str:
    """Inversions and spelling make no difference."""
    if truth is None or guess is None:
        return UNSCORED
    (root, notes, _), (guessed_root, guessed_notes, _) = identity(truth), identity(guess)
    if root != guessed_root:
        return "miss"
    if notes == guessed_notes:
        return "same chord"
    return "same triad" if triad_of(truth.quality) == triad_of(guess.quality) else "same root"
