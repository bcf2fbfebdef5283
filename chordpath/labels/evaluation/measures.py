"""How far two sequences of labels agree, as time that is right out of time that is scored.

The chord measures are mir_eval's (Raffel et al., ISMIR 2014), which the tests hold them to.
Importing that library would take longer than scoring a hundred songs does here.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from chordpath.labels.reading import Labels, Value
from chordpath_core.theory.chord import NO_CHORD, Chord
from chordpath_core.theory.key import Key
from chordpath_core.theory.pitch import degree_semitones
from chordpath_core.theory.quality import degrees, semitones

MEASURES = (
    *("root", "majmin", "sevenths", "majmin_inv", "sevenths_inv", "seg", "key"),
    *("precision", "recall", "f"),
)

_TRIADS = {frozenset(), semitones("maj"), semitones("min")}
_SEVENTHS = {*_TRIADS, semitones("7"), semitones("maj7"), semitones("min7")}
_FIFTH = 7


@dataclass
class Tally:
    """Durations by measure. They add up over pieces, so that long ones count for more."""

    right: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    scored: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, other: "Tally") -> None:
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


def tally_chords(reference: Labels[Chord | None], estimate: Labels[Chord | None]) -> Tally:
    """The estimate is cut or padded with "no chord" to the reference's span."""
    truths = [(start, end, _sound(chord)) for start, end, chord in reference]
    guesses = [(start, end, _sound(chord or NO_CHORD)) for start, end, chord in estimate]
    truths, guesses = _on_one_span(truths, guesses, _sound(NO_CHORD))
    tally = Tally()
    tally.scored.update((measure, 0.0) for measure in MEASURES if measure != "key")
    for (truth, guess), duration in _overlaps(truths, guesses).items():
        for measure, right, scored in _verdicts(truth, guess) if truth and guess else ():
            tally.right[measure] += right * duration
            tally.scored[measure] += scored * duration
    ours, theirs = _boundaries(truths), _boundaries(guesses)
    tally.right["seg"] = min(_unbroken(ours, theirs), _unbroken(theirs, ours))
    tally.scored["seg"] = ours[-1] - ours[0]
    return tally


def tally_keys(reference: Labels[Key | None], estimate: Labels[Key | None]) -> Tally:
    """Tonic and mode must both be right, in any spelling."""
    tally = Tally()
    for (truth, guess), duration in _overlaps(*_on_one_span(reference, estimate, None)).items():
        same = (truth and truth.transposed(0)) == (guess and guess.transposed(0))
        tally.right["key"] += duration * same
        tally.scored["key"] += duration
    return tally


@lru_cache(maxsize=4096)
def _sound(chord: Chord | None) -> _Sound | None:
    if chord is None:
        return None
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
    verdicts = [("root", int(root), 1)]
    if triad in _TRIADS:
        named, guessed = truth.root >= 0, guess.root >= 0
        hit = majmin and named
        verdicts += [("majmin", majmin, 1), ("majmin_inv", majmin and bass, 1)]
        verdicts += [("precision", hit, guessed), ("recall", hit, named)]
        verdicts += [("f", 2 * hit, guessed + named)]
    if truth.notes in _SEVENTHS:
        verdicts += [("sevenths", sevenths, 1), ("sevenths_inv", sevenths and bass, 1)]
    return verdicts


def _on_one_span(
    reference: Labels[Value], estimate: Labels[Value], padding: Value
) -> tuple[Labels[Value], Labels[Value]]:
    first, (last_start, last, last_value) = reference[0][0], reference[-1]
    if last == math.inf:  # instants: the last lasts as long as either file says anything
        times = [time for label in estimate[-1:] for time in label[:2] if time < math.inf]
        last = max([last_start, *times])
        reference = [*reference[:-1], (last_start, last, last_value)]
    inside = [
        (max(start, first), min(end, last), value)
        for start, end, value in estimate
        if start < last and end > first
    ]
    covered = (inside[0][0], inside[-1][1]) if inside else (last, last)
    return reference, [(first, covered[0], padding), *inside, (covered[1], last, padding)]


def _overlaps(
    reference: Labels[Value], estimate: Labels[Value]
) -> dict[tuple[Value, Value], float]:
    """How long each pair of values holds. Both sequences cover the same span."""
    durations: defaultdict[tuple[Value, Value], float] = defaultdict(float)
    index = 0
    for now, end, truth in reference:
        while now < end:
            _, until, guess = estimate[index]
            if until > now:
                durations[truth, guess] += min(until, end) - now
                now = min(until, end)
            index += until <= end
    return durations


def _boundaries(labels: Labels[_Sound | None]) -> list[float]:
    """Where the span starts, the sound changes and the span ends."""
    heard = [
        (start, sound and (sound.root, sound.bass, sound.all_notes))
        for start, end, sound in labels
        if end > start
    ]
    changes = [start for (_, before), (start, after) in pairwise(heard) if before != after]
    return [labels[0][0], *changes, labels[-1][1]]


def _unbroken(boundaries: list[float], cuts: list[float]) -> float:
    """The total of each segment's longest piece between cuts."""
    total = 0.0
    for start, end in pairwise(boundaries):
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        total += max(b - a for a, b in pairwise([start, *inner, end])) if inner else end - start
    return total
