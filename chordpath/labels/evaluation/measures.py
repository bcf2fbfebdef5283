"""How far two sequences of labels agree, as time that is right out of time that is scored.

But for `exact`, the chord measures are mir_eval's (Raffel et al., ISMIR 2014), as tests check.
Importing that library would take longer than scoring a hundred songs does here.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees, semitones
from chordpath_core.theory.spans import Spans

MEASURES = (
    *("root", "majmin", "sevenths", "majmin_inv", "sevenths_inv", "tetrads", "exact", "seg"),
    *("key", "tonic", "precision", "recall", "f"),
)

_TRIADS = {frozenset(), semitones("maj"), semitones("min")}
_SEVENTHS = {*_TRIADS, semitones("7"), semitones("maj7"), semitones("min7")}
_THIRDS, _MINOR_AND_MAJOR_SEVENTH = {3, 4}, {10, 11}
_NINTH, _ELEVENTH, _FIFTH, _THIRTEENTH = 2, 5, 7, 9


@dataclass
class Tally:
    """Durations by measure. They add up over pieces, so that long ones count for more."""

    right: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    scored: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, other: Tally) -> None:
        for measure, duration in other.scored.items():
            self.right[measure] += other.right[measure]
            self.scored[measure] += duration

    def percentages(self) -> dict[str, float]:
        """A measure that scored no time is NaN."""
        return {
            measure: 100 * self.right[measure] / scored if scored else math.nan
            for measure in MEASURES
            if (scored := self.scored.get(measure)) is not None
        }


class _Sound(NamedTuple):
    """A chord in semitones. The bass counts as one of its notes."""

    root: int
    bass: int
    notes: frozenset[int]  # within the octave: a ninth is not compared
    all_notes: frozenset[int]


def tally_chords(reference: Spans[Chord], estimate: Spans[Chord]) -> Tally:
    """The estimate is cut or padded with "no chord" to the reference's span."""
    truths, guesses = _on_one_span(reference.mapped(_sound), estimate.mapped(_sound))
    guesses = guesses.filled(_sound(NO_CHORD))
    tally = Tally()
    tally.scored.update((measure, 0.0) for measure in MEASURES if measure not in ("key", "tonic"))
    for (truth, guess), duration in _overlaps(truths, guesses).items():
        for measure, right, scored in _verdicts(truth, guess) if truth and guess else ():
            tally.right[measure] += right * duration
            tally.scored[measure] += scored * duration
    ours, theirs = _boundaries(truths), _boundaries(guesses)
    tally.right["seg"] = min(_unbroken(ours, theirs), _unbroken(theirs, ours))
    tally.scored["seg"] = ours[-1] - ours[0]
    return tally


def tally_keys(reference: Spans[Key], estimate: Spans[Key]) -> Tally:
    """Tonic and mode must both be right, in any spelling and any scale of that mode."""
    tally = Tally()
    for (truth, guess), duration in _overlaps(*_on_one_span(reference, estimate)).items():
        tally.right["key"] += duration * ((truth and truth.state) == (guess and guess.state))
        tally.scored["key"] += duration
    return tally


def tally_tonics(reference: Spans[Key], estimate: Spans[Key]) -> Tally:
    """Only the tonic must be right, and only where the reference has one."""
    tally = Tally()
    for (truth, guess), duration in _overlaps(*_on_one_span(reference, estimate)).items():
        if truth:
            same = guess is not None and truth.tonic.pitch_class == guess.tonic.pitch_class
            tally.right["tonic"] += duration * same
            tally.scored["tonic"] += duration
    return tally


@lru_cache(maxsize=4096)
def _sound(chord: Chord) -> _Sound:
    if chord.root is None:
        return _Sound(-1, -1, frozenset(), frozenset())
    bass = degree_semitones(chord.bass_degree)
    low = [degree for degree in degrees(chord.quality) if int(degree.lstrip("b#")) < 8]
    notes = frozenset([bass, *map(degree_semitones, low)])
    return _Sound(chord.root.pitch_class, bass, notes, semitones(chord.quality) | {bass})


@lru_cache(maxsize=1 << 16)
def _verdicts(truth: _Sound, guess: _Sound) -> list[tuple[str, int, int]]:
    """Each measure with the weights that this pair has in its right and its scored time."""
    root, bass = truth.root == guess.root, truth.bass == guess.bass
    triad, guessed_triad = (frozenset(n for n in s.notes if n <= _FIFTH) for s in (truth, guess))
    majmin, sevenths = root and triad == guessed_triad, root and truth.notes == guess.notes
    verdicts = [("root", int(root), 1), ("tetrads", sevenths, 1)]
    verdicts += [("exact", _is_the_same_chord(truth, guess), 1)]
    if triad in _TRIADS:
        named, guessed = truth.root >= 0, guess.root >= 0
        hit = majmin and named
        verdicts += [("majmin", majmin, 1), ("majmin_inv", majmin and bass, 1)]
        verdicts += [("precision", hit, guessed), ("recall", hit, named)]
        verdicts += [("f", 2 * hit, guessed + named)]
    if truth.notes in _SEVENTHS:
        verdicts += [("sevenths", sevenths, 1), ("sevenths_inv", sevenths and bass, 1)]
    return verdicts


def _is_the_same_chord(truth: _Sound, guess: _Sound) -> bool:
    """By its whole name, or as another name for the same notes over the same bass: C6 or Am7/C."""
    if (truth.root, truth.bass, _colour(truth)) == (guess.root, guess.bass, _colour(guess)):
        return True
    ours, theirs = ({(note - s.bass) % 12 for note in s.all_notes} for s in (truth, guess))
    return ours == theirs and (truth.root + truth.bass - guess.root - guess.bass) % 12 == 0


def _colour(sound: _Sound) -> frozenset[int]:
    """Without what players may leave out: the fifth, and the extensions below the highest."""
    notes, optional = sound.all_notes, {_FIFTH}
    if notes & _THIRDS and notes & _MINOR_AND_MAJOR_SEVENTH:
        if _THIRTEENTH in notes:
            optional |= {_NINTH, _ELEVENTH}
        elif _ELEVENTH in notes:
            optional |= {_NINTH}
    return notes - optional


def _on_one_span[Value](
    reference: Spans[Value], estimate: Spans[Value]
) -> tuple[Spans[Value], Spans[Value]]:
    end = reference.end
    if end == math.inf:  # instants: the last lasts as long as either file says anything
        times = [*reference.edges[-2:].tolist(), *estimate.edges[-2:].tolist()]
        end = max(time for time in times if time < math.inf)
    return reference.between(reference.start, end), estimate.between(reference.start, end)


def _overlaps[Value](
    reference: Spans[Value], estimate: Spans[Value]
) -> dict[tuple[Value | None, Value | None], float]:
    """How long each pair of values holds."""
    durations: defaultdict[tuple[Value | None, Value | None], float] = defaultdict(float)
    for start, end, pair in reference.paired(estimate).known():
        durations[pair] += end - start
    return durations


def _boundaries(sounds: Spans[_Sound]) -> list[float]:
    """Where the span starts, the sound changes and the span ends."""
    edges: list[float] = (
        sounds.mapped(lambda s: (s.root, s.bass, s.all_notes)).merged().edges.tolist()
    )
    return edges


def _unbroken(boundaries: list[float], cuts: list[float]) -> float:
    """The total of each segment's longest piece between cuts."""
    total = 0.0
    for start, end in pairwise(boundaries):
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        total += max(b - a for a, b in pairwise([start, *inner, end])) if inner else end - start
    return total
